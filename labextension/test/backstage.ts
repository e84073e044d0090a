import type { AttemptView, Backstage, SessionView, TurnView } from "../src/common/protocol";
import { parts } from "./wire";

export const session = (id: string, rest: Partial<SessionView> = {}): SessionView => ({
  id,
  purpose: "study",
  status: "open",
  chat: 1,
  name: "Assistant",
  persona: "",
  level: "review",
  acting_level: "review",
  levels: ["manual", "review", "auto"],
  backend: "pi",
  backends: ["pi"],
  rehearsal: false,
  agent: { status: "ready", version: null, reason: null },
  fallback: null,
  terminals: [],
  keyboard: null,
  requests: [],
  suggestion: null,
  fault: null,
  tokens: 0,
  token_budget: null,
  open_turns: 0,
  waiting_since: null,
  need: null,
  ...rest,
});

export const turn = (number: number, rest: Partial<TurnView> = {}): TurnView => ({
  number,
  chat: 1,
  status: "open",
  prompt: parts(`prompt ${number}`),
  asked_at: null,
  shown: [],
  answered_at: null,
  prompt_place: number * 10,
  reply_place: null,
  decision: null,
  source: null,
  merged_into: null,
  input_tokens: null,
  output_tokens: null,
  cue: null,
  shared: [],
  steps: [],
  rating: null,
  edits: {},
  attempts: [],
  ...rest,
});

export const ready = (number: number, draft: string): AttemptView => {
  return {
    number,
    backend: "pi",
    rehearsal: false,
    post: "backend",
    status: "ready",
    draft,
    extras: [],
    reason: null,
    note: null,
    tools: [],
  };
};

export const backstage = (rest: Partial<Backstage> = {}): Backstage => ({
  type: "backstage",
  study: "pilot",
  role: "operator",
  position: 1,
  now: new Date().toISOString(),
  warning: null,
  sessions: [],
  watching: "A",
  fresh: false,
  turns: [],
  toolkit: null,
  ...rest,
});
