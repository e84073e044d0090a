// Turns Markdown into safe HTML.

import DOMPurify from "dompurify";
import markdownIt, { type Token } from "markdown-it";
import cjkFriendly from "markdown-it-cjk-friendly";
import { IN_ENGLISH, type WordKey, type Words } from "../language/words";
import { arithmetic } from "./arithmetic";
import { highlight } from "./highlight";
import { math } from "./math";

/** A relative link would lead into the Jupyter server, with the researcher's login. */
const SAFE_LINK = /^(?:https?:\/\/|mailto:)/i;

const SENTENCE = 30;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;

const parser = markdownIt({ html: false, linkify: true, breaks: true }).use(cjkFriendly).use(math).use(arithmetic);
// Otherwise `df.info` and `setup.py` become links.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
parser.validateLink = (url) => SAFE_LINK.test(url.trim());

const { rules } = parser.renderer;
const { escapeHtml } = parser.utils;
const anchor = (url: unknown) => `<a href="${escapeHtml(String(url))}" target="_blank" rel="noopener noreferrer">`;

/** Returns a key's words as HTML, in the language that the text is rendered with. */
const say = (env: unknown, key: WordKey, values?: Record<string, string>) =>
  escapeHtml(((env as { t?: Words }).t ?? IN_ENGLISH)(key, values));

rules.link_open = (tokens, at) => anchor(tokens[at]?.attrGet("href"));

// Fetching an image would tell a third party who is reading, and could carry the conversation off in its address.
rules.image = (tokens, at, _, env) => {
  const url = tokens[at]?.attrGet("src");
  const label = say(env, "image", { name: String(tokens[at]?.content || url) });
  const inLink = tokens.slice(0, at).findLast(({ type }) => type.startsWith("link_"))?.type === "link_open";
  return inLink || !url ? label : `${anchor(url)}${label}</a>`;
};

const editing = (env: unknown) =>
  `<button type="button" class="cx-copy cx-insert" title="${say(env, "insert_hint")}">${say(env, "insert")}</button>` +
  `<button type="button" class="cx-copy cx-replace" title="${say(env, "replace_hint")}">${say(env, "replace")}</button>`;

rules.fence = rules.code_block = (tokens, at, _, env) => {
  const code = tokens[at]?.content.replace(/\n$/, "") ?? "";
  const language = tokens[at]?.info.trim().split(/\s/)[0] ?? "";
  return (
    `<div class="cx-code" dir="ltr"><div class="cx-code-bar"><span>${escapeHtml(language)}</span>` +
    `${env?.editable ? editing(env) : ""}<button type="button" class="cx-copy">${say(env, "copy")}</button></div>` +
    `<pre tabindex="0"><code translate="no"><span>${highlight(code, language) ?? escapeHtml(code)}</span></code></pre></div>`
  );
};

rules.code_inline = (tokens, at) => `<code translate="no" dir="ltr">${escapeHtml(tokens[at]?.content ?? "")}</code>`;

rules.table_open = () => '<div class="cx-table" tabindex="0"><table>';
rules.table_close = () => "</table></div>";

// The pages forbid inline styles, which is how the parser aligns a column.
rules.th_open = rules.td_open = (tokens, at) => {
  const side = /right|center/.exec(String(tokens[at]?.attrGet("style")));
  const wordy = (tokens[at + 1]?.content.length ?? 0) > SENTENCE;
  const classes = [side && `cx-${side[0]}`, wordy && "cx-wordy"].filter(Boolean).join(" ");
  return `<${tokens[at]?.tag}${classes ? ` class="${classes}"` : ""}>`;
};

parser.core.ruler.push("tasks", ({ tokens, Token, env }) => {
  tokens.forEach((token, at) => {
    const [first] = tokens[at - 2]?.type === "list_item_open" ? (token.children ?? []) : [];
    const mark = first?.type === "text" && /^\[([ xX])\] /.exec(token.content);
    if (!first || !mark) return;
    const [look, name] = mark[1] === " " ? ["", say(env, "to_do")] : [" cx-done", say(env, "done")];
    const box = new Token("html_inline", "", 0);
    box.content = `<span class="cx-check${look}" role="img" aria-label="${name}"></span>`;
    first.content = first.content.slice(mark[0].length);
    token.children?.unshift(box);
  });
});

// A browser goes by the first letter, but an Arabic sentence may well begin with "Python".
parser.core.ruler.push("direction", ({ tokens, env }) => {
  const fromRight = (env as { t?: Words }).t?.attributes().dir === "rtl";
  const open: Token[] = [];
  for (const token of tokens) {
    if (/^(paragraph|heading|bullet_list|ordered_list)_(open|close)$/.test(token.type)) {
      if (token.nesting < 0) open.pop();
      else {
        token.attrSet("dir", "auto");
        open.push(token);
      }
    } else if (fromRight && token.type === "inline" && RIGHT_TO_LEFT.test(token.content)) {
      for (const block of open) block.attrSet("dir", "rtl");
    }
  }
});

// "128450." is a list to Markdown, and a number hung in a fixed margin would lose its first digits.
parser.core.ruler.push("numbers", ({ tokens }) => {
  const lists: { list: (typeof tokens)[number]; next: number }[] = [];
  for (const token of tokens) {
    if (token.type === "ordered_list_open") lists.push({ list: token, next: Number(token.attrGet("start") ?? 1) });
    else if (token.type === "ordered_list_close") lists.pop();
    const open = lists.at(-1);
    if (open && token.type === "list_item_open" && token.level === open.list.level + 1 && open.next++ >= 100) {
      open.list.attrSet("class", "cx-long-numbers");
    }
  }
});

const TAGS =
  "a blockquote br button code div em h1 h2 h3 h4 h5 h6 hr li ol p pre s span strong table tbody td th thead tr ul";

/** One at the top of the text. Both numbers count lines. */
export interface Block {
  type: string;
  start: number;
  /** Where each of its rows, items or lines of code begins. */
  parts: number[];
}

function blocksOf(tokens: readonly Token[]): Block[] {
  const blocks: Block[] = [];
  for (const { type, level: depth, map, content } of tokens) {
    const [block, [start] = [0]] = [blocks.at(-1), map ?? undefined];
    if (!map) continue;
    if (depth === 0) {
      const lines = type === "fence" ? (content.match(/\n/g) ?? []) : [];
      blocks.push({ type, start, parts: lines.map((_, at) => start + 1 + at) });
    } else if (type === "list_item_open" ? depth === 1 : type === "tr_open" && depth === 2 && start !== block?.start)
      block?.parts.push(start);
  }
  return blocks;
}

/** Returns all of the text that shows as code. */
export function codeIn(text: string): string {
  const tokens = parser.parse(text, {}).flatMap((token) => token.children ?? token);
  return tokens.flatMap(({ tag, content }) => (tag === "code" ? content : [])).join("\n");
}

/** The parser lets no HTML through. It is sanitised all the same: in a notebook, a script would run as the researcher. */
export function renderMarkdown(text: string, options: { editable?: boolean; streaming?: boolean; t?: Words }) {
  // Some models begin with a space, which before a fence would take one off each line of the code.
  // A lone carriage return is no line break here, so that lines are counted as everywhere else.
  const markdown = text.replace(/^ (?=```[^\n]*\n\S)/, "").replace(/\r(?!\n)/g, options.streaming ? " " : "\n");
  const environment = { ...options };
  const tokens = parser.parse(markdown, environment);
  const fragment =
    DOMPurify.sanitize(parser.renderer.render(tokens, parser.options, environment), {
      ALLOWED_TAGS: TAGS.split(" "),
      ALLOWED_ATTR: "class dir href rel role start tabindex target title translate type".split(" "),
      ALLOW_DATA_ATTR: false,
      RETURN_DOM_FRAGMENT: true,
    }) ?? new DocumentFragment();
  // The white space between rows or items would upset the count of them.
  for (const list of fragment.querySelectorAll("tbody, ul, ol")) list.replaceChildren(...list.children);
  return { fragment, blocks: blocksOf(tokens) };
}
