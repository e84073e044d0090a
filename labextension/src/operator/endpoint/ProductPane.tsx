// The pane in which the operator calls the tools of the participant's own product.

import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Blank } from "../../common/Panel";
import type { CallPart, Tool } from "../../common/protocol";
import { Fold } from "../controls/Fold";
import { SchemaField } from "../controls/SchemaField";
import { blank, type Schema } from "../controls/schema";
import type { OperatorStore } from "../operatorStore";
import { useRequest } from "./useRequest";

interface Props {
  store: OperatorStore;
  focusBox(): void;
}

/** A form for each tool that the product's request offers. */
export function ProductPane({ store, focusBox }: Props) {
  const { request, problem } = useRequest(store.target.turn.value ?? store.view.lastOfProduct.value);
  const [[name, setName], id, picker] = [useState(""), useId(), useRef<HTMLSelectElement>(null)];
  const tool = request?.tools.find((each) => each.name === name) ?? request?.tools[0];
  useLayoutEffect(() => {
    if (store.panes.askedFor) picker.current?.focus();
  }, [store.panes.focusRequests.value, Boolean(tool)]);
  return (
    <section class="op-aside op-toolkit op-product" aria-label="Product's tools">
      {tool ? (
        <>
          <div class="op-field">
            <label for={id}>Tool</label>
            <select id={id} ref={picker} value={tool.name} onChange={(event) => setName(event.currentTarget.value)}>
              {request?.tools.map((each) => (
                <option key={each.name}>{each.name}</option>
              ))}
            </select>
          </div>
          <CallForm key={tool.name} store={store} focusBox={focusBox} tool={tool} />
        </>
      ) : (
        <Blank icon="hidden" title={problem ?? (request ? "This product offers no tools" : "Loading…")} />
      )}
    </section>
  );
}

function CallForm({ store, focusBox, tool }: Props & { tool: Tool }) {
  const schema = tool.parameters as Schema;
  const [input, setInput] = useState(() => blank(schema, schema));
  const able = Boolean(store.target.turn.value?.product) && store.target.mayAnswer.value;
  // A draft or an edit that is on show would go out with the call, so that takes a look and a key of its own.
  const direct = !store.target.ready.value && !store.box.typed.value?.edit;
  const add = (send: boolean) => {
    if (!able) return;
    store.editor.attach({ type: "call", name: tool.name, input: (input ?? {}) as CallPart["input"] });
    if (send) store.sender.send();
    setInput(blank(schema, schema));
    focusBox();
  };
  const submit = (event: Event) => {
    event.preventDefault();
    add(direct);
  };
  return (
    <form class="op-form" onSubmit={submit}>
      {tool.description && (
        <Fold summary={<span class="op-gist">{tool.description.trim().split("\n")[0]}</span>}>
          <pre>{tool.description}</pre>
        </Fold>
      )}
      <SchemaField schema={schema} root={schema} label="" required value={input} onChange={setInput} />
      <div class="op-actions">
        <button type="submit" class="cx-button" disabled={!able}>
          {direct ? `Call ${tool.name}` : "Add to the draft"}
        </button>
        {direct && (
          <button
            type="button"
            class="op-quiet"
            disabled={!able}
            onClick={({ currentTarget }) => currentTarget.form?.reportValidity() && add(false)}
          >
            Add to the reply
          </button>
        )}
        <span class="cx-aside">
          {!able ? "No request is waiting for you." : direct && "Any words in the reply box go first."}
        </span>
      </div>
    </form>
  );
}
