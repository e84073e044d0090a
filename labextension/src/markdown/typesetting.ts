// Loads the mathematics bundle on first use, and typesets with it.

import { signal } from "@preact/signals";

type Typesetter = typeof import("./typesetter");

const RETRY_MS = 3000;

/** The mathematics bundle. Null until a text has needed it, and it has arrived. */
export const typesetter = signal<Typesetter | null>(null);
/**
 * Fetches the mathematics bundle.
 * A host that has no server beside it says how else to get the bundle. A browser remembers a failed address.
 */
export const bundle = {
  address: async (tries: number) => new URL(tries ? `math.js?${tries}` : "math.js", import.meta.url).href,
};
const styled = new WeakSet<Node>();
let asked = false;

async function load(tries: number): Promise<void> {
  try {
    typesetter.value = await import(await bundle.address(tries));
  } catch {
    setTimeout(() => load(tries + 1), RETRY_MS);
  }
}

/** Typesets the formulas of a fragment that is about to go into `element`. One that is not valid keeps its source. */
export function typesetIn(fragment: DocumentFragment, element: Element): void {
  const [formulas, loaded] = [fragment.querySelectorAll<HTMLElement>(".cx-math"), typesetter.peek()];
  if (!formulas.length) return;
  if (!asked && !loaded) void load(0);
  asked = true;
  if (!loaded) return;
  // Fonts count only in the document, and rules only in their own tree.
  const root = element.getRootNode();
  for (const place of [element.ownerDocument.head, ...(root instanceof ShadowRoot ? [root] : [])]) {
    if (!styled.has(place))
      place.append(Object.assign(document.createElement("style"), { textContent: loaded.styles }));
    styled.add(place);
  }
  for (const formula of formulas) {
    const set = loaded.typeset(formula.title, formula.matches(".cx-display"));
    formula.removeAttribute("title");
    formula.translate = false;
    if (set) formula.replaceChildren(set);
  }
}
