// Reads a JSON Schema for a form.

/** As much of JSON Schema as a form needs. */
export interface Schema {
  type?: string | string[];
  title?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  format?: string;
  minimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  $ref?: string;
}

export type FieldType = "choice" | "boolean" | "number" | "integer" | "string" | "array" | "object" | "anything";

const DEEPEST = 8;

/** Follows references, and takes "X or null" for X. */
export function resolve(schema: Schema, root: Schema, depth = 0): Schema {
  if (typeof schema !== "object" || depth > DEEPEST) return {};
  const { $ref, anyOf, oneOf, allOf, ...rest } = schema;
  const options = (anyOf ?? oneOf ?? allOf ?? []).filter((each) => each.type !== "null");
  const steps = $ref?.split("/").slice(1);
  const target = steps?.reduce<unknown>((at, step) => (at as Record<string, unknown> | undefined)?.[step], root);
  const inner = (target as Schema | undefined) ?? (options.length === 1 ? options[0] : undefined);
  return inner ? { ...resolve(inner, root, depth + 1), ...rest } : rest;
}

export function fieldTypeOf(schema: Schema): FieldType {
  if (schema.enum || "const" in schema) return "choice";
  const types = [schema.type ?? []].flat().filter((each) => each !== "null");
  if (schema.properties) return "object";
  return types.length === 1 && types[0] !== "object" ? (types[0] as FieldType) : "anything";
}

/** What a form starts with: defaults, and room for whatever is required. `undefined` is a field left empty. */
export function blank(given: Schema, root: Schema, depth = 0): unknown {
  const schema = resolve(given, root);
  if ("const" in schema) return schema.const;
  if (schema.default !== undefined) return schema.default ?? undefined;
  const shape = depth > DEEPEST ? "anything" : fieldTypeOf(schema);
  if (shape === "boolean") return false;
  if (shape === "array") {
    return Array.from({ length: schema.minItems ?? 0 }, () => blank(schema.items ?? {}, root, depth + 1));
  }
  if (shape !== "object") return undefined;
  const fields = Object.entries(schema.properties ?? {}).filter(
    ([name, field]) => schema.required?.includes(name) || field.default !== undefined,
  );
  return Object.fromEntries(fields.map(([name, field]) => [name, blank(field, root, depth + 1)]));
}
