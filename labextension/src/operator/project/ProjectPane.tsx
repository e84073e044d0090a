// The pane in which the operator reads and changes a session's project, and tries the change.

import { useLayoutEffect, useRef } from "preact/hooks";
import { composing } from "../../common/TextBox";
import { Preview } from "../../preview/Preview";
import { sizeOf } from "../../project/ChangedFiles";
import { Output, type Ran } from "../../project/Output";
import { Workbench } from "../../project/Workbench";
import type { InSession } from "../operatorStore";
import type { ProjectChange } from "./projectChange";

const WORDS = { run: "Try Run", test: "Try Test" };

export function ProjectPane({ store, session, project }: InSession & { project: ProjectChange }) {
  const pane = useRef<HTMLElement>(null);
  const [change, tried] = [project.change.value, project.tried.value];
  const [acting, app] = [store.commands.mayAct.value, !!session.project?.preview && project.app.value];
  const locked = !store.target.mayAnswer.value || !store.view.toolkit.value?.profile.edits || store.canned.only.value;
  useLayoutEffect(() => {
    const editor = pane.current?.querySelector<HTMLElement>(".cx-open-file:not([hidden]) .cm-content");
    if (store.panes.askedFor && !app)
      (editor ?? pane.current?.querySelector<HTMLElement>(".cx-tree [tabindex='0']"))?.focus();
  }, [store.panes.focusRequests.value]);
  const asCard = ({ title, output, exitCode }: Ran) => {
    store.activity.change({ kind: "command", subject: title, output, failed: exitCode !== 0 });
    store.activity.showCard();
  };
  const commands = Object.entries(session.project_commands) as [keyof typeof WORDS, string][];
  return (
    <section class="op-aside op-project" aria-label="Project" ref={pane}>
      <div class="op-aside-bar">
        <span role="status">
          {change ? (
            <b class="op-unsent">As it would be: {sizeOf(change)}, not sent</b>
          ) : (
            `As ${session.id} has it${locked || app ? "" : ". Your edits go with your reply"}`
          )}
        </span>
        {session.project?.preview && (
          <fieldset class="op-segments" aria-label="Show">
            {["Files", "App"].map((part) => (
              <button
                key={part}
                type="button"
                aria-pressed={app === (part === "App")}
                onClick={() => {
                  project.app.value = part === "App";
                }}
              >
                {part}
              </button>
            ))}
          </fieldset>
        )}
      </div>
      {app && session.project && (
        <div class="op-project-part">
          <Preview ask={project.ask} session={session.id} project={session.project} change={change} />
        </div>
      )}
      <div class="op-project-part" hidden={app}>
        <Workbench
          editable={project}
          tabs={project.tabs}
          locked={locked}
          marked={new Set(change?.files.map(({ path }) => path))}
          run={() => acting && project.try(commands[0]?.[1] ?? "")}
        />
      </div>
      {tried && (
        <Output
          ran={tried}
          onClose={() => {
            project.tried.value = null;
          }}
        >
          {store.view.toolkit.value?.shows_cards && store.target.turn.value && (
            <button type="button" class="op-quiet" onClick={() => asCard(tried)}>
              Show as a card
            </button>
          )}
        </Output>
      )}
      {acting && (
        <div class="op-aside-bar op-try">
          <input
            data-backstage
            aria-label="Command to try"
            placeholder="Try a command on a scratch copy"
            dir="ltr"
            autoCapitalize="off"
            spellcheck={false}
            onKeyDown={(event) => event.key === "Enter" && !composing(event) && project.try(event.currentTarget.value)}
          />
          {commands.map(([button, command]) => (
            <button key={button} type="button" class="op-quiet" title={command} onClick={() => project.try(command)}>
              {WORDS[button]}
            </button>
          ))}
          {project.trying.value && <small role="status">Running…</small>}
        </div>
      )}
    </section>
  );
}
