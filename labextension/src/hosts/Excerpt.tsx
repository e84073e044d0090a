// What the replay and the coding widget share. They talk to the kernel, so they work wherever a notebook opens.
import { render } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { AttachmentView } from "../attachments/AttachmentView";
import type { Transfers } from "../attachments/transfer";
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

/** HTML that the kernel has escaped. Its Markdown, and with `transfers` its files, are drawn as in the participant's panel. */
export function Excerpt({ html, transfers }: { html: string; transfers?: Transfers }) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!element.current) return;
    element.current.innerHTML = html;
    const places = element.current.querySelectorAll<HTMLElement>(transfers ? ".oz-markdown, .oz-file" : ".oz-markdown");
    const roots = [...places].map((place) => {
      const { file } = place.dataset;
      const [text, root] = [place.textContent, place.attachShadow({ mode: "open" })];
      place.replaceChildren();
      render(
        <>
          <style>{PROSE_STYLES}</style>
          <div class="oz-frame" style={{ margin: 0, border: 0, borderRadius: 0 }}>
            <div class="cx">
              {file && transfers ? (
                <AttachmentView file={JSON.parse(file)} transfers={transfers} />
              ) : (
                <Prose text={text} />
              )}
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
