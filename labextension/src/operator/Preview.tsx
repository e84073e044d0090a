import { Icon } from "../common/Icon";
import { Prose } from "../common/Prose";
import type { SessionView } from "../common/protocol";
import { textOf } from "../common/text";
import type { Desk } from "./desk";
import { continued, spliced } from "./joining";
import { Parts } from "./Parts";

/** The whole reply as the participant will have it, if what is in the box is sent. */
export function Preview({ desk, session }: { desk: Desk; session: SessionView }) {
  if (!desk.previewing.value || !desk.sendable.value) return null;
  const shown = desk.turn.value?.shown ?? [];
  const join = desk.typed.value?.edit ? spliced : continued;
  return (
    <section class="op-card op-draft op-seen cx-calm" aria-label="Preview">
      <div class="op-card-title">
        <Icon name="hidden" />
        <b>What {session.id} will see</b>
        <span>not sent</span>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it. */}
      <div class="op-card-body" tabIndex={0}>
        <Prose text={join(textOf(shown), desk.whole.value)} />
        <Parts parts={[...shown, ...desk.extras.value]} />
      </div>
    </section>
  );
}
