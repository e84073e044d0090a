// The pane in which the operator sees and edits the participant's notebook.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { newId } from "../../common/outbox";
import { Blank } from "../../common/Panel";
import type { Cell, EditPart, Toolkit } from "../../common/protocol";
import { only } from "../../common/text";
import { CellText } from "../conversation/MessageParts";
import type { InSession } from "../operatorStore";
import { useTryCell } from "./TryCell";

interface Props extends InSession {
  kit: Toolkit;
}

/** The participant's notebook as it is now, as far as `context` lets the backstage see it. */
export function NotebookPane({ store, session, kit }: Props) {
  const { notebook, shared } = store.view.mirror.value ?? {};
  const [following, setFollowing] = useState(true);
  const active = useRef<HTMLLIElement>(null);
  const edits = only("edit", store.box.extras.value);
  useLayoutEffect(() => {
    const [cell, list] = [active.current, active.current?.parentElement];
    if (following && !edits.length && cell && list) list.scrollTop = cell.offsetTop - list.offsetTop - 8;
  }, [shared?.active, following]);

  const cells = shared?.cells ?? [];
  // What is being written stays in reach when the participant leaves that cell or deletes it.
  const astray = edits.filter((edit) => !cells.some(({ id }) => id === (edit.old === null ? edit.after : edit.cell)));
  return (
    <section class="op-aside op-mirror" aria-label="Notebook">
      <div class="op-aside-bar">
        <span>
          {notebook} {kit.profile.context === "cell" && "· the active cell only"}
        </span>
        {kit.profile.context === "notebook" && (
          <button type="button" class="op-quiet" aria-pressed={following} onClick={() => setFollowing(!following)}>
            {following ? "Stop following" : "Follow"}
          </button>
        )}
      </div>
      {!shared && !astray.length && (
        <Blank icon="hidden" title="No notebook is open">
          It appears when {session.id} has one beside the assistant.
        </Blank>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it. */}
      <ol tabIndex={0}>
        {cells.map((cell) => (
          <li key={cell.id} aria-current={cell.id === shared?.active} ref={cell.id === shared?.active ? active : null}>
            <CellRow store={store} session={session} kit={kit} cell={cell} edits={edits} />
          </li>
        ))}
        {astray.map((edit) => (
          <li key={edit.id}>
            <CellEditor store={store} session={session} kit={kit} edit={edit} />
          </li>
        ))}
      </ol>
    </section>
  );
}

function CellRow({ store, session, kit, cell, edits }: Props & { cell: Cell; edits: EditPart[] }) {
  const own = edits.find((edit) => edit.old !== null && edit.cell === cell.id);
  const below = edits.filter((edit) => edit.old === null && edit.after === cell.id);
  const tried = useTryCell({ store, session }, cell.id);
  const begin = (fields: Partial<EditPart>) => {
    const id = newId();
    const blank = {
      id,
      cell: id,
      old: null,
      new: "",
      after: null,
      cell_type: "code",
      run: false,
      at_once: false,
    } as const;
    store.editor.attach({ type: "edit", ...blank, ...fields });
  };
  return (
    <>
      {own ? (
        <CellEditor store={store} session={session} kit={kit} edit={own} now={cell.source} />
      ) : (
        <CellText cell={cell} />
      )}
      {store.commands.mayAct.value && (
        <div class="op-cell-actions">
          {kit.edits !== "off" && !own && (
            <button
              type="button"
              class="op-quiet"
              onClick={() => begin({ cell: cell.id, old: cell.source, new: cell.source, cell_type: cell.type })}
            >
              Change this cell
            </button>
          )}
          {kit.edits !== "off" && store.view.mirror.value?.host !== "page" && (
            <button type="button" class="op-quiet" onClick={() => begin({ after: cell.id })}>
              New cell below
            </button>
          )}
          {cell.type === "code" && !own && tried.button}
          {kit.edits !== "off" && kit.may_run_cells && cell.type === "code" && !own && (
            <button
              type="button"
              class="op-quiet"
              onClick={(event) =>
                event.detail < 2 && store.commands.send({ type: "run cell", cell: cell.id, source: cell.source })
              }
            >
              Run now
            </button>
          )}
        </div>
      )}
      {!own && tried.output}
      {below.map((edit) => (
        <CellEditor key={edit.id} store={store} session={session} kit={kit} edit={edit} />
      ))}
    </>
  );
}

function CellEditor({ store, session, kit, edit, now }: Props & { edit: EditPart; now?: string }) {
  const field = useRef<HTMLTextAreaElement>(null);
  const tried = useTryCell({ store, session }, edit.cell);
  useLayoutEffect(() => {
    if (edit.new === (edit.old ?? "")) field.current?.focus();
  }, []);
  return (
    <div class="op-card op-cell-editor op-backstage">
      <textarea
        ref={field}
        aria-label={edit.old === null ? "New cell" : "Changed cell"}
        dir="ltr"
        spellcheck={false}
        rows={Math.min(edit.new.split("\n").length + 1, 20)}
        value={edit.new}
        onInput={(event) => store.editor.attach({ ...edit, new: event.currentTarget.value })}
      />
      <div class="op-cell-actions">
        <span>
          {now !== undefined && now !== edit.old
            ? "They have changed this cell since, so this will be a conflict"
            : "Not sent: it goes with your next answer"}
        </span>
        {kit.may_run_cells && (
          <label>
            <input
              type="checkbox"
              checked={edit.run}
              onChange={() => store.editor.attach({ ...edit, run: !edit.run })}
            />{" "}
            Then run it
          </label>
        )}
        {edit.cell_type === "code" && tried.button}
        <button type="button" class="op-quiet" onClick={() => store.editor.detach(edit)}>
          Discard
        </button>
      </div>
      {tried.output}
    </div>
  );
}
