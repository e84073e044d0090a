// The code editor of the stand-alone page.

import { signal, useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { ChatApi } from "../assistant/api";
import { type NotebookHost, plainOutput } from "../assistant/notebook/host";
import { Banner } from "../common/Panel";
import type { PageEditor } from "../common/protocol";
import { Stored } from "../common/storage";
import { useWords } from "../language/context";
import { Appended } from "./appended";
import type { Code, openCode } from "./code";
import "./editor.css";

const CELL = "main";
const RETRY_MS = 2000;
const LOOK_ELSEWHERE_MS = 2000;

interface Props {
  chat: ChatApi;
  editor: PageEditor;
  seat: string;
  task: string;
  /** The code, if another browser has newer work. */
  recover(): Promise<string | null>;
  reveal(): void;
}

const codeKey = (seat: string) => `code:${seat.slice(0, 8)}:`;

/** Deletes the code that this browser kept, also of a session that ended while no page was open. */
export function forgetCode(seat: string): void {
  try {
    for (const key of Object.keys(localStorage)) if (key.startsWith(codeKey(seat))) localStorage.removeItem(key);
  } catch {}
}

/** The page's code editor, which to the assistant is a notebook of one cell. */
export function Editor({ chat, editor, seat, task, recover, reveal }: Props) {
  const t = useWords();
  const { notebook } = chat;
  const [section, box] = [useRef<HTMLElement>(null), useRef<HTMLDivElement>(null)];
  const result = useSignal<{ output: string; error: string | null } | null>(null);
  const [running, problem] = [useSignal(false), useSignal<string | null>(null)];
  const code = useRef<Code | null>(null);

  async function run(): Promise<void> {
    if (running.peek() || !code.current) return;
    if (!notebook.profile.peek()?.editor?.runs) return notebook.ran(CELL, "", "Code cannot be run here.", true);
    [running.value, problem.value] = [true, null];
    notebook.running(CELL);
    try {
      result.value = await chat.execute(code.current.text());
      notebook.ran(CELL, result.value.output, result.value.error);
    } catch (error) {
      problem.value = (error as Error).message;
      // That is no error of the participant's program.
      notebook.ran(CELL, problem.value, null);
    }
    running.value = false;
  }

  useEffect(() => {
    // A closed tab must not cost a participant their program. It is cleared when the session ends.
    const key = `${codeKey(seat)}${task}${editor.code}`;
    const stored = new Stored<string>(key, true);
    let ended = false;
    const online = signal(true);
    const stopWatching = chat.on("state", (state) => {
      online.value = state.connection.state === "online";
      ended = state.ended;
    });
    // So that a second tab never saves an older program over this one.
    const adopt = (text: string | null) => {
      if (!removed && text !== null && text !== code.current?.text()) notebook.adopt(() => code.current?.set(text));
    };
    const follow = (event: StorageEvent) => event.key === key && event.newValue && adopt(JSON.parse(event.newValue));
    // Nor a second device. While this one leads, nothing has been typed on another since it last looked.
    let looking = false;
    async function lookElsewhere(): Promise<void> {
      if (looking || !code.current) return;
      looking = true;
      adopt(await recover());
      looking = false;
    }
    const timer = setInterval(() => notebook.leading.peek() || document.hidden || lookElsewhere(), LOOK_ELSEWHERE_MS);
    const stopLeading = notebook.leading.subscribe(lookElsewhere);
    const stopConnecting = online.subscribe(lookElsewhere);
    addEventListener("focus", lookElsewhere);
    addEventListener("storage", follow);
    let removed = false;
    const appended = new Appended(`${codeKey(seat)}+${task}${editor.code}`);
    let before = stored.read() ?? editor.code;
    const changed = (rewound: boolean) => {
      const text = code.current?.text() ?? before;
      if (!ended) stored.write(text);
      if (rewound) {
        const [was, is] = [appended.within(before), appended.within(text)];
        notebook.undid([CELL, ...[...was, ...is].filter((id) => was.includes(id) !== is.includes(id))]);
      } else notebook.edited(CELL);
      before = text;
    };
    async function load(tries: number): Promise<void> {
      // A browser remembers a failed import, so each try needs its own address.
      const url = new URL(tries ? `editor.js?${tries}` : "editor.js", import.meta.url).href;
      const bundle: { openCode: typeof openCode } | null = await import(url).catch(() => null);
      const elsewhere = await recover();
      if (removed || !box.current) return;
      before = elsewhere ?? stored.read() ?? editor.code;
      if (!bundle) return void setTimeout(() => load(tries + 1), RETRY_MS);
      const start = () => notebook.profile.peek()?.editor?.runs && run();
      code.current = bundle.openCode(box.current, {
        notebook,
        cell: CELL,
        text: before,
        changed,
        run: start,
      });
      notebook.attach(hostOf(code.current));
    }
    function hostOf({ text, selection, set }: Code): NotebookHost {
      const last = () => ({ output: plainOutput(result.peek()?.output ?? ""), error: result.peek()?.error ?? null });
      return {
        kind: "page",
        name: () => "main.py",
        cells: () => [{ id: CELL, type: "code", source: text(), ...last() }],
        source: (cell) => (cell === CELL ? text() : appended.source(text(), cell)),
        active: () => CELL,
        // It is all one cell, so on a phone's other tab there is no doubt which is meant.
        visible: () => true,
        selection,
        contains: (node) => section.current?.contains(node) ?? false,
        replace: (cell, source) => cell === CELL && set(source),
        insert({ id, source }) {
          set(appended.add(text(), id, source));
          reveal();
          return true;
        },
        remove: (cell) => set(appended.remove(text(), cell)),
        run,
        reveal,
      };
    }
    load(0);
    return () => {
      removed = true;
      for (const stop of [stopWatching, stopLeading, stopConnecting]) stop();
      clearInterval(timer);
      removeEventListener("focus", lookElsewhere);
      removeEventListener("storage", follow);
      notebook.attach(null);
      code.current?.remove();
    };
  }, [editor.code]);

  return (
    <section class="cx cx-editor" aria-label={t("editor")} ref={section}>
      <div class="cx-editor-bar">
        <b translate={false}>main.py</b>
        {editor.runs && (
          <button
            type="button"
            class="cx-button cx-primary"
            aria-disabled={running.value}
            title="Ctrl+Enter"
            onClick={run}
          >
            {running.value ? t("running") : t("run")}
          </button>
        )}
      </div>
      <div class="cx-editor-code" dir="ltr" ref={box} />
      {problem.value && <Banner tone="bad">{problem.value}</Banner>}
      {result.value && (
        <pre
          class={result.value.error ? "cx-output cx-bad" : "cx-output"}
          role="status"
          translate={false}
          aria-label={t("output")}
          dir="ltr"
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
          tabIndex={0}
        >
          {result.value.output || result.value.error || t("no_output")}
        </pre>
      )}
    </section>
  );
}
