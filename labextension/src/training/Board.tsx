// The instructor's board.

import { useEffect, useState } from "preact/hooks";
import { Button, Confirm } from "../assistant/procedure/Sheet";
import { Banner, Blank } from "../common/Panel";
import type { Board, Manage, StudentPlace } from "../common/protocol";
import { duration } from "../operator/controls/Clock";
import type { ClassConnection } from "./classConnection";
import { Embedded } from "./Embedded";
import { percent } from "./Feedback";
import { Marks } from "./Marks";

const STUCK_MS = 60_000;

interface Props {
  classroom: ClassConnection;
  board: Board;
}

export function BoardPage({ classroom, board }: Props) {
  const [student, setLooking] = useState<string | null>(null);
  const looking = board.places.find(({ name }) => name === student) ?? null;
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const { address } = classroom;
  const present = board.places.filter(({ absent }) => !absent);
  const waited = ({ waiting_since }: StudentPlace) =>
    waiting_since ? Date.now() + classroom.clockOffset - Date.parse(waiting_since) : null;
  const stuck = (place: StudentPlace) => !board.paused && (waited(place) ?? 0) > STUCK_MS;
  const rooms = [...new Set(board.places.map(({ room }) => room))].sort((a, b) => (a ?? 1e9) - (b ?? 1e9));
  return (
    <>
      {board.warning && <Banner tone="bad">{board.warning}</Banner>}
      <div class="tr-bar">
        <b>{looking ? `Looking in on ${looking.name}` : "Class board"}</b>
        <span class="tr-wide">
          {present.filter(({ online }) => online).length} of {present.length} online · {present.filter(stuck).length}{" "}
          stuck
          {board.round > 0 && ` · round ${board.round}`}
          {board.paused && <b> · paused</b>}
        </span>
        {looking && <Button onPress={() => setLooking(null)}>Back to the board</Button>}
      </div>
      {looking && !looking.session && <Blank icon="talk" title={`${looking.name} is in no round just now`} />}
      {looking?.session && (
        <Embedded
          key={looking.run}
          address={{
            ...address,
            hello: { ...address.hello, board: false, part: "observer", session: looking.session },
            key: `${address.key}:in`,
          }}
        />
      )}
      <div class="tr-board" hidden={looking !== null}>
        {board.mistakes.map((mistake) => (
          <Banner key={mistake} tone="warn">
            A drill is left out until you correct it and reload this page. {mistake}
          </Banner>
        ))}
        <Controls classroom={classroom} board={board} />
        <Marks classroom={classroom} board={board} />
        {!board.places.length && (
          <Blank icon="talk" title="No students yet">
            They appear here once they are seated from a roster, or on a Hub when they first open the service.
          </Blank>
        )}
        <div class="tr-rooms">
          {rooms.map((room) => (
            <section key={room} aria-label={room === null ? "Training alone" : `Room ${room}`}>
              <b>{room === null ? "Training alone" : `Room ${room}`}</b>
              {board.places
                .filter((place) => place.room === room)
                .map((place) => (
                  <StudentRow
                    key={place.name}
                    classroom={classroom}
                    place={place}
                    waited={waited(place)}
                    stuck={stuck(place)}
                    look={() => setLooking(place.name)}
                  />
                ))}
            </section>
          ))}
        </div>
      </div>
    </>
  );
}

function Controls({ classroom, board }: Props) {
  const [drill, setDrill] = useState(board.drills[0]?.name ?? "");
  const [[level, setLevel], [brief, setBrief], [message, setMessage]] = [
    useState("manual"),
    useState(""),
    useState(""),
  ];
  const [speed, setSpeed] = useState(1);
  const [pending, setPending] = useState<[label: string, action: () => void] | null>(null);
  const manage = (action: Manage["action"], text = "") => classroom.ask({ type: "manage", action, text });
  const seated = board.places.filter(({ room }) => room !== null);
  const offline = seated.filter(({ online, absent }) => !online && !absent);
  const busy = seated.filter(({ role }) => role).length;
  const ending = (label: string, action: () => void) => (
    <Button busy={classroom.busy} onPress={() => (busy ? setPending([`${label} now`, action]) : action())}>
      {label}
    </Button>
  );
  const broadcast = async (event: Event) => {
    event.preventDefault();
    if (await manage("broadcast", message)) setMessage("");
  };
  return (
    <>
      <div class="tr-row">
        <select
          class="cx-field"
          aria-label="Drill"
          value={drill}
          onChange={(event) => setDrill(event.currentTarget.value)}
        >
          {board.drills.map(({ name, title, difficulty }) => (
            <option key={name} value={name}>
              {title} ({difficulty})
            </option>
          ))}
        </select>
        <select
          class="cx-field tr-narrow"
          aria-label="Pace"
          value={speed}
          onChange={(event) => setSpeed(Number(event.currentTarget.value))}
        >
          {[0.5, 1, 2, 4].map((each) => (
            <option key={each} value={each}>
              Pace × {each}
            </option>
          ))}
        </select>
        {ending("Start the drill", () => classroom.ask({ type: "start drill", drill, speed }))}
      </div>
      <div class="tr-row">
        <input
          class="cx-field"
          aria-label="Brief"
          placeholder="What the participants should try to do"
          value={brief}
          onInput={(event) => setBrief(event.currentTarget.value)}
        />
        <select
          class="cx-field tr-narrow"
          aria-label="Level"
          value={level}
          onChange={(event) => setLevel(event.currentTarget.value)}
        >
          <option value="manual">By hand</option>
          <option value="review">Review drafts</option>
          <option value="veto">Veto drafts</option>
        </select>
        {ending("Next round", () => classroom.ask({ type: "start round", brief, settings: { level } }))}
      </div>
      <form class="tr-row" onSubmit={broadcast}>
        <input
          class="cx-field"
          aria-label="Message to everybody"
          placeholder="A message to everybody"
          required
          value={message}
          onInput={(event) => setMessage(event.currentTarget.value)}
        />
        <button type="submit" class="cx-button">
          Broadcast
        </button>
      </form>
      {board.told && (
        <div class="tr-row">
          <span dir="auto">On every page: “{board.told}”</span>
          <Button onPress={() => manage("take down")}>Take it down</Button>
        </div>
      )}
      <div class="tr-row">
        <Button primary={board.paused} onPress={() => manage(board.paused ? "resume" : "pause")}>
          {board.paused ? "Resume all" : "Pause all"}
        </Button>
        {busy > 0 && ending("End for all", () => manage("end"))}
        {offline.length > 0 && (
          <Button onPress={() => offline.map(({ name }) => manage("absent", name))}>
            Mark {offline.length} offline as absent
          </Button>
        )}
        <Button onPress={() => classroom.download("gradebook", ".csv")}>Gradebook (CSV)</Button>
        <Button onPress={() => classroom.download("gradebook", ".xlsx")}>Gradebook (Excel)</Button>
      </div>
      {pending && (
        <Confirm
          question={`That ends what ${busy === 1 ? "1 student is" : `${busy} students are`} doing.`}
          choices={[pending]}
          onBack={() => setPending(null)}
        />
      )}
    </>
  );
}

interface StudentProps {
  classroom: ClassConnection;
  place: StudentPlace;
  waited: number | null;
  stuck: boolean;
  look(): void;
}

function StudentRow({ classroom, place, waited, stuck, look }: StudentProps) {
  const [resetting, setResetting] = useState(false);
  const { name, absent, online, role } = place;
  const manage = (action: Manage["action"]) => void classroom.ask({ type: "manage", action, text: name });
  const [status, tone] = absent
    ? [online ? "absent, but online" : "absent", online ? "cx-warn" : "cx-calm"]
    : !online
      ? ["offline", "cx-bad"]
      : waited === null
        ? ["online", "tr-right"]
        : [`${stuck ? "stuck" : "waiting"} ${duration(waited)}`, stuck ? "cx-bad" : "cx-warn"];
  const action = (label: string, onClick: () => void) => (
    <button type="button" class="cx-plain" aria-label={`${label}: ${name}`} onClick={onClick}>
      {label}
    </button>
  );
  return (
    <div class="tr-student">
      <span dir="auto">{name}</span> <span class={`op-pill ${tone}`}>{status}</span>
      <small>
        {[
          role,
          place.doing,
          place.score !== null && `last score ${percent(place.score)}`,
          place.to_judge > 0 && `${place.to_judge} to be judged`,
          place.trouble,
        ]
          .filter(Boolean)
          .join(" · ")}
      </small>
      <div>
        {role === "operator" && action("Look in", look)}
        {role === "operator" && action("Reset", () => setResetting(true))}
        {place.room !== null &&
          action(absent ? "Mark present" : "Mark absent", () => manage(absent ? "present" : "absent"))}
      </div>
      {resetting && (
        <Confirm
          question="It starts afresh."
          choices={[["Reset now", () => manage("reset")]]}
          onBack={() => setResetting(false)}
        />
      )}
    </div>
  );
}
