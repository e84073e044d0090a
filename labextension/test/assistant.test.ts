import { expect, test, vi } from "vitest";
import { openChat } from "../src/assistant/api";
import { ChatStore } from "../src/assistant/chatStore";
import { ADDRESS, chat, everythingStored, message, Wire } from "./wire";

function open(first = chat({ fresh: true })) {
  const store = new ChatStore(openChat(ADDRESS), ADDRESS.key);
  return { store, wire: Wire.last.accept(first) };
}

const texts = (store: ChatStore) => store.timeline.entries.value.map(({ item }) => item.value.text);

test("messages are kept in order of id, and a fresh frame replaces them", () => {
  const { store, wire } = open();
  wire.say(chat({ messages: [message(3, "c")] })).say(chat({ messages: [message(1, "a"), message(3, "C")] }));
  expect(texts(store)).toEqual(["a", "C"]);
  wire.say(chat({ fresh: true, messages: [message(9, "z")] }));
  expect(texts(store)).toEqual(["z"]);
});

test("a streamed piece notifies only its own row, among ten thousand", () => {
  const { store, wire } = open(chat({ fresh: true, messages: Array.from({ length: 1e4 }, (_, n) => message(n, "x")) }));
  const notified = vi.fn();
  store.timeline.entries.subscribe(notified);
  for (const { item } of store.timeline.entries.value) item.subscribe(notified);
  notified.mockClear();
  wire.say(chat({ messages: [message(9999, "xy")] }));
  expect(notified.mock.calls).toMatchObject([[{ text: "xy" }]]);
});

test("a sent message shows once, even if its ack never comes", () => {
  const { store, wire } = open();
  store.type("hello");
  store.send();
  expect(store.state.value.sending).toMatchObject([{ text: "hello" }]);
  wire.say(chat({ position: 1, messages: [message(1, "hello", { ref: wire.requests[0]?.id })] }));
  expect([store.state.value.sending, texts(store)]).toEqual([[], ["hello"]]);
  expect(wire.cut().accept(chat()).sent).toMatchObject([{ type: "hello", position: 1 }]);
});

test("a refused message goes back in the box, ahead of what was typed since", () => {
  const { store, wire } = open();
  store.type("first");
  store.send();
  store.type("second");
  wire.refuse("Not now.");
  expect([store.text.value, store.problem.value]).toEqual(["first\n\nsecond", "Not now."]);
});

test("blank text is not sent, and other text is sent exactly as typed", () => {
  const { store, wire } = open();
  for (const text of [" \n", "  x = 1;\n"]) {
    store.type(text);
    store.send();
  }
  expect(wire.requests).toMatchObject([{ text: "  x = 1;\n" }]);
});

test("typed text outlives a reload, but not the session", () => {
  open().store.type("half a thought");
  const { store, wire } = open();
  expect(store.text.value).toBe("half a thought");
  wire.say(chat({ ended: true }));
  expect(everythingStored()).toBe("");
});

test("a late listener is given the history, and hears nothing once removed", () => {
  const { store, wire } = open(chat({ fresh: true, messages: [message(1, "a")] }));
  const heard = vi.fn();
  store.chat.on("messages", heard)();
  wire.say(chat({ messages: [message(2, "b")] }));
  expect(heard.mock.calls).toMatchObject([[{ fresh: true, messages: [{ text: "a" }] }]]);
});
