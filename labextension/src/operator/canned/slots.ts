// Follows a canned reply's slots while the operator fills them in. The server says what the slots are.
import type { CannedView } from "../../common/protocol";
import { codeIn } from "../../markdown/render";

/** A slot's place in the reply box. */
export interface Slot {
  /** With its braces. */
  name: string;
  start: number;
  end: number;
}

/** One place where a canned reply has a slot's name. In code, the same braces may be only text. */
export interface Braces {
  name: string;
  inCode: boolean;
  isSlot: boolean;
}

function find(text: string, names: string[]): (Slot & { inCode: boolean })[] {
  if (!names.length) return [];
  const pattern = new RegExp(names.map((name) => name.replace(/[{}]/g, "\\$&")).join("|"), "g");
  const mark = (start: number) => `{\ue000${start}}`;
  const code = codeIn(text.replace(pattern, (_, start) => mark(start)));
  return [...text.matchAll(pattern)].map(({ 0: name, index: start }) => {
    return { name, start, end: start + name.length, inCode: code.includes(mark(start)) };
  });
}

/** Lists every place where a canned reply has the name of one of its slots. */
export function bracesOf({ text, slots }: CannedView): Braces[] {
  const points = [...text];
  const names = slots.map(({ start, end }) => points.slice(start, end).join(""));
  const starts = slots.map(({ start }) => points.slice(0, start).join("").length);
  return find(text, names).map(({ name, start, inCode }) => ({ name, inCode, isSlot: starts.includes(start) }));
}

/**
 * Finds the slots that are still in the text. Of several with one name, the first are taken to be filled first.
 * A name that the operator has put into code is their own text.
 */
export function unfilled(text: string, braces: readonly Braces[]): Slot[] {
  const kindOf = ({ name, inCode }: Omit<Braces, "isSlot">) => (inCode ? `code ${name}` : name);
  const found = find(text, [...new Set(braces.map(({ name }) => name))]);
  const slots = [...new Set(braces.map(kindOf))].flatMap((kind) => {
    const now = found.filter((slot) => kindOf(slot) === kind);
    const then = braces.filter((place) => kindOf(place) === kind);
    let filled = then.length - now.length;
    const left = then.filter(({ isSlot }) => !(isSlot && filled-- > 0));
    return now.filter((_, at) => left[at]?.isSlot);
  });
  return slots.sort((a, b) => a.start - b.start);
}

/** Returns the slot that Tab goes to. There is none from the only slot, so that Tab can still leave the box. */
export function nextSlot(slots: readonly Slot[], start: number, end: number): Slot | undefined {
  const others = slots.filter((slot) => slot.start !== start || slot.end !== end);
  return others.find((slot) => slot.start >= end) ?? others[0];
}
