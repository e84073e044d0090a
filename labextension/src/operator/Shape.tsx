import { useEffect, useRef, useState } from "preact/hooks";
import { published } from "../assistant/bridge";
import { describe, type Loaded, loadModule, runModule } from "../common/module";
import { Banner } from "../common/Panel";
import type { SessionView, Toolkit } from "../common/protocol";
import { dataOf, type Part, textOf } from "../common/text";
import type { Desk } from "./desk";
import { Field } from "./Form";
import { blank, type Schema } from "./schema";

const SETTLE_MS = 120;

/** A form for the reply's data, and the study's own interface as it would look with that reply. */
export function Shape({ desk, session, kit }: { desk: Desk; session: SessionView; kit: Toolkit }) {
  const schema = kit.reply_schema as Schema | null;
  const draft = desk.dirty.value ? null : desk.ready.value;
  const extras = draft?.extras ?? desk.extras.value;
  const data = dataOf(extras) ?? (schema && blank(schema, schema));
  const submit = (event: Event) => {
    event.preventDefault();
    const turn = desk.turn.value;
    if (turn && draft) desk.approve(turn, draft);
    else {
      desk.attach({ type: "data", data });
      desk.send();
    }
  };
  const parts: Part[] = [{ type: "text", text: draft ? (draft.draft ?? "") : desk.text.value }, ...extras];
  return (
    <section class="op-aside op-toolkit op-shape" aria-label="Form">
      {schema && (
        <form class="op-form" onSubmit={submit}>
          <fieldset class="op-fields" disabled={!desk.mayAct.value}>
            <Field
              schema={schema}
              root={schema}
              label=""
              required
              value={data}
              onChange={(data) => desk.attach({ type: "data", data })}
            />
            {desk.mayAct.value && (
              <button type="submit" class="cx-button">
                {draft ? "Pass it on as it is" : `Give this to ${session.id}`}
              </button>
            )}
          </fieldset>
        </form>
      )}
      {kit.profile.module && <Preview desk={desk} session={session} source={kit.profile.module} parts={parts} />}
    </section>
  );
}

function Preview({
  desk,
  session,
  source,
  parts,
}: {
  desk: Desk;
  session: SessionView;
  source: string;
  parts: Part[];
}) {
  const box = useRef<HTMLDivElement>(null);
  const [module, setModule] = useState<Loaded | null>(null);
  const [fault, setFault] = useState<string | null>(null);
  useEffect(() => void loadModule(source).then(setModule, setFault), [source]);

  const said = desk.view.timeline.entries.value.map(({ place, item: { value: line } }) => {
    const own = (line.side === "prompt" ? line.turn.prompt : line.turn.shown) ?? [];
    return message(place, line.side === "prompt" ? "you" : "assistant", own);
  });
  const unsent = textOf(parts) || parts.length > 1 ? [message(Number.MAX_SAFE_INTEGER, "assistant", parts)] : [];
  const messages = JSON.stringify([...said.slice(-50), ...unsent]);
  useEffect(() => {
    if (!module || !box.current) return;
    // Its styles must not reach the panel, nor its ids those of the participant's panel in the same notebook.
    const root = box.current.shadowRoot ?? box.current.attachShadow({ mode: "open" });
    const removed = new AbortController();
    const timer = setTimeout(() => {
      const el = document.createElement("div");
      root.replaceChildren(el);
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
      <div class="op-preview" inert ref={box} />
    </div>
  );
}

type Published = ReturnType<typeof published>;

function message(id: number, author: "you" | "assistant", parts: Part[]): Published {
  return published({ id, author, parts, done: true, text: textOf(parts), data: dataOf(parts) });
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
