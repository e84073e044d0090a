// Asks the operator to allow or deny a tool call.

import { Icon } from "../../common/Icon";
import type { RequestView } from "../../common/protocol";
import { PassOn } from "../activity/PassOn";
import { Clock } from "../controls/Clock";
import { Fold } from "../controls/Fold";
import { LeakMark } from "../leak_check/LeakMark";
import type { InSession } from "../operatorStore";

const QUESTIONS: Record<RequestView["action"], string> = {
  shell: "Run this command?",
  read: "Read this?",
  write: "Write this?",
  application: "Make this call?",
  cell: "Run this cell in the participant’s kernel?",
  other: "Use this tool?",
};

/** A command must read as it will run, so what hides or reorders text is spelled out, and so is a stretch of blank. */
export function revealHidden(text: string): string {
  return text
    .replace(/(?![\n\t ])[\p{C}\p{Z}]/gu, (found) => `<U+${found.codePointAt(0)?.toString(16).toUpperCase()}>`)
    .replace(/\s{40,}|(\n[ \t]*){3,}/g, (found) => ` <${found.length} blank characters> `);
}

/** The oldest tool call that waits for permission. */
export function PermissionCard({ store, session, focusBox }: InSession & { focusBox(): void }) {
  const requests = session.requests.filter(({ needs_operator }) => needs_operator);
  const request = requests[0];
  if (!request) return null;
  const { number, action, name, input, subjects, isolated, may_allow } = request;
  const busy = store.commands.pending.value.some((each) => each.type === "permit" && each.request === number);
  // The second click of a double click would answer the next request, unread.
  const answer = (allow: boolean) => (event: MouseEvent) => {
    if (event.detail < 2) store.commands.send({ type: "permit", request: number, allow });
    focusBox();
  };
  const written = JSON.stringify(input, null, 2);
  const shown = revealHidden(subjects.length ? subjects.join("\n") : `${name} ${written}`);
  const lines = shown.split("\n").length;
  return (
    <section key={number} class="op-card op-draft op-request cx-warn" aria-label={`Permission for ${session.id}`}>
      <div class="op-card-title">
        <Icon name="lock" />
        <b role="alert">{QUESTIONS[action]}</b>
        {action !== "application" && <span>{isolated ? "isolated" : "not isolated"}</span>}
        {(lines > 3 || shown.length > 200) && <span>· {shown.length} characters, read to the end</span>}
        <span class="op-card-by">
          {requests.length > 1 && `1 of ${requests.length} · `}
          denied in <Clock since={request.until} view={store.view} down />
        </span>
      </div>
      {request.leak && <LeakMark reason={request.leak} />}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it. */}
      <div class="op-card-body" tabIndex={0} translate={false}>
        <pre>{shown}</pre>
        {subjects.length > 0 && (
          <Fold summary={`All that ${name} was given`}>
            <pre>{revealHidden(written)}</pre>
          </Fold>
        )}
      </div>
      {store.commands.mayAct.value && (
        <fieldset class="op-actions" disabled={busy}>
          <button type="button" class="cx-button" onClick={answer(false)}>
            Deny
          </button>
          {request.decider === "participant" ? (
            <PassOn store={store} session={session} request={request} />
          ) : (
            <button type="button" class="cx-button" disabled={!may_allow} onClick={answer(true)}>
              Allow once
            </button>
          )}
          {!may_allow && (
            <span class="cx-aside">This is not isolated, so allow it from the researcher's notebook.</span>
          )}
        </fieldset>
      )}
    </section>
  );
}
