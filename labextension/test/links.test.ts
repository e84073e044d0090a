import { expect, test } from "vitest";
import { withSeat } from "../src/common/links";
import { addressOf } from "../src/docks/frame";

const [PAGE, PIN] = ["https://10.0.0.2:24816/chat/", "c".repeat(32)];

test("a participant's own link keeps the open link's pin, and not the recruiter's id", () => {
  expect(withSeat(`${PAGE}#aa-${PIN}?id=x-1`, "bb")).toBe(`${PAGE}#bb-${PIN}`);
  expect(withSeat("#aa?id=x-1", "bb")).toBe("#bb");
});

test("two links with one pin do not share their unsent text", () => {
  const keyOf = (digit: string) => addressOf("/oz/", "assistant", { link: `${PAGE}#${digit.repeat(32)}-${PIN}` }).key;
  expect(keyOf("a")).not.toBe(keyOf("b"));
});
