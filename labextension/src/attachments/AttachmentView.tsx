// Draws an attachment for the participant, the operator and the replay. No file is ever opened as a page.

import type { ComponentChildren, RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { saveAs } from "../common/files";
import { Icon } from "../common/Icon";
import type { AttachmentPart } from "../common/protocol";
import { useWords } from "../language/context";
import { TextStart } from "./TextStart";
import type { StoredContent, Transfers } from "./transfer";

interface Props {
  file: AttachmentPart;
  transfers: Transfers;
}

/** In pixels. An image has its place before it has come, so that the transcript does not jump. */
const [WIDEST, TALLEST] = [360, 240];
/** Plots come again with each message, and must not push its words off the screen. */
const TALLEST_PLOT = 120;

export function AttachmentView({ file, transfers }: Props) {
  if (file.kind === "image") return <Picture file={file} transfers={transfers} />;
  return (
    <div class="cx-file">
      <FileLine name={file.name} size={file.size}>
        <SaveButton file={file} transfers={transfers} />
      </FileLine>
      {(file.kind === "audio" || file.kind === "video") && <Player file={file} transfers={transfers} />}
      {file.kind === "text" && <TextStart file={file} transfers={transfers} />}
    </div>
  );
}

/** A file's name and size, with any buttons. */
export function FileLine({ name, size, children }: { name: string; size: number; children?: ComponentChildren }) {
  const { lang } = useWords().attributes();
  const [unit, amount] = size < 1e6 ? ["kilobyte", Math.ceil(size / 1e3)] : ["megabyte", size / 1e6];
  return (
    <div class="cx-file-line">
      <Icon name="file" />
      <bdi title={name} translate={false}>
        {name}
      </bdi>
      <small>{amount.toLocaleString(lang, { style: "unit", unit, maximumFractionDigits: 1 })}</small>
      {children}
    </div>
  );
}

function Picture({ file, transfers }: Props) {
  const t = useWords();
  const [place, [enlarged, setEnlarged]] = [useRef<HTMLButtonElement>(null), useState(false)];
  const { url, failed } = useAddress(transfers, useSeen(place) ? file.rendition : null);
  const [width, height] = [file.width ?? 1, file.height ?? 1];
  const scale = Math.min(1, WIDEST / width, (file.cell ? TALLEST_PLOT : TALLEST) / height);
  return (
    <>
      <button
        type="button"
        class="cx-picture"
        ref={place}
        title={file.name}
        aria-label={t("enlarge_file", { file: file.name })}
        style={{ width: `${width * scale}px`, aspectRatio: `${width} / ${height}` }}
        onClick={() => setEnlarged(true)}
      >
        {url ? <img src={url} alt={file.name} /> : <small>{failed ? t("not_loaded") : t("loading")}</small>}
      </button>
      {enlarged && <Enlarged file={file} transfers={transfers} small={url} onClose={() => setEnlarged(false)} />}
    </>
  );
}

function Enlarged({ file, transfers, small, onClose }: Props & { small?: string; onClose(): void }) {
  const t = useWords();
  const dialog = useRef<HTMLDialogElement>(null);
  const { url = small } = useAddress(transfers, file);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      class="cx-enlarged"
      ref={dialog}
      aria-label={file.name}
      onClose={onClose}
      onClick={({ target }) => target === dialog.current && dialog.current?.close()}
      onKeyDown={(event) => event.stopPropagation()}
    >
      <FileLine name={file.name} size={file.size}>
        <SaveButton file={file} transfers={transfers} />
        <button type="button" aria-label={t("close")} title={t("close")} onClick={() => dialog.current?.close()}>
          <Icon name="close" />
        </button>
      </FileLine>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it. */}
      <div tabIndex={0}>{url && <img src={url} alt={file.name} />}</div>
    </dialog>
  );
}

function Player({ file, transfers }: Props) {
  const t = useWords();
  const place = useRef<HTMLDivElement>(null);
  const { url, failed } = useAddress(transfers, useSeen(place) ? file : null);
  const Media = file.kind === "audio" ? "audio" : "video";
  return (
    <div ref={place}>
      {failed ? <small>{t("not_loaded")}</small> : <Media controls src={url} aria-label={file.name} />}
    </div>
  );
}

function SaveButton({ file, transfers }: Props) {
  const t = useWords();
  const [state, setState] = useState<"ready" | "loading" | "failed">("ready");
  const save = async () => {
    setState("loading");
    try {
      saveAs(await transfers.read(file), file.name);
      setState("ready");
    } catch {
      setState("failed");
    }
  };
  const label = t("download_file", { file: file.name });
  return (
    <>
      {state !== "ready" && <small role="status">{state === "failed" ? t("not_loaded") : t("loading")}</small>}
      <button type="button" aria-label={label} title={label} disabled={state === "loading"} onClick={save}>
        <Icon name="save" />
      </button>
    </>
  );
}

/** Returns whether an element has been on the screen. A long transcript fetches only what is looked at. */
function useSeen(element: RefObject<Element | null>): boolean {
  const [seen, setSeen] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => entries.some((one) => one.isIntersecting) && setSeen(true));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return seen;
}

function useAddress(transfers: Transfers, content: StoredContent | null): { url?: string; failed?: boolean } {
  const [state, setState] = useState<{ url?: string; failed?: boolean }>({});
  useEffect(() => {
    let [wanted, url] = [true, ""];
    const show = (blob: Blob) => {
      if (!wanted) return;
      url = URL.createObjectURL(blob);
      setState({ url });
    };
    setState({});
    if (content) transfers.read(content).then(show, () => wanted && setState({ failed: true }));
    return () => {
      wanted = false;
      URL.revokeObjectURL(url);
    };
  }, [transfers, content?.sha256]);
  return state;
}
