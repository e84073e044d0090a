// The bar above the chat while a task runs.

import { useEffect, useState } from "preact/hooks";
import { saveAs } from "../../common/files";
import { Banner } from "../../common/Panel";
import { Prose } from "../../common/Prose";
import type { Page, TaskFile, TaskPage } from "../../common/protocol";
import { useWords } from "../../language/context";
import type { Progress } from "./progress";
import { withCode } from "./resume";
import { Button, Confirm } from "./Sheet";

interface Props {
  progress: Progress;
  page: Page;
  task: TaskPage;
}

/** Above the chat while a task runs: what to do, the clock, and the way to finish. */
export function Task({ progress, page, task }: Props) {
  const t = useWords();
  const [shown, setShown] = useState(true);
  const [finishing, setFinishing] = useState(false);
  const taskFiles = progress.taskFiles.value;
  const file = progress.handedIn(task);
  const question = [
    file ? t("hand_in_question", { file }) : t("finish_question"),
    progress.project.undecided.value.size > 0 && t("change_waiting"),
    t("no_way_back"),
  ];
  const downloads = taskFiles ? [] : task.files;
  return (
    <section class="cx-task" aria-label={page.title}>
      <div class="cx-task-bar">
        <b>{page.title}</b>
        {(page.text || downloads.length > 0) && (
          <button
            type="button"
            class="cx-plain"
            aria-label={t(shown ? "hide_instructions" : "show_instructions")}
            aria-expanded={shown}
            onClick={() => setShown(!shown)}
          >
            {t(shown ? "hide" : "show")}
          </button>
        )}
        <Clock progress={progress} />
        <Button busy={progress.busy.value} onPress={() => setFinishing(true)}>
          {page.yes}
        </Button>
      </div>
      {finishing && (
        <Confirm
          question={question.filter(Boolean).join(" ")}
          choices={[[t("do_now", { action: page.yes ?? "" }), () => void progress.submit(page)]]}
          back={t("keep_working")}
          onBack={() => setFinishing(false)}
        />
      )}
      {task.notebook && progress.notebook.inCell.value && <Banner tone="warn">{t("notebook_in_side_panel")}</Banner>}
      {taskFiles && task.files.length > 0 && <Copying progress={progress} page={page} task={task} />}
      {shown && (page.text || downloads.length > 0) && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
        <section class="cx-brief" aria-label={t("instructions")} tabIndex={0}>
          <Prose text={page.text} />
          <Downloads progress={progress} page={page} files={downloads} />
        </section>
      )}
    </section>
  );
}

function Clock({ progress }: { progress: Progress }) {
  const t = useWords();
  const [, redraw] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => redraw(Math.ceil(progress.remaining() ?? 0)), 250);
    return () => clearInterval(timer);
  }, []);
  const remaining = progress.remaining();
  if (remaining === null) return <span class="cx-clock" />;
  const seconds = Math.ceil(remaining);
  return (
    <span class={seconds <= 60 ? "cx-clock cx-warn" : "cx-clock"}>
      <span translate={false} role="timer" aria-label={t("time_left")}>
        {Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, "0")}
      </span>
      <span class="cx-unseen" role="status">
        {seconds <= 60 && t("last_minute")}
      </span>
    </span>
  );
}

/** Puts the task's files in the participant's Jupyter. */
function Copying({ progress, page, task }: Props) {
  const t = useWords();
  const [state, setState] = useState<"copying" | "done" | Error>("copying");
  // Or one key pressed in a second Jupyter would make the bare starter the latest work.
  const read = async (file: TaskFile) => {
    const copied = await progress.read(page, file);
    return file.name === task.notebook ? withCode(copied, await progress.recover()) : copied;
  };
  const copy = () => {
    setState("copying");
    progress.taskFiles
      .peek()
      ?.open(task, read)
      .then(() => setState("done"), setState);
  };
  useEffect(copy, []);
  if (state === "copying") return <Banner tone="calm">{t("getting_files")}</Banner>;
  if (state === "done")
    return task.notebook ? null : <Banner tone="calm">{t("files_are_in", { folder: task.folder })}</Banner>;
  return (
    <Banner tone="bad">
      {t("files_not_copied")} {state.message} <Button onPress={copy}>{t("try_again")}</Button>
    </Banner>
  );
}

function Downloads({ progress, page, files }: { progress: Progress; page: Page; files: TaskFile[] }) {
  const t = useWords();
  async function save(file: TaskFile): Promise<void> {
    try {
      saveAs(await progress.read(page, file), file.name.replace(/.*\//, ""));
    } catch (error) {
      progress.problem.value = (error as Error).message;
    }
  }
  if (!files.length) return null;
  return (
    <p class="cx-small">
      {t("downloads")}
      {files.map((file) => (
        <button key={file.name} type="button" class="cx-plain" onClick={() => save(file)}>
          <bdi translate={false}>{file.name}</bdi>
        </button>
      ))}
    </p>
  );
}
