// A change to the project, in a draft, in the reply box or in the conversation.

import { useContext } from "preact/hooks";
import type { ChangePart, FileChange, TurnView } from "../../common/protocol";
import { ChangedFiles, sizeOf } from "../../project/ChangedFiles";
import { PanelContext } from "../operatorStore";

/** `statuses` is given once the change has been sent. */
export function ChangeView({ change, statuses }: { change: ChangePart; statuses?: TurnView["files"] }) {
  const store = useContext(PanelContext);
  const project = store.projects.watched.value;
  if (!project) return <small>Changed {change.files.map(({ path }) => path).join(", ")}</small>;
  const mine = change === project.change.value && store.target.mayAnswer.value;
  const show = (path?: string) => {
    if (path) project.tabs.show(path);
    project.app.value = !path;
    store.panes.show("project");
  };
  const button = (words: string, label: string, onClick: () => void) => (
    <button type="button" class="op-quiet" aria-label={label} onClick={onClick}>
      {words}
    </button>
  );
  const beside = ({ path, new: version }: FileChange) => (
    <>
      {statuses && (
        <span class="cx-aside">{Object.hasOwn(statuses, path) ? statuses[path] : "waiting for the participant"}</span>
      )}
      {mine && version && button("Open", `Open ${path}`, () => show(path))}
      {mine && button("Drop", `Drop ${path}`, () => project.drop(path))}
    </>
  );
  return (
    <section class="op-change" aria-label="Change to the project">
      <small>
        Change to the project · {sizeOf(change)}
        {change === project.change.value &&
          store.view.session.value?.project?.preview &&
          button("See the app", "See the app", () => show())}
      </small>
      <ChangedFiles files={project.files} change={change} open={!statuses} beside={beside} />
    </section>
  );
}
