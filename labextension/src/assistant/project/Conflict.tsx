// Lets the participant settle a file that both they and a reply have changed.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ConflictSides, FileChange, Resolution } from "../../common/protocol";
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
    open.current = bundle.openFile(box.current, { path: file.path, text, mine });
    return open.current.remove;
  }, [bundle, mine, text]);
  const what = texts
    ? "You have changed the same lines"
    : sides?.mine
      ? "You have changed this file"
      : "This file is not there any more";
  const resolve = () =>
    sides && onResolve({ seen: sides.seen, content: texts ? { text: open.current?.text() ?? text } : sides.suggested });
  return (
    <fieldset class="cx-conflict" aria-label={`Conflict in ${file.path}`}>
      <p class="cx-warn">
        {sides ? `${what}, so it was left as it is.` : "Comparing…"}{" "}
        {texts && "Choose a side at each place, or edit the result."}
      </p>
      <div class="cx-editor-code" dir="ltr" translate={false} ref={box} />
      <div class="cx-edit-actions">
        <button type="button" class="cx-button cx-primary" disabled={!sides} onClick={resolve}>
          {texts ? "Use this result" : file.new ? "Use the suggested file" : "Delete it"}
        </button>
        <button type="button" class="cx-button" onClick={onKeep}>
          Keep my file
        </button>
      </div>
    </fieldset>
  );
}
