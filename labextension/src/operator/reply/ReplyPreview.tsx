// The preview of a reply.

import { Icon } from "../../common/Icon";
import { Prose } from "../../common/Prose";
import type { SessionView } from "../../common/protocol";
import { textOf } from "../../common/text";
import { MessageParts } from "../conversation/MessageParts";
import type { OperatorStore } from "../operatorStore";

/** The whole reply as the participant will have it, if what is in the box is sent. */
export function ReplyPreview({ store, session }: { store: OperatorStore; session: SessionView }) {
  if (!store.box.previewing.value || !store.sender.sendable.value) return null;
  const { shown = [], separator = "" } = store.target.turn.value ?? {};
  const [start, text] = [textOf(shown), store.box.whole.value];
  // An edit always has the shown text at its start, since the server's draft has.
  const whole = text.startsWith(start) ? text : start + separator + text;
  return (
    <section class="op-card op-draft op-seen cx-calm" aria-label="Preview">
      <div class="op-card-title">
        <Icon name="hidden" />
        <b>What {session.id} will see</b>
        <span>not sent</span>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it. */}
      <div class="op-card-body" tabIndex={0}>
        <Prose text={whole} />
        <MessageParts parts={[...shown, ...store.box.extras.value]} />
      </div>
    </section>
  );
}
