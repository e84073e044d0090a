// The running app of a project.

import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Blank, Dots } from "../common/Panel";
import type { AppStatus, ChangePart, ProjectPage } from "../common/protocol";
import { useWords } from "../language/context";
import type { Ask } from "../project/projectFiles";
import { AppWindow } from "./AppWindow";
import { LONGEST_ERROR } from "./contract";
import { LiveApp } from "./liveApp";

interface Props {
  /** Sends over the panel's socket. */
  ask: Ask;
  /** Given by a panel that can see several. */
  session?: string;
  project: ProjectPage;
  /** Shows the app as it would be with this in it. Not for a participant. */
  change?: ChangePart | null;
  /** Called with the app's errors since it last loaded, whenever those change. */
  onErrors?(errors: readonly string[]): void;
}

/** Fills its parent with the app, and loads that again after each change to the project. */
export function Preview(props: Props) {
  return <OneApp key={`${props.project.number} ${props.session}`} {...props} />;
}

function OneApp({ ask, session, project, change = null, onErrors }: Props) {
  const t = useWords();
  const latest = useRef({ ask, onErrors });
  latest.current = { ask, onErrors };
  const app = useMemo(() => new LiveApp((request) => latest.current.ask(request), session, project.number, t), []);
  const holder = useRef<HTMLDivElement>(null);
  const status = app.status.value;
  const ready = status?.state === "ready";
  useLayoutEffect(() => void app.open(change), [JSON.stringify(change)]);
  useLayoutEffect(() => {
    if (ready && holder.current) app.frame.show(holder.current, app.source(status));
    else app.frame.hide();
  }, [ready, status?.key, status?.stamp, status?.nested]);
  const crash = status?.state === "failed" ? status.output.slice(-LONGEST_ERROR) : "";
  const errors = app.frame.errors.value;
  useLayoutEffect(() => latest.current.onErrors?.(crash ? [crash] : errors), [crash, errors]);
  useLayoutEffect(
    () => () => {
      app.close();
      latest.current.onErrors?.([]);
    },
    [],
  );
  const restart = () => void app.open(change, true);
  return (
    <AppWindow frame={app.frame} holder={holder} onReload={() => (ready ? app.frame.load() : restart())}>
      {!ready && <NoApp status={status} problem={app.problem.value} restart={restart} />}
    </AppWindow>
  );
}

function NoApp({ status, problem, restart }: { status: AppStatus | null; problem: string | null; restart(): void }) {
  const t = useWords();
  const again = (
    <button type="button" class="cx-button" onClick={restart}>
      {t("start_again")}
    </button>
  );
  const output = status?.output && (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls.
    <pre class="cx-app-output" dir="ltr" tabIndex={0}>
      <span>{status.output}</span>
    </pre>
  );
  switch (status?.state) {
    case "missing":
      return (
        <Blank icon="spark" title={t("preview_empty")}>
          {t("preview_empty_text")}
        </Blank>
      );
    case "starting":
      return (
        <>
          <Blank icon="spark" title={t("app_starting")}>
            <Dots />
          </Blank>
          {output}
        </>
      );
    case "failed":
      return (
        <>
          <Blank icon="alert" title={output ? t("app_stopped") : t("app_failed")}>
            {again}
          </Blank>
          {output}
        </>
      );
    case "resting":
      return (
        <Blank icon="spark" title={t("app_resting")}>
          {again}
        </Blank>
      );
    default:
      return status || problem ? (
        <Blank icon="hidden" title={t("preview_unavailable")}>
          {problem}
        </Blank>
      ) : (
        <Blank icon="spark" title={t("loading")} />
      );
  }
}
