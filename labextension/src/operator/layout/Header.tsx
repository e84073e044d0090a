// The header of the operator's panel.

import type { ComponentChildren } from "preact";
import { useContext, useId } from "preact/hooks";
import type { SessionView } from "../../common/protocol";
import { Action, FocusBox, keyed } from "../controls/Action";
import { Clock } from "../controls/Clock";
import type { Shortcut } from "../keyboard/shortcuts";
import type { InSession } from "../operatorStore";
import { Connected } from "../sessions/SessionList";
import { sessionStatus } from "../sessions/sessionStatus";
import type { PaneName } from "./panes";

const LEVELS: Record<SessionView["level"], string> = {
  manual: "You write everything",
  shadow: "You write everything, and the backend drafts unseen for later comparison",
  review: "The backend drafts, and you decide",
  veto: "A draft goes out after a few seconds, unless you step in",
  auto: "The backend answers, and you can take over",
};

const WITH_FIELDS: PaneName[] = ["product", "activity", "project", "notes", "researcher", "options", "tools", "form"];

const AGENT_TONES: Record<SessionView["agent"]["status"], string> = {
  none: "cx-calm",
  starting: "cx-warn",
  waiting: "cx-warn",
  ready: "op-good",
  working: "op-backstage",
  failed: "cx-bad",
};

/** Shows the session's status, its level and backend, and the buttons that open panes. */
export function Header({ store, session }: InSession) {
  const [words, tone] = sessionStatus(session);
  return (
    <div class="op-header">
      <div class="op-who">
        <Connected store={store} session={session} />
        <h2>{session.id}</h2>
        <span class={`op-pill op-standing ${tone}`}>
          <span role="status">{words}</span>
          {session.waiting_since && <Clock since={session.waiting_since} view={store.view} />}
        </span>
        {session.paused && session.status === "open" && <span class="op-pill cx-warn">Paused</span>}
        {session.purpose !== "study" && <span class="op-pill cx-calm">{session.purpose}</span>}
        {session.rehearsal && (
          <span class="op-rehearsal" title="Drafts come from a script, not from a real model.">
            Rehearsal model
          </span>
        )}
        <PaneButtons store={store} session={session} />
      </div>
      <Switches store={store} session={session} />
      <Agent store={store} session={session} />
      {session.overridden && session.status === "open" && (
        <div class="op-inline op-override">
          The level or backend set by hand outranks the study’s rules and stages.
          {store.commands.mayAct.value && (
            <Action look="quiet" onPress={() => store.commands.send({ type: "switch" })}>
              Back to the study’s plan
            </Action>
          )}
        </div>
      )}
    </div>
  );
}

function PaneButtons({ store, session }: InSession) {
  const open = store.panes.open.value;
  const toggle = (pane: PaneName, label: ComponentChildren, key?: Shortcut) => (
    <Action
      look="bare"
      keys={[key ?? null]}
      hint={false}
      pressed={open === pane}
      opens={open !== pane && WITH_FIELDS.includes(pane)}
      onPress={() => {
        if (pane === "notes" && unread) store.team.tag.value = null;
        if (open === pane) store.panes.open.value = null;
        else store.panes.show(pane);
      }}
    >
      {label}
    </Action>
  );
  const write = (tag: string | null) => () => {
    store.team.tag.value = tag;
    store.panes.show("notes");
  };
  const [kit, unread] = [store.view.toolkit.value, store.team.unread(session)];
  const operating = store.view.role.value !== "observer";
  const notes = <>Notes{unread > 0 && <span class="op-unread"> {unread} new</span>}</>;
  const toggles = [
    session.course && toggle("steps", "Steps"),
    (session.course || kit?.course.asides[0]) && toggle("researcher", "Researcher"),
    session.project && toggle("project", "Project", "project"),
    kit && kit.profile.context !== "chat" && toggle("notebook", "Notebook"),
    kit?.shows_page && toggle("page", "Page"),
    (kit?.reply_schema || kit?.profile.module) && toggle("form", kit.reply_schema ? "Form" : "Preview"),
    (session.terminals.length > 0 || open === "terminal") && toggle("terminal", "Terminal"),
    operating && (kit?.shows_cards || kit?.asks_participant) && toggle("activity", "Activity", "activity"),
    kit?.tools[0] && toggle("tools", "Tools"),
    operating && store.view.lastOfProduct.value && toggle("product", "Product’s tools", "product"),
    kit?.standings[0] && toggle("promotion", "Kinds"),
    (operating || kit?.remarks[0]) && toggle("notes", notes),
    operating && toggle("options", "Options"),
    operating && toggle("keys", "Keys", "keys"),
  ];
  if (!toggles.some(Boolean)) return null;
  return (
    <fieldset class="op-segments op-asides" aria-label="Also show">
      {toggles}
      {operating && <button type="button" hidden {...keyed("note")} onClick={write("note")} />}
      {operating && <button type="button" hidden {...keyed("chat")} onClick={write(null)} />}
    </fieldset>
  );
}

function Switches({ store, session }: InSession) {
  const [id, focusBox] = [useId(), useContext(FocusBox)];
  const asked = store.commands.pending.value.filter((each) => each.type === "switch");
  const backend = asked.findLast((each) => each.backend)?.backend ?? session.backend;
  const kit = store.view.toolkit.value;
  // Only where something can go out by itself is there anything to pause.
  const pausable =
    session.paused || session.level === "veto" || session.level === "auto" || kit?.kinds[0] || kit?.standings[0];
  return (
    <div class="op-controls">
      {/* Buttons, since the arrow keys would take a radio group through every level on the way. */}
      <fieldset class="op-segments" aria-label="Level" disabled={!store.commands.mayAct.value}>
        {session.levels.map((level) => (
          <Action
            key={level}
            look="bare"
            title={LEVELS[level]}
            pressed={level === session.level}
            onPress={() => store.commands.send({ type: "switch", level })}
          >
            {level}
          </Action>
        ))}
      </fieldset>
      <label for={id}>Backend</label>
      <select
        id={id}
        title={session.fallback ? `Backend. Its fallback is ${session.fallback}` : "Backend"}
        value={backend}
        disabled={!store.commands.mayAct.value}
        onChange={(event) => {
          store.commands.send({ type: "switch", backend: event.currentTarget.value });
          focusBox();
        }}
      >
        {[...new Set([...session.backends, session.backend])].map((label) => (
          <option key={label} value={label} disabled={!session.backends.includes(label)}>
            {label}
          </option>
        ))}
      </select>
      {pausable && store.commands.mayAct.value && (
        <Action
          look="quiet"
          keys={["pause"]}
          hint={false}
          title="While paused, every draft waits for you"
          onPress={() => store.commands.send({ type: "pause", on: !session.paused })}
        >
          {session.paused ? "Resume" : "Pause"}
        </Action>
      )}
    </div>
  );
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

function Agent({ store, session }: InSession) {
  const { status, version } = session.agent;
  const budget = session.token_budget;
  const tokens = session.tokens + session.estimated_tokens;
  const about = session.estimated_tokens > 0 ? "about " : "";
  return (
    <span class="op-agent">
      {store.team.colleagues.value.length > 0 && <span>With {store.team.colleagues.value.join(", ")}</span>}
      {session.level !== session.acting_level && <span>Acts as {session.acting_level}</span>}
      {status !== "none" && (
        <span class={`op-light ${AGENT_TONES[status]}`} title={version ? `Version ${version}` : undefined}>
          Agent {status}
        </span>
      )}
      {(tokens > 0 || budget !== null) && (
        <span title={`${about}${tokens} in this session`}>
          {about}
          {compact.format(tokens)}
          {budget !== null && ` of ${compact.format(budget)}`} tokens
        </span>
      )}
    </span>
  );
}
