import { useLayoutEffect, useRef } from "preact/hooks";
import { copyFrom } from "./clipboard";
import { showMarkdown } from "./markdown";

/** What the buttons on a code block do. Copying needs no help, and is only told. */
export interface CodeActions {
  copy?(code: string): unknown;
  insert?(code: string): unknown;
  replace?(code: string): unknown;
}

/** Markdown, rendered. */
export function Prose({ text, actions }: { text: string; actions?: CodeActions }) {
  const element = useRef<HTMLDivElement>(null);
  const editable = Boolean(actions?.insert);
  useLayoutEffect(() => {
    if (element.current) showMarkdown(element.current, text, editable);
  }, [text, editable]);
  useLayoutEffect(() => {
    if (!element.current) return;
    element.current.onclick = ({ target, detail }) => {
      if (!(target instanceof HTMLElement && target.matches(".cx-copy"))) return;
      const code = target.closest(".cx-code")?.querySelector("code")?.textContent ?? "";
      const action = (["insert", "replace"] as const).find((name) => target.matches(`.cx-${name}`)) ?? "copy";
      if (action === "copy") copyFrom(target, code);
      if (detail < 2) actions?.[action]?.(code);
    };
  });
  return <div class="cx-prose" ref={element} />;
}
