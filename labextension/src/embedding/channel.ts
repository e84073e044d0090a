// The page's end of its connection to the frame.

import { FRAME_READY, type FromPage, type Lasting, type Opening, type ToPage } from "./contract";
import type { Dock } from "./dock";

const PATIENCE_MS = 4000;

/** Loads the frame, and tries again until it answers. Returns the function that sends to it from then on. */
export function openChannel(
  dock: Dock,
  address: URL,
  opening: () => Opening,
  receive: (message: ToPage) => void,
): (message: FromPage | Lasting) => void {
  const { frame } = dock;
  let port: MessagePort | undefined;
  addEventListener("message", ({ source, origin, data }) => {
    if (source !== frame.contentWindow || origin !== address.origin || data !== FRAME_READY) return;
    const { port1, port2 } = new MessageChannel();
    port = port1;
    port.onmessage = (event) => receive(event.data);
    frame.contentWindow?.postMessage(opening(), address.origin, [port2]);
    dock.showFailure(false);
  });
  // A browser does not say that it has refused a frame, or could not reach it.
  const retry = () => {
    if (port) return;
    dock.showFailure(true);
    console.error(`The assistant did not load. Is its study running, with "${location.origin}" in embed?`);
    frame.src = address.href;
  };
  frame.addEventListener("load", () => setTimeout(retry, PATIENCE_MS));
  frame.src = address.href;
  return (message) => port?.postMessage(message);
}
