import type { ComponentChildren } from "preact";
import { useContext, useId } from "preact/hooks";
import type { SessionView } from "../common/protocol";
import { Action, FocusBox, keyed } from "./Action";
import type { Aside, Desk } from "./desk";
import type { Shortcut } from "./keys";
import { Connected } from "./Sessions";
import { standing } from "./standing";
import { Waiting } from "./Waiting";

const LEVELS: Record<SessionView["level"], string> = {
  manual: "You write everything",
  shadow: "You write everything, and the backend drafts unseen for later comparison",
  review: "The backend drafts, and you decide",
  veto: "A draft goes out after a few seconds, unless you step in",
  auto: "The backend answers, and you can take over",
};

const WITH_FIELDS: Aside[] = ["notes", "researcher", "options", "tools", "form"];

const AGENT_TONES: Record<SessionView["agent"]["status"], string> = {
  none: "cx-calm",
  starting: "cx-warn",
  waiting: "cx-warn",
  ready: "op-good",
  working: "op-backstage",
  failed: "cx-bad",
};

export function Header({ desk, session }: { desk: Desk; session: SessionView }) {
  const [words, tone] = standing(session);
  return (
    <div class="op-header">
      <div class="op-who">
        <Connected desk={desk} session={session} />
        <h2>{session.id}</h2>
        <span class={`op-pill op-standing ${tone}`}>
          <span role="status">{words}</span>
          {session.waiting_since && <Waiting since={session.waiting_since} view={desk.view} />}
        </span>
        {session.paused && session.status === "open" && <span class="op-pill cx-warn">Paused</span>}
        {session.purpose !== "study" && <span class="op-pill cx-calm">{session.purpose}</span>}
        {session.rehearsal && (
          <span class="op-rehearsal" title="Drafts come from a script, not from a real model.">
            Rehearsal model
          </span>
        )}
        <Asides desk={desk} session={session} />
      </div>
      <Switches desk={desk} session={session} />
      <Agent desk={desk} session={session} />
      {session.overridden && session.status === "open" && (
        <div class="op-inline op-override">
          The level or backend set by hand outranks the study’s rules and stages.
          {desk.mayAct.value && (
            <Action look="quiet" onPress={() => desk.switch({})}>
              Back to the study’s plan
            </Action>
          )}
        </div>
      )}
    </div>
  );
}

function Asides({ desk, session }: { desk: Desk; session: SessionView }) {
  const open = desk.aside.value;
  const toggle = (aside: Aside, label: ComponentChildren, key?: Shortcut) => (
    <Action
      look="bare"
      keys={[key ?? null]}
      hint={false}
      pressed={open === aside}
      opens={open !== aside && WITH_FIELDS.includes(aside)}
      onPress={() => {
        if (aside === "notes" && unread) desk.team.tag.value = null;
        if (open === aside) desk.aside.value = null;
        else desk.show(aside);
      }}
    >
      {label}
    </Action>
  );
  const write = (tag: string | null) => () => {
    desk.team.tag.value = tag;
    desk.show("notes");
  };
  const [kit, unread] = [desk.view.toolkit.value, desk.team.unread(session)];
  const operating = desk.view.role.value !== "observer";
  const notes = <>Notes{unread > 0 && <span class="op-unread"> {unread} new</span>}</>;
  const toggles = [
    session.course && toggle("steps", "Steps"),
    (session.course || kit?.course.asides[0]) && toggle("researcher", "Researcher"),
    kit && kit.profile.context !== "chat" && toggle("notebook", "Notebook"),
    (kit?.reply_schema || kit?.profile.module) && toggle("form", kit.reply_schema ? "Form" : "Preview"),
    (session.terminals.length > 0 || open === "terminal") && toggle("terminal", "Terminal"),
    kit?.tools[0] && toggle("tools", "Tools"),
    kit?.standings[0] && toggle("kinds", "Kinds"),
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

function Switches({ desk, session }: { desk: Desk; session: SessionView }) {
  const [id, focusBox] = [useId(), useContext(FocusBox)];
  const asked = desk.pending.value.filter((each) => each.type === "switch");
  const backend = asked.findLast((each) => each.backend)?.backend ?? session.backend;
  const kit = desk.view.toolkit.value;
  // Only where something can go out by itself is there anything to pause.
  const pausable =
    session.paused || session.level === "veto" || session.level === "auto" || kit?.kinds[0] || kit?.standings[0];
  return (
    <div class="op-controls">
      {/* Buttons, since the arrow keys would take a radio group through every level on the way. */}
      <fieldset class="op-segments" aria-label="Level" disabled={!desk.mayAct.value}>
        {session.levels.map((level) => (
          <Action
            key={level}
            look="bare"
            title={LEVELS[level]}
            pressed={level === session.level}
            onPress={() => desk.switch({ level })}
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
        disabled={!desk.mayAct.value}
        onChange={(event) => {
          desk.switch({ backend: event.currentTarget.value });
          focusBox();
        }}
      >
        {[...new Set([...session.backends, session.backend])].map((label) => (
          <option key={label} value={label} disabled={!session.backends.includes(label)}>
            {label}
          </option>
        ))}
      </select>
      {pausable && desk.mayAct.value && (
        <Action
          look="quiet"
          keys={["pause"]}
          hint={false}
          title="While paused, every draft waits for you"
          onPress={() => desk.command({ type: "pause", on: !session.paused })}
        >
          {session.paused ? "Resume" : "Pause"}
        </Action>
      )}
    </div>
  );
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

function Agent({ desk, session }: { desk: Desk; session: SessionView }) {
  const { status, version } = session.agent;
  const budget = session.token_budget;
  const tokens = session.tokens + session.estimated_tokens;
  const about = session.estimated_tokens > 0 ? "about " : "";
  return (
    <span class="op-agent">
      {desk.team.company.value.length > 0 && <span>With {desk.team.company.value.join(", ")}</span>}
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
