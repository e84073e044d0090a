import { useId } from "preact/hooks";
import type { SessionView } from "../common/protocol";
import type { Aside, Desk } from "./desk";
import { standing } from "./Sessions";
import { Waiting } from "./Waiting";

const LEVELS: Record<SessionView["level"], string> = {
  manual: "You write everything",
  shadow: "You write every reply. The backend drafts unseen, for later comparison.",
  veto: "A draft goes out after a few seconds, unless you step in.",
  review: "The backend drafts, and you decide",
  auto: "The backend answers, and you can take over",
};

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
        <h2>{session.id}</h2>
        <span class={`op-pill ${tone}`}>
          <span role="status">{words}</span>
          {session.waiting_since && <Waiting since={session.waiting_since} view={desk.view} />}
        </span>
        {session.purpose !== "study" && <span class="op-pill cx-calm">{session.purpose}</span>}
        {session.rehearsal && (
          <span class="op-rehearsal" title="Drafts come from a script, not from a real model.">
            Rehearsal model
          </span>
        )}
        <Asides desk={desk} session={session} />
      </div>
      <Switches desk={desk} session={session} />
      <Agent session={session} />
    </div>
  );
}

function Asides({ desk, session }: { desk: Desk; session: SessionView }) {
  const toggle = (aside: Aside, label: string) => (
    <button
      type="button"
      aria-pressed={desk.aside.value === aside}
      onClick={() => {
        desk.aside.value = desk.aside.value === aside ? null : aside;
      }}
    >
      {label}
    </button>
  );
  const terminal = session.terminals.length > 0 || desk.aside.value === "terminal";
  const kit = desk.view.toolkit.value;
  const toggles = [
    kit && kit.profile.context !== "chat" && toggle("notebook", "Notebook"),
    (kit?.reply_schema || kit?.profile.module) && toggle("form", kit.reply_schema ? "Form" : "Preview"),
    terminal && toggle("terminal", "Terminal"),
    kit?.tools[0] && toggle("tools", "Tools"),
  ];
  if (!toggles.some(Boolean)) return null;
  return (
    <fieldset class="op-segments op-asides" aria-label="Also show">
      {toggles}
    </fieldset>
  );
}

function Switches({ desk, session }: { desk: Desk; session: SessionView }) {
  const id = useId();
  const asked = desk.pending.value.filter((each) => each.type === "switch");
  const backend = asked.findLast((each) => each.backend)?.backend ?? session.backend;
  return (
    <div class="op-controls">
      {/* Buttons, since the arrow keys would take a radio group through every level on the way. */}
      <fieldset class="op-segments" aria-label="Level" disabled={!desk.mayAct.value}>
        {session.levels.map((level) => (
          <button
            key={level}
            type="button"
            title={LEVELS[level]}
            aria-pressed={level === session.level}
            onClick={() => desk.switch({ level })}
          >
            {level}
          </button>
        ))}
      </fieldset>
      <label for={id}>Backend</label>
      <select
        id={id}
        title={session.fallback ? `Backend. Its fallback is ${session.fallback}` : "Backend"}
        value={backend}
        disabled={!desk.mayAct.value}
        onChange={(event) => desk.switch({ backend: event.currentTarget.value })}
      >
        {[...new Set([...session.backends, session.backend])].map((label) => (
          <option key={label} value={label}>
            {label}
          </option>
        ))}
      </select>
    </div>
  );
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

function Agent({ session }: { session: SessionView }) {
  const { status, version } = session.agent;
  const { tokens, token_budget: budget } = session;
  return (
    <span class="op-agent">
      {session.level !== session.acting_level && <span>Acts as {session.acting_level}</span>}
      {status !== "none" && (
        <span class={`op-light ${AGENT_TONES[status]}`} title={version ? `Version ${version}` : undefined}>
          Agent {status}
        </span>
      )}
      {(tokens > 0 || budget !== null) && (
        <span title={`${tokens} in this session`}>
          {compact.format(tokens)}
          {budget !== null && ` of ${compact.format(budget)}`} tokens
        </span>
      )}
    </span>
  );
}
