// The pane in which the operator shows plans, cards and requests by hand.

import { useId, useLayoutEffect, useRef } from "preact/hooks";
import type { Card, Toolkit } from "../../common/protocol";
import { composing } from "../../common/TextBox";
import { Action } from "../controls/Action";
import type { OperatorStore } from "../operatorStore";
import { mayAsk } from "./activityForm";

const SUBJECTS: Record<Card["kind"], string> = {
  command: "Command",
  read: "File",
  edit: "File",
  search: "Words",
  list: "Folder",
  move: "Old name → new name",
  delete: "File",
  tool: "Tool",
};

/** Returns a key handler by which Enter sends, as in the reply box. */
const onEnter = (send: () => void) => (event: KeyboardEvent) => {
  if (event.key !== "Enter" || event.shiftKey || composing(event)) return;
  event.preventDefault();
  send();
};

/** What the operator sends here goes out as an agent's work would. */
export function ActivityPane({ store, kit }: { store: OperatorStore; kit: Toolkit }) {
  const pane = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (store.panes.askedFor) pane.current?.querySelector<HTMLElement>("textarea, input")?.focus();
  }, [store.panes.focusRequests.value]);
  return (
    <section ref={pane} class="op-aside op-toolkit op-activity" aria-label="Activity">
      {!store.target.turn.value && (
        <p class="cx-aside">No message is waiting. You can type ahead, and send when one is.</p>
      )}
      {kit.shows_cards && <PlanForm store={store} />}
      <CardForm store={store} kit={kit} />
    </section>
  );
}

function PlanForm({ store: { activity: form } }: { store: OperatorStore }) {
  const id = useId();
  const { steps } = form.fields.value;
  return (
    <div class="op-form">
      <div class="op-field">
        <label for={id}>Plan</label>
        <textarea
          id={id}
          rows={3}
          dir="auto"
          placeholder="A step on each line. Shift ↵ breaks the line"
          value={steps}
          onInput={(event) => form.change({ steps: event.currentTarget.value })}
          onKeyDown={onEnter(() => form.showPlan())}
        />
      </div>
      <div class="op-actions">
        <Action opens disabled={!form.ready.value || !steps.trim()} onPress={() => form.showPlan()}>
          Show plan
        </Action>
        {form.plan.value.map(
          ({ text, done }, at) =>
            !done && (
              <Action
                key={at}
                look="quiet"
                opens
                title={text}
                disabled={!form.ready.value}
                onPress={() => form.tick(at + 1)}
              >
                Tick {at + 1}
              </Action>
            ),
        )}
      </div>
    </div>
  );
}

function CardForm({ store, kit }: { store: OperatorStore; kit: Toolkit }) {
  const [form, id] = [store.activity, useId()];
  const { kind, subject, output, failed } = form.fields.value;
  const closed = !form.ready.value || !subject.trim();
  const turn = store.target.turn.value;
  const cards = [
    ...(turn?.cards ?? []).filter(({ request }) => !request),
    ...(turn?.held_work ?? []).filter((part) => part.type === "card"),
  ];
  const running = cards.findLast((card) => card.kind === kind && card.subject === subject.trim())?.status === "running";
  const send = onEnter(() => (kit.shows_cards || running ? form.showCard() : form.ask()));
  const field = useRef<HTMLInputElement>(null);
  // Once a card has gone, the keyboard is ready for the next.
  useLayoutEffect(() => {
    if (!subject && document.activeElement?.id === `${id}-output`) field.current?.focus();
  }, [subject]);
  // An agent's request that waits has the key first.
  const agentAsks = store.view.session.value?.requests.some(({ needs_operator }) => needs_operator);
  return (
    <div class="op-form">
      <div class="op-card-fields">
        <div class="op-field">
          <label for={`${id}-kind`}>Action</label>
          <select
            id={`${id}-kind`}
            value={kind}
            onChange={(event) => form.change({ kind: event.currentTarget.value as Card["kind"] })}
          >
            {(Object.keys(SUBJECTS) as Card["kind"][]).map(
              (each) => (kit.shows_cards || mayAsk(each)) && <option key={each}>{each}</option>,
            )}
          </select>
        </div>
        <div class="op-field">
          <label for={`${id}-subject`}>{SUBJECTS[kind]}</label>
          <input
            ref={field}
            id={`${id}-subject`}
            autocomplete="off"
            spellcheck={false}
            value={subject}
            onInput={(event) => form.change({ subject: event.currentTarget.value })}
            onKeyDown={send}
          />
        </div>
      </div>
      {kind === "command" && kit.shows_cards && (
        <div class="op-field">
          <label for={`${id}-output`}>Output</label>
          <textarea
            id={`${id}-output`}
            rows={3}
            spellcheck={false}
            value={output}
            onInput={(event) => form.change({ output: event.currentTarget.value })}
            onKeyDown={send}
          />
        </div>
      )}
      <div class="op-actions">
        <label>
          <input type="checkbox" checked={failed} onChange={() => form.change({ failed: !failed })} /> Failed
        </label>
        {(kit.shows_cards || running) && (
          <Action opens disabled={closed} onPress={() => form.showCard()}>
            {running ? "Show result" : "Show card"}
          </Action>
        )}
        {kit.shows_cards && !running && (
          <Action opens disabled={closed} onPress={() => form.showCard({ running: true })}>
            Show as running
          </Action>
        )}
        {kit.asks_participant && mayAsk(kind) && !running && (
          <Action opens keys={[!agentAsks && "ask"]} disabled={closed} onPress={() => form.ask()}>
            Ask permission
          </Action>
        )}
      </div>
    </div>
  );
}
