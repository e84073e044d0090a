// The language of a page that is all the participant's.

import { effect } from "@preact/signals";
import type { Language } from "../common/protocol";
import type { Words } from "./words";

/** Returns the study's language, which the server has put in the page. A session may turn out to have another. */
export const pageLanguage = (): Language | null =>
  JSON.parse(document.querySelector<HTMLMetaElement>("meta[name=language]")?.content ?? "null");

/** Keeps the document's language and direction those of `t`. Returns the function that stops it. */
export const followLanguage = (t: Words): (() => void) =>
  effect(() => void Object.assign(document.documentElement, t.attributes()));
