// The pane in which the operator calls the application's tools.

import { useState } from "preact/hooks";
import { Prose } from "../../common/Prose";
import type { Toolkit as Kit, Tool, ToolView } from "../../common/protocol";
import { SchemaField } from "../controls/SchemaField";
import { blank, type Schema } from "../controls/schema";
import { LivePage } from "../embedding/PagePane";
import type { InSession, OperatorStore } from "../operatorStore";
import { asMarkdown } from "./results";
import { ToolCalls } from "./ToolCalls";

/** The application's tools, for the operator to call as a backend would. */
export function ToolsPane({ store, session, kit, focusBox }: InSession & { kit: Kit; focusBox(): void }) {
  const [name, setName] = useState("");
  const tool = kit.tools.find((each) => each.name === name) ?? kit.tools[0];
  const [latest, ...earlier] = kit.calls;
  return (
    <section class="op-aside op-toolkit" aria-label="Tools">
      <fieldset class="op-picker" aria-label="Tool">
        {kit.tools.map((each) => (
          <button key={each.name} type="button" aria-pressed={each === tool} onClick={() => setName(each.name)}>
            {each.name}
          </button>
        ))}
      </fieldset>
      {tool && <Call key={JSON.stringify(tool)} store={store} tool={tool} busy={latest?.status === "running"} />}
      {latest && <ToolResult store={store} call={latest} focusBox={focusBox} />}
      {/* A wizard needs the page in sight to fill in a call. */}
      {kit.shows_page && <LivePage store={store} session={session} kit={kit} />}
      <ToolCalls tools={earlier} />
    </section>
  );
}

function Call({ store, tool, busy }: { store: OperatorStore; tool: Tool; busy: boolean }) {
  const schema = tool.parameters as Schema;
  const [input, setInput] = useState(() => blank(schema, schema));
  const waiting = busy || store.commands.pending.value.some((each) => each.type === "call tool");
  const submit = (event: Event) => {
    event.preventDefault();
    if (!waiting && store.commands.mayAct.value)
      store.commands.send({ type: "call tool", name: tool.name, input: (input ?? {}) as Record<string, unknown> });
  };
  return (
    <form class="op-form" onSubmit={submit}>
      {tool.description && <p>{tool.description}</p>}
      <SchemaField schema={schema} root={schema} label="" required value={input} onChange={setInput} />
      <div class="op-to">
        <button type="submit" class="cx-button" disabled={!store.commands.mayAct.value} aria-disabled={waiting}>
          Call {tool.name}
        </button>
        <span>{tool.read_only ? "Only reads" : "Changes things"}</span>
      </div>
    </form>
  );
}

function ToolResult({ store, call, focusBox }: { store: OperatorStore; call: ToolView; focusBox(): void }) {
  const markdown = asMarkdown(call.output);
  const insert = () => {
    store.editor.type([store.box.text.value.trimEnd(), markdown].filter(Boolean).join("\n\n"));
    focusBox();
  };
  const words = call.status === "running" ? "is running" : call.status === "ok" ? "returned" : "failed";
  return (
    <div class={`op-card op-result ${call.status === "error" ? "cx-bad" : "op-backstage"}`}>
      <div class="op-card-title">
        <b role="status">
          {call.name} {words}
        </b>
        <span>not sent</span>
        {call.status === "ok" && store.commands.mayAct.value && (
          <button type="button" class="op-quiet op-card-by" onClick={insert}>
            Put in the reply
          </button>
        )}
      </div>
      {markdown === call.output ? <pre>{call.output}</pre> : <Prose text={markdown} />}
    </div>
  );
}
