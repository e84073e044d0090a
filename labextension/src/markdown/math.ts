// Finds mathematics as a Jupyter Markdown cell does, but leaves prices, `df$column` and `$HOME` alone.
import type { MarkdownIt, StateBlock, StateInline } from "markdown-it";

const DISPLAY = /\$\$([^`]+?)\$\$|\\\[([^`]+?)\\\]|(\\begin\{([a-zA-Z]+\*?)\}[^`]+?\\end\{\4\})/y;
const PARENTHESES = /\\\(([^`]+?)\\\)/y;
const DOLLARS = /\$((?:\\.|[^\\$`\n])+)\$(?=th\b|[^a-zA-Z0-9]|$)/y;
const OPENS_BLOCK = /^(?:\$\$|\\\[|\\begin\{([a-zA-Z]+\*?)\})/;
const LONGEST = 10_000;
/** A model that repeats an opening line for ever must not hang the page. */
const MOST_LINES = 100;

type Formula = { source: string; tex: string; display: boolean };

function at(pattern: RegExp, text: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = 0;
  return pattern.exec(text.slice(from, from + LONGEST));
}

function isFormula(tex: string): boolean {
  const [before, after] = [/^\s/.test(tex), /\s$/.test(tex)];
  if (before || after) return before && after && /[\\^_=]/.test(tex);
  // "$12, or 30$" and "$5 | 6$" are two prices.
  return !/^[\d.,]+[kKmM]?,? +\(?(?:[a-zA-Z]{2,}|\|) /.test(tex) || tex.includes("\\");
}

function formulaAt(text: string, from: number): Formula | null {
  const inWord = /[a-zA-Z0-9_]/.test(text[from - 1] ?? "");
  const display = at(DISPLAY, text, from);
  // In "rows\[0\]" the brackets are only escaped.
  if (display && !(display[2] && (inWord || /^[\d, ]+$/.test(display[2]))))
    return { source: display[0], tex: display[1] ?? display[2] ?? display[0], display: true };
  const dollars = inWord ? null : at(DOLLARS, text, from);
  const found = dollars && isFormula(dollars[1] ?? "") ? dollars : at(PARENTHESES, text, from);
  return found && { source: found[0], tex: found[1] ?? "", display: false };
}

function inline(state: StateInline, silent: boolean): boolean {
  const found = "$\\".includes(state.src[state.pos] ?? " ") ? formulaAt(state.src, state.pos) : null;
  if (!found || state.pos + found.source.length > state.posMax) return false;
  if (!silent) Object.assign(state.push("math", "", 0), { content: found.source, meta: found });
  state.pos += found.source.length;
  return true;
}

const lineOf = (state: StateBlock, line: number) =>
  state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]);

/** Within a formula of several lines, one that starts with "-" is no list, and "=" makes no heading. */
function block(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  const opening = OPENS_BLOCK.exec(lineOf(state, start));
  if (!opening || (state.sCount[start] ?? 0) - state.blkIndent >= 4) return false;
  const closing = opening[1] ? `\\end{${opening[1]}}` : opening[0] === "$$" ? "$$" : "\\]";
  let [source, next] = [lineOf(state, start), start + 1];
  let closed = source.includes(closing, opening[0].length);
  while (!closed && next < Math.min(end, start + MOST_LINES) && !state.isEmpty(next) && source.length < LONGEST) {
    const line = lineOf(state, next++);
    [source, closed] = [`${source}\n${line}`, line.includes(closing)];
  }
  if (closed ? next === start + 1 : !(state.env.streaming && next === end)) return false;
  if (silent) return true;
  state.push("paragraph_open", "p", 1).map = [start, next];
  Object.assign(state.push("inline", "", 0), { content: source.trim(), children: [] });
  state.push("paragraph_close", "p", -1);
  state.line = next;
  return true;
}

/** The bar of P(A|B) would split a table's cell. U+2223 is the same bar to the typesetter, and as long. */
function keepBars(state: StateBlock, start: number, end: number): boolean {
  if (start + 1 >= end || !/^[-:| ]*\|[-:| ]*$/.test(lineOf(state, start + 1))) return false;
  let last = start;
  while (last + 1 < end && !state.isEmpty(last + 1)) last++;
  const [from, to] = [state.bMarks[start], state.eMarks[last]];
  const kept = state.src
    .slice(from, to)
    .replace(/\$[^$\n]+\$|\\\(.+?\\\)/g, (source, offset: number, table: string) => {
      const whole = formulaAt(table, offset)?.source === source;
      return whole ? source.replace(/(?<!\\)\|/g, "\u2223") : source;
    });
  state.src = state.src.slice(0, from) + kept + state.src.slice(to);
  return false;
}

export function math(parser: MarkdownIt): void {
  parser.inline.ruler.before("escape", "math", inline);
  parser.block.ruler.before("table", "math", block, { alt: ["paragraph", "reference", "blockquote", "list"] });
  parser.block.ruler.before("table", "bars", keepBars);
  const { escapeHtml } = parser.utils;
  // The typesetter fills it in after the sanitiser, and until it has loaded the source shows.
  parser.renderer.rules.math = (tokens, index) => {
    const { source, tex, display } = (tokens[index]?.meta ?? {}) as Formula;
    const formula = escapeHtml(tex.replaceAll("\u2223", "|"));
    return `<span class="cx-math${display ? " cx-display" : ""}" title="${formula}">${escapeHtml(source)}</span>`;
  };
}
