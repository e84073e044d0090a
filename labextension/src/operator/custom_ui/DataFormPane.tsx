// The pane for answering a study's own interface.

import { useEffect, useRef, useState } from "preact/hooks";
import { moduleMessage } from "../../assistant/custom_ui/moduleApi";
import { describe, type Loaded, loadModule, runModule } from "../../common/module";
import { Banner } from "../../common/Panel";
import type { Toolkit } from "../../common/protocol";
import { dataOf, type Part, textOf } from "../../common/text";
import { SchemaField } from "../controls/SchemaField";
import { blank, type Schema } from "../controls/schema";
import type { InSession, OperatorStore } from "../operatorStore";

const SETTLE_MS = 120;

/** A form for the reply's data, and the study's own interface as it would look with that reply. */
export function DataFormPane({ store, session, kit }: InSession & { kit: Toolkit }) {
  const schema = kit.reply_schema as Schema | null;
  const draft = store.box.dirty.value ? null : store.target.ready.value;
  const extras = draft?.extras ?? store.box.extras.value;
  const data = dataOf(extras) ?? (schema && blank(schema, schema));
  const submit = (event: Event) => {
    event.preventDefault();
    const turn = store.target.turn.value;
    if (turn && draft) store.sender.approve(turn, draft);
    else {
      store.editor.attach({ type: "data", data });
      store.sender.send();
    }
  };
  const parts: Part[] = [{ type: "text", text: draft ? (draft.draft ?? "") : store.box.text.value }, ...extras];
  return (
    <section class="op-aside op-toolkit op-shape" aria-label="Form">
      {schema && (
        <form class="op-form" onSubmit={submit}>
          <fieldset class="op-fields" disabled={!store.commands.mayAct.value}>
            <SchemaField
              schema={schema}
              root={schema}
              label=""
              required
              value={data}
              onChange={(data) => store.editor.attach({ type: "data", data })}
            />
            {store.commands.mayAct.value && (
              <button type="submit" class="cx-button">
                {draft ? "Pass it on as it is" : `Give this to ${session.id}`}
              </button>
            )}
          </fieldset>
        </form>
      )}
      {kit.profile.module && (
        <InterfacePreview store={store} session={session} source={kit.profile.module} parts={parts} />
      )}
    </section>
  );
}

function InterfacePreview({ store, session, source, parts }: InSession & { source: string; parts: Part[] }) {
  const box = useRef<HTMLIFrameElement>(null);
  const [module, setModule] = useState<Loaded | null>(null);
  const [fault, setFault] = useState<string | null>(null);
  useEffect(() => {
    const frame = box.current;
    if (frame) loadModule(source, (url) => importInto(frame, url)).then(setModule, setFault);
  }, [source]);

  const said = store.view.timeline.entries.value.map(({ place, item: { value: line } }) => {
    const own = (line.side === "prompt" ? line.turn.prompt : line.turn.shown) ?? [];
    return message(store, place, line.side === "prompt" ? "you" : "assistant", own);
  });
  const unsent = textOf(parts) || parts.length > 1 ? [message(store, Number.MAX_SAFE_INTEGER, "assistant", parts)] : [];
  const messages = JSON.stringify([...said.slice(-50), ...unsent]);
  useEffect(() => {
    const [frame, inner] = [box.current, box.current?.contentDocument];
    if (!module || !frame || !inner) return;
    const removed = new AbortController();
    const timer = setTimeout(() => {
      const el = inner.createElement("div");
      inner.body.replaceChildren(el);
      dress(frame, el, removed.signal);
      setFault(null);
      const oz = standIn(JSON.parse(messages), session.name, (error) => setFault(describe(error, module.url)));
      runModule(module, el, oz, removed.signal, setFault);
    }, SETTLE_MS);
    return () => {
      clearTimeout(timer);
      removed.abort();
    };
  }, [module, messages]);
  return (
    <div class="op-card op-result op-backstage">
      <div class="op-card-title">
        <b>Preview</b>
        <span>{unsent.length ? "not sent" : `as ${session.id} has it`}</span>
      </div>
      {fault && <Banner tone="bad">With this data, your interface fails: {fault}</Banner>}
      <iframe class="op-preview" title="Preview" inert ref={box} />
    </div>
  );
}

/** In a frame, a module that reaches for `document` cannot find the participant's own panel in the same notebook. */
function importInto(frame: HTMLIFrameElement, url: string): Promise<unknown> {
  return new Promise((resolve) => {
    const script = Object.assign(document.createElement("script"), { type: "module" });
    const source = `frameElement.dispatchEvent(new CustomEvent(${JSON.stringify(url)}, { detail: import(${JSON.stringify(url)}) }))`;
    script.src = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    frame.addEventListener(url, (event) => {
      URL.revokeObjectURL(script.src);
      resolve((event as CustomEvent).detail);
    });
    frame.contentDocument?.head.append(script);
  });
}

/** Gives the frame the panel's theme, and the height of what is drawn in it. */
function dress(frame: HTMLIFrameElement, el: HTMLElement, signal: AbortSignal): void {
  const [outer, { style }] = [getComputedStyle(frame), el.ownerDocument.body];
  for (const name of ["font", "color", "color-scheme", "--cx-paper", "--cx-text", "--cx-accent"]) {
    style.setProperty(name, outer.getPropertyValue(name));
  }
  el.ownerDocument.documentElement.style.colorScheme = outer.colorScheme;
  style.margin = "0";
  el.style.display = "flow-root";
  const watcher = new ResizeObserver(() => {
    frame.style.height = `${Math.min(Math.max(el.scrollHeight, 80), 900)}px`;
  });
  watcher.observe(el);
  signal.addEventListener("abort", () => watcher.disconnect());
}

type Published = ReturnType<typeof moduleMessage>;

function message(store: OperatorStore, id: number, author: "you" | "assistant", parts: Part[]): Published {
  const whole = { plan: [], cards: [], id, author, parts, done: true, text: textOf(parts), data: dataOf(parts) };
  return moduleMessage(whole, (file) => store.files.of(store.view.watching.value ?? "").read(file));
}

/** What the module is given in a preview: the same history, and no way to act. */
function standIn(messages: Published[], name: string, fail: (error: unknown) => void) {
  const nothing = () => {};
  const events: Record<string, unknown[]> = {
    message: messages,
    reply: messages.filter(({ author }) => author === "assistant"),
    state: [{ name, working: false, steps: [], ended: false, online: true }],
  };
  return {
    send: nothing,
    stop: nothing,
    log: nothing,
    on(event: string, listener: (value: unknown) => unknown) {
      for (const value of events[event] ?? []) Promise.resolve(value).then(listener).catch(fail);
      return nothing;
    },
    notebook: { cells: () => [], active: () => null, insert: () => null, replace: nothing, run: nothing },
  };
}
