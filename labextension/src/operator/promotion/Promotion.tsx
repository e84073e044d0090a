// Shows which kinds of request are ready for promotion to a higher level.

import { useState } from "preact/hooks";
import type { Standing, Toolkit } from "../../common/protocol";
import { Action, useSettled } from "../controls/Action";
import type { OperatorStore } from "../operatorStore";

const ORDER = ["manual", "shadow", "review", "veto", "auto"];
const way = ({ level, proposed }: Standing) => (ORDER.indexOf(proposed ?? "") > ORDER.indexOf(level) ? "up" : "down");
/** Rounded down, so that a bound just short of the threshold never reads as equal to it. */
const figure = (share: number) => (Math.floor(share * 100 + 1e-9) / 100).toFixed(2);
const tally = ({ unedited, turns }: Standing) => `${unedited} of ${turns} unedited`;
const step = ({ kind, proposed }: Standing) => `${proposed} ${kind}`;

function confirm(store: OperatorStore, { kind, proposed }: Standing): void {
  store.commands.send({ type: "move", kind, level: proposed });
}

/** Proposes the first promotion that the operator has not put off. */
export function PromotionNotice({ store, kit }: { store: OperatorStore; kit: Toolkit }) {
  const [putOff, setPutOff] = useState<string[]>([]);
  const standing = kit.standings.find((each) => each.proposed && !putOff.includes(step(each)));
  const settled = useSettled(standing ? step(standing) : "");
  if (!standing || !store.commands.mayAct.value || !kit.may_move) return null;
  const busy = store.commands.pending.value.some(({ type }) => type === "move");
  return (
    <section class={`op-notice op-proposal ${way(standing) === "up" ? "op-good" : "cx-warn"}`} aria-label="Proposal">
      <span role="status">
        <b>
          Move “{standing.kind}” {way(standing)} to {standing.proposed}, in every session?
        </b>{" "}
        {tally(standing)} at {standing.level}, bound {figure(standing.bound)}.
      </span>
      <Action keys={[settled && "move"]} disabled={busy} onPress={() => confirm(store, standing)}>
        Confirm
      </Action>
      <Action look="quiet" title="It stays under Kinds" onPress={() => setPutOff([...putOff, step(standing)])}>
        Not now
      </Action>
    </section>
  );
}

/** How near each kind of request is to its next level. */
export function PromotionPane({ store, kit }: { store: OperatorStore; kit: Toolkit }) {
  const mayMove = kit.may_move && store.commands.mayAct.value;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
    <section class="op-aside op-sheet op-standings" aria-label="Kinds" tabIndex={0}>
      <ul>
        {kit.standings.map((each) => (
          <li key={each.kind} class={each.bound >= each.threshold ? "op-good" : "op-backstage"}>
            <span>
              <b>{each.kind}</b> at {each.level}
            </span>
            <span>
              {tally(each)} · bound {figure(each.bound)} of {figure(each.threshold)}
            </span>
            <div class="op-meter" aria-hidden="true" style={{ "--bound": each.bound, "--threshold": each.threshold }} />
            {each.proposed && mayMove && (
              <Action onPress={() => confirm(store, each)}>
                Move {way(each)} to {each.proposed}
              </Action>
            )}
            {each.proposed && !mayMove && (
              <span>
                A move {way(each)} to {each.proposed} is proposed. The owner, or a link for the whole study, can confirm
                it.
              </span>
            )}
          </li>
        ))}
      </ul>
      <p class="cx-aside">
        The bound is the low end of a 95% Wilson interval for the share of drafts that go out unedited. It is a guide,
        not a significance test.
      </p>
    </section>
  );
}
