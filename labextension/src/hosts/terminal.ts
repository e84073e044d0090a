// A bundle of its own, fetched when an operator first opens a terminal.
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import type { Display } from "../operator/terminal/terminalConnection";

export interface Handlers {
  holding(): boolean;
  press(keys: string): void;
  letGo(): void;
}

const [SMALLEST_PX, LARGEST_PX] = [8, 15];
const COLUMN_EM = 0.61;
const INPUT_BOX_ROWS = 3;
// What a terminal sends unasked: answers to tmux's questions, and reports of focus.
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are escape sequences.
const REPORT = /^\x1b(\[[?>][\d;]*[cn]|\[\d+;\d+R|\[[IO]$|\[[\d;]+t|\[\??[\d;]+\$y|[\]P].)/;

await new Promise((resolve) => {
  const href = new URL("terminal.css", import.meta.url).href;
  document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href, onload: resolve }));
});

/** Draws in `box`, as large as fits its width. The agent's own terminal keeps its size. */
export function draw(box: HTMLElement, handlers: Handlers): Display & { focus(): void; remove(): void } {
  const terminal = new Terminal({
    scrollback: 0,
    fontFamily: 'ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace',
    theme: { background: "#14161b", foreground: "#ffffff" },
    minimumContrastRatio: 4.5,
    linkHandler: { activate() {} },
  });
  terminal.open(box);
  terminal.textarea?.setAttribute("aria-label", "The agent's terminal");
  terminal.attachCustomWheelEventHandler(() => false);
  terminal.attachCustomKeyEventHandler((event) => {
    if (event.key === "F2" && event.type === "keydown") handlers.letGo();
    return handlers.holding() && event.key !== "F2";
  });
  terminal.onData((keys) => REPORT.test(keys) || handlers.press(keys));

  const fit = () => {
    const size = (box.clientWidth - 12) / terminal.cols / COLUMN_EM;
    terminal.options.fontSize = Math.min(Math.max(Math.floor(size * 2) / 2, SMALLEST_PX), LARGEST_PX);
  };
  const blank = (row: number) => !terminal.buffer.active.getLine(row)?.translateToString(true).trim();
  // An agent may keep its input box at the foot of a mostly empty screen, where a watcher would see nothing else.
  const lastWords = (cursor: number) => {
    let row = cursor - INPUT_BOX_ROWS;
    while (row > 0 && blank(row)) row--;
    const showing = (box.clientHeight / box.scrollHeight) * terminal.rows;
    return cursor - row > showing / 2 ? row : cursor;
  };
  // The view moves only when that line changes, so it can be scrolled by hand.
  let line = -1;
  const follow = () => {
    const { cursorY } = terminal.buffer.active;
    const wanted = handlers.holding() ? cursorY : lastWords(cursorY);
    if (wanted === line || cursorY === terminal.rows - 1) return;
    line = wanted;
    box.scrollTop = ((line + 4) / terminal.rows) * box.scrollHeight - box.clientHeight;
  };
  const watcher = new ResizeObserver(fit);
  watcher.observe(box);
  return {
    start(columns, rows) {
      terminal.reset();
      terminal.resize(columns, rows);
      fit();
    },
    write: (bytes) => terminal.write(bytes, follow),
    focus() {
      terminal.focus();
      follow();
    },
    remove() {
      watcher.disconnect();
      terminal.dispose();
    },
  };
}
