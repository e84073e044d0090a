// Shows the operator a message's files, and lets them attach their own.

import { useContext, useEffect, useRef } from "preact/hooks";
import { AttachmentView } from "../../attachments/AttachmentView";
import { takeDrops } from "../../attachments/picking";
import type { AttachmentPart, TurnView } from "../../common/protocol";
import { type OperatorStore, PanelContext } from "../operatorStore";

interface Props {
  file: AttachmentPart;
  /** The backends that could not see it. */
  unseen?: TurnView["unseen"][string];
  /** With it, the name can be changed. */
  onChange?(changed: AttachmentPart): void;
}

export function FilePart({ file, unseen, onChange }: Props) {
  const store = useContext(PanelContext);
  return (
    <div class="op-file">
      <AttachmentView file={file} transfers={store.files.of(store.view.watching.value ?? "")} />
      {unseen && (
        <small class="op-unseen cx-warn">
          {unseen.join(" and ")} cannot see this {file.kind === "image" ? "image" : "file"}
        </small>
      )}
      {onChange && (
        <input
          aria-label="The name that the participant sees"
          title="The name that the participant sees"
          dir="auto"
          maxLength={100}
          value={file.name}
          onInput={({ currentTarget }) => onChange({ ...file, name: currentTarget.value })}
        />
      )}
    </div>
  );
}

/** The plots and tables of a message's cells, side by side. */
export function CellOutputs({ files, unseen }: { files: AttachmentPart[]; unseen?: TurnView["unseen"] }) {
  return files.length ? (
    <div class="op-part">
      <div class="cx-attachments op-outputs" title="Output of the shared cells">
        {files.map((file, at) => (
          <FilePart key={at} file={file} unseen={unseen?.[file.sha256]} />
        ))}
      </div>
    </div>
  ) : null;
}

/** The button, and the progress of each upload. A file can also be pasted, or dropped on the panel. */
export function AttachFiles({ store, focusBox }: { store: OperatorStore; focusBox(): void }) {
  const picker = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const panel = picker.current?.closest<HTMLElement>(".cx");
    return panel ? takeDrops(panel, (files) => store.files.attach(files)) : undefined;
  }, []);
  const pick = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    store.files.attach([...(input.files ?? [])]);
    input.value = "";
    focusBox();
  };
  return (
    <>
      <button type="button" class="op-quiet" onClick={() => picker.current?.click()}>
        Attach a file
      </button>
      <input ref={picker} type="file" multiple hidden onChange={pick} />
      {store.files.uploading.map(({ id, name, share, stop }) => (
        <span key={id} class="op-uploading">
          <progress aria-label={`Uploading ${name}`} value={share} />
          <button type="button" class="op-quiet" aria-label={`Cancel ${name}`} onClick={() => stop.abort()}>
            Cancel
          </button>
        </span>
      ))}
    </>
  );
}
