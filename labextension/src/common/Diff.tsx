// Draws the difference between two texts.

import { useLayoutEffect, useRef } from "preact/hooks";
import { compare } from "./compare";
import "./diff.css";

/** A cell's lines before and after. `before` is null for a new cell. */
export function Diff({ before, after }: { before: string | null; after: string }) {
  const box = useRef<HTMLPreElement>(null);
  const lines = compare(before ?? "", after);
  const first = lines.findIndex(({ change }) => change === "added" || change === "removed");
  // In a long text, the unchanged lines at the top would be all that shows.
  useLayoutEffect(() => {
    const [pre, line] = [box.current, box.current?.children[Math.max(first - 1, 0)]];
    if (pre && line) pre.scrollTop += line.getBoundingClientRect().top - pre.getBoundingClientRect().top;
  }, [first]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
    <pre translate={false} class="cx-diff" dir="ltr" tabIndex={0} ref={box}>
      {lines.map(({ change, text }, at) => {
        const Line = change === "added" ? "ins" : change === "removed" ? "del" : "span";
        return <Line key={at}>{`${text}\n`}</Line>;
      })}
    </pre>
  );
}
