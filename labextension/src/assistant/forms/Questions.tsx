// Draws a questionnaire: the questions that its answers so far lead to, alone or as the rows of a matrix.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Banner } from "../../common/Panel";
import type { Item, Page } from "../../common/protocol";
import { useWords } from "../../language/context";
import type { ItemAnswer, Progress } from "../procedure/progress";
import { Button } from "../procedure/Sheet";
import { Ends, FIELDS, type FieldProps } from "./Fields";

/** A form. What has been answered so far outlives a reload. */
export function Questions({ progress, page }: { progress: Progress; page: Page }) {
  const t = useWords();
  const [answers, setAnswers] = useState(() => new Map(Object.entries(progress.answers(page))));
  const [tried, setTried] = useState(false);
  const list = useRef<HTMLDivElement>(null);
  const given = ({ name }: Item) => String(answers.get(name) ?? "").trim() !== "";
  const items = asked(page.items, answers);
  const open = items.filter((item) => !given(item) && (item.required || (item.type !== "text" && !item.multiple)));
  const owed = open.filter(({ required }) => required);

  const answer = (name: string, value: ItemAnswer | null) => {
    const changed = new Map(answers);
    if (value === null) changed.delete(name);
    else changed.set(name, value);
    setAnswers(changed);
    progress.keep(page, Object.fromEntries(changed));
  };
  const focus = (name?: string) => {
    const fields = [...(list.current?.querySelectorAll<HTMLElement>("[data-item]") ?? [])];
    fields
      .find(({ dataset }) => dataset.item === name)
      ?.querySelector<HTMLElement>("input, textarea, button")
      ?.focus();
  };
  useLayoutEffect(() => focus(page.wrong[0]), [page.notice]);
  const send = () => {
    const numbers = list.current?.querySelectorAll<HTMLInputElement>(".cx-number") ?? [];
    if (![...numbers].every((input) => input.reportValidity())) return;
    const [first] = owed.length ? owed : tried ? [] : open;
    setTried(true);
    if (first && owed.length) {
      focus(first.name);
    } else if (!first) {
      const kept = items.filter(given).map(({ name }) => [name, answers.get(name) as ItemAnswer]);
      progress.proceed(page, "next", Object.fromEntries(kept));
    }
  };
  const question = (item: Item) => (
    <Question
      key={item.name}
      item={item}
      value={answers.get(item.name) ?? null}
      remark={
        tried && open.includes(item) ? t("not_answered") : page.wrong.includes(item.name) ? t("answer_wrong") : null
      }
      onValue={(value) => answer(item.name, value)}
    />
  );
  return (
    <>
      <div class="cx-questions" ref={list}>
        {grouped(items).map((group) =>
          group[0].matrix ? (
            <Matrix key={group[0].name} first={group[0]}>
              {group.map(question)}
            </Matrix>
          ) : (
            question(group[0])
          ),
        )}
      </div>
      {tried && open.length > 0 && (
        <Banner tone={owed.length ? "bad" : "warn"}>
          {owed.length ? t("answer_required", { count: owed.length }) : t("left_out", { count: open.length })}
        </Banner>
      )}
      <div class="cx-buttons">
        <Button primary busy={progress.busy.value} onPress={send}>
          {tried && open.length && !owed.length ? t("continue_unanswered") : page.yes}
        </Button>
      </div>
    </>
  );
}

/** The same rule as the server's, which cannot be asked at each click. */
function asked(items: Item[], answers: Map<string, ItemAnswer>): Item[] {
  const known = new Map<string, unknown[]>();
  return items.filter(({ name, show_if, other, options }) => {
    const holds = ([key, wanted]: [string, unknown[]]) => known.get(key)?.some((value) => wanted.includes(value));
    if (!Object.entries(show_if).every(holds)) return false;
    const given = [answers.get(name) ?? []].flat();
    return known.set(name, other ? given.map((value) => (options.includes(String(value)) ? value : other)) : given);
  });
}

/** Puts the rows of each matrix together. */
function grouped(items: Item[]): [Item, ...Item[]][] {
  const groups: [Item, ...Item[]][] = [];
  const shape = ({ matrix, points, labels, options }: Item) => JSON.stringify([matrix, points, labels, options]);
  for (const item of items) {
    const last = groups.at(-1);
    if (item.matrix && last && shape(last[0]) === shape(item)) last.push(item);
    else groups.push([item]);
  }
  return groups;
}

function Matrix({ first, children }: { first: Item; children: ComponentChildren }) {
  const worded = first.type === "choice" ? first.options : first.labels.length === first.points ? first.labels : null;
  return (
    <fieldset class={worded ? "cx-question cx-matrix cx-worded" : "cx-question cx-matrix"}>
      <legend dir="auto">{first.matrix}</legend>
      <div class="cx-columns" aria-hidden="true">
        {worded ? (
          worded.map((words) => (
            <span key={words} dir="auto">
              {words}
            </span>
          ))
        ) : (
          <Ends {...first} />
        )}
      </div>
      {children}
    </fieldset>
  );
}

function Question({ remark, ...props }: FieldProps & { remark: string | null }) {
  const t = useWords();
  const { item, value, onValue } = props;
  const Field = FIELDS[item.type];
  const clearable = value !== null && !item.required && !["text", "number"].includes(item.type) && !item.multiple;
  return (
    <fieldset class={remark ? "cx-question cx-missed cx-warn" : "cx-question"} data-item={item.name}>
      <legend dir="auto">
        {item.text} {item.required && <small>{t("required")}</small>}
      </legend>
      <Field {...props} />
      <div class="cx-under">
        {remark && <span>{remark}</span>}
        {clearable && (
          <button type="button" onClick={() => onValue(null)}>
            {t("clear")}
          </button>
        )}
      </div>
    </fieldset>
  );
}
