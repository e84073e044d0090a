// Shows the participant's or the operator's panel inside a training page.

import { useLayoutEffect, useRef } from "preact/hooks";
import { mountAssistant } from "../assistant/Assistant";
import type { Address } from "../common/socket";
import { mountOperator } from "../operator/Operator";

/** The real chat or console, on a socket of its own. Give it a new key to open another. */
export function Embedded({ address, hidden }: { address: Address; hidden?: boolean }) {
  const slot = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = slot.current as Element;
    const chatting = address.hello.part === "participant";
    const remove = chatting ? mountAssistant(element, address).remove : mountOperator(element, address);
    // The box is drawn only once the server has answered.
    const focuser = new MutationObserver(() => {
      const box = element.querySelector("textarea");
      if (!box) return;
      focuser.disconnect();
      box.focus();
    });
    focuser.observe(element, { childList: true, subtree: true });
    return () => {
      focuser.disconnect();
      remove();
    };
  }, []);
  return <div class="tr-slot" hidden={hidden} ref={slot} />;
}
