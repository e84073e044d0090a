// The participant's ways to attach a file, and the files of a message that is on its way.

import { useEffect, useRef, useState } from "preact/hooks";
import { AttachmentView, FileLine } from "../../attachments/AttachmentView";
import { pastedFiles, takeDrops } from "../../attachments/picking";
import { Icon } from "../../common/Icon";
import type { AttachmentPart, ContextPart } from "../../common/protocol";
import { useWords } from "../../language/context";
import type { ChatState } from "../api";
import type { ChatStore } from "../chatStore";
import { sharedOutputs } from "./cellOutputs";
import { type Chosen, recall } from "./keptFiles";

/** The paperclip. Without the feature it draws nothing, but a pasted or dropped file still gets an answer. */
export function AttachButton({ store, closed, onPicked }: { store: ChatStore; closed: boolean; onPicked(): void }) {
  const t = useWords();
  const picker = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const panel = picker.current?.closest<HTMLElement>(".cx");
    if (!panel) return;
    const onPaste = (event: ClipboardEvent) => {
      const files = pastedFiles(event);
      // What is pasted into another field, such as the one for the researcher, is not for the assistant.
      if (closed || !files.length || (event.target as Element).matches("input, textarea:not(.cx-composer *)")) return;
      event.preventDefault();
      store.attach(files);
    };
    panel.addEventListener("paste", onPaste);
    const stopDrops = takeDrops(panel, (files) => closed || store.attach(files));
    return () => {
      panel.removeEventListener("paste", onPaste);
      stopDrops();
    };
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
          aria-label={t("attach_files")}
          title={t("attach_files")}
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
  const t = useWords();
  const files = store.chosen.files.value;
  const list = useRef<HTMLDivElement>(null);
  // The file that was just added must be seen, also where the list has to scroll.
  useEffect(() => void list.current?.scrollTo({ top: list.current.scrollHeight }), [files.at(-1)?.id]);
  const remove = (file: Chosen) => {
    store.chosen.remove(file);
    store.problem.value = null;
    onRemoved();
  };
  return files.length ? (
    <div class="cx-attachments cx-chosen" ref={list}>
      {files.map((file) => (
        <div key={file.id} class="cx-file">
          <Thumbnail file={file} />
          <FileLine name={file.name} size={file.size}>
            <button type="button" aria-label={t("remove_file", { file: file.name })} onClick={() => remove(file)}>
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
  const t = useWords();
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
          <progress aria-label={t("sending")} value={queue.progress.value} />
          <button type="button" onClick={() => queue.cancel()}>
            {t("cancel_sending")}
          </button>
        </div>
      )}
    </>
  );
}

/** The plots that will go with the next message's cells. Their tables are in the cells' text already. */
export function UnsentPlots({ store, shared }: { store: ChatStore; shared: ContextPart }) {
  const t = useWords();
  const plots = sharedOutputs(store.chat.notebook.host.value, shared).filter(({ content }) =>
    content.type.startsWith("image/"),
  );
  return (
    <div class="cx-attachments cx-plots">
      {plots.map(({ content: { type }, written }, at) => (
        <img
          key={at}
          alt={t("output")}
          src={`data:${type}${type.includes("svg") ? `,${encodeURIComponent(written)}` : `;base64,${written}`}`}
        />
      ))}
    </div>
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
