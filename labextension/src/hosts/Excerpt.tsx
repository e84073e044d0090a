// What the replay and the coding widget share. They talk to the kernel, so they work wherever a notebook opens.
import { render } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Prose } from "../common/Prose";
import { bundle } from "../markdown/typesetting";

/** The panels' styles, put here by the build. In the document they would reorder those of an open panel. */
declare const PROSE_STYLES: string;

/** A widget's connection to its kernel. */
export interface Kernel {
  send(message: object): void;
  on(event: string, listener: (message: never) => void): void;
  off(event: string, listener: (message: never) => void): void;
}

/** Has the mathematics bundle fetched through the kernel. */
export function typesetThrough(kernel: Kernel): void {
  bundle.address = () =>
    new Promise((resolve) => {
      kernel.on("msg:custom", ({ typesetter }: { typesetter?: string }) => {
        if (typesetter) resolve(URL.createObjectURL(new Blob([typesetter], { type: "text/javascript" })));
      });
      kernel.send({ typesetter: true });
    });
}

/** HTML that the kernel has escaped. The Markdown in it is drawn as the participant's panel draws it. */
export function Excerpt({ html }: { html: string }) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!element.current) return;
    element.current.innerHTML = html;
    const roots = [...element.current.querySelectorAll(".oz-markdown")].map((place) => {
      const [text, root] = [place.textContent, place.attachShadow({ mode: "open" })];
      place.replaceChildren();
      render(
        <>
          <style>{PROSE_STYLES}</style>
          <div class="oz-frame" style={{ margin: 0, border: 0, borderRadius: 0 }}>
            <div class="cx">
              <Prose text={text} />
            </div>
          </div>
        </>,
        root,
      );
      return root;
    });
    return () => {
      for (const root of roots) render(null, root);
    };
  }, [html]);
  return <div class="oz-turn" ref={element} />;
}
