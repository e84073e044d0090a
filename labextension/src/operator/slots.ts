/** The server has the same pattern. In code, where braces are common, a slot is written {{name}}. */
const SLOT = /\{\{[\p{L}\p{N}_]+\}\}|(```.*?(?:```|$)|`[^`\n]*`)|\{[\p{L}\p{N}_]+\}/gsu;
const IN_CODE = /\{\{[\p{L}\p{N}_]+\}\}/gu;

export interface Slot {
  /** With its braces. */
  name: string;
  start: number;
  end: number;
}

export function slotsOf(text: string): Slot[] {
  const slot = (name: string, start: number) => ({ name, start, end: start + name.length });
  return [...text.matchAll(SLOT)].flatMap((found) => {
    if (found[1] === undefined) return slot(found[0], found.index);
    return [...found[1].matchAll(IN_CODE)].map((inner) => slot(inner[0], found.index + inner.index));
  });
}

/** Those of a canned reply's slots that are still there. Braces that the operator typed are only text. */
export function unfilled(text: string, names: readonly string[] | null | undefined): Slot[] {
  return names?.length ? slotsOf(text).filter(({ name }) => names.includes(name)) : [];
}

/** Where Tab goes from a selection. Nowhere from the only slot, so that it can still leave the box. */
export function nextSlot(slots: readonly Slot[], start: number, end: number): Slot | undefined {
  const others = slots.filter((slot) => slot.start !== start || slot.end !== end);
  return others.find((slot) => slot.start >= end) ?? others[0];
}
