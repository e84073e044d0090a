// The participant's ways to attach a file, and the files of a message that is on its way.

import { useEffect, useRef, useState } from "preact/hooks";
import { AttachmentView, FileLine } from "../../attachments/AttachmentView";
import { takeDrops } from "../../attachments/picking";
import { Icon } from "../../common/Icon";
import type { AttachmentPart } from "../../common/protocol";
import type { ChatState } from "../api";
import type { ChatStore } from "../chatStore";
import { type Chosen, recall } from "./keptFiles";

/** The paperclip. Without the feature it draws nothing, but a dropped file still gets an answer. */
export function AttachButton({ store, closed, onPicked }: { store: ChatStore; closed: boolean; onPicked(): void }) {
  const picker = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const panel = picker.current?.closest<HTMLElement>(".cx");
    return panel ? takeDrops(panel, (files) => closed || store.attach(files)) : undefined;
  }, [closed]);
  const pick = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    store.attach([...(input.files ?? [])]);
    input.value = "";
    onPicked();
  };
  return (
    <>
      <input ref={picker} type="file" multiple hidden onChange={pick} />
      {store.state.value.profile?.features.includes("attachments") && (
        <button
          type="button"
          class="cx-round cx-clip"
          aria-label="Attach files"
          title="Attach files"
          disabled={closed}
          onClick={() => picker.current?.click()}
        >
          <Icon name="clip" />
        </button>
      )}
    </>
  );
}

/** The files that will go with the next message. */
export function ChosenList({ store, onRemoved }: { store: ChatStore; onRemoved(): void }) {
  const files = store.chosen.files.value;
  const remove = (file: Chosen) => {
    store.chosen.remove(file);
    store.problem.value = null;
    onRemoved();
  };
  return files.length ? (
    <div class="cx-attachments cx-chosen">
      {files.map((file) => (
        <div key={file.id} class="cx-file">
          <Thumbnail file={file} />
          <FileLine name={file.name} size={file.size}>
            <button type="button" aria-label={`Remove ${file.name}`} onClick={() => remove(file)}>
              <Icon name="close" />
            </button>
          </FileLine>
        </div>
      ))}
    </div>
  ) : null;
}

function Thumbnail({ file }: { file: Chosen }) {
  const [url, setUrl] = useState("");
  useEffect(() => {
    const made = recall(file.id).then((content) =>
      content && /^image\/(png|jpeg|gif|webp)$/.test(content.type) ? URL.createObjectURL(content) : "",
    );
    made.then(setUrl);
    return () => void made.then(URL.revokeObjectURL);
  }, [file.id]);
  return url ? <img src={url} alt="" onError={() => setUrl("")} /> : null;
}

/** The files of a message that is not in the transcript yet, and how far their upload is. */
export function SendingFiles({ store, message }: { store: ChatStore; message: ChatState["sending"][number] }) {
  const { queue } = store.chat;
  return (
    <>
      {message.files.length > 0 && (
        <div class="cx-attachments">
          {message.files.map(({ name, size }, at) => (
            <div key={at} class="cx-file">
              <FileLine name={name} size={size} />
            </div>
          ))}
        </div>
      )}
      {queue.waiting.value[0]?.id === message.id && (
        <div class="cx-uploading cx-late">
          <progress aria-label="Sending…" value={queue.progress.value} />
          <button type="button" onClick={() => queue.cancel()}>
            Cancel
          </button>
        </div>
      )}
    </>
  );
}

/** The files of a message or a reply. */
export function SentFiles({ store, files }: { store: ChatStore; files: AttachmentPart[] }) {
  return files.length ? (
    <div class="cx-attachments">
      {files.map((file, at) => (
        <AttachmentView key={at} file={file} transfers={store.chat.transfers} />
      ))}
    </div>
  ) : null;
}
