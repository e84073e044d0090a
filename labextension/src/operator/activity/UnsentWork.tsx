// A plan or a card that the participant does not have yet.

import type { CardPart, PlanPart } from "../../common/protocol";
import { only, type Part } from "../../common/text";
import { Work } from "../../common/Work";

export type WorkPart = PlanPart | CardPart;
export const isWork = (part: Part): part is WorkPart => part.type === "plan" || part.type === "card";

/** Draws the parts as the participant would see them. */
export function UnsentWork({ parts }: { parts: readonly WorkPart[] }) {
  const cards = only("card", parts).map((card) => ({ ...card, permission: null, request: null }));
  return <Work plan={only("plan", parts).at(-1)?.steps ?? []} cards={cards} />;
}

/** The fields that change a plan or a card of a draft. */
export function EditableWork({ part, onChange }: { part: WorkPart; onChange(changed: WorkPart): void }) {
  if (part.type === "plan") {
    const change = (at: number, change: Partial<PlanPart["steps"][number]>) =>
      onChange({
        ...part,
        steps: part.steps.map((step, index) => (index === at ? { ...step, ...change } : step)) as PlanPart["steps"],
      });
    return (
      <div class="op-form">
        {part.steps.map(({ text, done }, at) => (
          <div key={at} class="op-field op-work-field">
            <input
              type="checkbox"
              aria-label={`Step ${at + 1} is done`}
              checked={done}
              onChange={() => change(at, { done: !done })}
            />
            <input
              aria-label={`Step ${at + 1}`}
              dir="auto"
              maxLength={200}
              value={text}
              onInput={(event) => change(at, { text: event.currentTarget.value })}
            />
          </div>
        ))}
      </div>
    );
  }
  return (
    <div class="op-form">
      <label class="op-field op-work-field">
        <small>{part.kind}</small>
        <input value={part.subject} onInput={(event) => onChange({ ...part, subject: event.currentTarget.value })} />
      </label>
      {part.kind === "command" && (
        <div class="op-field">
          <textarea
            aria-label="Output"
            rows={3}
            value={part.output}
            onInput={(event) => onChange({ ...part, output: event.currentTarget.value })}
          />
        </div>
      )}
    </div>
  );
}
