// Shows all that a product sent for a turn.

import type { TurnView } from "../../common/protocol";
import { count } from "../../common/text";
import { Fold } from "../controls/Fold";
import { useRequest } from "./useRequest";

const LONGEST_SHOWN = 400;

/** The whole request, one click away. The message above it is only a best guess at the participant's words. */
export function WholeRequest({ turn }: { turn: TurnView }) {
  if (!turn.product) return null;
  return (
    <div class="op-whole-request">
      <Fold summary={`Whole request${turn.product.name && ` from ${turn.product.name}`}`}>
        <RequestBody turn={turn} />
      </Fold>
    </div>
  );
}

function RequestBody({ turn }: { turn: TurnView }) {
  const { request, problem } = useRequest(turn);
  if (!request) return <p role="status">{problem ?? "Loading…"}</p>;
  const fields = Object.entries(JSON.parse(request.text) as Record<string, unknown>);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
    <section aria-label="Whole request" tabIndex={0}>
      {fields.map(([name, value]) => {
        const text = <pre dir="ltr">{readable(value)}</pre>;
        const short = JSON.stringify(value).length <= LONGEST_SHOWN;
        return short || name === "messages" || name === "input" ? (
          <div key={name} class={short ? "op-request-field" : undefined}>
            <b>{name}</b>
            {text}
          </div>
        ) : (
          <Fold
            key={name}
            summary={
              <>
                <b>{name}</b> {Array.isArray(value) && count(value.length, "item")}
              </>
            }
          >
            {text}
          </Fold>
        );
      })}
    </section>
  );
}

/** Like JSON, but with text as it reads, since most of a request is prose and code. */
function readable(value: unknown, indent = ""): string {
  if (typeof value === "string") return value.replaceAll("\n", `\n${indent}`);
  if (typeof value !== "object" || value === null || !Object.keys(value).length) return JSON.stringify(value);
  const inner = `${indent}  `;
  const lines = Object.entries(value).map(([name, item]) => {
    if (Array.isArray(value)) return `- ${readable(item, inner)}`;
    const nested = typeof item === "object" && item !== null && Object.keys(item).length > 0;
    return `${name}:${nested ? `\n${inner}` : " "}${readable(item, inner)}`;
  });
  return lines.join(`\n${indent}`);
}
