import { useState } from "preact/hooks";
import { Icon } from "../common/Icon";
import type { SessionView, Toolkit } from "../common/protocol";
import { composing } from "../common/TextBox";
import type { Desk } from "./desk";
import { Waiting } from "./Waiting";

const OFFERED = 6;

/** The prepared completions that carry on from what was typed come first, less the part that is there already. */
export function fitting(prepared: readonly string[], prefix: string): string[] {
  const line = prefix.slice(prefix.lastIndexOf("\n") + 1).trimStart();
  const overlap = (text: string) => {
    for (let at = 0; at < line.length; at++) {
      if ((at === 0 || /\W/.test(line[at - 1] ?? "")) && text.startsWith(line.slice(at))) return line.length - at;
    }
    return 0;
  };
  const ranked = prepared.map((text) => ({ text, size: overlap(text) })).sort((a, b) => b.size - a.size);
  return [...new Set(ranked.map(({ text, size }) => text.slice(size)))].filter(Boolean);
}

/** The participant has paused in a cell, and their editor would show a completion. */
export function Completion({ desk, session, kit }: { desk: Desk; session: SessionView; kit: Toolkit }) {
  const [text, setText] = useState("");
  const { suggestion } = session;
  // What is half typed here outlasts the request, since the participant's next key replaces that.
  if (session.need !== "completion" && !(suggestion && session.level !== "auto") && !text) return null;
  const send = (completion: string) => {
    if (suggestion && completion && desk.suggest(suggestion.number, completion)) setText("");
  };
  const onKey = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.shiftKey || composing(event)) return;
    event.preventDefault();
    send(text);
  };
  const offers = suggestion ? [suggestion.draft ?? "", ...fitting(kit.prepared_completions, suggestion.prefix)] : [];
  return (
    <section class="op-card op-draft op-completion op-backstage" aria-label={`Completion for ${session.id}`}>
      <div class="op-card-title">
        <Icon name="spark" />
        <b>{suggestion ? "Completion" : `${session.id} has moved on`}</b>
        <span>{suggestion?.drafting ? "the backend is drafting one" : suggestion?.reason}</span>
        <span class="op-card-by">{suggestion && <Waiting since={suggestion.since} view={desk.view} />}</span>
      </div>
      {suggestion && (
        <pre dir="ltr">
          {suggestion.prefix.split("\n").slice(-3).join("\n")}
          <mark>▏</mark>
          {suggestion.suffix.split("\n")[0]}
        </pre>
      )}
      <fieldset class="op-actions" disabled={!desk.mayAct.value}>
        {[...new Set(offers)]
          .filter(Boolean)
          .slice(0, OFFERED)
          .map((offer) => (
            <button
              key={offer}
              type="button"
              class={offer === suggestion?.draft ? "cx-button cx-primary" : "cx-button"}
              onClick={() => send(offer)}
            >
              <code>{offer}</code>
            </button>
          ))}
        <textarea
          aria-label="Your own completion"
          placeholder="Or type one, then Enter"
          dir="ltr"
          rows={text.split("\n").length}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
          onKeyDown={onKey}
        />
      </fieldset>
    </section>
  );
}
