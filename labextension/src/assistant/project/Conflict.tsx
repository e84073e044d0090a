// Lets the participant settle a file that both they and a reply have changed.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ConflictSides, FileChange, Resolution } from "../../common/protocol";
import { useWords } from "../../language/context";
import type { OpenFile } from "../../project/fileEditor";
import { useFileEditor } from "../../project/useFileEditor";
import type { ProjectStore } from "./projectStore";

interface Props {
  project: ProjectStore;
  message: number;
  file: FileChange;
  onKeep(): void;
  onResolve(resolution: Resolution): void;
}

/** Shows both sides of each place that conflicts. All else is merged already. */
export function Conflict({ project, message, file, onKeep, onResolve }: Props) {
  const t = useWords();
  const [[sides, setSides], bundle] = [useState<ConflictSides | null>(null), useFileEditor()];
  const [box, open] = [useRef<HTMLDivElement>(null), useRef<OpenFile | null>(null)];
  const version = project.files.listing.value?.get(file.path);
  useEffect(() => {
    const asking = project.ask({ type: "show conflict", message, path: file.path });
    asking.then(({ conflict }) => setSides(conflict ?? null)).catch(() => {});
  }, [version]);
  const [mine, text] = [sides?.mine?.text, sides?.suggested?.text];
  const texts = typeof mine === "string" && typeof text === "string";
  useLayoutEffect(() => {
    if (!bundle || !box.current || !texts) return;
    open.current = bundle.openFile(box.current, { path: file.path, text, mine, t });
    return open.current.remove;
  }, [bundle, mine, text]);
  const what = texts ? "conflict_lines" : sides?.mine ? "conflict_file" : "conflict_gone";
  const resolve = () =>
    sides && onResolve({ seen: sides.seen, content: texts ? { text: open.current?.text() ?? text } : sides.suggested });
  return (
    <fieldset class="cx-conflict" aria-label={t("conflict_in", { file: file.path })}>
      <p class="cx-warn">{t(sides ? what : "comparing")}</p>
      <div class="cx-editor-code" dir="ltr" translate={false} ref={box} />
      <div class="cx-edit-actions">
        <button type="button" class="cx-button cx-primary" disabled={!sides} onClick={resolve}>
          {texts ? t("use_result") : file.new ? t("use_suggested_file") : t("delete_it")}
        </button>
        <button type="button" class="cx-button" onClick={onKeep}>
          {t("keep_my_file")}
        </button>
      </div>
    </fieldset>
  );
}
