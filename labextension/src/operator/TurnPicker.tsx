import type { TurnView } from "../common/protocol";
import { textOf } from "../common/text";
import { Action } from "./Action";
import type { Desk } from "./desk";
import { currentOf } from "./view";

const MARKS: Record<string, string> = { ready: "draft", failed: "failed", drafting: "drafting" };

/** Lets the operator choose among several open turns, or take them all at once. */
export function TurnPicker({ desk }: { desk: Desk }) {
  const [waiting, aim] = [desk.waiting.value, desk.aim.value];
  const newest = waiting.at(-1);
  if (desk.typed.value?.edit || !newest || (waiting.length < 2 && !desk.astray.value)) return null;
  const all = desk.mayAct.value && waiting.length > 1;
  const later = aim?.merge ? waiting[0] : waiting.find(({ number }) => number > (aim?.turn ?? 0));
  const next = later ?? (all ? null : waiting[0]);
  const choice = (turn: TurnView, merge: boolean) => ({
    look: "bare" as const,
    keys: [(merge ? !next : turn === next) && ("turn" as const)],
    hint: false,
    pressed: aim?.turn === turn.number && aim.merge === merge,
    onPress: () => desk.aimAt({ turn: turn.number, merge }),
  });
  return (
    <fieldset class="op-picker" aria-label="Open turns">
      {all && (
        <Action {...choice(newest, true)}>
          <b>All {waiting.length} at once</b>
        </Action>
      )}
      {waiting.map((turn) => {
        const mark = desk.team.rival(turn) ?? MARKS[currentOf(turn)?.status ?? ""];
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
