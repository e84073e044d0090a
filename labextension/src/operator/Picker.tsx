import { useLayoutEffect, useRef } from "preact/hooks";
import type { CannedView } from "../common/protocol";
import type { Shelf } from "./shelf";

const NUMBERED = 9;

/** Whether the picker dealt with a key that was pressed in the reply box. */
export function pickerKey(shelf: Shelf, event: KeyboardEvent, pick: (canned: CannedView) => void): boolean {
  if (!shelf.shown.value || event.altKey) return false;
  const numbered = !shelf.query.value && /^[1-9]$/.test(event.key) && shelf.found.value[Number(event.key) - 1];
  const chosen = shelf.found.value[shelf.at.value];
  if (event.key === "Enter") {
    if (chosen && !event.repeat) pick(chosen);
  } else if (numbered) pick(numbered);
  else if (event.key === "ArrowDown") shelf.move(1);
  else if (event.key === "ArrowUp") shelf.move(-1);
  else if (event.key === "Escape") shelf.close();
  else return false;
  return true;
}

/** The canned replies that fit. The keyboard stays in the reply box. */
export function Picker({ shelf, id, pick }: { shelf: Shelf; id: string; pick(canned: CannedView): void }) {
  const [found, at, query] = [shelf.found.value, shelf.at.value, shelf.query.value];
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
        No canned reply has that. {shelf.only.value ? "Try other words." : "Esc keeps it as your own text."}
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
      {found.map((canned, row) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: its keys are pressed in the reply box.
        <div
          key={row}
          id={`${id}-${row}`}
          role="option"
          tabIndex={-1}
          aria-selected={row === at}
          onClick={() => pick(canned)}
        >
          <kbd>{!query && row < NUMBERED ? row + 1 : row === at && "↵"}</kbd>
          <span dir="auto">
            {canned.name && <b>{canned.name} </b>}
            {canned.text.slice(0, 400)}
          </span>
        </div>
      ))}
    </div>
  );
}
