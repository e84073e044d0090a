// The pane that lists the keyboard shortcuts.

import { type Shortcut, signOf } from "./shortcuts";

const row = (shortcut: Shortcut, words: string) => [signOf(shortcut), words] as const;

const GROUPS = {
  "A draft": [
    row("proceed", "In the empty box: approve it, or continue its stages"),
    row("approve", "Send it now, even if it is held"),
    row("edit", "In the empty box: edit it"),
    row("reject", "Reject it, and get another"),
    row("notes", "Send it back with a note"),
    row("halt", "Stop a veto’s clock"),
  ],
  "Your own words": [
    ["↵", "Send. Shift ↵ breaks the line"],
    ["/", "In the empty box: canned replies. Then a digit, or search and ↵"],
    ["Tab", "The next slot of a canned reply"],
    row("expand", "Have the backend write them out"),
    row("preview", "Preview"),
    row("project", "Open the project’s files, to change them"),
    row("play", "Show the next step of a prepared change"),
    row("save", "Save them, or the last reply, as canned"),
    row("fault", "Tick the planned fault"),
    row("undo", "Undo a reply that has not begun"),
  ],
  "Plans and cards": [
    row("product", "Open or close the forms for the tools of the participant’s own product"),
    row("activity", "Open or close Activity. ↵ in a field shows the plan or the card"),
    row("tick", "Tick off the next step"),
    row("ask", "Ask the participant: an agent’s request, or else the card in Activity"),
  ],
  Stages: [
    [`${signOf("candidate1")}…6`, "Pick a candidate. Also ← → in the empty box"],
    row("hold", "Hold"),
    row("skip", "Skip this stage"),
    row("rerun", "Re-run this stage"),
  ],
  "Turns and sessions": [
    row("session", "The next session that needs you"),
    row("turn", "The next open turn"),
    row("claim", "Claim the turn, or release it"),
    row("stop", "Stop the turn"),
    row("pause", "Pause or resume"),
    row("move", "Confirm a proposed change of level"),
    row("note", "Take a note"),
    row("chat", "Chat with the other operators"),
    row("keys", "This list"),
  ],
};

/** Lists every shortcut. */
export function KeyList() {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
    <section class="op-aside op-sheet op-keys" aria-label="Keys" tabIndex={0}>
      {Object.entries(GROUPS).map(([title, rows]) => (
        <div key={title}>
          <h3>{title}</h3>
          <dl>
            {rows.map(([sign, words]) => (
              <div key={sign}>
                <dt>
                  <kbd>{sign}</kbd>
                </dt>
                <dd>{words}</dd>
              </div>
            ))}
          </dl>
        </div>
      ))}
    </section>
  );
}
