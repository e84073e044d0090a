import { diffLines } from "diff";
import "./diff.css";

export interface DiffLine {
  change: "same" | "added" | "removed";
  text: string;
}

const linesOf = (text: string) => (text ? text.replace(/\n$/, "").split("\n") : []);

export function compare(before: string, after: string): DiffLine[] {
  const ended = (text: string) => text && `${text}\n`;
  const whole = [
    { value: before, removed: true },
    { value: after, added: true },
  ];
  const pieces: { value: string; added?: boolean; removed?: boolean }[] =
    diffLines(ended(before), ended(after), { maxEditLength: 2000 }) ?? whole;
  return pieces.flatMap(({ value, added, removed }) => {
    return linesOf(value).map((text): DiffLine => ({ change: added ? "added" : removed ? "removed" : "same", text }));
  });
}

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
