// The first page of an open link.

import { useState } from "preact/hooks";
import { Banner, Blank } from "../../common/Panel";
import type { Welcome } from "../../common/protocol";
import { useWords } from "../../language/context";
import type { Enrolment } from "./enrolment";
import { Farewell } from "./Pages";
import { Button, Sheet } from "./Sheet";

/** What an open link shows. Until a visitor agrees, they are only counted. */
export function EnrolmentPage({ enrolment, welcome }: { enrolment: Enrolment; welcome: Welcome }) {
  const t = useWords();
  const [id, setId] = useState("");
  const [{ page, closed }, earlier, asking] = [welcome, enrolment.earlier.value, enrolment.asking.value];
  const carryOn = () => {
    enrolment.seat.value = earlier;
  };
  if (enrolment.seat.value || (asking && !asking.ref)) return <Blank icon="talk" title={t("one_moment")} />;
  if (earlier) {
    return (
      <Sheet key="back" title={t("welcome_back")} text={t("started_before")}>
        <div class="cx-buttons">
          <Button primary onPress={carryOn}>
            {t("carry_on")}
          </Button>
          <Button onPress={() => enrolment.startAfresh()}>{t("somebody_else")}</Button>
        </div>
      </Sheet>
    );
  }
  if (closed) return <Sheet key="closed" title={t("study_closed")} text={closed} />;
  if (enrolment.declined.value) {
    const last = welcome.declined;
    const url = last.url?.replaceAll("{recruiter_id}", encodeURIComponent(enrolment.idInAddress ?? id.trim()));
    return (
      <Sheet key="no" title={last.title} text={last.text}>
        <Farewell page={last} url={url ?? null} />
        <div class="cx-buttons">
          <Button onPress={() => enrolment.decline(false)}>{t("go_back")}</Button>
        </div>
      </Sheet>
    );
  }
  return (
    <Sheet title={page?.title ?? t("welcome")} text={page?.text}>
      {welcome.needs_id && !enrolment.idInAddress && (
        <label class="cx-question">
          {t("your_id")}
          <input
            class="cx-field"
            dir="auto"
            autocomplete="off"
            autocapitalize="none"
            spellcheck={false}
            value={id}
            onInput={(event) => setId(event.currentTarget.value)}
          />
        </label>
      )}
      {enrolment.problem.value && <Banner tone="bad">{enrolment.problem.value}</Banner>}
      <div class="cx-buttons">
        <Button primary busy={Boolean(asking)} onPress={() => enrolment.enrol(id)}>
          {page?.yes ?? t("begin")}
        </Button>
        {page && <Button onPress={() => asking || enrolment.decline(true)}>{page.no}</Button>}
      </div>
      {page?.contact && (
        <p class="cx-small" dir="auto">
          {page.contact}
        </p>
      )}
    </Sheet>
  );
}
