// What the operator should know of a turn's work while they answer: who is being asked, and what has yet to go out.

import { Icon } from "../../common/Icon";
import { Action } from "../controls/Action";
import { Clock } from "../controls/Clock";
import type { InSession } from "../operatorStore";
import { UnsentWork } from "./UnsentWork";

export function WorkUnderWay({ store, session }: InSession) {
  const { activity, commands, target } = store;
  const held = target.turn.value?.held_work ?? [];
  const next = activity.plan.value.find(({ done }) => !done);
  return (
    <>
      {held.length > 0 && (
        <section class="op-card op-held-work op-backstage" aria-label="Goes out with the reply">
          <div class="op-card-title">
            <Icon name="hidden" />
            <b>Goes out with the reply</b>
            <span>as an agent’s work would</span>
          </div>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it. */}
          <div class="op-card-body" tabIndex={0}>
            <UnsentWork parts={held} />
          </div>
        </section>
      )}
      {session.requests.map(
        ({ number, needs_operator, shown, subjects, until }) =>
          !needs_operator && (
            <div key={number} class="op-actions op-work-line">
              <span role="status">
                {shown ? `${session.id} is asked to allow` : `${session.id} will be asked to allow`}{" "}
                <code>{subjects.join(", ")}</code>
              </span>
              {shown && <Clock since={until} view={store.view} down />}
              {commands.mayAct.value && (
                <Action look="quiet" onPress={() => commands.send({ type: "permit", request: number, allow: false })}>
                  Take back
                </Action>
              )}
            </div>
          ),
      )}
      {next && target.mayAnswer.value && !target.attempt.value && (
        <div class="op-actions op-work-line">
          <span dir="auto">Next step: {next.text}</span>
          <Action look="quiet" keys={["tick"]} opens onPress={() => activity.tick()}>
            Tick off
          </Action>
        </div>
      )}
    </>
  );
}
