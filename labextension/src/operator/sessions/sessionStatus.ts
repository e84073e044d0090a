// Puts a session's status in words.

import type { SessionView } from "../../common/protocol";

const NEEDS = {
  reply: ["Needs a reply", "cx-warn"],
  review: ["Needs review", "cx-warn"],
  rescue: ["Needs rescue", "cx-bad"],
  permission: ["Needs approval", "cx-bad"],
  setup: ["Waiting for setup", "cx-bad"],
  completion: ["Wants a completion", "cx-warn"],
  aside: ["Asks the researcher", "cx-warn"],
} as const;
const ENDINGS = { completed: "Ended", abandoned: "Abandoned", withdrawn: "Withdrawn" };

/** A session's state in two or three words, and its tone. */
export function sessionStatus(session: SessionView): readonly [words: string, tone: string] {
  if (session.status !== "open" && session.need !== "aside") return [ENDINGS[session.status], "cx-calm"];
  if (session.need) return NEEDS[session.need];
  if (session.course?.step === "waiting room") return ["In the waiting room", "cx-warn"];
  if (session.waiting_since) return ["Agent drafting", "op-backstage"];
  return session.agent.status === "failed" ? ["Agent failed", "cx-bad"] : ["Not waiting", "cx-calm"];
}
