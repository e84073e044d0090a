// Says things in the participant's language. The keys and the English are those of the server's catalogue.

import type { ComponentChildren } from "preact";
// By name, so that the catalogue's other section stays out of the bundle.
import { panel } from "../../../oz_jupyter/features/language/catalogues/en.json";
import type { Language } from "../common/protocol";

export type WordKey = keyof typeof panel;
type Values<V = never> = Record<string, string | number | V>;

/** Returns a key's text with its placeholders filled in. The value `count` picks the plural form. */
export interface Words {
  (key: WordKey, values?: Values): string;
  /** The same, where a value may be an element. */
  around(key: WordKey, values: Values<ComponentChildren>): ComponentChildren[];
  /** Joins items, as in "a, b and c". */
  list(items: readonly string[]): string;
  /** Null for English with nothing reworded. */
  language(): Language | null;
  /** For an element's attributes. */
  attributes(): { lang: string; dir: "ltr" | "rtl" };
}

export const isWordKey = (key: string): key is WordKey => Object.hasOwn(panel, key);

/** Returns words that follow `language`. If that reads a signal, whatever uses them is drawn again when it changes. */
export function wordsFor(language: () => Language | null): Words {
  const tag = () => language()?.tag ?? "en";
  function around(key: WordKey, values: Values<ComponentChildren>): ComponentChildren[] {
    const entry: string | Partial<Record<string, string>> = language()?.words[key] ?? panel[key];
    const text =
      typeof entry === "string"
        ? entry
        : (entry[new Intl.PluralRules(tag()).select(Number(values.count))] ?? entry.other);
    return (text ?? "").split(/\{(\w+)\}/).map((piece, at) => {
      const value = at % 2 ? values[piece] : piece;
      if (typeof value === "number") return value.toLocaleString(tag());
      // Isolated, or a file's name would be torn apart by the text around it.
      return at % 2 && value && typeof value === "string" && language()?.right_to_left ? `\u2068${value}\u2069` : value;
    });
  }
  return Object.assign((key: WordKey, values: Values = {}) => around(key, values).join(""), {
    around,
    list: (items: readonly string[]) => new Intl.ListFormat(tag() === "en" ? "en-GB" : tag()).format(items),
    language,
    attributes: () => ({ lang: tag(), dir: language()?.right_to_left ? ("rtl" as const) : ("ltr" as const) }),
  });
}

export const IN_ENGLISH = wordsFor(() => null);
