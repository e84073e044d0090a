import { useState } from "preact/hooks";
import { Prose } from "../common/Prose";
import type { Toolkit as Kit, Tool, ToolView } from "../common/protocol";
import type { Desk } from "./desk";
import { Field } from "./Form";
import { asMarkdown } from "./results";
import { blank, type Schema } from "./schema";
import { Tools } from "./Tools";

/** The application's tools, for the operator to call as a backend would. */
export function Toolkit({ desk, kit, focusBox }: { desk: Desk; kit: Kit; focusBox(): void }) {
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
      {tool && <Call key={JSON.stringify(tool)} desk={desk} tool={tool} busy={latest?.status === "running"} />}
      {latest && <Result desk={desk} call={latest} focusBox={focusBox} />}
      <Tools tools={earlier} />
    </section>
  );
}

function Call({ desk, tool, busy }: { desk: Desk; tool: Tool; busy: boolean }) {
  const schema = tool.parameters as Schema;
  const [input, setInput] = useState(() => blank(schema, schema));
  const waiting = busy || desk.pending.value.some((each) => each.type === "call tool");
  const submit = (event: Event) => {
    event.preventDefault();
    if (!waiting && desk.mayAct.value) desk.callTool(tool.name, (input ?? {}) as Record<string, unknown>);
  };
  return (
    <form class="op-form" onSubmit={submit}>
      {tool.description && <p>{tool.description}</p>}
      <Field schema={schema} root={schema} label="" required value={input} onChange={setInput} />
      <div class="op-to">
        <button type="submit" class="cx-button" disabled={!desk.mayAct.value} aria-disabled={waiting}>
          Call {tool.name}
        </button>
        <span>{tool.read_only ? "Only reads" : "Changes things"}</span>
      </div>
    </form>
  );
}

function Result({ desk, call, focusBox }: { desk: Desk; call: ToolView; focusBox(): void }) {
  const markdown = asMarkdown(call.output);
  const insert = () => {
    desk.type([desk.text.value.trimEnd(), markdown].filter(Boolean).join("\n\n"));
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
        {call.status === "ok" && desk.mayAct.value && (
          <button type="button" class="op-quiet op-card-by" onClick={insert}>
            Put in the reply
          </button>
        )}
      </div>
      {markdown === call.output ? <pre>{call.output}</pre> : <Prose text={markdown} />}
    </div>
  );
}
