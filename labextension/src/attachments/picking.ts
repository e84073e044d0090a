// Finds the files in a paste or a drop, and refuses those that are past the limits.

import { LARGEST_ATTACHMENT, MOST_ATTACHMENTS } from "../common/protocol";
import type { Words } from "../language/words";

/** A word processor or a spreadsheet puts a picture of the text beside the text, and the text is what is meant. */
export function pastedFiles({ clipboardData: data }: ClipboardEvent): File[] {
  const formatted = data?.getData("text/plain") && data.types.some((type) => /^text\/(html|rtf)/.test(type));
  return formatted ? [] : [...(data?.files ?? [])];
}

/** Gives `take` the files that are dropped on an element, which a browser would open in place of the page. */
export function takeDrops(element: HTMLElement, take: (files: File[]) => void): () => void {
  const removed = new AbortController();
  const handle = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files") || event.defaultPrevented) return;
    event.preventDefault();
    event.stopPropagation();
    element.toggleAttribute("data-dropping", event.type === "dragover");
    if (event.type === "drop") take([...event.dataTransfer.files]);
  };
  for (const type of ["dragover", "dragleave", "drop"] as const)
    element.addEventListener(type, handle, { signal: removed.signal });
  return () => removed.abort();
}

/** Returns why a file cannot join `count` others, or null if it can. */
export function refusalOf({ name, size }: { name: string; size: number }, count: number, t: Words): string | null {
  if (count >= MOST_ATTACHMENTS) return t("too_many_attachments", { limit: MOST_ATTACHMENTS });
  if (!size) return t("attachment_empty", { file: name });
  return size > LARGEST_ATTACHMENT ? t("attachment_too_large", { file: name, limit: LARGEST_ATTACHMENT / 1e6 }) : null;
}
