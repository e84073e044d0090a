// A call of a product's tool, in a draft or a reply that is not sent yet.

import { useContext } from "preact/hooks";
import type { CallPart } from "../../common/protocol";
import { SchemaField } from "../controls/SchemaField";
import type { Schema } from "../controls/schema";
import { PanelContext } from "../operatorStore";
import { useRequest } from "./useRequest";

/** Shows every argument in full, since approving the call lets the product run it. */
export function CallView({ call }: { call: CallPart }) {
  return (
    <div class="op-call">
      <small>
        Calls <b>{call.name}</b>
      </small>
      <dl>
        {Object.entries(call.input).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              <pre dir="ltr">{typeof value === "string" ? value : JSON.stringify(value, null, 2)}</pre>
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

/** The same, as a form. */
export function EditableCall({ call, onChange }: { call: CallPart; onChange(changed: CallPart): void }) {
  const { request } = useRequest(useContext(PanelContext).target.turn.value);
  const schema = request?.tools.find(({ name }) => name === call.name)?.parameters as Schema | undefined;
  if (!schema) return <CallView call={call} />;
  return (
    <div class="op-call op-form">
      <small>
        Calls <b>{call.name}</b>
      </small>
      <SchemaField
        schema={schema}
        root={schema}
        label=""
        required
        value={call.input}
        onChange={(input) => onChange({ ...call, input: (input ?? {}) as CallPart["input"] })}
      />
    </div>
  );
}
