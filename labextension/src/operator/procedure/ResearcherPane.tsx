// The pane in which the operator writes to the participant as the researcher.

import { useLayoutEffect, useRef } from "preact/hooks";
import type { CourseKit } from "../../common/protocol";
import { Composer, Messages } from "../controls/Messages";
import type { InSession } from "../operatorStore";

/** Shows the messages between the participant and the researcher, which are apart from the chat. */
export function ResearcherPane({ store, session, kit }: InSession & { kit: CourseKit }) {
  const field = useRef<HTMLTextAreaElement>(null);
  const text = store.box.typed.value?.toParticipant ?? "";
  useLayoutEffect(() => {
    if (store.panes.askedFor) field.current?.focus();
  }, [store.panes.focusRequests.value]);
  const tell = () =>
    text.trim() && store.commands.send({ type: "tell", text }) && store.box.change({ toParticipant: "" });

  return (
    <section class="op-aside op-notes op-holding" aria-label="As the researcher">
      <div class="op-aside-bar">
        <span>{session.id} sees these as from the researcher, apart from the chat.</span>
      </div>
      <Messages messages={kit.asides} participant={session.id} />
      {store.view.role.value !== "observer" && session.status !== "withdrawn" && (
        <Composer
          panes={store.panes}
          verb="Tell"
          name="As the researcher"
          placeholder={`To ${session.id}, as yourself`}
          text={text}
          field={field}
          onText={(toParticipant) => store.box.change({ toParticipant })}
          onSend={tell}
        />
      )}
    </section>
  );
}
