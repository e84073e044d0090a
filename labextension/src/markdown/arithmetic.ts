// Asterisks and underscores that belong to code, in text that does not mark it as code.
import type { MarkdownIt, StateInline } from "markdown-it";

const OPERAND = String.raw`[\p{Script=Latin}\p{Script=Greek}\d_]`;
const TIMES = new RegExp(String.raw`(?<=${OPERAND}|[)\]])\*+(?=${OPERAND}|[([]|[-.]\d)|(?<=\()\*(?=\))`, "uy");
const DUNDER = /__[a-z][a-z_]*?__/y;
const ASTERISK = 0x2a;
const LOOK_BACK = 100;

/** Whether emphasis of that strength has begun, as before the end of "**API**s". */
function closesEmphasis({ delimiters, src, pos }: StateInline, length: number): boolean {
  // Within emphasis too, "r**2" is a power and "COUNT(*)" a count.
  if (/[\d)]/.test(src[pos + length] ?? "")) return false;
  const same = delimiters.slice(-LOOK_BACK).filter((each) => each.marker === ASTERISK && each.length === length);
  return same.at(-1)?.open === true && !same.at(-1)?.close;
}

export function arithmetic(parser: MarkdownIt): void {
  parser.inline.ruler.before("emphasis", "arithmetic", (state, silent) => {
    const pattern = state.src[state.pos] === "*" ? TIMES : DUNDER;
    pattern.lastIndex = state.pos;
    const found = pattern.exec(state.src)?.[0];
    if (!found || silent || (pattern === TIMES && closesEmphasis(state, found.length))) return false;
    state.pending += found;
    state.pos += found.length;
    return true;
  });
}
