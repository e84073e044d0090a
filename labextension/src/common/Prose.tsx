import { useLayoutEffect, useRef } from "preact/hooks";
import { copyFrom } from "./clipboard";
import { showMarkdown } from "./markdown";

function copyCode({ target }: MouseEvent): void {
  if (target instanceof HTMLElement && target.matches(".cx-copy")) {
    copyFrom(target, target.closest(".cx-code")?.querySelector("code")?.textContent ?? "");
  }
}

/** Markdown, rendered. */
export function Prose({ text }: { text: string }) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!element.current) return;
    element.current.onclick = copyCode;
    showMarkdown(element.current, text);
  }, [text]);
  return <div class="cx-prose" ref={element} />;
}
