// Lets the participant stop the work and say what to do instead.

import { useWords } from "../../language/context";
import type { ChatStore } from "../chatStore";

/** Appears once they have typed something while the assistant is at work. */
export function Redirect({ store }: { store: ChatStore }) {
  const t = useWords();
  const { working, ended, profile } = store.state.value;
  if (!working || ended || !profile?.redirects || !store.text.value.trim()) return null;
  const onClick = ({ currentTarget }: { currentTarget: HTMLElement }) => {
    currentTarget.closest(".cx-footer")?.querySelector("textarea")?.focus();
    store.send(true);
  };
  return (
    <button type="button" class="cx-button cx-redirect" onClick={onClick}>
      {t("interrupt")}
    </button>
  );
}
