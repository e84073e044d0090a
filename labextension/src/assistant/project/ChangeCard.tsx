// Shows a reply's change to the project in the chat.

import { useRef, useState } from "preact/hooks";
import type { ChangePart, FileChange, SettleChange } from "../../common/protocol";
import { useWords } from "../../language/context";
import { ChangedFiles, sizeOf } from "../../project/ChangedFiles";
import { Conflict } from "./Conflict";
import type { ProjectStore } from "./projectStore";

const LABELS = { accept: "accept_file", decline: "decline_file", undo: "undo_file" } as const;

interface Props {
  project: ProjectStore;
  message: number;
  change: ChangePart;
}

/** Draws each file's diff, with the buttons that accept, decline or undo it, by itself or with the rest. */
export function ChangeCard({ project, message, change }: Props) {
  const t = useWords();
  const card = useRef<HTMLElement>(null);
  const [[busy, setBusy], [problem, setProblem]] = [useState(false), useState<string | null>(null)];
  const statuses = new Map(Object.entries(project.statuses.value.get(message) ?? {}));
  const having = (...wanted: (string | undefined)[]) =>
    change.files.filter(({ path }) => wanted.includes(statuses.get(path)));
  const [proposed, conflicts, landed] = [having(undefined), having("conflict"), having("applied", "accepted")];
  const [startsOpen] = useState(proposed.length > 0);
  const live = !project.ended.value && project.files.page.value?.number === change.project;
  const several = change.files.length > 1;

  async function settle(action: SettleChange["action"], files: FileChange[], resolved?: SettleChange["resolved"]) {
    card.current?.focus({ preventScroll: true });
    setBusy(true);
    const settling = project.settle({ message, action, paths: files.map(({ path }) => path), resolved });
    setProblem(
      await settling.then(
        () => null,
        (error: Error) => error.message,
      ),
    );
    setBusy(false);
  }
  const button = (words: string, action: SettleChange["action"], files: FileChange[], look: string, label?: string) => (
    <button
      key={words}
      type="button"
      class={look}
      aria-label={label}
      disabled={busy}
      // The second click of a double click would land on Undo.
      onClick={({ detail }) => detail < 2 && settle(action, files)}
    >
      {words}
    </button>
  );
  const beside = (file: FileChange) => {
    const [status, open] = [statuses.get(file.path), project.opener.value];
    const own = (action: SettleChange["action"]) =>
      button(t(action), action, [file], "cx-copy", t(LABELS[action], { file: file.path }));
    return (
      <>
        {several && status && <span class="cx-aside">{t(status)}</span>}
        {live && open && landed.includes(file) && file.new && (
          <button
            type="button"
            class="cx-copy"
            aria-label={t("open_file", { file: file.path })}
            onClick={() => open(file.path)}
          >
            {t("open")}
          </button>
        )}
        {live && several && !landed.includes(file) && status !== "conflict" && own("accept")}
        {live && several && !status && own("decline")}
        {live && several && landed.includes(file) && own("undo")}
      </>
    );
  };
  const below = (file: FileChange) =>
    live &&
    conflicts.includes(file) && (
      <Conflict
        project={project}
        message={message}
        file={file}
        onKeep={() => settle("decline", [file])}
        onResolve={(resolution) => settle("accept", [file], { [file.path]: resolution })}
      />
    );
  const [only, other] = new Set(change.files.map(({ path }) => statuses.get(path)));
  const outcome = conflicts.length
    ? t("conflict")
    : proposed.length
      ? ""
      : other
        ? t("partly_applied")
        : only && t(only);
  const [accept, decline] =
    proposed.length < change.files.length
      ? [t("accept_rest"), t("decline_rest")]
      : several
        ? [t("accept_all"), t("decline_all")]
        : [t("accept"), t("decline")];
  return (
    <section class="cx-edit cx-change" aria-label={t("project_change")} tabIndex={-1} ref={card}>
      <div class="cx-edit-bar">
        <b>{proposed.length ? t("suggested_change") : t("change")}</b>
        <span>{sizeOf(change, t)}</span>
        <b role="status">
          {other && !landed.length && !proposed.length && !conflicts.length ? t("declined") : outcome}
        </b>
      </div>
      <ChangedFiles files={project.files} change={change} open={startsOpen} beside={beside} below={below} />
      {problem && (
        <p class="cx-warn" role="alert">
          {problem}
        </p>
      )}
      {live && (
        <div class="cx-edit-actions">
          {proposed.length > 0 && button(accept, "accept", proposed, "cx-button cx-primary")}
          {proposed.length > 0 && button(decline, "decline", proposed, "cx-button")}
          {landed.length > 0 &&
            !proposed.length &&
            button(several ? t("undo_all") : t("undo"), "undo", landed, "cx-button")}
          {!landed.length &&
            !proposed.length &&
            !conflicts.length &&
            button(t("use_after_all"), "accept", change.files, "cx-button")}
        </div>
      )}
    </section>
  );
}
