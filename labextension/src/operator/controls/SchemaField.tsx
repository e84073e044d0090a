// Draws a form from a JSON Schema.

import { useId, useState } from "preact/hooks";
import { blank, fieldTypeOf, resolve, type Schema } from "./schema";

interface Props {
  schema: Schema;
  root: Schema;
  /** Empty for the whole form. */
  label: string;
  required: boolean;
  value: unknown;
  onChange(value: unknown): void;
}

/** Fields for a JSON Schema, so that nobody types JSON. */
export function SchemaField(props: Props) {
  const schema = resolve(props.schema, props.root);
  const shape = fieldTypeOf(schema);
  const id = useId();
  if (shape === "object") return <Group {...props} schema={schema} />;
  if (shape === "array") return <List {...props} schema={schema} />;
  return (
    <div class="op-field" title={schema.description}>
      <label for={id}>{props.label}</label>
      <Control {...props} schema={schema} id={id} />
    </div>
  );
}

function Group({ schema, root, label, required, value, onChange }: Props) {
  const values = (value ?? {}) as Record<string, unknown>;
  // A schema may refer to itself, so an optional group is drawn only once it is asked for.
  if (label && value === undefined) {
    return (
      <button type="button" class="op-quiet" onClick={() => onChange(blank(schema, root) ?? {})}>
        Add {label}
      </button>
    );
  }
  return (
    <fieldset class={label ? "op-group" : "op-fields"}>
      {label && <legend>{label}</legend>}
      {Object.entries(schema.properties ?? {}).map(([name, field]) => (
        <SchemaField
          key={name}
          schema={field}
          root={root}
          label={field.title ?? name}
          required={schema.required?.includes(name) ?? false}
          value={values[name]}
          onChange={(changed) => onChange({ ...values, [name]: changed })}
        />
      ))}
      {label && !required && (
        <button type="button" class="op-quiet" onClick={() => onChange(undefined)}>
          Leave out {label}
        </button>
      )}
    </fieldset>
  );
}

function List({ schema, root, label, value, onChange }: Props) {
  const items = Array.isArray(value) ? value : [];
  const name = label || "Item";
  return (
    <fieldset class="op-group">
      <legend>{name}</legend>
      {items.map((item, at) => (
        <div key={`${at} of ${items.length}`} class="op-item">
          <SchemaField
            schema={schema.items ?? {}}
            root={root}
            label={`${name} ${at + 1}`}
            required
            value={item}
            onChange={(changed) => onChange(items.map((each, index) => (index === at ? changed : each)))}
          />
          {items.length > (schema.minItems ?? 0) && (
            <button
              type="button"
              class="op-quiet"
              aria-label={`Remove ${name} ${at + 1}`}
              onClick={() => onChange(items.filter((_, index) => index !== at))}
            >
              Remove
            </button>
          )}
        </div>
      ))}
      {items.length < (schema.maxItems ?? Number.POSITIVE_INFINITY) && (
        <button type="button" class="op-quiet" onClick={() => onChange([...items, blank(schema.items ?? {}, root)])}>
          Add to {name}
        </button>
      )}
    </fieldset>
  );
}

function Control({ schema, required, value, onChange, id }: Props & { id: string }) {
  const shape = fieldTypeOf(schema);
  // What is typed may not yet be a value, as with "1." or "-".
  const [typed, setTyped] = useState({ text: "", value: undefined as unknown });
  if (shape === "boolean") {
    return (
      <input
        id={id}
        type="checkbox"
        checked={value === true}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
    );
  }
  if (shape === "choice") {
    const choices = schema.enum ?? [schema.const];
    const at = choices.findIndex((each) => JSON.stringify(each) === JSON.stringify(value));
    return (
      <select
        id={id}
        required={required}
        value={at < 0 ? "" : String(at)}
        onChange={({ currentTarget: { value: index } }) => onChange(index ? choices[Number(index)] : undefined)}
      >
        <option value="" />
        {choices.map((each, index) => (
          <option key={index} value={index}>
            {asText(each)}
          </option>
        ))}
      </select>
    );
  }
  const onInput = ({ currentTarget: { value: text } }: { currentTarget: { value: string } }) => {
    const parsed = text === "" ? undefined : shape === "string" ? text : guess(text);
    setTyped({ text, value: parsed });
    onChange(parsed);
  };
  const common = { id, required, onInput, value: typed.value === value ? typed.text : asText(value) };
  if (shape === "number" || shape === "integer") {
    return (
      <input
        {...common}
        type="number"
        step={shape === "integer" ? 1 : "any"}
        min={schema.minimum}
        max={schema.maximum}
      />
    );
  }
  if (schema.format === "date") return <input {...common} type="date" />;
  const rows = Math.min(common.value.split("\n").length, 8);
  // Empty text takes a press of its own. Otherwise an early Enter would send an edit that only deletes.
  const mayBeEmpty = required && shape === "string" && !schema.minLength && !value;
  return (
    <>
      <textarea
        {...common}
        required={required && value !== ""}
        placeholder={value === "" ? "Empty text" : undefined}
        dir="auto"
        rows={rows}
        maxLength={schema.maxLength}
        onKeyDown={submitOnEnter}
      />
      {mayBeEmpty && (
        <button
          type="button"
          class="op-quiet op-empty"
          aria-pressed={value === ""}
          onClick={() => onChange(value === "" ? undefined : "")}
        >
          Leave empty
        </button>
      )}
    </>
  );
}

function submitOnEnter(event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }): void {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

const asText = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

/** For a field of no declared type. */
function guess(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text.trim() && Number.isFinite(Number(text)) ? Number(text) : text;
  }
}
