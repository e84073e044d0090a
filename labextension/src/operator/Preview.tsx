import { Icon } from "../common/Icon";
import { Prose } from "../common/Prose";
import type { SessionView } from "../common/protocol";
import { textOf } from "../common/text";
import type { Desk } from "./desk";
import { Parts } from "./Parts";

/** The whole reply as the participant will have it, if what is in the box is sent. */
export function Preview({ desk, session }: { desk: Desk; session: SessionView }) {
  if (!desk.previewing.value || !desk.sendable.value) return null;
  const { shown = [], separator = "" } = desk.turn.value ?? {};
  const [start, text] = [textOf(shown), desk.whole.value];
  const overlap = (desk.typed.value?.edit && desk.attempt.value?.overlap) || "";
  const repeated = [start, overlap].find((each) => each && text.startsWith(each));
  const whole = start + (repeated ? text.slice(repeated.length) : separator + text);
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
        <Parts parts={[...shown, ...desk.extras.value]} />
      </div>
    </section>
  );
}
