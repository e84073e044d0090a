import DOMPurify from "dompurify";
import markdownIt from "markdown-it";
import { highlight } from "./highlight";

/** A relative link would lead into the Jupyter server, with the researcher's login. */
const SAFE_LINK = /^(?:https?:\/\/|mailto:)/i;

const parser = markdownIt({ html: false, linkify: true, breaks: true });
// Otherwise `df.info` and `setup.py` become links.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
parser.validateLink = (url) => SAFE_LINK.test(url.trim());

const { rules } = parser.renderer;
const { escapeHtml } = parser.utils;
const anchor = (url: unknown) => `<a href="${escapeHtml(String(url))}" target="_blank" rel="noopener noreferrer">`;

rules.link_open = (tokens, at) => anchor(tokens[at]?.attrGet("href"));

// Fetching an image would tell a third party who is reading, and could carry the conversation off in its address.
rules.image = (tokens, at) => {
  const url = tokens[at]?.attrGet("src");
  const label = escapeHtml(`Image: ${tokens[at]?.content || url}`);
  const inLink = tokens.slice(0, at).findLast(({ type }) => type.startsWith("link_"))?.type === "link_open";
  return inLink || !url ? label : `${anchor(url)}${label}</a>`;
};

const EDITING =
  '<button type="button" class="cx-copy cx-insert" title="Insert as a new cell">Insert</button>' +
  '<button type="button" class="cx-copy cx-replace" title="Replace the cell that you are in">Replace</button>';

rules.fence = rules.code_block = (tokens, at, _, env) => {
  const code = tokens[at]?.content.replace(/\n$/, "") ?? "";
  const language = tokens[at]?.info.trim().split(/\s/)[0] ?? "";
  return (
    `<div class="cx-code" dir="ltr"><div class="cx-code-bar"><span>${escapeHtml(language)}</span>` +
    `${env?.editable ? EDITING : ""}<button type="button" class="cx-copy">Copy</button></div>` +
    `<pre tabindex="0"><code>${highlight(code, language) ?? escapeHtml(code)}</code></pre></div>`
  );
};

rules.table_open = () => '<div class="cx-table" tabindex="0"><table>';
rules.table_close = () => "</table></div>";

// The pages forbid inline styles, which is how the parser aligns a column.
rules.th_open = rules.td_open = (tokens, at) => {
  const side = /right|center/.exec(String(tokens[at]?.attrGet("style")));
  return `<${tokens[at]?.tag}${side ? ` class="cx-${side[0]}"` : ""}>`;
};

parser.core.ruler.push("direction", ({ tokens }) => {
  for (const token of tokens) {
    if (/^(paragraph|heading|bullet_list|ordered_list)_open$/.test(token.type)) token.attrSet("dir", "auto");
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

/** The parser lets no HTML through. It is sanitised all the same: in a notebook, a script would run as the researcher. */
export function renderMarkdown(text: string, editable = false): DocumentFragment {
  // Some models begin with a space, which before a fence would take one off each line of the code.
  const markdown = text.replace(/^ (?=```[^\n]*\n\S)/, "");
  const clean = DOMPurify.sanitize(parser.render(markdown, { editable }), {
    ALLOWED_TAGS: TAGS.split(" "),
    ALLOWED_ATTR: ["class", "dir", "href", "rel", "start", "tabindex", "target", "title", "type"],
    ALLOW_DATA_ATTR: false,
    RETURN_DOM_FRAGMENT: true,
  });
  return clean ?? new DocumentFragment();
}

/** Leaves unchanged blocks in place, so that a selection or a scrolled table survives the next streamed piece. */
export function showMarkdown(element: Element, text: string, editable = false): void {
  const blocks = [...renderMarkdown(text, editable).children];
  const shown = [...element.children];
  blocks.forEach((block, at) => {
    const old = shown[at];
    if (!old) element.append(block);
    else if (!old.isEqualNode(block)) old.replaceWith(block);
  });
  for (const extra of shown.slice(blocks.length)) extra.remove();
}
