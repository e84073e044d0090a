// Draws Markdown while it streams.

import { IN_ENGLISH } from "../language/words";
import { type Block, renderMarkdown } from "./render";
import { typesetIn } from "./typesetting";

/** Code is highlighted from its start up to this length. From then on, each stretch is coloured by itself. */
const CODE_STRETCH = 1500;

/** A long table, list or code block whose start is drawn for good. */
interface Open {
  /** The lines that have to come before the rest of it: a table's head, or a fence. */
  head: string;
  /** How many of its rows, items or stretches are final. */
  settled: number;
}

/** Keeps an element showing a text. While the text streams, only its unfinished end is parsed and drawn again. */
export class Drawing {
  private settledText = "";
  private settledBlocks = 0;
  private open: Open | null = null;

  constructor(
    private readonly element: Element,
    private readonly t = IN_ENGLISH,
  ) {}

  /** The whole of it afresh. What has not changed stays in place, with any selection or scrolling in it. */
  show(text: string, editable = false): void {
    [this.settledText, this.settledBlocks, this.open] = ["", 0, null];
    const { fragment } = renderMarkdown(text, { editable, t: this.t });
    typesetIn(fragment, this.element);
    update(this.element, 0, [...fragment.children]);
  }

  stream(text: string, editable = false): void {
    if (!text.startsWith(this.settledText)) [this.settledText, this.settledBlocks, this.open] = ["", 0, null];
    const head = this.open?.head ?? "";
    const source = head + text.slice(this.settledText.length);
    const { fragment, blocks } = renderMarkdown(source, { editable, streaming: true, t: this.t });
    typesetIn(fragment, this.element);
    const nodes = [...fragment.children];
    const drawn = this.open && this.element.children[this.settledBlocks];
    if (this.open && drawn) {
      update(contentOf(drawn), this.open.settled, [...(nodes[0] ? contentOf(nodes[0]).children : [])]);
      update(this.element, this.settledBlocks + 1, nodes.slice(1));
    } else update(this.element, this.settledBlocks, nodes);
    this.settle(source, head.length, blocks);
  }

  private settle(source: string, from: number, blocks: readonly Block[]): void {
    const lines = source.split(/(?<=\n)/);
    const whole = source.endsWith("\n") ? lines.length : lines.length - 1;
    const upTo = (line: number) => {
      this.settledText += lines.slice(0, line).join("").slice(from);
    };
    // Until its first line is whole, a block may yet turn out to belong to the one before.
    const last = blocks.findLastIndex(({ start }) => start < whole);
    const block = blocks[last];
    if (!block) return;
    if (last > 0) {
      upTo(block.start);
      [this.settledBlocks, this.open] = [this.settledBlocks + last, null];
      return;
    }
    // The last whole line, item or row stays open, so that what is parsed next is again such a block.
    const rest = block.parts.filter((line) => line < whole).at(-1);
    const count = block.type === "fence" ? 1 : block.parts.indexOf(rest ?? -1);
    const headLines = { fence: 1, table_open: 2 }[block.type] ?? 0;
    if (rest === undefined || blocks.length > 1 || count < 1) return;
    if (block.type === "fence") {
      if (source.length < CODE_STRETCH || block.parts.length < 3) return;
      const code = lines.slice(0, rest).join("");
      const [drawn, settled] = [
        contentOf(this.element.children[this.settledBlocks] as Element),
        this.open?.settled ?? 0,
      ];
      const pieces = [code, lines[block.start] + source.slice(code.length)].flatMap((each) => [
        ...(renderMarkdown(each, { streaming: true }).fragment.querySelector("code")?.children ?? []),
      ]);
      pieces[0]?.append("\n");
      update(drawn, settled, pieces);
    }
    upTo(rest);
    const head = lines.slice(block.start, block.start + headLines).join("");
    this.open = { head, settled: (this.open?.settled ?? 0) + count };
  }
}

const contentOf = (block: Element): Element =>
  block.querySelector(":scope > pre > code, :scope > table > tbody") ?? block;

/** Makes `parent`'s children from `first` on like `wanted`, touching only what differs. */
function update(parent: Node, first: number, wanted: readonly Node[]): void {
  let old: ChildNode | null = parent.childNodes[first] ?? null;
  for (const node of wanted) {
    const next: ChildNode | null = old?.nextSibling ?? null;
    if (!old) parent.appendChild(node);
    else if (old instanceof Text && node instanceof Text) {
      if (node.data.startsWith(old.data)) old.appendData(node.data.slice(old.length));
      else old.data = node.data;
    } else if (!old.cloneNode().isEqualNode(node.cloneNode())) old.replaceWith(node);
    else if (!old.isEqualNode(node)) update(old, 0, [...node.childNodes]);
    old = next;
  }
  while (old) {
    const next: ChildNode | null = old.nextSibling;
    old.remove();
    old = next;
  }
}
