// Tells the operator of a planned fault.

import { useContext } from "preact/hooks";
import { FocusBox, keyed } from "../controls/Action";
import type { OperatorStore } from "../operatorStore";

/** Lists the faults that are planned for this reply, with a tick box for whether the reply has them. */
export function FaultNotice({ store }: { store: OperatorStore }) {
  const [planned, number] = [store.faults.planned.value, store.target.turn.value?.number];
  const focusBox = useContext(FocusBox);
  if (!planned.length || number === undefined) return null;
  const tick = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    store.box.change({ fault: { turn: number, on: currentTarget.checked } });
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
      {planned.some(({ fault }) => fault?.kind !== "delay") && store.target.mayAnswer.value && (
        <label>
          <input type="checkbox" checked={store.faults.included.value} {...keyed("fault")} onChange={tick} />
          What I send has this fault
        </label>
      )}
    </div>
  );
}
