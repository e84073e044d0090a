import { compare } from "./compare";
import "./diff.css";

/** A cell's lines before and after. `before` is null for a new cell. */
export function Diff({ before, after }: { before: string | null; after: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
    <pre class="cx-diff" dir="ltr" tabIndex={0}>
      {compare(before ?? "", after).map(({ change, text }, at) => {
        const Line = change === "added" ? "ins" : change === "removed" ? "del" : "span";
        return <Line key={at}>{`${text}\n`}</Line>;
      })}
    </pre>
  );
}
