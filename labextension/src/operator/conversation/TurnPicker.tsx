// The buttons that choose which open turn to answer.

import type { TurnView } from "../../common/protocol";
import { textOf } from "../../common/text";
import { Action } from "../controls/Action";
import type { OperatorStore } from "../operatorStore";
import { currentOf } from "../server/backstageState";

const MARKS: Record<string, string> = { ready: "draft", failed: "failed", drafting: "drafting" };

/** Lets the operator choose among several open turns, or take them all at once. */
export function TurnPicker({ store }: { store: OperatorStore }) {
  const [waiting, aim] = [store.target.waiting.value, store.target.aim.value];
  const newest = waiting.at(-1);
  if (store.box.typed.value?.edit || !newest || (waiting.length < 2 && !store.target.closed.value)) return null;
  const all = store.commands.mayAct.value && waiting.length > 1;
  const later = aim?.merge ? waiting[0] : waiting.find(({ number }) => number > (aim?.turn ?? 0));
  const next = later ?? (all ? null : waiting[0]);
  const choice = (turn: TurnView, merge: boolean) => ({
    look: "bare" as const,
    keys: [(merge ? !next : turn === next) && ("turn" as const)],
    hint: false,
    pressed: aim?.turn === turn.number && aim.merge === merge,
    onPress: () => store.target.aimAt({ turn: turn.number, merge }),
  });
  return (
    <fieldset class="op-picker" aria-label="Open turns">
      {all && (
        <Action {...choice(newest, true)}>
          <b>All {waiting.length} at once</b>
        </Action>
      )}
      {waiting.map((turn) => {
        const mark = store.team.otherHolder(turn) ?? MARKS[currentOf(turn)?.status ?? ""];
        return (
          <Action key={turn.number} {...choice(turn, false)}>
            <b>#{turn.number}</b> <span>{turn.cue ? `on ${turn.cue}` : textOf(turn.prompt ?? []).slice(0, 40)}</span>
            {mark && <i class={mark === "failed" ? "cx-bad" : "op-backstage"}>{mark}</i>}
          </Action>
        );
      })}
    </fieldset>
  );
}
