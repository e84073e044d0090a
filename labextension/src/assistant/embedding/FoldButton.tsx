// The button that folds a docked panel into a bar, and unfolds it again.

import { Icon } from "../../common/Icon";
import type { PageBridge } from "./pageBridge";

export function FoldButton({ page }: { page: PageBridge }) {
  const unfolded = page.unfolded.value;
  if (unfolded === null) return null;
  return (
    <button
      type="button"
      class={unfolded ? "cx-round" : "cx-button cx-primary"}
      aria-label={unfolded ? "Hide chat" : undefined}
      title={unfolded ? "Hide chat" : undefined}
      aria-expanded={unfolded}
      onClick={() => {
        page.unfolded.value = !unfolded;
      }}
    >
      {unfolded ? <Icon name="close" /> : page.unread.value ? "Show new reply" : "Show chat"}
    </button>
  );
}
