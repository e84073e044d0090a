// Chooses which of the study's pages the participant sees.

import type { ComponentChildren } from "preact";
import { Banner, Blank } from "../../common/Panel";
import type { Connection } from "../../common/socket";
import { useWords } from "../../language/context";
import type { Speech } from "../speech/speech";
import { DeviceCheck } from "../think_aloud/DeviceCheck";
import { RecordingStatus } from "../think_aloud/RecordingStatus";
import { EnrolmentPage } from "./EnrolmentPage";
import type { Enrolment } from "./enrolment";
import { Help } from "./Help";
import { StepPage } from "./Pages";
import type { Progress } from "./progress";
import { Task } from "./Task";

interface Props {
  progress: Progress;
  enrolment: Enrolment;
  connection: Connection;
  speech: Speech;
  /** The chat, which is shown only in a task or where there are no steps. */
  children: ComponentChildren;
}

/** Shows the current step's page, or the chat while a task runs. */
export function Steps({ progress, enrolment, connection, speech, children }: Props) {
  const t = useWords();
  const [page, chatting, welcome] = [progress.page.value, progress.chatting.value, enrolment.welcome.value];
  const checking = speech.devices.checking.value && !page?.paused;
  return (
    <>
      {page && !page.paused && !chatting && (
        <progress class="cx-progress" aria-label={t("progress")} value={page.progress} />
      )}
      <RecordingStatus devices={speech.devices} recorder={speech.recorder} />
      {checking && (
        <div class="cx-step">
          <DeviceCheck devices={speech.devices} />
        </div>
      )}
      {/* Hidden rather than removed, so that all is as it was when the pause ends. */}
      <div class="cx-step" hidden={page?.paused || checking}>
        {welcome && <EnrolmentPage enrolment={enrolment} welcome={welcome} />}
        {page?.task && chatting && <Task key={`task ${page.id}`} progress={progress} page={page} task={page.task} />}
        {page && !chatting && <StepPage key={page.id} progress={progress} page={page} />}
        {!welcome && chatting && children}
      </div>
      {page?.paused && (
        <div class="cx-step" role="status">
          <Blank icon="stop" title={t("paused")}>
            {t(page.task?.remaining_s ? "work_safe_timed" : "work_safe")}
          </Blank>
        </div>
      )}
      {(welcome || !chatting || checking || page?.paused) && <ConnectionStatus connection={connection} />}
      {progress.problem.value && <Banner tone="bad">{progress.problem.value}</Banner>}
      <Help progress={progress} />
    </>
  );
}

function ConnectionStatus({ connection: { state, reason } }: { connection: Connection }) {
  const t = useWords();
  if (state === "denied") return <Banner tone="bad">{reason}</Banner>;
  return state === "offline" ? <Banner tone="warn">{t("reconnecting_page")}</Banner> : null;
}
