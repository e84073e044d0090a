// The widget in which a researcher labels turns.

import { render } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { shieldedFrame } from "../docks/frame";
import { Excerpt, type Kernel, typesetThrough } from "../hosts/Excerpt";
import "./coding.css";

interface Shown {
  view: number;
  at: number;
  total: number;
  left: number;
  /** Escaped by the kernel. */
  html: string;
  label: string | null;
  problem: string | null;
}

interface Model extends Kernel {
  get(name: "labels"): string[];
  get(name: "shortcuts" | "title" | "unit"): string;
}

function Coding({ model }: { model: Model }) {
  const [view] = useState(Math.random());
  const [shown, setShown] = useState<Shown | null>(null);
  const [waiting, setWaiting] = useState(true);
  // A key that is pressed before the next turn is on show must not label it unread.
  const ready = useRef<Shown | null>(null);
  const [labels, shortcuts] = [model.get("labels"), model.get("shortcuts")];
  useEffect(() => {
    const receive = (message: Shown) => {
      if (message.view !== view) return;
      setShown(message);
      setWaiting(false);
    };
    model.on("msg:custom", receive);
    model.send({ view, at: 0, onward: true });
    return () => model.off("msg:custom", receive);
  }, []);
  ready.current = waiting ? null : shown;

  const ask = (by: number, rest: { label?: string | null; onward?: boolean } = {}) => {
    if (!ready.current) return;
    model.send({ view, at: ready.current.at + by, ...rest });
    ready.current = null;
    setWaiting(true);
  };
  const moves: [key: string, sign: string, name: string, act: () => void][] = [
    ["ArrowLeft", "←", "Back", () => ask(-1)],
    ["ArrowRight", "→", "Next", () => ask(1)],
    ["ArrowDown", "↓", "Next unlabelled", () => ask(1, { onward: true })],
    ["Backspace", "⌫", "Clear", () => ask(0, { label: null })],
  ];
  const onKeyDown = (event: KeyboardEvent) => {
    const label = event.key.length === 1 ? labels[shortcuts.indexOf(event.key.toLowerCase())] : undefined;
    const move = moves.find(([key]) => key === event.key);
    if (event.ctrlKey || event.metaKey || event.altKey || !(label || move)) return;
    event.preventDefault();
    if (move) move[3]();
    else if (!event.repeat) ask(0, { label, onward: true });
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the keys.
    <section aria-label="Coding" aria-busy={waiting} tabIndex={0} onKeyDown={onKeyDown}>
      <header>
        <b>{model.get("title")}</b>
        <span role="status">
          {shown &&
            `${model.get("unit")} ${shown.at + 1} of ${shown.total}. ${shown.left ? `${shown.left} left` : "All are labelled"}.`}
        </span>
        <span class="oz-hint">Click here to use the keys.</span>
        {waiting && <span class="oz-late">Waiting for the kernel. If it has restarted, run this cell again.</span>}
      </header>
      {shown?.problem && <p role="alert">{shown.problem}</p>}
      <div class="oz-keys">
        {labels.map((label, at) => (
          <button
            key={label}
            type="button"
            aria-pressed={label === shown?.label}
            onClick={({ detail }) => detail < 2 && ask(0, { label, onward: true })}
          >
            <kbd>{shortcuts[at]}</kbd> {label}
          </button>
        ))}
      </div>
      <Excerpt html={shown?.html ?? ""} />
      <div class="oz-keys">
        {moves.map(([key, sign, name, act]) => (
          <button key={key} type="button" onClick={act}>
            <kbd>{sign}</kbd> {name}
          </button>
        ))}
      </div>
    </section>
  );
}

export default {
  render({ model, el }: { model: Model; el: HTMLElement }): () => void {
    const frame = shieldedFrame(el, "oz-coding");
    typesetThrough(model);
    render(<Coding model={model} />, frame);
    return () => render(null, frame);
  },
};
