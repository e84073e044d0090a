// The list from which the operator picks a canned reply.

import { useLayoutEffect, useRef } from "preact/hooks";
import type { CannedView } from "../../common/protocol";
import type { CannedReplies } from "./cannedReplies";

const NUMBERED = 9;

/** Handles a key that was pressed in the reply box, and returns whether the picker used it. */
export function pickerKey(canned: CannedReplies, event: KeyboardEvent, pick: (reply: CannedView) => void): boolean {
  if (!canned.shown.value || event.altKey) return false;
  const numbered = !canned.query.value && /^[1-9]$/.test(event.key) && canned.found.value[Number(event.key) - 1];
  const chosen = canned.found.value[canned.at.value];
  if (event.key === "Enter") {
    if (chosen && !event.repeat) pick(chosen);
  } else if (numbered) pick(numbered);
  else if (event.key === "ArrowDown") canned.move(1);
  else if (event.key === "ArrowUp") canned.move(-1);
  else if (event.key === "Escape") canned.close();
  else return false;
  return true;
}

/** The canned replies that fit. The keyboard stays in the reply box. */
export function CannedPicker({
  canned,
  id,
  pick,
}: {
  canned: CannedReplies;
  id: string;
  pick(reply: CannedView): void;
}) {
  const [found, at, query] = [canned.found.value, canned.at.value, canned.query.value];
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const [box, row] = [list.current, list.current?.children[at] as HTMLElement | undefined];
    // Not `scrollIntoView`, which would move the notebook too.
    if (box && row) {
      const lowest = row.offsetTop + row.offsetHeight - box.clientHeight;
      box.scrollTop = Math.min(row.offsetTop, Math.max(box.scrollTop, lowest));
    }
  }, [at, query]);
  if (!found.length) {
    return (
      <p class="op-card op-sending cx-calm" role="status">
        No canned reply has that. {canned.only.value ? "Try other words." : "Esc keeps it as your own text."}
      </p>
    );
  }
  return (
    <div
      class="op-card op-canned op-backstage"
      role="listbox"
      aria-label="Canned replies"
      tabIndex={0}
      id={id}
      ref={list}
    >
      {found.map((reply, row) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: its keys are pressed in the reply box.
        <div
          key={row}
          id={`${id}-${row}`}
          role="option"
          tabIndex={-1}
          aria-selected={row === at}
          onClick={() => pick(reply)}
        >
          <kbd>{!query && row < NUMBERED ? row + 1 : row === at && "↵"}</kbd>
          <span dir="auto">
            {reply.name && <b>{reply.name} </b>}
            {reply.text.slice(0, 400)}
          </span>
        </div>
      ))}
    </div>
  );
}
