// The pane with the operator's own settings.

import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import type { NewRequest } from "../../common/outbox";
import type { SessionView } from "../../common/protocol";
import { composing } from "../../common/TextBox";
import { Action, FocusBox } from "../controls/Action";
import type { InSession, OperatorStore } from "../operatorStore";
import { LONGEST_NAME } from "../team/team";

/** What is set once in a while: the operator's name, alerts, and changes to every session. */
export function OptionsPane({ store, session }: InSession) {
  const focusBox = useContext(FocusBox);
  const { team, alerts } = store;
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (field.current) field.current.value = team.name.value ?? "";
    if (!team.name.value) field.current?.focus();
  }, [store.panes.focusRequests.value]);
  const { sound = false, desktop = false } = alerts.wishes.value;
  const onKey = (event: KeyboardEvent) => {
    if (composing(event) || event.key !== "Enter") return;
    event.preventDefault();
    focusBox();
  };
  return (
    <section class="op-aside op-sheet op-options" aria-label="Options">
      <div>
        <label class="op-field">
          <h3>Your name</h3>
          <input
            ref={field}
            disabled={team.fixed.value !== null}
            maxLength={LONGEST_NAME}
            placeholder="For the log and other operators"
            dir="auto"
            onChange={(event) => team.rename(event.currentTarget.value)}
            onKeyDown={onKey}
          />
        </label>
        {team.colleagues.value.length > 0 && <p class="cx-aside">Also here: {team.colleagues.value.join(", ")}</p>}
      </div>
      <div>
        <h3>When a session needs you</h3>
        <label>
          <input type="checkbox" checked={sound} onChange={(event) => alerts.wishSound(event.currentTarget.checked)} />
          Play a sound
        </label>
        <label>
          <input
            type="checkbox"
            checked={desktop}
            onChange={(event) => alerts.wishDesktop(event.currentTarget.checked)}
          />
          Show a desktop alert
        </label>
        {alerts.problem.value && (
          <p class="cx-aside" role="alert">
            {alerts.problem.value}
          </p>
        )}
      </div>
      {store.view.sessions.value.size > 1 && <EverySession store={store} levels={session.levels} />}
    </section>
  );
}

function EverySession({ store, levels }: { store: OperatorStore; levels: SessionView["levels"] }) {
  const open = store.view.byUrgency.value.filter(({ status }) => status === "open");
  const toAll =
    (body: NewRequest, sessions = open) =>
    () => {
      for (const { id } of sessions) store.commands.send(body, id);
    };
  const overridden = open.filter((each) => each.overridden);
  if (!open.length) return null;
  return (
    <div>
      <h3>Every open session ({open.length})</h3>
      <fieldset class="op-segments" aria-label="Set all to">
        {levels.map((level) => (
          <Action
            key={level}
            look="bare"
            pressed={open.every((each) => each.level === level)}
            onPress={toAll({ type: "switch", level })}
          >
            {level}
          </Action>
        ))}
      </fieldset>
      <div class="op-inline">
        <Action disabled={open.every(({ paused }) => paused)} onPress={toAll({ type: "pause", on: true })}>
          Pause all
        </Action>
        <Action disabled={!open.some(({ paused }) => paused)} onPress={toAll({ type: "pause", on: false })}>
          Resume all
        </Action>
        {overridden.length > 0 && (
          <Action onPress={toAll({ type: "switch" }, overridden)}>All back to the study’s plan</Action>
        )}
      </div>
    </div>
  );
}
