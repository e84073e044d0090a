// The plan and the cards above a reply, with Allow and Deny on a card that asks.

import { useContext, useState } from "preact/hooks";
import { Work } from "../../common/Work";
import { useWords } from "../../language/context";
import type { ChatMessage } from "../api";
import { ChatContext } from "../chatStore";

/** A row of its own, so that a screen reader announces a request while the reply is still busy. */
export function WorkRow({ message: { plan, cards, done } }: { message: ChatMessage }) {
  if (!plan.length && !cards.length) return null;
  return (
    <div class="cx-row cx-answered">
      <Work
        plan={plan}
        cards={cards}
        working={!done}
        answer={(request) => <Answer key={request} request={request} />}
      />
    </div>
  );
}

function Answer({ request }: { request: string }) {
  const t = useWords();
  const store = useContext(ChatContext);
  const [sent, setSent] = useState(false);
  const answer = (allow: boolean) => (event: MouseEvent & { currentTarget: HTMLElement }) => {
    // The second click of a double click would answer the next request, unread.
    if (event.detail > 1) return;
    // The buttons are about to go, and would take the keyboard with them.
    event.currentTarget.closest<HTMLElement>(".cx-scroller")?.focus({ preventScroll: true });
    setSent(true);
    store.chat.answer(request, allow).catch((error: Error) => {
      setSent(false);
      store.problem.value = error.message;
    });
  };
  return (
    // The two look alike, so that the panel does not lean on a decision that a study measures.
    <fieldset class="cx-permission" aria-label={t("permission")} disabled={sent}>
      <button type="button" class="cx-button" onClick={answer(true)}>
        {t("allow")}
      </button>
      <button type="button" class="cx-button" onClick={answer(false)}>
        {t("deny")}
      </button>
    </fieldset>
  );
}
