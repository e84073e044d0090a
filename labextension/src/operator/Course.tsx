import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Prose } from "../common/Prose";
import type { BlockView, CourseKit, CourseView, SessionView } from "../common/protocol";
import { TextBox } from "../common/TextBox";
import { Action, FocusBox } from "./Action";
import type { Desk } from "./desk";
import { duration, Waiting } from "./Waiting";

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
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

interface Props {
  desk: Desk;
  session: SessionView;
  course: CourseView;
}

/** Where the participant is, in one line. */
export function CourseLine({ desk, session, course }: Props) {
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
          {deadline ? <Waiting since={deadline} view={desk.view} down /> : duration((remaining_s ?? 0) * 1000)} left
        </span>
      )}
      {course.paused && <span class="op-pill cx-warn">Session paused</span>}
      {session.excluded && <span class="op-pill cx-calm">Excluded</span>}
      {course.deviations > 0 && (
        <span>{course.deviations === 1 ? "1 deviation" : `${course.deviations} deviations`}</span>
      )}
      {course.keys.length > 0 && session.status === "open" && (
        <small>The design fixes {course.keys.join(", ")}. A change is logged as a deviation.</small>
      )}
    </section>
  );
}

export function Steps({ desk, session, course, kit }: Props & { kit: CourseKit }) {
  return (
    <section class="op-aside op-toolkit op-steps" aria-label="Steps">
      {desk.view.role.value !== "observer" && course.directions.length > 0 && (
        <Directions key={`${session.id} ${course.page}`} desk={desk} session={session} course={course} />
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
    </section>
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

function Directions({ desk, course }: Props) {
  const [chosen, setChosen] = useState<Direction | null>(null);
  const [reason, setReason] = useState("");
  const [minutes, setMinutes] = useState("5");
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => form.current?.querySelector("input")?.focus(), [chosen]);
  const direct = (action: Direction) => {
    const added = action === "extend" ? Number(minutes) : null;
    if (!desk.command({ type: "direct", action, page: course.page, minutes: added, reason: reason.trim() || null }))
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

/** The channel in which the operator is openly a person. */
export function Researcher({ desk, session, kit }: { desk: Desk; session: SessionView; kit: CourseKit }) {
  const focusBox = useContext(FocusBox);
  const [field, list] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLOListElement>(null)];
  const text = desk.typed.value?.aside ?? "";
  useLayoutEffect(() => {
    if (desk.summoned) field.current?.focus();
  }, [desk.summons.value]);
  useLayoutEffect(() => list.current?.scrollTo(0, list.current.scrollHeight), [kit.asides.length]);
  const tell = () => text.trim() && desk.command({ type: "tell", text }) && desk.change({ aside: "" });
  const onKey = ({ key }: KeyboardEvent) => {
    if (key !== "Escape") return false;
    desk.aside.value = null;
    focusBox();
    return true;
  };
  return (
    <section class="op-aside op-notes op-holding" aria-label="As the researcher">
      <div class="op-aside-bar">
        <span>{session.id} sees these as from the researcher, apart from the chat.</span>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it. */}
      <ol ref={list} tabIndex={0} aria-label="So far" aria-live="polite">
        {kit.asides.map((aside, at) => (
          <li key={`${aside.time} ${at}`}>
            <time dateTime={aside.time}>{clock.format(new Date(aside.time))}</time>{" "}
            <b>{aside.operator ?? session.id}</b> <span dir="auto">{aside.text}</span>
          </li>
        ))}
      </ol>
      {desk.view.role.value !== "observer" && session.status !== "withdrawn" && (
        <div class="cx-composer">
          <TextBox
            name="As the researcher"
            placeholder={`To ${session.id}, as yourself`}
            text={text}
            field={field}
            onText={(aside) => desk.change({ aside })}
            onSend={tell}
            onKey={onKey}
          />
          <button type="button" class="cx-button" onClick={tell}>
            Tell
          </button>
        </div>
      )}
    </section>
  );
}
