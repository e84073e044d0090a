import { useContext } from "preact/hooks";
import { Icon } from "../common/Icon";
import type { Toolkit, TurnView } from "../common/protocol";
import { Action, FocusBox, keyed } from "./Action";
import type { Desk } from "./desk";

interface Props {
  desk: Desk;
  turn: TurnView;
}

/** Whose the turn is, and its kind. In a simple session it has nothing to say. */
export function TurnBar({ desk, kit }: { desk: Desk; kit: Toolkit }) {
  const turn = desk.turn.value;
  if (!turn) return null;
  const rival = desk.team.rival(turn);
  const shared = desk.mayAct.value && !rival && (turn.holder !== null || desk.team.company.value.length > 0);
  return (
    <>
      {rival && (
        <div class="op-notice cx-warn" role="status">
          <Icon name="lock" />
          <span>
            <b>{rival}</b> has #{turn.number}
            {!desk.team.others.value.includes(rival) && ", but is not connected"}
          </span>
          {desk.mayAct.value && (
            <Action
              keys={["claim"]}
              onPress={() => desk.command({ type: "assign", turn: turn.number, to: desk.team.me.value })}
            >
              Take over
            </Action>
          )}
        </div>
      )}
      {(shared || kit.kinds.length > 0) && (
        <div class="op-inline op-turnbar">
          {kit.kinds.length > 0 && <Kind desk={desk} turn={turn} kinds={kit.kinds} />}
          {shared && <Holding desk={desk} turn={turn} />}
        </div>
      )}
    </>
  );
}

function Kind({ desk, turn, kinds }: Props & { kinds: string[] }) {
  return (
    <fieldset class="op-picker" aria-label={`Kind of #${turn.number}`} disabled={!desk.mayAnswer.value}>
      {/* Buttons, since the arrow keys would take a menu through kinds that send the draft at once. */}
      <span aria-hidden="true">Kind</span>
      {[...new Set([...kinds, turn.kind])].map((kind) => (
        <Action
          key={kind}
          look="bare"
          pressed={kind === turn.kind}
          onPress={() => kind !== turn.kind && desk.command({ type: "tag", turn: turn.number, kind })}
        >
          {kind}
        </Action>
      ))}
    </fieldset>
  );
}

function Holding({ desk, turn }: Props) {
  const { me, name, others } = desk.team;
  const assign = (to: string | null) => () => desk.command({ type: "assign", turn: turn.number, to });
  if (!name.value && !turn.holder) {
    return (
      <Action look="quiet" keys={["claim"]} hint={false} opens onPress={() => desk.show("options")}>
        Give your name to claim turns
      </Action>
    );
  }
  return (
    <span class="op-inline">
      {turn.holder && <b>You have #{turn.number}</b>}
      <Action look="quiet" keys={["claim"]} onPress={assign(turn.holder ? null : me.value)}>
        {turn.holder ? "Release" : `Claim #${turn.number}`}
      </Action>
      {others.value.map((other) => (
        <Action key={other} look="quiet" onPress={assign(other)}>
          Hand to {other}
        </Action>
      ))}
    </span>
  );
}

/** The faults that are planned for what would be sent now, and the operator's word on whether it has them. */
export function Fault({ desk }: { desk: Desk }) {
  const [planned, number] = [desk.planned.value, desk.turn.value?.number];
  const focusBox = useContext(FocusBox);
  if (!planned.length || number === undefined) return null;
  const tick = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    desk.change({ fault: { turn: number, on: currentTarget.checked } });
    if (document.activeElement === currentTarget) focusBox();
  };
  return (
    <div class="op-notice op-fault">
      {planned.map(({ fault, number: own }) => (
        <span key={own}>
          <b>
            Planned {fault?.kind}
            {own !== number && ` for #${own}`}.
          </b>{" "}
          {fault?.kind === "delay" ? "Answer as usual: Oz holds the reply back." : fault?.instruction}
        </span>
      ))}
      {planned.some(({ fault }) => fault?.kind !== "delay") && desk.mayAnswer.value && (
        <label>
          <input type="checkbox" checked={desk.faulty.value} {...keyed("fault")} onChange={tick} />
          What I send has this fault
        </label>
      )}
    </div>
  );
}
