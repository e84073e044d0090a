// The button that folds a docked panel into a bar, and unfolds it again.

import type { PageBridge } from "./pageBridge";

export function FoldButton({ page }: { page: PageBridge }) {
  const unfolded = page.unfolded.value;
  if (unfolded === null) return null;
  return (
    <button
      type="button"
      class={unfolded ? "cx-button" : "cx-button cx-primary"}
      aria-expanded={unfolded}
      onClick={() => {
        page.unfolded.value = !unfolded;
      }}
    >
      {unfolded ? "Hide chat" : page.unread.value ? "Show new reply" : "Show chat"}
    </button>
  );
}
