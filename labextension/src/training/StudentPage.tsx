// A student's page.

import { useEffect, useState } from "preact/hooks";
import { Button, Confirm, Sheet } from "../assistant/procedure/Sheet";
import { Banner, Blank } from "../common/Panel";
import { Prose } from "../common/Prose";
import type { RunView, Station } from "../common/protocol";
import { duration } from "../operator/controls/Clock";
import type { ClassConnection } from "./classConnection";
import { Embedded } from "./Embedded";
import { Feedback, percent, scoreSummary } from "./Feedback";

interface Props {
  classroom: ClassConnection;
  run: RunView;
}

export function StudentPage({ classroom, station }: { classroom: ClassConnection; station: Station }) {
  const [last, { room, told }] = [station.runs.at(-1), station];
  const current = last && !last.over ? last : null;
  return (
    <>
      <div class="tr-bar">
        <b dir="auto">{station.name}</b>
        {room !== null && <span>Room {room}</span>}
        {current?.begun && (
          <RolePanel key={current.number} classroom={classroom} run={current} paused={station.paused} />
        )}
      </div>
      {told && <Banner tone="warn">From the instructor: {told}</Banner>}
      {station.absent && (
        <Banner tone="warn">
          You are marked absent, so you get no drill or round. Tell your instructor that you are here.
        </Banner>
      )}
      {station.trouble && <Banner tone="bad">Your drill had to stop, and does not count. {station.trouble}</Banner>}
      {station.paused && (
        <div class="cx-step" role="status">
          <Blank icon="stop" title="The instructor has paused the class">
            This time does not count.
          </Blank>
        </div>
      )}
      <div class="cx-step" hidden={station.paused}>
        {!current ? (
          <Between key={last?.number} classroom={classroom} station={station} />
        ) : current.begun ? (
          <Playing key={current.number} classroom={classroom} run={current} name={station.name} />
        ) : (
          <Briefing
            key={current.number}
            classroom={classroom}
            run={current}
            again={station.runs.some((each) => each.over && each.drill === current.drill)}
          />
        )}
      </div>
    </>
  );
}

/** The time limit for a reply, which counts down while a message waits. */
function Limit({ classroom, run: { seconds, waiting_since } }: Props) {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), 500);
    return () => clearInterval(timer);
  }, []);
  const left = waiting_since ? Date.parse(waiting_since) + seconds * 1000 - Date.now() - classroom.clockOffset : null;
  const limit = duration(Math.ceil(seconds) * 1000);
  const [words, tone] =
    left === null
      ? [`${limit} for each reply`, "cx-calm"]
      : left > 0
        ? [
            `${duration(Math.min(left + 999, Math.ceil(seconds) * 1000))} left of ${limit}`,
            left < seconds * 250 ? "cx-warn" : "cx-calm",
          ]
        : [`Over the limit of ${limit}`, "cx-bad"];
  return (
    <span class={`op-pill tr-limit ${tone}`} role="timer" aria-label="Time limit">
      {words}
    </span>
  );
}

function RolePanel({ classroom, run, paused }: Props & { paused: boolean }) {
  const [stopping, setStopping] = useState(false);
  const others = Object.entries(run.others).map(([name, role]) => `${name} (${role})`);
  return (
    <>
      <span class="tr-wide" role="status">
        {run.title}: you are the <b>{run.role}</b>
        {others.length > 0 && `, with ${others.join(" and ")}`}
      </span>
      {run.role === "operator" && !paused && <Limit classroom={classroom} run={run} />}
      {run.drill && <Button onPress={() => setStopping(true)}>End the drill</Button>}
      {stopping && (
        <Confirm
          question="The turns that are left will count as wrong."
          choices={[["End it now", () => void classroom.ask({ type: "attempt", run: run.number, action: "stop" })]]}
          back="Carry on"
          onBack={() => setStopping(false)}
        />
      )}
    </>
  );
}

function Playing({ classroom: { address }, run, name }: Props & { name: string }) {
  const hello = { ...address.hello, part: run.role, run: run.number };
  return (
    <>
      {!run.drill && run.brief && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
        <section class="tr-brief" aria-label="Brief" tabIndex={0}>
          <Prose text={run.brief} />
        </section>
      )}
      <Embedded address={{ url: address.url, hello, name, key: `${address.key}:${run.number}` }} />
    </>
  );
}

function Briefing({ classroom, run, again }: Props & { again: boolean }) {
  return (
    <Sheet title={run.title} text={run.brief}>
      {run.rules.length > 0 && <Prose text={`**Rules**\n\n${run.rules.map((rule) => `- ${rule}`).join("\n")}`} />}
      <p>
        Reply within {run.seconds} seconds. The pass mark is {percent(run.pass_mark)}. Enter sends what you typed, or
        the draft if you typed nothing, and F1 lists the other keys.
      </p>
      <div class="cx-buttons">
        <Button
          primary
          busy={classroom.busy}
          onPress={() => classroom.ask({ type: "attempt", run: run.number, action: "begin" })}
        >
          Start
        </Button>
        {again && (
          <Button onPress={() => classroom.ask({ type: "attempt", run: run.number, action: "stop" })}>
            Back to my results
          </Button>
        )}
      </div>
      <p class="cx-small">{run.credit}</p>
    </Sheet>
  );
}

function Between({ classroom, station: { runs } }: { classroom: ClassConnection; station: Station }) {
  const [chosen, setChosen] = useState(runs.at(-1)?.number);
  const run = runs.find(({ number }) => number === chosen);
  if (!run) {
    return (
      <Blank icon="talk" title="You are in the right place">
        Keep this page open. It changes when your instructor starts a drill or a round.
      </Blank>
    );
  }
  return (
    <Sheet title={run.title}>
      <Feedback key={run.number} classroom={classroom} run={run} runs={runs} />
      {runs.length > 1 && (
        <label class="cx-question">
          Earlier drills and rounds
          <select class="cx-field" value={chosen} onChange={(event) => setChosen(Number(event.currentTarget.value))}>
            {runs.map((each, at) => (
              <option key={each.number} value={each.number}>
                {at + 1}. {each.title}, {each.result?.marks.length ? scoreSummary(each.result) : `as ${each.role}`}
              </option>
            ))}
          </select>
        </label>
      )}
      <div class="cx-buttons">
        <Button onPress={() => classroom.download("turns", ".csv")}>Download my turns (CSV)</Button>
        <Button onPress={() => classroom.download("turns", ".xlsx")}>Download my turns (Excel)</Button>
      </div>
    </Sheet>
  );
}
