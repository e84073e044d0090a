// Lets the instructor judge and change marks.

import { useEffect, useState } from "preact/hooks";
import { Button, Confirm } from "../assistant/procedure/Sheet";
import type { Board, Finished, Mark } from "../common/protocol";
import type { ClassConnection } from "./classConnection";
import { Marked, scoreSummary } from "./Feedback";

/** The instructor's marking: contests, what is to be judged, and every other mark. */
export function Marks({ classroom, board: { contests, finished } }: { classroom: ClassConnection; board: Board }) {
  const [student, setStudent] = useState("");
  const waiting = finished.filter(({ to_judge }) => to_judge > 0);
  const students = [...new Set(finished.map((attempt) => attempt.student))].sort((a, b) => a.localeCompare(b));
  return (
    <>
      {contests.map(({ student, drill, mark }) => (
        <details key={`${mark.session} ${mark.turn}`} class="tr-contest">
          <summary>
            {student} contests a mark in {drill}
          </summary>
          <Ruling classroom={classroom} mark={mark} />
        </details>
      ))}
      {waiting.length > 0 && (
        <details class="tr-contest" aria-label="To be judged">
          <summary>To be judged: {replies(waiting.reduce((sum, { to_judge }) => sum + to_judge, 0))}</summary>
          <p class="cx-small">Oz cannot tell whether these are right. They do not count as right until you say so.</p>
          {waiting.map((attempt) => (
            <AttemptMarks key={attempt.run} classroom={classroom} attempt={attempt} onlyWaiting />
          ))}
        </details>
      )}
      {finished.length > 0 && (
        <section aria-label="All marks">
          <div class="tr-row">
            <select
              class="cx-field"
              aria-label="See and change the marks of"
              value={student}
              onChange={(event) => setStudent(event.currentTarget.value)}
            >
              <option value="">See and change a student’s marks…</option>
              {students.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </div>
          {finished
            .filter((attempt) => attempt.student === student)
            .map((attempt) => (
              <AttemptMarks key={attempt.run} classroom={classroom} attempt={attempt} />
            ))}
        </section>
      )}
    </>
  );
}

const replies = (count: number): string => (count === 1 ? "1 reply" : `${count} replies`);
const keyOf = ({ session, turn, line }: Mark): string => `${session} ${turn} ${line}`;
const rule = (classroom: ClassConnection, mark: Mark, right: boolean, note = "") =>
  classroom.ask({ type: "regrade", session: mark.session, turn: mark.turn, line: mark.line, right, note });

function AttemptMarks({
  classroom,
  attempt,
  onlyWaiting,
}: {
  classroom: ClassConnection;
  attempt: Finished;
  onlyWaiting?: boolean;
}) {
  const [open, setOpen] = useState(false);
  const [marks, setMarks] = useState<Mark[] | null>(null);
  const [confirming, setConfirming] = useState(false);
  useEffect(() => {
    if (!open) return;
    void classroom.ask({ type: "show marks", run: attempt.run }).then((answer) => {
      if (answer?.marks) setMarks(answer.marks);
    });
  }, [open, attempt.changed]);
  const waiting = marks?.filter(({ right }) => right === null) ?? [];
  const acceptAll = () => {
    for (const mark of waiting) void rule(classroom, mark, true);
  };
  return (
    <details class="tr-attempt" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <bdi>{attempt.student}</bdi>, {attempt.drill}: {onlyWaiting ? replies(attempt.to_judge) : scoreSummary(attempt)}
      </summary>
      {open && !marks && <p class="cx-small">Loading…</p>}
      {open && marks && (
        <ol class="tr-marks">
          {(onlyWaiting ? waiting : marks).map((mark) => (
            <li key={keyOf(mark)}>
              <Ruling classroom={classroom} mark={mark} />
            </li>
          ))}
        </ol>
      )}
      {open && onlyWaiting && waiting.length > 1 && (
        <Button onPress={() => setConfirming(true)}>Count all {waiting.length} as right</Button>
      )}
      {confirming && (
        <Confirm
          question="You have read each of them."
          choices={[["Yes, they are right", acceptAll]]}
          onBack={() => setConfirming(false)}
        />
      )}
    </details>
  );
}

function Ruling({ classroom, mark }: { classroom: ClassConnection; mark: Mark }) {
  const [note, setNote] = useState(mark.note ?? "");
  const choice = (right: boolean, word: string) => (
    <Button onPress={() => rule(classroom, mark, right, note)}>
      {mark.right === right ? `Keep it ${word}` : `Count it as ${word}`}
    </Button>
  );
  return (
    <>
      <Marked mark={mark} />
      <div class="tr-row">
        <input
          class="cx-field"
          aria-label="Your note"
          placeholder="Your note, which the student sees"
          maxLength={5000}
          value={note}
          onInput={(event) => setNote(event.currentTarget.value)}
        />
        {choice(true, "right")}
        {choice(false, "wrong")}
      </div>
    </>
  );
}
