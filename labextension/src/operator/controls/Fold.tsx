// A section that folds away.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

/** A disclosure whose content is drawn only while it is open. */
export function Fold({ summary, children }: { summary: ComponentChildren; children: ComponentChildren }) {
  const [open, setOpen] = useState(false);
  return (
    <details class="op-fold" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {open && children}
    </details>
  );
}
