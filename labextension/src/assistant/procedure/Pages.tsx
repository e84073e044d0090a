// The pages of a study's steps, from consent to the end.

import { useState } from "preact/hooks";
import { copyFrom } from "../../common/clipboard";
import { Dots } from "../../common/Panel";
import type { Page } from "../../common/protocol";
import { useWords } from "../../language/context";
import { Questions } from "../forms/Questions";
import type { Progress } from "./progress";
import { Button, Confirm, Sheet } from "./Sheet";

interface Props {
  progress: Progress;
  page: Page;
}

const OPENING = {
  weekday: "long",
  day: "numeric",
  month: "long",
  hour: "numeric",
  minute: "2-digit",
  timeZoneName: "short",
} as const;

/** Any step but a task that has started. */
export function StepPage({ progress, page }: Props) {
  const Body = {
    agreement: Agreement,
    form: Questions,
    link: Outside,
    wait: Dots,
    task: Gate,
    break: Break,
    text: Onward,
    end: EndPage,
  }[page.kind];
  return (
    <Sheet title={page.title} text={page.text} notice={page.notice}>
      <Body progress={progress} page={page} />
      {page.credit && (
        <p class="cx-small" dir="auto">
          {page.credit}
        </p>
      )}
    </Sheet>
  );
}

function Agreement({ progress, page }: Props) {
  const t = useWords();
  const [doubting, setDoubting] = useState(false);
  const [busy, decline] = [progress.busy.value, () => progress.proceed(page, "decline")];
  return (
    <>
      <div class="cx-buttons">
        <Button primary busy={busy} onPress={() => progress.proceed(page)}>
          {page.yes}
        </Button>
        <Button busy={busy} onPress={() => setDoubting(true)}>
          {page.no}
        </Button>
      </div>
      {doubting && (
        <Confirm
          question={page.warning ?? t("decline_warning")}
          choices={[[page.warning ? t("erase_data") : t("do_not_take_part"), decline]]}
          onBack={() => setDoubting(false)}
        />
      )}
    </>
  );
}

function Onward({ progress, page }: Props) {
  return (
    <div class="cx-buttons">
      <Button primary busy={progress.busy.value} onPress={() => progress.proceed(page)}>
        {page.yes}
      </Button>
    </div>
  );
}

function Outside({ progress, page }: Props) {
  const t = useWords();
  return (
    <>
      <p>{t("survey_text")}</p>
      <div class="cx-buttons">
        <a class="cx-button cx-primary" href={page.url ?? undefined} target="_blank" rel="noopener noreferrer">
          {t("open_survey")}
        </a>
        <Button busy={progress.busy.value} onPress={() => progress.proceed(page)}>
          {page.yes}
        </Button>
      </div>
    </>
  );
}

function Gate({ progress, page }: Props) {
  const t = useWords();
  const seconds = page.task?.remaining_s ?? null;
  const [amount, unit] = (seconds ?? 0) < 60 ? [seconds, "second"] : [(seconds ?? 0) / 60, "minute"];
  const span = amount?.toLocaleString(t.attributes().lang, {
    style: "unit",
    unit,
    unitDisplay: "long",
    maximumFractionDigits: 1,
  });
  return (
    <>
      <p>{span ? t("start_timed", { time: span }) : t("start_untimed")}</p>
      <div class="cx-buttons">
        <Button primary busy={progress.busy.value} onPress={() => progress.proceed(page, "start")}>
          {page.yes}
        </Button>
      </div>
    </>
  );
}

/** Between two days. The server says when the next one opens. */
function Break({ progress, page }: Props) {
  const t = useWords();
  const time = page.opens_at && new Date(page.opens_at).toLocaleString(t.attributes().lang, OPENING);
  return (
    <>
      {time && <p>{t("day_opens", { time })}</p>}
      <Farewell page={page} url={null} />
      {page.yes && <Onward progress={progress} page={page} />}
    </>
  );
}

function EndPage({ progress, page }: Props) {
  return <Farewell page={page} url={page.url && progress.redirect(page.url)} />;
}

/** A last page's code and its way on. `url` is null if it needs an id that is not known. */
export function Farewell({ page, url }: { page: Page; url: string | null }) {
  const t = useWords();
  const { code } = page;
  return (
    <>
      {code && (
        <div class="cx-receipt">
          <span>
            {t("your_code")}{" "}
            <output translate={false} dir="ltr" aria-label={t("completion_code")}>
              {code}
            </output>
          </span>
          <button type="button" class="cx-button" onClick={(event) => copyFrom(event.currentTarget, code, t)}>
            {t("copy")}
          </button>
        </div>
      )}
      {page.url && !url && <p>{t("id_erased")}</p>}
      {url && (
        <>
          <p>{t("last_step", { site: new URL(url).hostname })}</p>
          <div class="cx-buttons">
            <a class="cx-button cx-primary" href={url} target="_blank" rel="noopener noreferrer">
              {t("complete_study")}
            </a>
          </div>
        </>
      )}
    </>
  );
}
