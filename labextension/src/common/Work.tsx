// Draws a plan and action cards, the same for the participant and the operator.

import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./Icon";
import type { Card, PlanStep } from "./protocol";
import "./work.css";

/** For each kind of card: its icon, and its verb as asked, under way and done. */
const WORDS: Record<Card["kind"], [IconName, string, string, string]> = {
  read: ["file", "Read", "Reading", "Read"],
  list: ["file", "List", "Listing", "Listed"],
  search: ["search", "Search for", "Searching for", "Searched for"],
  edit: ["pencil", "Edit", "Editing", "Edited"],
  move: ["pencil", "Move", "Moving", "Moved"],
  delete: ["pencil", "Delete", "Deleting", "Deleted"],
  command: ["prompt", "Run", "Running", "Ran"],
  tool: ["spark", "Use", "Using", "Used"],
};
const ANSWERS = { asked: "Needs permission", allowed: "Allowed", denied: "Denied", unanswered: "No answer" };

interface Props {
  plan: readonly PlanStep[];
  cards: readonly Card[];
  /** Whether the first open step is being worked on. */
  working?: boolean;
  /** Draws what goes under a card that asks for permission. */
  answer?(request: string): ComponentChildren;
}

/** A turn's plan, and then its cards. */
export function Work({ plan, cards, working = false, answer }: Props) {
  if (!plan.length && !cards.length) return null;
  const current = working ? plan.findIndex(({ done }) => !done) : -1;
  return (
    <div class="cx-work">
      {plan.length > 0 && (
        <ol class="cx-plan" aria-label="Plan">
          {plan.map(({ text, done }, at) => (
            <li key={at} class={done ? "cx-done" : undefined} aria-current={at === current ? "step" : undefined}>
              <Icon name={done ? "check" : "ring"} />
              <span dir="auto">{text}</span>
              {done && <span class="cx-unseen">, done</span>}
            </li>
          ))}
        </ol>
      )}
      {cards.length > 0 && (
        <ul class="cx-actions" aria-label="Actions">
          {cards.map((card, at) => (
            <ActionCard key={at} card={card}>
              {card.request !== null && answer?.(card.request)}
            </ActionCard>
          ))}
        </ul>
      )}
    </div>
  );
}

function ActionCard({ card, children }: { card: Card; children: ComponentChildren }) {
  const { kind, subject, output, status, permission } = card;
  const [icon, bare, running, done] = WORDS[kind];
  const asking = permission === "asked";
  // Of all that fail, only a command has still been carried out.
  const happened = status === "ok" || (status === "error" && kind === "command");
  const verb = happened ? done : status === "running" && !asking ? running : bare;
  const refused = permission === "denied" || permission === "unanswered";
  const marks = [
    permission && ANSWERS[permission],
    status === "error" && "Failed",
    status === "stopped" && !refused && "Stopped",
  ];
  return (
    <li class={`cx-action cx-action-${asking ? "asking" : status}`}>
      <div class="cx-action-line">
        <Icon name={icon} />
        <span class="cx-action-what">
          {verb}{" "}
          {subject ? (
            <code dir="ltr" translate={false}>
              {subject}
            </code>
          ) : (
            kind === "tool" && "a tool"
          )}
        </span>
        {marks.some(Boolean) && <small>{marks.filter(Boolean).join(" · ")}</small>}
      </div>
      {output && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
        <pre dir="ltr" translate={false} tabIndex={0}>
          {output}
        </pre>
      )}
      {children}
    </li>
  );
}
