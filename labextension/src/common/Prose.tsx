// Shows Markdown as a component.

import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useWords } from "../language/context";
import { Drawing } from "../markdown/drawing";
import { typesetter } from "../markdown/typesetting";
import { copyFrom } from "./clipboard";

/** What the buttons on a code block do. Copying needs no help, and is only told. */
export interface CodeActions {
  copy?(code: string): unknown;
  insert?(code: string): unknown;
  replace?(code: string): unknown;
}

interface Props {
  text: string;
  /** More of it is still to come. */
  streaming?: boolean;
  actions?: CodeActions;
}

/** The browser lays out a whole table for each new row, so a long text is drawn less often. */
const CHARACTERS_A_MS = 40;
const SHORTEST_WAIT_MS = 50;
const LONGEST_WAIT_MS = 1000;

/** Renders Markdown. */
export function Prose({ text, streaming = false, actions }: Props) {
  const t = useWords();
  const element = useRef<HTMLDivElement>(null);
  const drawn = useRef<{ drawing: Drawing; look: object; at: number } | null>(null);
  const editable = Boolean(actions?.insert);
  const language = t.language();
  // A new look starts the drawing afresh.
  const look = useMemo(() => ({}), [editable, typesetter.value !== null, language]);
  useLayoutEffect(() => {
    if (!element.current) return;
    if (drawn.current?.look !== look) drawn.current = { drawing: new Drawing(element.current, t), look, at: -Infinity };
    const last = drawn.current;
    if (!streaming) return last.drawing.show(text, editable);
    const draw = () => {
      last.at = performance.now();
      last.drawing.stream(text, editable);
    };
    const pause = Math.min(text.length / CHARACTERS_A_MS, LONGEST_WAIT_MS);
    const wait = last.at + pause - performance.now();
    if (wait <= 0 || pause < SHORTEST_WAIT_MS) return draw();
    const timer = setTimeout(draw, wait);
    return () => clearTimeout(timer);
  }, [text, streaming, look]);
  useLayoutEffect(() => {
    if (!element.current) return;
    element.current.onclick = ({ target, detail }) => {
      const button = target instanceof Element ? target.closest<HTMLElement>(".cx-copy") : null;
      if (!button) return;
      const code = button.closest(".cx-code")?.querySelector("code")?.textContent ?? "";
      const action = (["insert", "replace"] as const).find((name) => button.matches(`.cx-${name}`)) ?? "copy";
      if (action === "copy") copyFrom(button, code, t);
      if (detail < 2) actions?.[action]?.(code);
    };
  });
  return <div class="cx-prose" ref={element} />;
}
