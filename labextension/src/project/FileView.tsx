// One open file: a text in an editor, a picture, or a way to download it.

import { useLayoutEffect, useRef } from "preact/hooks";
import { saveAs } from "../common/files";
import { Banner, Blank } from "../common/Panel";
import type { FileContent } from "../common/protocol";
import { useWords } from "../language/context";
import { bytesIn } from "./contents";
import type { Editable } from "./editable";
import type { OpenFile } from "./fileEditor";
import { useContent } from "./useContent";
import { useFileEditor } from "./useFileEditor";

interface Props {
  editable: Editable;
  path: string;
  version: string;
  locked: boolean;
  run?(): void;
}

export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** Returns a picture as a data URI, or null for any other file. */
export function pictureOf(path: string, { base64 }: FileContent): string | null {
  const kind = /\.(png|jpe?g|gif|webp|avif|ico)$/i.exec(path)?.[1];
  return kind && base64 ? `data:image/${kind.toLowerCase().replace("jpg", "jpeg")};base64,${base64}` : null;
}

export function FileView({ editable, path, version, locked, run }: Props) {
  const t = useWords();
  const [bundle, content] = [useFileEditor(), useContent(editable.files, version)];
  const box = useRef<HTMLDivElement>(null);
  const open = useRef<OpenFile | null>(null);
  /** The version in the editor, which a newer one replaces only once it has loaded. */
  const shown = useRef<string | null>(null);
  const latestRun = useRef(run);
  latestRun.current = run;
  const loaded = content instanceof Error ? null : content;
  const text = loaded?.text;
  useLayoutEffect(() => {
    // Typing may have gone on since this was drawn.
    if (!bundle || !box.current || typeof text !== "string" || editable.listing.peek()?.get(path) !== version) return;
    const changed = () => {
      shown.current = editable.type(path, { content: { text: open.current?.text() }, base: shown.current });
    };
    if (!open.current)
      open.current = bundle.openFile(box.current, { path, text, t, changed, run: () => latestRun.current?.() });
    else if (shown.current !== version) open.current.set(text);
    shown.current = version;
  }, [bundle, text, version]);
  useLayoutEffect(() => open.current?.lock(locked), [locked, Boolean(bundle), typeof text]);
  useLayoutEffect(() => () => open.current?.remove(), []);
  const binary = loaded && typeof text !== "string" ? loaded : null;
  const picture = binary && pictureOf(path, binary);
  return (
    <>
      {content instanceof Error && <Banner tone="bad">{t("file_not_opened", { file: path })}</Banner>}
      {!(content instanceof Error) && !binary && !(bundle && (loaded || open.current)) && (
        <p class="cx-aside cx-file-note">{t("opening")}</p>
      )}
      <div class="cx-editor-code" dir="ltr" translate={false} hidden={Boolean(binary)} ref={box} />
      {binary && (
        <div class="cx-file-binary">
          {picture ? <img src={picture} alt={path} /> : <Blank icon="file" title={t("file_not_utf8")} />}
          <button type="button" class="cx-button" onClick={() => saveAs(new Blob([bytesIn(binary)]), nameOf(path))}>
            {t("download")}
          </button>
        </div>
      )}
    </>
  );
}
