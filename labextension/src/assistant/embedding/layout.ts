// Decides how much of the page around it an embedded panel takes.

import { computed, effect } from "@preact/signals";
import { Stored } from "../../common/storage";
import type { Layout, Opening } from "../../embedding/contract";
import type { Mounted } from "../Assistant";

/** Calls `place` with each new layout. Returns the function that stops it. */
export function followLayout(
  { chat, store, progress, enrolment, speech }: Mounted,
  root: HTMLElement,
  { seat, panel, narrow }: Opening,
  place: (layout: Layout) => void,
): () => void {
  const { page } = chat;
  const unfolded = new Stored<boolean>(`unfolded:${seat}`);
  let wanted = panel && (unfolded.read() ?? !narrow);

  /** Null while the server has yet to answer, so that the page keeps what it had. */
  const kind = computed(() => {
    const { name, ended, connection } = store.state.value;
    const step = progress.page.value;
    if (enrolment.welcome.value || !progress.chatting.value || step?.paused) return "cover";
    if (speech.devices.checking.value) return "cover";
    if (name === null) return connection.state === "denied" ? "cover" : null;
    // In a condition that has no `embed`, the chat is all that there is.
    if (!page.allowed.value && !ended) return "cover";
    if (panel) return (page.unfolded.value ?? wanted) ? "dock" : "bar";
    const recorded = page.recorded.value || speech.devices.wanted.value.length;
    return step || progress.asides.value.length || recorded || connection.state === "denied" ? "bar" : "none";
  });

  const measure = () => kind.peek() === "bar" && place(Math.ceil(root.getBoundingClientRect().height));
  const observer = new ResizeObserver(measure);
  observer.observe(root);
  root.classList.toggle("cx-headless", !panel);
  const stops = [
    effect(() => {
      const now = kind.value;
      if (now === null) return;
      root.dataset.layout = now;
      page.unseen.value = now === "none";
      page.unfolded.value = panel && now !== "cover" ? now === "dock" : null;
      if (panel && now !== "cover") wanted = now === "dock";
      if (panel) unfolded.write(wanted);
      if (now === "dock") page.unread.value = false;
      if (now === "bar") setTimeout(measure);
      else place(now === "none" ? 0 : now);
    }),
    chat.on("messages", ({ messages, fresh }) => {
      if (fresh) page.unread.value = false;
      else if (kind.peek() === "bar" && messages.some(({ author }) => author !== "you")) page.unread.value = true;
    }),
  ];
  return () => {
    observer.disconnect();
    for (const stop of stops) stop();
  };
}
