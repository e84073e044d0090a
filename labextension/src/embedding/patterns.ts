// Checks the `pattern`s of a tool's schema. The server checks the rest, but runs no stranger's regular expression.

interface Schema {
  pattern?: string;
  properties?: Record<string, Schema>;
  items?: Schema;
  prefixItems?: Schema[];
  allOf?: Schema[];
}

/** Throws if a text in the value does not match a pattern that always applies to it. */
export function checkPatterns(schema: Schema | undefined, value: unknown, path = "$"): void {
  if (!schema) return;
  for (const part of schema.allOf ?? []) checkPatterns(part, value, path);
  if (typeof value === "string") {
    if (schema.pattern && !compiled(schema.pattern).test(value))
      throw new Error(`The argument at ${path} does not match ${schema.pattern}, so nothing was done.`);
  } else if (Array.isArray(value)) {
    for (const [at, item] of value.entries())
      checkPatterns(schema.prefixItems?.[at] ?? schema.items, item, `${path}[${at}]`);
  } else {
    for (const [name, item] of Object.entries(value ?? {}))
      checkPatterns(schema.properties?.[name], item, `${path}.${name}`);
  }
}

/** JSON Schema asks for the flag `u`, which refuses common patterns such as `\d\-\d`. */
function compiled(pattern: string): RegExp {
  try {
    return new RegExp(pattern, "u");
  } catch {
    return new RegExp(pattern);
  }
}
