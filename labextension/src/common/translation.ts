// A browser's page translation replaces each text node with <font> elements. Preact goes on writing to the old node,
// so the screen would freeze. Here that node is put back, empty, and the translation goes as soon as it is written to.

interface Translation {
  /** Each with the text that it had. */
  originals: Map<Text, string>;
  fonts: Element[];
}

const isFont = (node: Node): node is Element => node.nodeName === "FONT";

/** Keeps a panel updating while the browser translates the page. */
export function surviveTranslation(root: Element): void {
  const translations = new WeakMap<Node, Translation>();

  function undo({ originals, fonts }: Translation, written?: Node): void {
    for (const font of fonts) font.remove();
    for (const [node, text] of originals) if (node !== written && !node.data) node.data = text;
    for (const node of [...originals.keys(), ...fonts]) translations.delete(node);
  }

  function keep(parent: Node, records: readonly MutationRecord[]): void {
    const fonts = records.flatMap((each) => [...each.addedNodes].filter(isFont));
    const translation: Translation = { originals: new Map(), fonts };
    for (const { removedNodes, nextSibling } of records.toReversed()) {
      for (const node of removedNodes) {
        if (!(node instanceof Text) || node.parentNode) continue;
        translation.originals.set(node, node.data);
        node.data = "";
        parent.insertBefore(node, nextSibling?.parentNode === parent ? nextSibling : null);
      }
    }
    for (const node of [...translation.originals.keys(), ...fonts]) translations.set(node, translation);
  }

  const observer = new MutationObserver((records) => {
    const translated = new Set<Node>();
    for (const { type, target, addedNodes, removedNodes } of records) {
      for (const node of type === "characterData" ? [target] : removedNodes) {
        const translation = translations.get(node);
        if (!translation) continue;
        undo(translation, type === "characterData" ? node : undefined);
        // "Show original" may put a copy of the text where the translation was.
        if (isFont(node))
          for (const copy of addedNodes) if (copy instanceof Text && !translation.originals.has(copy)) copy.remove();
      }
      // Markdown is drawn by comparing with what is really there.
      if ([...addedNodes].some(isFont) && !(target as Element).closest(".cx-prose, font")) translated.add(target);
    }
    for (const parent of translated)
      keep(
        parent,
        records.filter(({ target }) => target === parent),
      );
    observer.takeRecords();
  });
  observer.observe(root, { subtree: true, childList: true, characterData: true });
}
