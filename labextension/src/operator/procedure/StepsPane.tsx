// Shows and changes where a participant is in the study's steps.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Prose } from "../../common/Prose";
import type { BlockView, CourseKit, CourseView } from "../../common/protocol";
import { Action } from "../controls/Action";
import { Clock, duration } from "../controls/Clock";
import type { InSession } from "../operatorStore";

type Direction = CourseView["directions"][number];

const DIRECTIONS: Record<Direction, { label: string; warning?: string }> = {
  pause: { label: "Pause the session" },
  resume: { label: "Resume the session" },
  extend: { label: "Add time" },
  skip: { label: "Skip", warning: "They go on to the next step now." },
  repeat: { label: "Repeat", warning: "This step starts afresh, and only the new go counts." },
  back: { label: "Go back", warning: "The block or form before this one starts afresh." },
  stop: { label: "Stop the session", warning: "It ends as abandoned, and they are shown the debrief." },
};

const OPENING = { dateStyle: "medium", timeStyle: "short" } as const;

interface Props extends InSession {
  course: CourseView;
}

/** Where the participant is, in one line. */
export function StepLine({ store, session, course }: Props) {
  const { deadline, remaining_s } = course;
  const facts = [course.group && `group ${course.group}`, course.condition, course.task].filter(Boolean);
  return (
    <section class="op-course" aria-label="Step">
      <span>
        {course.number} of {course.total}: <b>{course.step}</b>
        {facts.map((fact) => ` · ${fact}`)}
        {course.chatting && !course.started && " · not started"}
      </span>
      {session.status === "open" && (deadline || remaining_s !== null) && (
        <span>
          {deadline ? <Clock since={deadline} view={store.view} down /> : duration((remaining_s ?? 0) * 1000)} left
        </span>
      )}
      {course.opens_at && <span>Opens {new Date(course.opens_at).toLocaleString(undefined, OPENING)}</span>}
      {course.paused && <span class="op-pill cx-warn">Session paused</span>}
      {session.excluded && <span class="op-pill cx-calm">Excluded</span>}
      {course.deviations > 0 && (
        <span>{course.deviations === 1 ? "1 deviation" : `${course.deviations} deviations`}</span>
      )}
      {course.keys.length > 0 && session.status === "open" && (
        <small>Changing {course.keys.join(", ")} is logged as a deviation from the design.</small>
      )}
    </section>
  );
}

/** Lists the steps and the blocks' outcomes, with the buttons that pause, skip or repeat. */
export function StepsPane({ store, session, course, kit }: Props & { kit: CourseKit }) {
  return (
    <section class="op-aside op-toolkit op-steps" aria-label="Steps">
      {store.view.role.value !== "observer" && course.directions.length > 0 && (
        <Directions key={`${session.id} ${course.page}`} store={store} session={session} course={course} />
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it. */}
      <ol tabIndex={0} aria-label="Order">
        {kit.steps.map((step, at) => (
          <li key={`${at} ${step}`} aria-current={at + 1 === course.number ? "step" : undefined}>
            {step}
          </li>
        ))}
      </ol>
      {course.row !== null && <p>Row {course.row} of the plan</p>}
      {kit.blocks.map((block) => (
        <Outcome key={block.number} block={block} />
      ))}
      {kit.prompt && (
        <div>
          <b>Their task</b>
          <Prose text={kit.prompt} />
        </div>
      )}
      {[...new Set(kit.recalled.map(({ day }) => day))].map((day) => (
        <EarlierDay key={day} day={day} kit={kit} />
      ))}
    </section>
  );
}

/** What a backend is told of that day, so that a wizard can remember it too. */
function EarlierDay({ day, kit }: { day: number; kit: CourseKit }) {
  const turns = kit.recalled.filter((turn) => turn.day === day);
  return (
    <details>
      <summary>The conversation of day {day}, which the assistant remembers</summary>
      {turns.map(({ prompt, reply }, at) => (
        <div key={`${at} ${prompt}`}>
          {prompt && (
            <p>
              <b>Participant:</b> <span dir="auto">{prompt}</span>
            </p>
          )}
          <Prose text={reply} />
        </div>
      ))}
    </details>
  );
}

function Outcome({ block }: { block: BlockView }) {
  const tests = block.success === null ? null : block.success ? "tests passed" : "tests failed";
  const facts = [block.condition, block.task, block.outcome ?? "under way", tests].filter(Boolean);
  return (
    <p>
      <b>{block.number ? `Block ${block.number}` : "Practice"}:</b> {facts.join(" · ")}
      {block.trouble && <small> {block.trouble}</small>}
    </p>
  );
}

function Directions({ store, course }: Props) {
  const [chosen, setChosen] = useState<Direction | null>(null);
  const [reason, setReason] = useState("");
  const [minutes, setMinutes] = useState("5");
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => form.current?.querySelector("input")?.focus(), [chosen]);
  const direct = (action: Direction) => {
    const added = action === "extend" ? Number(minutes) : null;
    if (
      !store.commands.send({ type: "direct", action, page: course.page, minutes: added, reason: reason.trim() || null })
    )
      return;
    setChosen(null);
    setReason("");
  };
  const confirm = (event: Event) => {
    event.preventDefault();
    if (chosen) direct(chosen);
  };
  return (
    <>
      <div class="op-inline">
        {course.directions.map((action) => (
          <Action
            key={action}
            opens={action !== "pause" && action !== "resume"}
            onPress={() => (action === "pause" || action === "resume" ? direct(action) : setChosen(action))}
          >
            {DIRECTIONS[action].label}
          </Action>
        ))}
      </div>
      {chosen && (
        <form class="op-form" ref={form} onSubmit={confirm}>
          <p>
            {DIRECTIONS[chosen].warning} {course.paused && chosen !== "extend" && "This also ends the pause. "}It is
            logged as a deviation.
          </p>
          {chosen === "extend" && (
            <label class="op-field">
              Minutes
              <input
                type="number"
                required
                min={0.1}
                max={1440}
                step="any"
                value={minutes}
                onInput={(event) => setMinutes(event.currentTarget.value)}
              />
            </label>
          )}
          <label class="op-field">
            Reason (optional)
            <input maxLength={1000} value={reason} onInput={(event) => setReason(event.currentTarget.value)} />
          </label>
          <div class="op-inline">
            <button type="submit" class="cx-button cx-primary">
              Confirm: {DIRECTIONS[chosen].label.toLowerCase()}
            </button>
            <button type="button" class="cx-button" onClick={() => setChosen(null)}>
              Cancel
            </button>
          </div>
        </form>
      )}
    </>
  );
}
