import { useId } from "preact/hooks";
import type { SessionView } from "../common/protocol";
import type { Desk } from "./desk";
import { standing } from "./Sessions";
import type { View } from "./view";
import { Waiting } from "./Waiting";

const LEVELS: Record<SessionView["level"], string> = {
  manual: "You write everything",
  review: "The backend drafts, and you decide",
  auto: "The backend answers, and you can take over",
};

const AGENT_TONES: Record<SessionView["agent"]["status"], string> = {
  none: "cx-calm",
  starting: "cx-warn",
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
      </div>
      {session.rehearsal && (
        <span class="op-rehearsal" title="Drafts come from a script, not from a real model.">
          Rehearsal model
        </span>
      )}
      <Switches desk={desk} session={session} />
      <Agent view={desk.view} session={session} />
    </div>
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
        title="Backend"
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

function Agent({ view, session }: { view: View; session: SessionView }) {
  const { status, version } = session.agent;
  const { input, output } = view.tokens.value;
  return (
    <span class="op-agent">
      {session.level !== session.acting_level && <span>Acts as {session.acting_level}</span>}
      {status !== "none" && (
        <span class={`op-light ${AGENT_TONES[status]}`} title={version ? `Version ${version}` : undefined}>
          Agent {status}
        </span>
      )}
      {input + output > 0 && (
        <span title={`${input} in, ${output} out, in this chat`}>{compact.format(input + output)} tokens</span>
      )}
    </span>
  );
}
