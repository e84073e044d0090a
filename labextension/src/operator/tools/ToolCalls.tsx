// Shows the tool calls of a draft.

import type { ToolView } from "../../common/protocol";
import { Fold } from "../controls/Fold";

const TONES: Record<ToolView["status"], string> = {
  running: "op-backstage",
  ok: "op-good",
  error: "cx-bad",
  denied: "cx-bad",
  interrupted: "cx-warn",
};

/** The first argument that is text is nearly always the one that matters: a path, a command, a query. */
function gist(input: unknown): string {
  const first = Object.values(input ?? {}).find((value) => typeof value === "string");
  return (first ?? "").slice(0, 200);
}

/** Lists tool calls, each with its input and result. */
export function ToolCalls({ tools }: { tools: ToolView[] }) {
  if (!tools.length) return null;
  return (
    <ul class="op-tools" aria-label="Tool calls">
      {tools.map(({ name, input, status, output }, at) => (
        <li key={at}>
          <Fold
            summary={
              <>
                <b>{name}</b>
                <code>{gist(input)}</code>
                <span class={`op-light ${TONES[status]}`}>{status}</span>
              </>
            }
          >
            <pre>{JSON.stringify(input, null, 2)}</pre>
            {output && <pre>{output}</pre>}
          </Fold>
        </li>
      ))}
    </ul>
  );
}
