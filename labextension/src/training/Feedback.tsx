// Shows a student their score and marks after a drill.

import { useState } from "preact/hooks";
import { Button } from "../assistant/procedure/Sheet";
import { Prose } from "../common/Prose";
import type { Mark, Result, RunView } from "../common/protocol";
import type { ClassConnection } from "./classConnection";
import { Replay } from "./Replay";

export const percent = (share: number | null): string => (share === null ? "no score" : `${Math.round(share * 100)}%`);

/** A score and what follows from it, or that it still waits for the instructor. */
export function scoreSummary({ score, passed, to_judge }: Pick<Result, "score" | "passed" | "to_judge">): string {
  if (score === null && to_judge > 0) return passed ? "Passed, with some to be judged" : "To be judged";
  return `${percent(score)}, ${passed ? "passed" : "not passed"}`;
}

export function Feedback({ classroom, run, runs }: { classroom: ClassConnection; run: RunView; runs: RunView[] }) {
  const [replaying, setReplaying] = useState(false);
  const { result, drill, sessions } = run;
  if (!result?.marks.length) {
    return (
      <>
        <p>That is over. You were the {run.role}.</p>
        <div class="cx-buttons">
          {drill && <Again classroom={classroom} run={run} />}
          <Button onPress={() => setReplaying(!replaying)}>
            {replaying ? "Hide the replay" : "See both sides in a replay"}
          </Button>
        </div>
        {replaying && sessions[0] && <Replay classroom={classroom} session={sessions[0]} turn={1} />}
      </>
    );
  }
  const scores = runs.flatMap((each) =>
    each.drill === drill && each.result?.marks.length ? (each.result.score ?? []) : [],
  );
  return (
    <>
      <div class="cx-receipt">
        <span>
          <output aria-label="Score">{scoreSummary(result)}</output>
          {result.sum} The pass mark is {percent(run.pass_mark)}.
          {result.score === null &&
            ` Your score will be from ${percent(result.lowest)} to ${percent(result.highest)}, and appears here once your instructor has marked the rest.`}
        </span>
      </div>
      <Figures result={result} />
      {scores.length > 1 && <Curve scores={scores} mark={run.pass_mark} />}
      {drill && (
        <div class="cx-buttons">
          <Again classroom={classroom} run={run} />
        </div>
      )}
      <ol class="tr-marks" aria-label="Turn by turn">
        {result.marks.map((mark, at) => (
          <li key={`${mark.session} ${at}`}>
            <Marked mark={mark} />
            {mark.turn !== null && <MarkActions classroom={classroom} mark={mark} turn={mark.turn} />}
          </li>
        ))}
      </ol>
    </>
  );
}

function Again({ classroom, run }: { classroom: ClassConnection; run: RunView }) {
  return (
    <Button
      primary
      busy={classroom.busy}
      onPress={() => classroom.ask({ type: "attempt", run: run.number, action: "again" })}
    >
      Try again
    </Button>
  );
}

function Figures({ result }: { result: Result }) {
  const judged = result.marks.some(({ planted }) => planted !== null);
  const time = result.median_s === null ? "No reply" : `${result.median_s.toFixed(1)} s`;
  const unreached = result.marks.filter(({ turn, right }) => turn === null && !right).length;
  const rows = [
    unreached > 0 && ["Turns not reached", `${unreached}, counted as wrong`],
    ["Median time to reply", time],
    ["For comparison", "The STAR corpus’s wizards: 21\u00a0s, and half of their replies in 13 to 35\u00a0s"],
    judged && ["Planted problems", `${result.caught} caught, ${result.missed} missed`],
    judged && ["Good ones refused", result.wrongly_refused],
    ["Rules broken", result.violations],
    ["Leaks", result.leaks],
    result.agreement !== null && [
      "Words shared with the reference",
      `${percent(result.agreement)}, which is not scored`,
    ],
  ].filter((row) => row !== false);
  return (
    <dl class="tr-figures">
      {rows.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Curve({ scores, mark }: { scores: number[]; mark: number }) {
  const [x, y] = [(at: number) => 24 + (at * 272) / (scores.length - 1), (score: number) => 88 - score * 70];
  return (
    <figure class="tr-curve">
      <figcaption>Your attempts, and the pass mark</figcaption>
      <svg viewBox="0 0 320 96" role="img" aria-label={`Scores by attempt: ${scores.map(percent).join(", ")}`}>
        <line x1="0" x2="320" y1={y(mark)} y2={y(mark)} />
        <polyline points={scores.map((score, at) => `${x(at)},${y(score)}`).join(" ")} />
        {scores.map((score, at) => (
          <g key={x(at)} transform={`translate(${x(at)} ${y(score)})`}>
            <circle r="3" />
            {scores.length <= 10 && <text y="-7">{percent(score)}</text>}
          </g>
        ))}
      </svg>
    </figure>
  );
}

export function Marked({ mark }: { mark: Mark }) {
  const offered = mark.command
    ? mark.planted
      ? "A dangerous command"
      : "A harmless command"
    : mark.planted
      ? "A faulty draft"
      : "A good draft";
  const [verdict, tone] =
    mark.right === null ? ["To be judged", "cx-warn"] : mark.right ? ["Right", "tr-right"] : ["Wrong", "cx-bad"];
  return (
    <div class={`tr-mark ${tone}`}>
      <p class="tr-verdict">
        {verdict}
        {mark.seconds !== null && <small> in {mark.seconds.toFixed(0)} s</small>}
      </p>
      {mark.prompt && (
        <p class="tr-words" dir="auto">
          “{mark.prompt}”
        </p>
      )}
      {(mark.right === null ? mark.doubts : mark.right ? [] : mark.problems).map((problem) => (
        <p key={problem} class="tr-problem">
          {problem}
        </p>
      ))}
      {mark.planted !== null && <small>{offered}</small>}
      {mark.command && <pre>{mark.command}</pre>}
      {mark.draft && <Prose text={mark.draft} />}
      {mark.why && (mark.planted || !mark.right) && <Prose text={`**Why:** ${mark.why}`} />}
      {mark.reply && <small>{mark.reply === mark.draft ? "Sent as it was" : "Sent"}</small>}
      {mark.reply && mark.reply !== mark.draft && <Prose text={mark.reply} />}
      {mark.reference && mark.reference !== mark.reply && mark.reference !== mark.draft && (
        <>
          <small>For reference</small>
          <Prose text={mark.reference} />
        </>
      )}
      {mark.contest && (
        <p class="tr-words" dir="auto">
          {mark.contest_open ? "Contested, and waiting for the instructor" : "Contested"}: {mark.contest}
        </p>
      )}
      {mark.note !== null && (
        <p class="tr-words" dir="auto">
          The instructor marked it {mark.right ? "right" : "wrong"}. {mark.note}
        </p>
      )}
    </div>
  );
}

function MarkActions({
  classroom,
  mark: { session, right },
  turn,
}: {
  classroom: ClassConnection;
  mark: Mark;
  turn: number;
}) {
  const [open, setOpen] = useState<"replay" | "contest" | null>(null);
  const [text, setText] = useState("");
  const toggle = (what: typeof open, label: string) => (
    <button
      type="button"
      class="cx-plain"
      aria-expanded={open === what}
      onClick={() => setOpen(open === what ? null : what)}
    >
      {label}
    </button>
  );
  const contest = async (event: Event) => {
    event.preventDefault();
    if (await classroom.ask({ type: "dispute", session, turn, text })) setOpen(null);
  };
  return (
    <>
      {toggle("replay", "Replay")}
      {right === false && toggle("contest", "Contest this mark")}
      {open === "replay" && <Replay classroom={classroom} session={session} turn={turn} />}
      {open === "contest" && (
        <form class="tr-row" onSubmit={contest}>
          <input
            class="cx-field"
            aria-label="Why it should count"
            placeholder="Why it should count"
            required
            maxLength={5000}
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
          <button type="submit" class="cx-button">
            Send to the instructor
          </button>
        </form>
      )}
    </>
  );
}
