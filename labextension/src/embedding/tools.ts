// The tools that a page registers, in the shape of WebMCP.

import type { ToolOffer } from "../assistant/embedding/pageBridge";
import type { FromPage } from "./contract";
import { checkPatterns } from "./patterns";

export interface PageTool {
  name: string;
  description: string;
  inputSchema?: object;
  annotations?: { readOnlyHint?: boolean };
  execute(input: Record<string, unknown>): unknown;
}

type Result = Pick<Extract<FromPage, { type: "result" }>, "outcome" | "output">;

const LONGEST_RESULT = 50_000;

/** Keeps a page's tools, and runs them. */
export class PageTools {
  private readonly tools = new Map<string, { tool: PageTool; offer: ToolOffer["tools"][number] }>();
  private readonly removed = new Set<string>();

  constructor(private readonly changed: () => void) {}

  /** A tool takes the place of one with its name. The server checks the rest. */
  register(tool: PageTool, { signal }: { signal?: AbortSignal } = {}): void {
    const { name, description, inputSchema = { type: "object" }, execute } = tool ?? {};
    if (typeof name !== "string" || !/^[\w-]{1,50}$/.test(name))
      throw new TypeError(`A tool's name has 1 to 50 letters from A to Z, digits, _ and -. "${name}" does not.`);
    if (typeof description !== "string" || typeof execute !== "function")
      throw new TypeError(`The tool ${name} needs a description, and a function as execute.`);
    if (signal?.aborted) return;
    const read_only = tool.annotations?.readOnlyHint === true;
    this.tools.set(name, { tool, offer: { name, description, schema_text: JSON.stringify(inputSchema), read_only } });
    this.removed.delete(name);
    signal?.addEventListener("abort", () => this.tools.get(name)?.tool === tool && this.unregister(name));
    this.changed();
  }

  unregister(name: string): void {
    this.tools.delete(name);
    this.removed.add(String(name));
    this.changed();
  }

  offer(step: string | null): ToolOffer {
    return { step, tools: [...this.tools.values()].map(({ offer }) => offer), removed: [...this.removed] };
  }

  /** Never rejects: what a tool throws is its result. */
  async run(name: string, input: Record<string, unknown>): Promise<Result> {
    try {
      const { tool, offer } = this.tools.get(name) ?? {};
      if (!tool || !offer) throw new Error(`The page has no tool ${name} now, so nothing was done.`);
      checkPatterns(JSON.parse(offer.schema_text), input);
      const { outcome, output } = resultOf(await tool.execute(input));
      return { outcome, output: cut(output) };
    } catch (error) {
      return { outcome: "error", output: cut(error instanceof Error ? error.message : String(error)) };
    }
  }
}

/** Reads text, any JSON, or MCP's `{content: [{type: "text", text}], isError}`. */
function resultOf(value: unknown): Result {
  const { content, isError } = Object(value) as { content?: unknown; isError?: unknown };
  if (Array.isArray(content) && content.length && content.every((part) => part?.type === "text"))
    return { outcome: isError ? "error" : "ok", output: content.map(({ text }) => text).join("\n") };
  return { outcome: "ok", output: typeof value === "string" ? value : (JSON.stringify(value) ?? "Done.") };
}

function cut(text: string): string {
  const kept = LONGEST_RESULT - 50;
  if (text.length <= LONGEST_RESULT) return text;
  return `${text.slice(0, kept)}\n[${(text.length - kept).toLocaleString("en")} more characters were cut]`;
}
