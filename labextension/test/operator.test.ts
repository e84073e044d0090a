import { h, render } from "preact";
import { expect, test } from "vitest";
import type { TurnView } from "../src/common/protocol";
import { duration } from "../src/operator/controls/Clock";
import { OperatorStore } from "../src/operator/operatorStore";
import { ReplyPreview } from "../src/operator/reply/ReplyPreview";
import { backstage, ready, session, turn } from "./backstage";
import { ADDRESS, everythingStored, parts, Wire } from "./wire";

function open(...turns: TurnView[]) {
  const store = new OperatorStore(ADDRESS);
  const wire = Wire.last.accept(backstage({ sessions: [session("A"), session("B")], fresh: true, turns }));
  const send = (text: string) => {
    store.editor.type(text);
    store.sender.send();
  };
  return { store, wire, send };
}

test("quick replies go to one open turn after another, and then unprompted", () => {
  const { wire, send } = open(turn(1), turn(2));
  for (const text of ["one", "two", "three"]) send(text);
  expect(wire.requests).toMatchObject([{ turn: 1 }, { turn: 2 }, { unprompted: true, session: "A" }]);
});

test("text does not slide to the next turn when its own closes, and is kept", () => {
  const { store, wire } = open(turn(1));
  store.editor.type("for the first");
  store.sender.send();
  wire.say(backstage({ turns: [turn(1, { status: "answered" }), turn(2)] }));
  wire.refuse("Turn 1 is answered.");
  expect(wire.requests).toMatchObject([{ turn: 1 }]);
  expect([store.box.text.value, store.target.aim.value?.turn, store.target.closed.value]).toEqual([
    "for the first",
    1,
    true,
  ]);
  expect(store.commands.problem.value).toContain("Turn 1 is answered.");
});

test("an edit of a turn that has closed can be moved on to the next, as the operator's own words", () => {
  const first = turn(1, { attempts: [ready(1, "draft")] });
  const { store, wire } = open(first);
  store.editor.edit(first, ready(1, "draft"));
  wire.say(backstage({ turns: [turn(1, { status: "stopped" }), turn(2)] }));
  expect(store.target.closed.value).toBe(true);
  store.editor.moveOn();
  store.sender.send();
  expect(wire.requests).toMatchObject([{ type: "reply", turn: 2, text: "draft" }]);
});

test("a merge covers only the turns that the operator saw", () => {
  const { store, wire, send } = open(turn(1), turn(2));
  store.target.aimAt({ turn: 2, merge: true });
  wire.say(backstage({ turns: [turn(3)] }));
  send("both");
  expect(wire.requests).toMatchObject([{ turn: 2, merge: true }]);
  expect(store.target.aim.value).toEqual({ turn: 3, merge: false });
});

test("an edit names the attempt that it began from, and gives typed text back afterwards", () => {
  const first = turn(1, { attempts: [ready(1, "draft")] });
  const { store, wire, send } = open(first);
  store.editor.type("my own words");
  store.editor.edit(first, ready(1, "draft"));
  wire.say(backstage({ turns: [turn(1, { attempts: [ready(1, "draft"), ready(2, "newer")] })] }));
  expect(store.box.text.value).toBe("draft");
  send("draft, edited");
  expect(wire.requests).toMatchObject([{ type: "approve", turn: 1, attempt: 1, text: "draft, edited" }]);
  expect(store.box.text.value).toBe("my own words");
  wire.refuse("Outdated.");
  expect([store.box.text.value, store.box.typed.value?.edit]).toEqual(["draft, edited\n\nmy own words", null]);
});

test("a refused edit of a draft that still stands is still an edit", () => {
  const first = turn(1, { attempts: [ready(1, "draft")] });
  const { store, wire, send } = open(first);
  store.editor.edit(first, ready(1, "draft"));
  send("better");
  wire.refuse("The disk is full.");
  expect(store.box.typed.value?.edit).toMatchObject({ attempt: 1, text: "better" });
});

test("the part of a draft that was already shown cannot be edited", () => {
  const first = turn(1, { shown: parts("Seen. "), attempts: [ready(1, "Seen. Unseen.")] });
  const { store, wire, send } = open(first);
  store.editor.edit(first, ready(1, "Seen. Unseen."));
  expect(store.box.text.value).toBe("Unseen.");
  send("Changed.");
  expect(wire.requests).toMatchObject([{ text: "Seen. Changed." }]);
});

const CUT = { shown: parts("Try:\n```python\nx = so"), separator: "\n```\n\n" };

test("a preview joins the box to the shown text as the server says it will", () => {
  const draft = ready(1, "Try:\n```python\nx = sorted(y)");
  const first = turn(1, { ...CUT, attempts: [draft] });
  const { store, wire } = open(first);
  const preview = () => {
    const page = document.createElement("div");
    render(h(ReplyPreview, { store, session: session("A") }), page);
    return ["code", "p"].map((tag) => [...page.querySelectorAll(tag)].map((each) => each.textContent?.trim()));
  };
  store.box.previewing.value = true;
  store.editor.type("No.");
  expect(preview()).toEqual([["x = so"], ["Try:", "No."]]);
  store.editor.edit(first, draft);
  expect(preview()).toEqual([["x = sorted(y)"], ["Try:"]]);
  store.editor.type("me(y)");
  expect(preview()).toEqual([["x = some(y)"], ["Try:"]]);
  store.sender.send();
  expect(wire.requests.at(-1)).toMatchObject({ type: "approve", text: "Try:\n```python\nx = some(y)" });
});

test("undo puts back only the operator's own words", () => {
  const whole = parts("Try:\n```python\nx = so\n```\n\nNo.");
  const first = turn(1, {
    ...CUT,
    outgoing: { parts: whole, starts_at: "", begun: false, attempt: null, merge: false },
  });
  const { store, wire } = open(first);
  store.restoreUnsent.undo(first);
  wire.say({ type: "ack", id: wire.requests[0]?.id ?? "" });
  expect(store.box.text.value).toBe("No.");
});

test("typed text stays with its session through a switch and a reload, until a withdrawal", () => {
  const { store } = open(turn(1));
  store.editor.type("for A");
  store.watch("B");
  expect(store.box.text.value).toBe("");
  const reloaded = open(turn(1));
  expect(reloaded.store.box.text.value).toBe("for A");
  reloaded.wire.say(backstage({ sessions: [session("A", { status: "withdrawn" })] }));
  expect([reloaded.store.box.text.value, reloaded.store.view.timeline.entries.value]).toEqual(["", []]);
  expect(everythingStored()).not.toContain("for A");
});

test("refused text returns to the session that it was for", () => {
  const { store, wire, send } = open(turn(1));
  send("for A");
  store.watch("B");
  wire.refuse("No.");
  expect([store.box.text.value, store.commands.problem.value]).toEqual(["", null]);
  store.watch("A");
  expect(store.box.text.value).toBe("for A");
});

test("turns of the session watched before never show under the new one", () => {
  const { store, wire } = open(turn(1));
  store.watch("B");
  wire.say(backstage({ position: 5, watching: "A", turns: [turn(2)] }));
  expect([store.view.watching.value, store.view.openTurns.value]).toEqual(["B", []]);
  expect(wire.cut().accept({ type: "pong" }).sent).toMatchObject([{ watch: "B", position: 0 }]);
});

test("sessions are sorted by who waits, and the recipient stays the same", () => {
  const { store, wire } = open();
  const since = (second: number) => new Date(second * 1000).toISOString();
  const sessions = [
    session("B", { need: "reply", waiting_since: since(3) }),
    session("C", { need: "review", waiting_since: since(2) }),
    session("D", { waiting_since: since(1) }),
    session("0", { status: "completed" }),
  ];
  wire.say(backstage({ sessions }));
  expect(store.view.byUrgency.value.map(({ id }) => id)).toEqual(["C", "B", "D", "A", "0"]);
  expect(store.view.watching.value).toBe("A");
});

test("a reset clears the conversation, as it does the participant's", () => {
  const { store, wire } = open(turn(1, { input_tokens: 5 }));
  wire.say(backstage({ sessions: [session("A", { chat: 2 })], turns: [turn(1, { status: "unanswered" })] }));
  expect([store.view.timeline.entries.value, store.view.openTurns.value]).toEqual([[], []]);
});

test("waiting times follow the server's clock", () => {
  const { store, wire } = open();
  wire.say(backstage({ now: new Date(Date.now() - 180_000).toISOString() }));
  expect(store.view.clockOffset.value).toBe(-180_000);
  expect([-5, 61_900, 3_725_000].map(duration)).toEqual(["0:00", "1:01", "1:02:05"]);
});
