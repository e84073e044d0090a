// Draws a plan and action cards, the same for the participant and the operator.

import type { ComponentChildren } from "preact";
import { useWords } from "../language/context";
import type { WordKey } from "../language/words";
import { Icon, type IconName } from "./Icon";
import type { Card, PlanStep } from "./protocol";
import "./work.css";

/** For each kind of card: its icon, and its words as asked, under way and done. */
const WORDS: Record<Card["kind"], [IconName, WordKey, WordKey, WordKey]> = {
  read: ["file", "read_asked", "read_running", "read_done"],
  list: ["file", "list_asked", "list_running", "list_done"],
  search: ["search", "search_asked", "search_running", "search_done"],
  edit: ["pencil", "edit_asked", "edit_running", "edit_done"],
  move: ["pencil", "move_asked", "move_running", "move_done"],
  delete: ["pencil", "delete_asked", "delete_running", "delete_done"],
  command: ["prompt", "command_asked", "command_running", "command_done"],
  tool: ["spark", "tool_asked", "tool_running", "tool_done"],
};
const ANSWERS = { asked: "needs_permission", allowed: "allowed", denied: "denied", unanswered: "no_answer" } as const;
/** The subjects that are not a name or a command. */
const IN_NOTEBOOK = new Map<string, WordKey>([
  ["notebook", "subject_notebook"],
  ["cell", "subject_cell"],
  ["new cell", "subject_new_cell"],
]);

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
  const t = useWords();
  if (!plan.length && !cards.length) return null;
  const current = working ? plan.findIndex(({ done }) => !done) : -1;
  return (
    <div class="cx-work">
      {plan.length > 0 && (
        <ol class="cx-plan" aria-label={t("plan")}>
          {plan.map(({ text, done }, at) => (
            <li key={at} class={done ? "cx-done" : undefined} aria-current={at === current ? "step" : undefined}>
              <Icon name={done ? "check" : "ring"} />
              <span dir="auto">{text}</span>
              {done && <span class="cx-unseen">{t("step_done")}</span>}
            </li>
          ))}
        </ol>
      )}
      {cards.length > 0 && (
        <ul class="cx-actions" aria-label={t("actions")}>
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
  const t = useWords();
  const { kind, subject, output, status, permission } = card;
  const [icon, bare, running, done] = WORDS[kind];
  const asking = permission === "asked";
  // Of all that fail, only a command has still been carried out.
  const happened = status === "ok" || (status === "error" && kind === "command");
  const verb = happened ? done : status === "running" && !asking ? running : bare;
  const key = IN_NOTEBOOK.get(subject);
  const what = subject ? (
    <code dir="ltr" translate={false}>
      {key ? t(key) : subject}
    </code>
  ) : (
    kind === "tool" && t("subject_tool")
  );
  const refused = permission === "denied" || permission === "unanswered";
  const marks = [
    permission && t(ANSWERS[permission]),
    status === "error" && t("failed"),
    status === "stopped" && !refused && t("stopped"),
  ];
  return (
    <li class={`cx-action cx-action-${asking ? "asking" : status}`}>
      <div class="cx-action-line">
        <Icon name={icon} />
        <span class="cx-action-what">{t.around(verb, { subject: what })}</span>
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
