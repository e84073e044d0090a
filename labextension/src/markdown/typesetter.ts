// A bundle of its own, fetched when a text first has mathematics.
import katex from "katex";

/** KaTeX's styles with its fonts, put here by the build. */
declare const MATH_STYLES: string;

export const styles = MATH_STYLES;

/** Null if it is not valid TeX. Commands that would link, fetch or fill the screen do nothing. */
export function typeset(tex: string, displayMode: boolean): HTMLElement | null {
  const element = document.createElement("span");
  try {
    katex.render(tex, element, { displayMode, strict: "ignore", trust: false, maxSize: 20 });
    return element;
  } catch {
    return null;
  }
}
