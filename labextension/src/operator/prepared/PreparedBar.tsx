// Chooses a prepared change, and plays its steps.

import { useContext } from "preact/hooks";
import type { Toolkit } from "../../common/protocol";
import { Action, FocusBox } from "../controls/Action";
import type { OperatorStore } from "../operatorStore";

export function PreparedBar({ store, kit }: { store: OperatorStore; kit: Toolkit }) {
  const [focusBox, { prepared }] = [useContext(FocusBox), store];
  if (!kit.prepared.length || !store.target.mayAnswer.value) return null;
  const [steps, answer] = [prepared.steps.value, prepared.answer.value];
  const words = !answer
    ? "Waiting for their answer"
    : answer === "allowed"
      ? steps[0]?.words
      : "Not allowed: stop here";
  return (
    <div class="op-actions op-additions op-prepared">
      <select
        aria-label="Prepared change"
        value=""
        onChange={({ currentTarget: list }) => {
          void prepared.choose(list.value);
          list.value = "";
          focusBox();
        }}
      >
        <option value="" hidden>
          Prepared change…
        </option>
        {kit.prepared.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      {steps.length > 0 && (
        <Action
          keys={["play"]}
          disabled={!answer}
          title={`${steps.length} to go, and then the reply`}
          onPress={() => prepared.next()}
        >
          <span>{words}</span>
        </Action>
      )}
    </div>
  );
}
