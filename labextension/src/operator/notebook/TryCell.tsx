// Tries a cell on a scratch copy of the participant's notebook, without touching their kernel.

import { useState } from "preact/hooks";
import type { Cell, EditPart } from "../../common/protocol";
import { only } from "../../common/text";
import { Output, type Ran } from "../../project/Output";
import type { InSession } from "../operatorStore";

/** Returns the code that a notebook with these edits would have, down to one cell. */
export function codeUpTo(last: string, cells: readonly Cell[], edits: readonly EditPart[]): string[] {
  const all = cells.map(({ id, type, source }) => ({ id, type, source }));
  for (const edit of edits) {
    const cell = { id: edit.cell, type: edit.cell_type, source: edit.new };
    const [own, above] = [edit.cell, edit.after].map((name) => all.findIndex(({ id }) => id === name));
    if (own !== undefined && own >= 0) all[own] = cell;
    else all.splice(above !== undefined && above >= 0 ? above + 1 : all.length, 0, cell);
  }
  const needed = all.slice(0, all.findIndex(({ id }) => id === last) + 1);
  return needed.filter(({ type }) => type === "code").map(({ source }) => source);
}

/** Returns the button that tries a cell, and the output of its last try. */
export function useTryCell({ store, session }: InSession, cell: string) {
  const [running, setRunning] = useState(false);
  const [ran, setRan] = useState<Ran | null>(null);
  const run = async () => {
    setRunning(true);
    try {
      const project = store.projects.watched.peek();
      if (!project || (await project.store())) {
        const shared = store.view.mirror.peek()?.shared?.cells ?? [];
        const [first = "", ...rest] = codeUpTo(cell, shared, only("edit", store.box.extras.peek()));
        const change = project?.change.peek() ?? null;
        const answer = await store.commands.ask({ type: "try cells", cells: [first, ...rest], change }, session.id);
        setRan({ title: "On a scratch copy", output: answer.text ?? "", exitCode: answer.exit_code ?? 0 });
      }
    } catch (error) {
      store.commands.report((error as Error).message, session.id);
    }
    setRunning(false);
  };
  return {
    button: (
      <button type="button" class="op-quiet" aria-disabled={running} onClick={() => running || void run()}>
        {running ? "Running…" : "Try it"}
      </button>
    ),
    output: ran && <Output ran={ran} onClose={() => setRan(null)} />,
  };
}
