// Draws the parts of a message other than text.

import { Diff } from "../../common/Diff";
import type { AttachmentPart, CallPart, Cell, EditPart, TurnView } from "../../common/protocol";
import { count, only, type Part } from "../../common/text";
import { SentErrors } from "../../preview/ErrorList";
import { EditableWork, isWork, UnsentWork, type WorkPart } from "../activity/UnsentWork";
import { CellOutputs, FilePart } from "../attachments/FileParts";
import { Fold } from "../controls/Fold";
import { CallView, EditableCall } from "../endpoint/CallView";
import { ChangeView } from "../project/ChangeView";

interface Props {
  parts: readonly Part[];
  /** What has become of the edits, once they are sent. */
  edits?: TurnView["edits"];
  /** The same for the files of a change. */
  files?: TurnView["files"];
  /** The backends that could not see each file. */
  unseen?: TurnView["unseen"];
  onRemove?(part: Part): void;
  /** With it, plans, cards, calls and the names of files can be edited. */
  onChange?(part: Part, changed: WorkPart | CallPart | AttachmentPart): void;
}

/** All that a message has besides its text. */
export function MessageParts({ parts, edits, files, unseen, onRemove, onChange }: Props) {
  return (
    <>
      {parts.map((part, at) =>
        part.type === "text" || (part.type === "attachment" && part.cell) ? null : (
          <div key={at} class="op-part">
            <div>
              {part.type === "attachment" ? (
                <FilePart
                  file={part}
                  unseen={unseen?.[part.sha256]}
                  onChange={onChange && ((changed) => onChange(part, changed))}
                />
              ) : onChange && isWork(part) ? (
                <EditableWork part={part} onChange={(changed) => onChange(part, changed)} />
              ) : onChange && part.type === "call" ? (
                <EditableCall call={part} onChange={(changed) => onChange(part, changed)} />
              ) : (
                drawn(part, { edits, files })
              )}
            </div>
            {onRemove && (
              <button
                type="button"
                class="op-quiet"
                aria-label={`Remove the ${part.type}`}
                onClick={() => onRemove(part)}
              >
                Remove
              </button>
            )}
          </div>
        ),
      )}
      <CellOutputs files={only("attachment", parts).filter(({ cell }) => cell)} unseen={unseen} />
    </>
  );
}

function drawn(part: Exclude<Part, { type: "text" | "attachment" }>, { edits, files }: Pick<Props, "edits" | "files">) {
  switch (part.type) {
    case "data":
      return (
        <Fold summary={<code class="op-gist">{JSON.stringify(part.data)?.slice(0, 160)}</code>}>
          <pre>{JSON.stringify(part.data, null, 2)}</pre>
        </Fold>
      );
    case "page":
      return (
        <Fold summary="The page’s state">
          <pre>{JSON.stringify(part.state, null, 2)}</pre>
        </Fold>
      );
    case "errors":
      return <SentErrors parts={[part]} open />;
    case "context": {
      const active = part.cells.find(({ id }) => id === part.active);
      const more = [active?.error && "an error", part.selection && "a selection"].filter(Boolean).join(" and ");
      return (
        <Fold summary={`Shared ${count(part.cells.length, "cell")}${more && `, with ${more}`}`}>
          {part.selection && <pre>Selected: {part.selection}</pre>}
          {part.cells.map((cell) => (
            <CellText key={cell.id} cell={cell} />
          ))}
        </Fold>
      );
    }
    case "edit":
      return (
        <>
          <small>{editWords(part, edits)}</small>
          <Diff before={part.old} after={part.new} />
        </>
      );
    case "plan":
    case "card":
      return <UnsentWork parts={[part]} />;
    case "call":
      return <CallView call={part} />;
    case "change":
      return <ChangeView change={part} statuses={files} />;
    case "choices":
      return part.options.map((option) => (
        <span key={option} class="op-choice" dir="auto">
          {option}
        </span>
      ));
    case "image":
      return <img src={part.src} alt={part.alt} />;
  }
}

function editWords({ id, old, run }: EditPart, edits: Props["edits"]): string {
  const status = edits && (edits[id] ?? "waiting for the participant");
  return [old === null ? "New cell" : "Edit of a cell", run && "then run", status].filter(Boolean).join(" · ");
}

/** Draws a cell's source and output. */
export function CellText({ cell }: { cell: Cell }) {
  return (
    <>
      <pre class="op-source" dir="ltr">
        {cell.source || " "}
      </pre>
      {(cell.output || cell.error) && (
        <pre class={cell.error ? "op-output cx-bad" : "op-output"} dir="ltr">
          {cell.output || cell.error}
        </pre>
      )}
    </>
  );
}
