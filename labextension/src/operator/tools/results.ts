// Turns a tool's result into Markdown.

type JsonObject = Record<string, unknown>;

const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A tool's result as Markdown: a table if it is rows or one record, else as it came. */
export function asMarkdown(output: string): string {
  let parsed: unknown;
  try {
    parsed = JSON.parse(output);
  } catch {
    return output;
  }
  const rows = [parsed].flat();
  if (!rows.length || !rows.every(isObject)) return output;
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const line = (cells: unknown[]) => `| ${cells.map(cell).join(" | ")} |`;
  const body = rows.map((row) => line(columns.map((column) => row[column])));
  return columns.length ? [line(columns), `|${"---|".repeat(columns.length)}`, ...body].join("\n") : output;
}

function cell(value: unknown): string {
  const text = typeof value === "string" ? value : value === null ? "" : (JSON.stringify(value) ?? "");
  return text.replace(/[\\|`*<[\]]|(?<!\w)_/g, "\\$&").replace(/\s*\n\s*/g, " ");
}
