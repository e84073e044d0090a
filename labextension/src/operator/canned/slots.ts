// Follows a canned reply's slots while the operator fills them in. The server says what the slots are.
import type { CannedView } from "../../common/protocol";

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
  isSlot: boolean;
}

function find(text: string, names: string[]): Slot[] {
  if (!names.length) return [];
  const pattern = new RegExp(names.map((name) => name.replace(/[{}]/g, "\\$&")).join("|"), "g");
  return [...text.matchAll(pattern)].map(({ 0: name, index }) => ({ name, start: index, end: index + name.length }));
}

/** Lists every place where a canned reply has the name of one of its slots. */
export function bracesOf({ text, slots }: CannedView): Braces[] {
  const points = [...text];
  const names = slots.map(({ start, end }) => points.slice(start, end).join(""));
  const starts = slots.map(({ start }) => points.slice(0, start).join("").length);
  return find(text, names).map(({ name, start }) => ({ name, isSlot: starts.includes(start) }));
}

/** Finds the slots that are still in the text. Of several with one name, the first are taken to be filled first. */
export function unfilled(text: string, braces: readonly Braces[]): Slot[] {
  const names = [...new Set(braces.map(({ name }) => name))];
  const found = find(text, names);
  const slots = names.flatMap((name) => {
    const [now, then] = [found.filter((slot) => slot.name === name), braces.filter((each) => each.name === name)];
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
