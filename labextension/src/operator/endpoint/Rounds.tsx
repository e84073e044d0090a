// The rounds of a reply that a product has been sent.

import { Prose } from "../../common/Prose";
import type { TurnView } from "../../common/protocol";
import { ToolCalls } from "../tools/ToolCalls";

/** Each round's words, and its calls with their results. */
export function Rounds({ turn }: { turn: TurnView }) {
  return (
    <>
      {turn.product?.rounds.map(({ text, calls, decision }, at) => (
        <div key={at} class="op-round" title={`Round ${at + 1}: ${decision}`}>
          {text && <Prose text={text} />}
          <ToolCalls tools={calls} />
        </div>
      ))}
    </>
  );
}

/** Returns what an open turn waits for, if that is its product. */
export function productStatus({ product, status }: TurnView): string | null {
  if (!product || status !== "open") return null;
  if (!product.connected) return "disconnected: it stops unless the product tries again";
  return product.running ? "the product is running the tools, or asking first" : null;
}
