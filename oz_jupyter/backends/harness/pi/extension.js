// Runs inside pi. Tells Oz what happens, as lines of JSON on one socket, and lets Oz decide on prompts and tools.
import { readFileSync } from "node:fs";
import net from "node:net";
import readline from "node:readline";

const { OZ_SOCKET, OZ_TOOLS_URL, OZ_TOOLS_S } = process.env;
const UNREACHABLE = { refusal: "This is not available just now." };
// F9 as tmux sends it. Oz presses it before a paste; keybindings.json makes it close menus as well.
const CLEAR_KEY = "\x1b[20~";
const START_MS = 5000;
const CALL_AGAIN_MS = 250;

function textOf(content) {
  return (content ?? [])
    .filter((block) => block.type === "text")
    .map((block) => block.text)
    .join("");
}

function failureOf({ stopReason, errorMessage }) {
  if (stopReason === "length") return "the reply reached the model's token limit";
  return stopReason === "error" ? (errorMessage ?? "no reason given") : null;
}

// Calls again and again while Oz is away, and opens each call with `hello()`.
function connect(hello, onAbort) {
  const waiting = new Map();
  let questions = 0;
  let socket;
  let closed = false;
  const tell = (event) => {
    const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
    if (!socket.destroyed) socket.write(`${JSON.stringify(event, wellFormed)}\n`);
  };
  const call = () => {
    if (closed) return;
    socket = net.connect(OZ_SOCKET);
    const lines = readline.createInterface({ input: socket });
    lines.on("line", (line) => {
      const { abort, question, ...answer } = JSON.parse(line);
      if (abort) onAbort();
      waiting.get(question)?.(answer);
      waiting.delete(question);
    });
    // Every error ends in "close".
    lines.on("error", () => {});
    socket.on("error", () => {});
    socket.on("close", () => {
      for (const answer of waiting.values()) answer(UNREACHABLE);
      waiting.clear();
      setTimeout(call, CALL_AGAIN_MS).unref();
    });
    tell(hello());
  };
  const ask = (event, signal) =>
    new Promise((answer) => {
      if (socket.destroyed || signal?.aborted) return answer(UNREACHABLE);
      signal?.addEventListener("abort", () => answer(UNREACHABLE), { once: true });
      waiting.set(++questions, answer);
      tell({ ...event, question: questions });
    });
  const close = () => {
    closed = true;
    socket.end();
  };
  call();
  return { tell, ask, close };
}

export default function (pi) {
  if (OZ_TOOLS_URL) pi.registerMcpServer("oz", { url: OZ_TOOLS_URL, exposure: "direct", timeout: Number(OZ_TOOLS_S) });
  let oz;
  let starting;
  let half = "";

  pi.on("session_start", (_, ctx) => {
    const hello = () => ({
      kind: "ready",
      ok: Boolean(ctx.model && ctx.modelRegistry.hasConfiguredAuth(ctx.model)),
      text: ctx.sessionManager.getSessionId(),
      idle: ctx.isIdle(),
    });
    oz = connect(hello, () => ctx.abort());
    ctx.ui.onTerminalInput((data) => {
      if (data === CLEAR_KEY && ctx.ui.getEditorText()) ctx.ui.setEditorText("");
    });
  });
  pi.on("session_shutdown", () => oz.close());
  pi.on("session_before_tree", () => ({ cancel: true }));

  pi.on("input", async ({ text }, ctx) => {
    const blind = ctx.model?.input.includes("image") === false;
    const { refusal, images = [] } = await oz.ask({ kind: "input", text, blind });
    if (refusal) {
      ctx.ui.notify(refusal, "warning");
      return { action: "handled" };
    }
    // pi has no event for a prompt that it gives up on before the run begins.
    clearTimeout(starting);
    starting = setTimeout(() => ctx.isIdle() && oz.tell({ kind: "unstarted" }), START_MS);
    if (!images.length) return { action: "continue" };
    const read = ({ path, mimeType }) => ({ type: "image", mimeType, data: readFileSync(path, "base64") });
    return { action: "transform", text, images: images.map(read) };
  });
  pi.on("agent_start", () => clearTimeout(starting));
  pi.on("session_before_compact", () => clearTimeout(starting));
  pi.on("agent_settled", ({ aborted }) => oz.tell({ kind: "settled", ok: !aborted }));

  pi.on("message_update", ({ assistantMessageEvent: event }) => {
    if (event.type === "thinking_start") oz.tell({ kind: "thinking" });
    if (event.type !== "text_delta") return;
    // A piece may end in the first half of an emoji, which waits for the second.
    const text = half + event.delta;
    half = /[\ud800-\udbff]$/.test(text) ? text.slice(-1) : "";
    oz.tell({ kind: "text", text: text.slice(0, text.length - half.length) });
  });
  pi.on("message_end", ({ message }) => {
    if (message.role !== "assistant") return;
    half = "";
    const { input, cacheRead, cacheWrite, output, reasoning } = message.usage;
    oz.tell({
      kind: "message",
      text: textOf(message.content),
      error: failureOf(message),
      model: message.responseModel ?? message.model,
      input_tokens: input + cacheRead + cacheWrite,
      output_tokens: output,
      cached_tokens: cacheRead,
      cache_write_tokens: cacheWrite,
      reasoning_tokens: reasoning,
    });
  });

  pi.on("tool_execution_start", ({ toolCallId, toolName, args }) => {
    oz.tell({ kind: "tool_start", call: toolCallId, tool: toolName, arguments: args });
  });
  pi.on("tool_call", async ({ toolCallId, toolName, input }, ctx) => {
    const call = { kind: "tool_call", call: toolCallId, tool: toolName, arguments: input };
    const { refusal } = await oz.ask(call, ctx.signal);
    return refusal === null ? undefined : { block: true, reason: refusal };
  });
  pi.on("tool_execution_end", ({ toolCallId, result, isError }) => {
    oz.tell({ kind: "tool_end", call: toolCallId, ok: !isError, text: textOf(result?.content) });
  });
  // A "!" typed just as a message is pasted must not turn the message into a command.
  pi.on("user_bash", () => ({
    result: { output: "The shell is off in this terminal.", exitCode: 1, cancelled: false, truncated: false },
  }));
}
