// What a researcher's web page and the panel in its frame say to each other.

import type { ChatMessage } from "../assistant/api";
import type { ConversationEvents } from "../assistant/custom_ui/moduleApi";
import type { ToolOffer } from "../assistant/embedding/pageBridge";
import type { AttachmentPart, FinishPageCall, PageCall } from "../common/protocol";

/** Where the participant is in the study: see docs/embedding.md. */
export interface PageStep {
  id: string | null;
  kind: "consent" | "wait" | "task" | "form" | "debrief" | "end";
  block: number | null;
  task: string | null;
  condition: string | null;
  active: boolean;
  paused: boolean;
}

/** The frame covers the page, stands beside it, or is a bar of that height under it. */
export type Layout = "cover" | "dock" | number;

/** The page's one message to the frame's window. It comes with the port that carries all the rest. */
export interface Opening {
  seat: string;
  query: string;
  /** False if the page draws the conversation itself. */
  panel: boolean;
  /** Whether a docked panel would hide the page. */
  narrow: boolean;
}

export type SharedState = ConversationEvents["state"];

export type FromPage =
  | { type: "send"; text: string; data: string; files?: Blob[] }
  | { type: "read"; id: string; file: AttachmentPart }
  | { type: "stop" }
  | { type: "answer"; id: number; request: string; allow: boolean }
  | { type: "log"; kind: string; data: string }
  | { type: "displayed"; message: number }
  | ({ type: "tools" } & ToolOffer)
  | { type: "state"; json: string }
  | ({ type: "result" } & Pick<FinishPageCall, "call" | "outcome" | "output">)
  | { type: "used" }
  | { type: "focus"; focused: boolean }
  | { type: "recorded"; step: string; take: string; piece: number; rrweb: string };

/** A message that the page sends again, also from its next load, until the frame confirms it. */
export interface Lasting {
  type: "lasting";
  id: string;
  /** The step at which it was said, if the page knew that yet. */
  step: string | null;
  message: FromPage;
}

export type ToPage =
  | { type: "confirmed"; id: string }
  | { type: "messages"; messages: ChatMessage[]; fresh: boolean }
  | { type: "state"; state: SharedState }
  | { type: "refused"; text: string; reason: string }
  | { type: "answered"; id: number; problem: string | null }
  | { type: "file"; id: string; content: Blob | null }
  | { type: "step"; step: PageStep }
  | { type: "layout"; layout: Layout }
  | { type: "seat"; seat: string }
  /** What a screen reader calls the frame, and in which language. */
  | { type: "title"; title: string; tag: string }
  | ({ type: "call" } & Omit<PageCall, "type">)
  /** With a step, start a new take. With null, stop recording. */
  | { type: "record"; step: string | null };

/** The frame's one message to the page's window. */
export const FRAME_READY = "assistant frame ready";
