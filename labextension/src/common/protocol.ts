// Generated from the Python models by `npm run types`. Do not edit.

export type AnyMessage = ClientMessage | ServerMessage;
export type ClientMessage =
  | Hello
  | Watch
  | Ping
  | GetLink
  | Share
  | AwaitTurn
  | AwaitEvents
  | Look
  | Hold
  | Press
  | Lend
  | FunctionSaid
  | FunctionTool
  | Send
  | Stop
  | Reply
  | Approve
  | Reject
  | Switch
  | Permit
  | CallTool
  | Configure
  | Reset
  | End
  | Withdraw
  | Note
  | Declare;
export type JsonValue = unknown;
export type ServerMessage = Chat | Backstage | Drafting | Screen | Holding | Position | Ack | Refused | Denied | Pong;

export interface Hello {
  type: "hello";
  seat?: string;
  study?: string | null;
  session?: string | null;
  role?: "participant" | "owner";
  position?: number;
  watch?: string | null;
  view?: boolean;
  open?: string | null;
}
export interface Watch {
  type: "watch";
  session: string;
}
/**
 * Answered by `Pong`. A browser has no other way to notice a dead connection.
 */
export interface Ping {
  type: "ping";
}
export interface GetLink {
  id: string;
  type: "link";
  session: string | null;
  role: "participant" | "operator" | "observer";
}
export interface Share {
  id: string;
  type: "share";
  on?: boolean;
  url?: string | null;
}
export interface AwaitTurn {
  id: string;
  seconds: number;
  type: "await turn";
  session: string;
  turn: number;
  awaited: "reply" | "draft" | "permission";
}
export interface AwaitEvents {
  id: string;
  seconds: number;
  type: "await events";
  after: number;
}
/**
 * Shows one agent's terminal on this socket, in place of any other. With no `session`, none.
 */
export interface Look {
  type: "look";
  session: string | null;
  post?: "backend" | "fallback";
}
/**
 * Takes or lets go of the keyboard of the terminal in view. Answered by `Holding`.
 */
export interface Hold {
  type: "hold";
  on: boolean;
}
/**
 * Never sent again after a reconnection: a late key could answer another question.
 */
export interface Press {
  type: "press";
  keys: string;
}
/**
 * This client has that function backend, for as long as it stays connected.
 */
export interface Lend {
  id: string;
  type: "lend";
  session: string;
  function: string;
}
/**
 * More of a draft, or its end. Not acknowledged.
 */
export interface FunctionSaid {
  id: string;
  type: "function said";
  call: string;
  text: string;
  error: string | null;
  done: boolean;
}
export interface FunctionTool {
  id: string;
  type: "function tool";
  call: string;
  name: string;
  input: JsonValue;
}
export interface Send {
  id: string;
  session?: string | null;
  type: "send";
  text: string;
  data?: unknown;
}
/**
 * Stops one turn, or with none named every open one.
 */
export interface Stop {
  id: string;
  session?: string | null;
  type: "stop";
  turn?: number | null;
}
/**
 * Answers `turn`; with none named the oldest open one, or speaks unprompted if none is open.
 *
 * `merge` also covers every earlier open turn, and makes the newest the default. `unprompted` answers nothing.
 */
export interface Reply {
  id: string;
  session?: string | null;
  type: "reply";
  text: string;
  data?: unknown;
  turn?: number | null;
  merge?: boolean;
  unprompted?: boolean;
}
/**
 * Sends the draft, or `text` as an edit of it. `attempt` names the draft that the operator saw.
 */
export interface Approve {
  id: string;
  session?: string | null;
  type: "approve";
  turn: number;
  attempt?: number | null;
  text?: string | null;
}
/**
 * Asks for another attempt, after a draft or a failure.
 */
export interface Reject {
  id: string;
  session?: string | null;
  type: "reject";
  turn: number;
  attempt?: number | null;
  note?: string | null;
}
/**
 * The operator's switches. `backend` is one of the labels that the session's view offers.
 */
export interface Switch {
  id: string;
  session?: string | null;
  type: "switch";
  level?: ("manual" | "review" | "auto") | null;
  backend?: string | null;
}
/**
 * Answers a tool call that waits for permission.
 */
export interface Permit {
  id: string;
  session?: string | null;
  type: "permit";
  request: number;
  allow: boolean;
}
/**
 * Calls one of the application's tools. It is acknowledged once logged, and its result follows in the log.
 */
export interface CallTool {
  id: string;
  session?: string | null;
  type: "call tool";
  name: string;
  input: {
    [k: string]: JsonValue;
  };
}
export interface Configure {
  id: string;
  session?: string | null;
  type: "configure";
  settings: {
    [k: string]: JsonValue;
  };
}
export interface Reset {
  id: string;
  session?: string | null;
  type: "reset";
}
export interface End {
  id: string;
  session?: string | null;
  type: "end";
}
export interface Withdraw {
  id: string;
  session?: string | null;
  type: "withdraw";
}
export interface Note {
  id: string;
  session?: string | null;
  type: "note";
  kind: string;
  data: {
    [k: string]: JsonValue;
  };
}
/**
 * Starts a session, or applies to it the settings that changed since it was last declared.
 */
export interface Declare {
  id: string;
  type: "declare";
  participant: string;
  sitting?: number;
  purpose?: "study" | "pilot" | "practice" | "bot";
  settings: {
    [k: string]: JsonValue;
  };
}
/**
 * The messages that are new or changed. With `fresh` they replace all that the client holds.
 */
export interface Chat {
  type: "chat";
  position: number;
  fresh: boolean;
  name: string;
  working: boolean;
  ended: boolean;
  messages: Message[];
}
export interface Message {
  id: number;
  author: "you" | "assistant";
  parts: (TextPart | DataPart)[];
  done: boolean;
  ref: string | null;
}
export interface TextPart {
  type: "text";
  text: string;
}
export interface DataPart {
  type: "data";
  data: JsonValue;
}
/**
 * The sessions that are new or changed, and the new or changed turns of the one being watched.
 */
export interface Backstage {
  type: "backstage";
  study: string;
  role: "participant" | "observer" | "operator" | "owner";
  position: number;
  now: string;
  warning: string | null;
  sessions: SessionView[];
  watching: string | null;
  fresh: boolean;
  turns: TurnView[];
  toolkit: Toolkit | null;
}
export interface SessionView {
  id: string;
  purpose: "study" | "pilot" | "practice" | "bot";
  status: "open" | ("completed" | "withdrawn");
  chat: number;
  name: string;
  persona: string;
  level: "manual" | "review" | "auto";
  acting_level: "manual" | "review" | "auto";
  levels: ("manual" | "review" | "auto")[];
  backend: string;
  backends: string[];
  rehearsal: boolean;
  agent: AgentView;
  fallback: string | null;
  terminals: TerminalView[];
  keyboard: ("backend" | "fallback") | null;
  requests: RequestView[];
  tokens: number;
  token_budget: number | null;
  open_turns: number;
  waiting_since: string | null;
  need: ("reply" | "review" | "rescue" | "permission" | "setup") | null;
}
export interface AgentView {
  status: ("none" | "starting" | "waiting" | "ready" | "failed") | "working";
  version: string | null;
  reason: string | null;
}
export interface TerminalView {
  post: "backend" | "fallback";
  may_type: boolean;
}
/**
 * A tool call that waits for permission.
 */
export interface RequestView {
  number: number;
  turn: number | null;
  action: "read" | "write" | "shell" | "application" | "other";
  name: string;
  input: JsonValue;
  subjects: string[];
  isolated: boolean;
  until: string;
  may_allow: boolean;
}
export interface TurnView {
  number: number;
  chat: number;
  status: "open" | "answered" | "merged" | "stopped" | "unanswered";
  prompt: (TextPart | DataPart)[] | null;
  asked_at: string | null;
  shown: (TextPart | DataPart)[];
  answered_at: string | null;
  prompt_place: number | null;
  reply_place: number | null;
  decision: ("written" | "approved" | "edited" | "replaced" | "automatic") | null;
  source: string | null;
  merged_into: number | null;
  input_tokens: number | null;
  output_tokens: number | null;
  attempts: AttemptView[];
}
export interface AttemptView {
  number: number;
  backend: string;
  rehearsal: boolean;
  post: "backend" | "fallback";
  status: "drafting" | "ready" | "rejected" | "failed" | "cancelled";
  draft: string | null;
  reason: string | null;
  note: string | null;
  tools: ToolView[];
}
export interface ToolView {
  name: string;
  input: JsonValue;
  status: "running" | "ok" | "error" | "denied" | "interrupted";
  output: string;
}
/**
 * The application's tools, and the latest calls that were no part of a draft.
 */
export interface Toolkit {
  tools: Tool[];
  calls: ToolView[];
}
export interface Tool {
  name: string;
  description: string;
  parameters: {
    [k: string]: JsonValue;
  };
  read_only: boolean;
}
/**
 * All of the watched session's unfinished draft so far. Published, never stored.
 */
export interface Drafting {
  type: "drafting";
  session: string;
  turn: number;
  attempt: number;
  text: string;
}
/**
 * Output of the terminal in view, in base64. One with a size starts it afresh.
 */
export interface Screen {
  type: "screen";
  data: string;
  columns: number | null;
  rows: number | null;
  problem: string | null;
}
export interface Holding {
  type: "holding";
  on: boolean;
}
export interface Position {
  type: "position";
  position: number;
}
/**
 * Sent without its empty fields, whose very names would tell a participant too much.
 */
export interface Ack {
  type: "ack";
  id: string;
  turn?: number | null;
  text?: string | null;
  attempt?: number | null;
  url?: string | null;
  port?: number | null;
  qr?: string | null;
}
export interface Refused {
  type: "refused";
  id: string | null;
  message: string;
}
/**
 * The answer to a `Hello` that opens nothing. The socket then closes; with `retry` it is worth coming back.
 */
export interface Denied {
  type: "denied";
  message: string;
  retry: boolean;
}
export interface Pong {
  type: "pong";
}

export const MAX_TEXT = 200000;
export const MAX_FRAME = 4194304;
