import { expect, test, vi } from "vitest";
import { MAX_TEXT } from "../src/common/protocol";
import { Socket } from "../src/common/socket";
import { ADDRESS, chat, Wire } from "./wire";

function open() {
  const client = { resume: vi.fn(() => ({ position: 7 })), receive: vi.fn(), answered: vi.fn() };
  return { socket: new Socket(ADDRESS, client), client };
}

test("it comes back by itself and resumes from its position", () => {
  const { socket } = open();
  const second = Wire.last.accept(chat()).cut();
  expect(socket.connection.value.state).toBe("offline");
  second.accept(chat());
  expect(second.sent).toEqual([
    { type: "hello", seat: "token", position: 7, patches: true, clock: expect.any(String) },
  ]);
  expect(socket.connection.value.state).toBe("online");
});

test("the wait between tries grows, up to three seconds", () => {
  open();
  const waits = Array.from({ length: 8 }, () => {
    const before = Date.now();
    Wire.last.cut();
    return Date.now() - before;
  });
  expect(waits[0]).toBeLessThanOrEqual(200);
  expect(waits[7]).toBeGreaterThan(2000);
  expect(Math.max(...waits)).toBeLessThanOrEqual(3000);
});

test("only unanswered requests are sent again, in order and with the same ids", () => {
  const { socket } = open();
  const first = Wire.last.accept(chat());
  socket.request({ type: "send", text: "answered" });
  first.ack();
  socket.request({ type: "send", text: "lost" });
  const second = first.cut();
  socket.request({ type: "send", text: "typed offline" });
  second.accept(chat());
  expect(second.requests).toEqual([first.requests[1], expect.objectContaining({ text: "typed offline" })]);
});

test("held messages keep their order behind the edits, through a cut, and are kept for a reload", async () => {
  const { socket } = open();
  const first = Wire.last.accept(chat());
  const collected = Promise.resolve();
  socket.holdUntil(collected);
  socket.request({ type: "send", text: "one" });
  socket.request({ type: "send", text: "two" });
  socket.request({ type: "edit files", id: "edit", files: {} });
  expect(open().socket.outbox.requests.value).toMatchObject([{ text: "one" }, { text: "two" }]);
  expect(first.requests).toMatchObject([{ id: "edit" }]);
  const second = first.cut().accept(chat());
  await collected;
  expect(second.requests).toMatchObject([{ id: "edit" }, { text: "one" }, { text: "two" }]);
});

test("an unanswered request outlives a reload", () => {
  const { socket } = open();
  const before = Wire.last.accept(chat());
  socket.request({ type: "send", text: "hello" });
  socket.close();
  open();
  expect(Wire.last.accept(chat()).requests).toEqual(before.requests);
});

test("a link that has gone silent is pinged, then replaced", () => {
  open();
  const first = Wire.last.accept(chat());
  vi.advanceTimersToNextTimer();
  expect(first.sent.at(-1)).toEqual({ type: "ping" });
  first.say({ type: "pong" });
  vi.advanceTimersByTime(9000);
  expect(first.closed).toBe(false);
  vi.advanceTimersByTime(2000);
  expect(first.closed).toBe(true);
  expect(Wire.all).toHaveLength(2);
});

test("a denial is final, and refuses what was waiting", () => {
  const { socket, client } = open();
  socket.request({ type: "send", text: "hello" });
  Wire.last.accept({ type: "denied", message: "No.", retry: false, key: null });
  vi.advanceTimersByTime(60_000);
  expect(Wire.all).toHaveLength(1);
  expect(client.answered.mock.calls[0]).toMatchObject([{ text: "hello" }, { type: "refused", message: "No." }]);
  expect(() => socket.request({ type: "stop" })).toThrow("No.");
});

test("a denial with retry keeps the requests and tries again", () => {
  const { socket } = open();
  socket.request({ type: "send", text: "hello" });
  Wire.last.accept({ type: "denied", message: "Starting.", retry: true, key: null });
  expect(socket.connection.value).toEqual({ state: "offline", reason: "Starting." });
  vi.advanceTimersToNextTimer();
  expect(Wire.last.accept(chat()).requests).toMatchObject([{ text: "hello" }]);
});

test("a closed socket stays closed", () => {
  open().socket.close();
  vi.advanceTimersByTime(60_000);
  expect(Wire.all.map(({ closed }) => closed)).toEqual([true]);
});

test("lone surrogates are replaced, and nothing else is", () => {
  const { socket } = open();
  Wire.last.accept(chat());
  socket.request({ type: "send", text: "a\ud83d 😀 \\ud83d \\\udc00", data: { "\udc00": 1 } });
  expect(Wire.last.requests).toMatchObject([{ text: "a\ufffd 😀 \\ud83d \\\ufffd", data: { "\ufffd": 1 } }]);
});

test("the limit counts characters as the server does, and nothing over it is queued", () => {
  const { socket } = open();
  socket.request({ type: "send", text: "😀".repeat(MAX_TEXT) });
  expect(() => socket.request({ type: "send", text: "x".repeat(MAX_TEXT + 1) })).toThrow(/200,001.*200,000/);
  expect(() => socket.request({ type: "send", text: "", data: "x".repeat(5e6).split("y") })).toThrow("too large");
  expect(socket.outbox.requests.value).toHaveLength(1);
});

test("it works where the browser refuses storage", () => {
  vi.stubGlobal("sessionStorage", undefined);
  const { socket } = open();
  socket.request({ type: "send", text: "hello" });
  expect(Wire.last.accept(chat()).requests).toMatchObject([{ text: "hello" }]);
});
