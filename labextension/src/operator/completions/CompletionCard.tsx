// Lets the operator answer a request for an inline completion.

import { useContext, useState } from "preact/hooks";
import { Icon } from "../../common/Icon";
import { Banner } from "../../common/Panel";
import type { Toolkit } from "../../common/protocol";
import { composing } from "../../common/TextBox";
import { FocusBox } from "../controls/Action";
import { Clock } from "../controls/Clock";
import type { InSession } from "../operatorStore";

const OFFERED = 6;

type AroundCursor = { prefix: string; suffix: string };

/** The prepared completions that carry on from what was typed come first. `rest` is the part that is not there yet. */
function fitting(prepared: readonly string[], prefix: string): { whole: string; rest: string }[] {
  const line = prefix.slice(prefix.lastIndexOf("\n") + 1).trimStart();
  const overlap = (text: string) => {
    for (let at = 0; at < line.length; at++) {
      if ((at === 0 || /\W/.test(line[at - 1] ?? "")) && text.startsWith(line.slice(at))) return line.length - at;
    }
    return 0;
  };
  const ranked = prepared.map((text) => ({ text, size: overlap(text) })).sort((a, b) => b.size - a.size);
  return ranked.map(({ text, size }) => ({ whole: text, rest: text.slice(size) }));
}

/** What is left of a completion that was begun for an earlier request. Null if the participant went another way. */
function carriedOver(text: string, begunFor: AroundCursor, now: AroundCursor): string | null {
  const meant = begunFor.prefix + text;
  const onTrack =
    now.suffix === begunFor.suffix && now.prefix.startsWith(begunFor.prefix) && meant.startsWith(now.prefix);
  return (onTrack && meant.slice(now.prefix.length)) || null;
}

/** Shows the code at the participant's cursor, with a field for the completion. */
export function CompletionCard({ store, session, kit }: InSession & { kit: Toolkit }) {
  const [text, setText] = useState("");
  const [begunFor, setBegunFor] = useState<AroundCursor | null>(null);
  const [focused, setFocused] = useState(false);
  const focusBox = useContext(FocusBox);
  const { suggestion } = session;
  // What is half typed here, or about to be, outlasts the request, since the participant's next key replaces that.
  if (session.need !== "completion" && !(suggestion && session.level !== "auto") && !text && !focused) return null;
  const send = (completion: string) => {
    if (
      !(
        suggestion &&
        completion &&
        store.commands.send({ type: "suggest", number: suggestion.number, text: completion })
      )
    )
      return;
    setText("");
    focusBox();
  };
  const rest = suggestion && begunFor && text ? carriedOver(text, begunFor, suggestion) : text;
  const onKey = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.shiftKey || composing(event)) return;
    event.preventDefault();
    if (rest !== null) send(rest);
    else if (suggestion) setBegunFor(suggestion);
  };
  const onInput = (typed: string) => {
    if (!text) setBegunFor(suggestion ?? { prefix: "\0", suffix: "" });
    setText(typed);
  };
  const draft = { whole: suggestion?.draft ?? "", rest: suggestion?.draft ?? "" };
  const offers = (suggestion ? [draft, ...fitting(kit.prepared_completions, suggestion.prefix)] : []).filter(
    ({ rest }, at, all) => rest && all.findIndex((each) => each.rest === rest) === at,
  );
  return (
    <section class="op-card op-draft op-completion op-backstage" aria-label={`Completion for ${session.id}`}>
      <div class="op-card-title">
        <Icon name="spark" />
        <b>{suggestion ? "Completion" : `${session.id} has moved on`}</b>
        <span>{suggestion?.drafting ? "the backend is drafting one" : suggestion?.reason}</span>
        <span class="op-card-by">{suggestion && <Clock since={suggestion.since} view={store.view} />}</span>
      </div>
      {suggestion && (
        <pre dir="ltr">
          {suggestion.prefix.split("\n").slice(-3).join("\n")}
          <mark>▏</mark>
          {suggestion.suffix.split("\n")[0]}
        </pre>
      )}
      {rest === null && (
        <Banner tone="warn">
          Their code has changed since you began. To send yours all the same, press Enter twice.
        </Banner>
      )}
      <fieldset class="op-actions" disabled={!store.commands.mayAct.value}>
        {offers.slice(0, OFFERED).map((offer) => (
          <button
            key={offer.rest}
            type="button"
            class={offer === draft ? "cx-button cx-primary" : "cx-button"}
            onClick={() => send(offer.whole)}
          >
            <code>{offer.rest}</code>
          </button>
        ))}
        <textarea
          aria-label="Your own completion"
          placeholder="Or type one, then Enter"
          dir="ltr"
          rows={text.split("\n").length}
          value={text}
          onInput={(event) => onInput(event.currentTarget.value)}
          onKeyDown={onKey}
          onFocus={() => setFocused(true)}
          // It keeps the focus while another window is in front.
          onBlur={({ currentTarget }) => setFocused(document.activeElement === currentTarget)}
        />
      </fieldset>
    </section>
  );
}
