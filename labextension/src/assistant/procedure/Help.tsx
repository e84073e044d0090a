// Lets a participant write to the researcher, or leave the study.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Stored } from "../../common/storage";
import { TextBox } from "../../common/TextBox";
import { useWords } from "../../language/context";
import type { Progress } from "./progress";
import { Confirm } from "./Sheet";

/** Under every page: the researcher, and the way out. */
export function Help({ progress }: { progress: Progress }) {
  const t = useWords();
  const [page, asides] = [progress.page.value, progress.asides.value];
  const read = useMemo(() => new Stored<number>(`read:${progress.key}`), []);
  const [seen, setSeen] = useState(read.read() ?? 0);
  const [opened, setOpened] = useState(false);
  const [leaving, setLeaving] = useState(false);
  const heard = asides.filter(({ author }) => author === "researcher").length;
  const talking = (opened && progress.mayTell.value) || heard > seen;
  const close = () => {
    read.write(heard);
    setSeen(heard);
    setOpened(false);
  };
  // The page that asks about their data has its own button for this.
  const erasable = page?.may_erase && !page.warning;
  if (!page?.contact && !erasable && !progress.mayTell.value && !asides.length) return null;
  const erase: [string, () => void] = [
    page?.may_leave ? t("leave_and_erase") : t("erase_now"),
    () => progress.quit(true),
  ];
  return (
    <>
      {talking && <ResearcherChat progress={progress} focus={opened} onClose={close} />}
      {leaving && erasable && (
        <Confirm
          question={page.may_leave ? t("leave_warning") : t("erase_warning")}
          choices={page.may_leave ? [[t("leave_now"), () => progress.quit(false)], erase] : [erase]}
          onBack={() => setLeaving(false)}
        />
      )}
      <div class="cx-help">
        {progress.mayTell.value && (
          <button
            type="button"
            class="cx-plain"
            aria-expanded={talking}
            onClick={() => (talking ? close() : setOpened(true))}
          >
            {t("ask_researcher")}
          </button>
        )}
        {erasable && (
          <button type="button" class="cx-plain" onClick={() => setLeaving(true)}>
            {page.may_leave ? t("leave_study") : t("erase_data")}
          </button>
        )}
        {page?.contact && <span dir="auto">{page.contact}</span>}
      </div>
    </>
  );
}

function ResearcherChat({ progress, focus, onClose }: { progress: Progress; focus: boolean; onClose(): void }) {
  const t = useWords();
  const [field, list] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLOListElement>(null)];
  const asides = progress.asides.value;
  useLayoutEffect(() => list.current?.scrollTo(0, list.current.scrollHeight), [asides.length]);
  useLayoutEffect(() => (focus ? field.current?.focus() : undefined), []);
  return (
    <section class="cx-researcher cx-warn" aria-label={t("the_researcher")}>
      <div class="cx-task-bar">
        <span>
          <b>{t("researcher_title")}</b> {t("not_the_assistant")}
        </span>
        <button type="button" class="cx-plain" onClick={onClose}>
          {t("close")}
        </button>
      </div>
      <ol ref={list} tabIndex={asides.length ? 0 : undefined} aria-label={t("so_far")} aria-live="polite">
        {asides.map(({ author, text }, at) => (
          <li key={`${at} ${text}`}>
            <b>{author === "you" ? t("you") : t("researcher")}:</b>{" "}
            <span dir="auto" role={author === "researcher" && !focus ? "alert" : undefined}>
              {text}
            </span>
          </li>
        ))}
      </ol>
      {progress.mayTell.value && (
        <div class="cx-composer">
          <TextBox
            name={t("to_researcher")}
            placeholder={t("write_to_researcher")}
            text={progress.unsaid.value}
            field={field}
            onText={(text) => {
              progress.unsaid.value = text;
            }}
            onSend={() => progress.tell()}
          />
          <button type="button" class="cx-button" onClick={() => progress.tell()}>
            {t("post")}
          </button>
        </div>
      )}
    </section>
  );
}
