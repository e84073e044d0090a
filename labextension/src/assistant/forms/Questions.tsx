// Draws a questionnaire, with a field for each type of item.

import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../../common/Icon";
import { Banner } from "../../common/Panel";
import type { Item, Page } from "../../common/protocol";
import type { ItemAnswer, Progress } from "../procedure/progress";
import { Button } from "../procedure/Sheet";
import { Slider } from "./Slider";

const LONGEST_ANSWER = 20_000;

/** A form. What has been answered so far outlives a reload. */
export function Questions({ progress, page }: { progress: Progress; page: Page }) {
  const [answers, setAnswers] = useState(() => new Map(Object.entries(progress.answers(page))));
  const [tried, setTried] = useState(false);
  const list = useRef<HTMLDivElement>(null);
  const given = ({ name }: Item) => String(answers.get(name) ?? "").trim() !== "";
  const open = page.items.filter((item) => !given(item) && (item.required || (item.type !== "text" && !item.multiple)));
  const owed = open.filter(({ required }) => required);

  const answer = (name: string, value: ItemAnswer | null) => {
    const changed = new Map(answers);
    if (value === null) changed.delete(name);
    else changed.set(name, value);
    setAnswers(changed);
    progress.keep(page, Object.fromEntries(changed));
  };
  const send = () => {
    const [first] = owed.length ? owed : tried ? [] : open;
    setTried(true);
    if (first && owed.length) {
      list.current?.children[page.items.indexOf(first)]?.querySelector<HTMLElement>("input, textarea, button")?.focus();
    } else if (!first) {
      const kept = page.items.filter(given).map(({ name }) => [name, answers.get(name) as ItemAnswer]);
      progress.proceed(page, "next", Object.fromEntries(kept));
    }
  };
  const count = (items: Item[]) => (items.length === 1 ? "1 question" : `${items.length} questions`);
  return (
    <>
      <div class="cx-questions" ref={list}>
        {page.items.map((item) => (
          <Question
            key={item.name}
            item={item}
            value={answers.get(item.name) ?? null}
            missed={tried && open.includes(item)}
            onValue={(value) => answer(item.name, value)}
          />
        ))}
      </div>
      {tried && open.length > 0 && (
        <Banner tone={owed.length ? "bad" : "warn"}>
          {owed.length ? `Please answer ${count(owed)} marked as required.` : `You have left out ${count(open)}.`}
        </Banner>
      )}
      <div class="cx-buttons">
        <Button primary busy={progress.busy.value} onPress={send}>
          {tried && open.length && !owed.length ? "Continue without answering" : page.yes}
        </Button>
      </div>
    </>
  );
}

interface FieldProps {
  item: Item;
  value: ItemAnswer | null;
  onValue(value: ItemAnswer | null): void;
}

function Question({ missed, ...props }: FieldProps & { missed: boolean }) {
  const { item, value, onValue } = props;
  const Field = { likert: Likert, slider: SliderItem, choice: Choice, ranking: RankingItem, text: TextItem }[item.type];
  const clearable = value !== null && !item.required && item.type !== "text" && !item.multiple;
  return (
    <fieldset class={missed ? "cx-question cx-missed cx-warn" : "cx-question"}>
      <legend dir="auto">
        {item.text} {item.required && <small>(required)</small>}
      </legend>
      <Field {...props} />
      <div class="cx-under">
        {missed && <span>Not answered</span>}
        {clearable && (
          <button type="button" onClick={() => onValue(null)}>
            Clear
          </button>
        )}
      </div>
    </fieldset>
  );
}

function Ends({ labels }: Item) {
  return (
    <div class="cx-ends" aria-hidden="true">
      <span dir="auto">{labels[0]}</span>
      <span dir="auto">{labels.at(-1)}</span>
    </div>
  );
}

function Likert({ item, value, onValue }: FieldProps) {
  const [group, { points, labels }] = [useId(), item];
  const worded = labels.length === points;
  const labelOf = (point: number) => (worded ? labels[point - 1] : { 1: labels[0], [points]: labels[1] }[point]);
  return (
    <>
      <div class={worded ? "cx-options" : "cx-points"}>
        {Array.from({ length: points }, (_, at) => at + 1).map((point) => (
          <label key={point} dir="auto">
            <input type="radio" name={group} checked={value === point} onChange={() => onValue(point)} />
            {worded ? labelOf(point) : point}
            {!worded && labelOf(point) && <span class="cx-unseen">, {labelOf(point)}</span>}
          </label>
        ))}
      </div>
      {!worded && <Ends {...item} />}
    </>
  );
}

function SliderItem({ item, value, onValue }: FieldProps) {
  return <Slider item={item} value={value as number | null} onValue={onValue} />;
}

function Choice({ item: { options, multiple }, value, onValue }: FieldProps) {
  const [group, chosen] = [useId(), [value ?? []].flat()];
  const toggled = (option: string) => options.filter((each) => chosen.includes(each) !== (each === option));
  return (
    <div class="cx-options">
      {options.map((option) => (
        <label key={option} dir="auto">
          <input
            type={multiple ? "checkbox" : "radio"}
            name={group}
            checked={chosen.includes(option)}
            onChange={() => onValue(multiple ? toggled(option) : option)}
          />
          {option}
        </label>
      ))}
    </div>
  );
}

function RankingItem({ item, value, onValue }: FieldProps) {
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
            <span dir="auto">{option}</span>
            {(["up", "down"] as const).map((way) => (
              <button
                key={way}
                type="button"
                aria-label={`Move ${option} ${way}`}
                aria-disabled={at === (way === "up" ? 0 : order.length - 1)}
                onClick={({ currentTarget }) => move(at, way === "up" ? at - 1 : at + 1, currentTarget)}
              >
                <Icon name={way} />
              </button>
            ))}
          </li>
        ))}
      </ol>
      {!value && <Button onPress={() => onValue(order)}>Keep this order</Button>}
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
