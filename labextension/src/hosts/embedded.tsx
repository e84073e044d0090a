// Entry point of the participant's panel, in the frame that embed.js makes.

import { mountAssistant } from "../assistant/Assistant";
import { relay } from "../assistant/embedding/relay";
import { socketUrl } from "../common/socket";
import { surviveTranslation } from "../common/translation";
import { FRAME_READY, type Opening, type ToPage } from "../embedding/contract";
import { followLanguage, pageLanguage } from "../language/page";
import "./page.css";
import "../assistant/embedding/frame.css";

const root = document.querySelector("main") as HTMLElement;

function open(opening: Opening, origin: string, port: MessagePort): void {
  const { seat, query } = opening;
  const onSeat = (own: string) =>
    queueMicrotask(() => {
      port.postMessage({ type: "seat", seat: own } satisfies ToPage);
      stop();
      stopFollowing();
      mounted.remove();
      open({ ...opening, seat: own, query: "" }, origin, port);
    });
  // The browser says whose page it is, and the server whether that page may have this link.
  const address = {
    url: socketUrl("socket"),
    hello: { seat, embedder: origin },
    key: seat,
    query,
    language: pageLanguage(),
  };
  const mounted = mountAssistant(root, address, { onSeat });
  const stopFollowing = followLanguage(mounted.chat.t);
  const stop = relay(mounted, root, port, { ...opening, origin });
}

addEventListener("message", function receive({ source, origin, data, ports: [port] }) {
  if (source !== parent || !port || typeof data?.seat !== "string") return;
  removeEventListener("message", receive);
  surviveTranslation(root);
  open(data, origin, port);
});
parent.postMessage(FRAME_READY, "*");
