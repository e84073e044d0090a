// The field for each type of question.

import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../../common/Icon";
import type { Item } from "../../common/protocol";
import { useWords } from "../../language/context";
import type { ItemAnswer } from "../procedure/progress";
import { Button } from "../procedure/Sheet";
import { Slider } from "./Slider";

const LONGEST_ANSWER = 20_000;

export interface FieldProps {
  item: Item;
  value: ItemAnswer | null;
  onValue(value: ItemAnswer | null): void;
}

export const FIELDS = {
  likert: Likert,
  slider: SliderItem,
  number: NumberItem,
  choice: Choice,
  ranking: RankingItem,
  text: TextItem,
};

export function Ends({ labels }: Item) {
  return (
    <div class="cx-ends" aria-hidden="true">
      <span>
        <bdi>{labels[0]}</bdi>
      </span>
      <span>
        <bdi>{labels.at(-1)}</bdi>
      </span>
    </div>
  );
}

function Likert({ item, value, onValue }: FieldProps) {
  const [group, { points, labels }] = [useId(), item];
  const worded = labels.length === points;
  const labelOf = (point: number) => (worded ? labels[point - 1] : { 1: labels[0], [points]: labels[1] }[point]);
  return (
    <>
      <div class={worded && !item.matrix ? "cx-options" : "cx-points"}>
        {Array.from({ length: points }, (_, at) => at + 1).map((point) => (
          <label key={point}>
            <input type="radio" name={group} checked={value === point} onChange={() => onValue(point)} />
            <span class="cx-word" dir="auto">
              {worded ? labelOf(point) : point}
            </span>
            {!worded && labelOf(point) && <span class="cx-unseen">, {labelOf(point)}</span>}
          </label>
        ))}
      </div>
      {!worded && !item.matrix && <Ends {...item} />}
    </>
  );
}

function SliderItem({ item, value, onValue }: FieldProps) {
  return <Slider item={item} value={value as number | null} onValue={onValue} />;
}

function Choice({ item, value, onValue }: FieldProps) {
  const { options, multiple, other } = item;
  const [group, given] = [useId(), [value ?? []].flat().map(String)];
  const written = given.find((each) => !options.includes(each));
  // Kept apart, so that typing an option's own words does not take the box away.
  const [typed, setTyped] = useState(written === other ? "" : (written ?? ""));
  const [typing, setTyping] = useState(false);
  const inOther = written !== undefined || typing;
  const picked = options.filter((option) => given.includes(option) && !(typing && option === typed));
  const give = (chosen: string[], words: string | null) => {
    const all = [...new Set([...chosen, ...(words === null ? [] : [words.trim() ? words : other])])];
    onValue(multiple ? all : (all.at(-1) ?? null));
  };
  const toggled = (option: string) => options.filter((each) => picked.includes(each) !== (each === option));
  const type = multiple ? "checkbox" : "radio";
  return (
    <div class={item.matrix ? "cx-points" : "cx-options"}>
      {options.map((option) => (
        <label key={option}>
          <input
            type={type}
            name={group}
            checked={picked.includes(option)}
            onChange={() => (multiple ? give(toggled(option), inOther ? typed : null) : give([option], null))}
          />
          <span class="cx-word" dir="auto">
            {option}
          </span>
        </label>
      ))}
      {other && (
        <label>
          <input type={type} name={group} checked={inOther} onChange={() => give(picked, inOther ? null : typed)} />
          <bdi>{other}</bdi>
        </label>
      )}
      {inOther && (
        <input
          class="cx-field"
          aria-label={`${other}: ${item.text}`}
          dir="auto"
          maxLength={LONGEST_ANSWER}
          value={typed}
          onFocus={() => setTyping(true)}
          onBlur={() => setTyping(false)}
          onInput={({ currentTarget }) => {
            setTyped(currentTarget.value);
            give(picked, currentTarget.value);
          }}
        />
      )}
    </div>
  );
}

function NumberItem({ item, value, onValue }: FieldProps) {
  const [first] = useState(value);
  return (
    <input
      type="number"
      class="cx-field cx-number"
      aria-label={item.text}
      min={item.min}
      max={item.max}
      step={item.step}
      defaultValue={first === null ? "" : String(first)}
      // A wheel that scrolls the page must not change the answer.
      onWheel={({ currentTarget }) => currentTarget.blur()}
      onInput={({ currentTarget }) => onValue(currentTarget.value === "" ? null : currentTarget.valueAsNumber)}
    />
  );
}

function RankingItem({ item, value, onValue }: FieldProps) {
  const t = useWords();
  const order = (value as string[] | null) ?? item.options;
  const pressed = useRef<HTMLElement | null>(null);
  // Moving a row takes the keyboard away from its button.
  useLayoutEffect(() => {
    pressed.current?.focus();
    pressed.current = null;
  }, [value]);
  const move = (at: number, to: number, button: HTMLElement) => {
    if (to < 0 || to >= order.length) return;
    pressed.current = button;
    onValue(order.with(at, order[to] as string).with(to, order[at] as string));
  };
  return (
    <>
      <ol class="cx-ranking">
        {order.map((option, at) => (
          <li key={option}>
            <b>{value ? at + 1 : "–"}</b>
            <span>
              <bdi>{option}</bdi>
            </span>
            {(["up", "down"] as const).map((way) => (
              <button
                key={way}
                type="button"
                aria-label={t(way === "up" ? "move_up" : "move_down", { option })}
                aria-disabled={at === (way === "up" ? 0 : order.length - 1)}
                onClick={({ currentTarget }) => move(at, way === "up" ? at - 1 : at + 1, currentTarget)}
              >
                <Icon name={way} />
              </button>
            ))}
          </li>
        ))}
      </ol>
      {!value && <Button onPress={() => onValue(order)}>{t("keep_order")}</Button>}
    </>
  );
}

function TextItem({ item, value, onValue }: FieldProps) {
  return (
    <textarea
      class="cx-field"
      aria-label={item.text}
      dir="auto"
      rows={3}
      maxLength={LONGEST_ANSWER}
      value={(value as string | null) ?? ""}
      onInput={({ currentTarget }) => onValue(currentTarget.value || null)}
    />
  );
}
