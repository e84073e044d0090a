// The button that folds a docked panel into a bar, and unfolds it again.

import { Icon } from "../../common/Icon";
import { useWords } from "../../language/context";
import type { PageBridge } from "./pageBridge";

export function FoldButton({ page }: { page: PageBridge }) {
  const t = useWords();
  const unfolded = page.unfolded.value;
  if (unfolded === null) return null;
  return (
    <button
      type="button"
      class={unfolded ? "cx-round" : "cx-button cx-primary"}
      aria-label={unfolded ? t("hide_chat") : undefined}
      title={unfolded ? t("hide_chat") : undefined}
      aria-expanded={unfolded}
      onClick={() => {
        page.unfolded.value = !unfolded;
      }}
    >
      {unfolded ? <Icon name="close" /> : page.unread.value ? t("show_new_reply") : t("show_chat")}
    </button>
  );
}
