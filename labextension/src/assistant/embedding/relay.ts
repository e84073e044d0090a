// Passes an embedded panel's conversation and steps to the page around it, and carries out what that page asks.

import { computed, effect, untracked } from "@preact/signals";
import type { Page } from "../../common/protocol";
import { Stored } from "../../common/storage";
import type { FromPage, Lasting, Opening, PageStep, ToPage } from "../../embedding/contract";
import type { Mounted } from "../Assistant";
import { chooseAll } from "../attachments/chosenFiles";
import { followLayout } from "./layout";

/** How many of the page's messages are known again if its next load repeats them. */
const REMEMBERED = 500;
const KINDS: Record<Page["kind"], PageStep["kind"]> = {
  agreement: "consent",
  form: "form",
  link: "form",
  wait: "wait",
  task: "task",
  break: "wait",
  text: "debrief",
  end: "end",
};

/** Returns the function that stops it. */
export function relay(mounted: Mounted, root: HTMLElement, port: MessagePort, opening: Opening & { origin: string }) {
  const { chat, store } = mounted;
  const { page } = chat;
  const post = (message: ToPage) => port.postMessage(message);
  page.origin.value = opening.origin;
  page.onCall = ({ call, name, input }) => post({ type: "call", call, name, input });

  const allowed = computed(() => page.allowed.value !== null);
  const online = computed(() => store.state.value.connection.state === "online");
  // As text, so that only a real change is told.
  const stepText = computed(() => JSON.stringify(stepOf(mounted)));
  const step = computed<PageStep | null>(() => JSON.parse(stepText.value));
  const recorded = computed(() => (page.recorded.value && step.value?.active ? step.value.id : null));
  const shared = computed(() => page.allowed.value?.shares_state);

  const received = new Stored<string[]>(`received:${opening.seat}`);
  function receive(message: FromPage, saidAt: string | null = null): void {
    try {
      if (saidAt !== null && saidAt !== step.peek()?.id && message.type !== "result" && message.type !== "read") {
        if (message.type === "send") throw new Error(chat.t("part_ended"));
      } else if (message.type !== "recorded") carryOut(mounted, message, post);
      else if (message.step === recorded.peek()) {
        const { take, piece, rrweb } = message;
        chat.notebook.report({ type: "record page", take, piece, rrweb });
      }
    } catch (error) {
      post({ type: "refused", text: message.type === "send" ? message.text : "", reason: (error as Error).message });
    }
  }
  port.onmessage = ({ data }: MessageEvent<FromPage | Lasting>) => {
    if (data.type !== "lasting") return receive(data);
    const ids = received.read() ?? [];
    if (!ids.includes(data.id)) {
      received.write([...ids.slice(-REMEMBERED), data.id]);
      receive(data.message, data.step);
    }
    post({ type: "confirmed", id: data.id });
  };

  let toldStep = "null";
  const tellStep = () => {
    if (toldStep !== stepText.peek()) post({ type: "step", step: step.peek() as PageStep });
    toldStep = stepText.peek();
  };

  const stops = [
    effect(() => post({ type: "title", title: chat.t("assistant"), tag: chat.t.attributes().lang })),
    effect(() => {
      if (!allowed.value) return post({ type: "messages", messages: [], fresh: true });
      return untracked(() => chat.on("messages", (told) => allowed.peek() && post({ type: "messages", ...told })));
    }),
    chat.on("state", ({ name, working, steps, ended, connection }) =>
      post({ type: "state", state: { name, working, steps, ended, connection } }),
    ),
    chat.on("refused", ({ text, reason }) => reason && post({ type: "refused", text, reason })),
    // Once all of a frame from the server has been taken in, or the page would hear of steps that never were.
    stepText.subscribe(() => queueMicrotask(tellStep)),
    effect(() => {
      // The server has only what it was sent on this connection, and while it could show it.
      const watched = [online.value, shared.value, allowed.value];
      if (watched[0]) untracked(() => page.announce());
      if (watched[0] || !recorded.value) post({ type: "record", step: recorded.value });
    }),
    followLayout(mounted, root, opening, (layout) => post({ type: "layout", layout })),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}

/** Null until the server has first answered. */
function stepOf({ chat, store, progress, enrolment }: Mounted): PageStep | null {
  const { name, ended } = store.state.value;
  const [allowed, page, visiting] = [chat.page.allowed.value, progress.page.value, enrolment.welcome.value];
  if (name === null && !visiting) return null;
  const kind = visiting ? "consent" : page ? KINDS[page.kind] : ended ? "end" : "task";
  const { step: id = null, block = null, task = null, condition = null } = allowed ?? {};
  const paused = page?.paused ?? false;
  const active = Boolean(allowed) && kind === "task" && progress.chatting.value && !paused;
  return { id, kind, block, task, condition, active, paused };
}

function carryOut({ chat, store, progress }: Mounted, message: FromPage, post: (message: ToPage) => void): void {
  const { page } = chat;
  const working = page.allowed.peek()?.offers_tools && progress.chatting.peek();
  switch (message.type) {
    case "send":
      if (!working) throw new Error(chat.t("not_in_use_unsent"));
      chat.send(
        message.text,
        JSON.parse(message.data),
        undefined,
        false,
        chooseAll(store.state.peek().profile, message.files ?? [], store.chat.t),
      );
      break;
    case "read": {
      const answer = (content: Blob | null) => post({ type: "file", id: message.id, content });
      if (page.allowed.peek()) chat.transfers.read(message.file).then(answer, () => answer(null));
      else answer(null);
      break;
    }
    case "stop":
      if (working) chat.stop();
      break;
    case "log":
      if (working) chat.log(message.kind, JSON.parse(message.data));
      break;
    case "answer": {
      const answered = (problem: string | null) => post({ type: "answered", id: message.id, problem });
      if (!working) answered(chat.t("not_in_use"));
      else
        chat.answer(message.request, message.allow).then(
          () => answered(null),
          (error) => answered(error.message),
        );
      break;
    }
    case "displayed":
      store.markDisplayed(message.message, true);
      break;
    case "tools":
      page.offer(message);
      break;
    case "state":
      page.setState(JSON.parse(message.json));
      break;
    case "result":
      page.finish(message);
      break;
    case "used":
      page.uses.value++;
      page.lead();
      break;
    case "focus":
      if (message.focused && !page.focused.peek()) page.lead();
      page.focused.value = message.focused;
  }
}
