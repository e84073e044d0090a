// The pane with an agent's terminal.

import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Banner } from "../../common/Panel";
import type { SessionView, TerminalView } from "../../common/protocol";
import type { draw } from "../../hosts/terminal";
import { Action, FocusBox } from "../controls/Action";
import { Key } from "../controls/Key";
import type { InSession } from "../operatorStore";

type Drawn = ReturnType<typeof draw>;
const UNTRUSTED = "This agent is not isolated, so you can type to it only from the researcher's notebook.";

/** Shows an agent's terminal, and lets the operator take its keyboard. */
export function TerminalPane({ store, session }: InSession) {
  const [chosen, choose] = useState<TerminalView["post"] | null>(null);
  // Until the operator chooses one, it is the agent that was last at work.
  const working = useRef("backend");
  working.current =
    store.target.turn.value?.attempts.findLast(({ status }) => status === "drafting")?.post ?? working.current;
  const terminal = session.terminals.find(({ post }) => post === (chosen ?? working.current)) ?? session.terminals[0];
  const post = terminal?.post ?? "backend";
  const [section, box, focusBox] = [useRef<HTMLElement>(null), useRef<HTMLDivElement>(null), useContext(FocusBox)];
  const [drawn, setDrawn] = useState<Drawn | "failed" | null>(null);
  const connection = store.terminal;
  const [holding, online] = [connection.holding.value, store.socket.connection.value.state === "online"];

  useEffect(() => {
    let made: Drawn | undefined;
    const letGo = () => {
      connection.hold(false);
      focusBox();
    };
    const handlers = {
      holding: () => connection.holding.value,
      press: (keys: string) => connection.press(keys),
      letGo,
    };
    import(new URL("terminal.js", import.meta.url).href).then(
      (bundle: { draw: typeof draw }) => {
        made = box.current ? bundle.draw(box.current, handlers) : undefined;
        setDrawn(made ?? null);
      },
      () => setDrawn("failed"),
    );
    return () => made?.remove();
  }, []);
  useEffect(() => {
    if (online && drawn && drawn !== "failed") return connection.open({ session: session.id, post }, drawn);
  }, [online, drawn, post]);
  useLayoutEffect(() => {
    if (holding && drawn !== "failed") drawn?.focus();
  }, [holding]);

  const enlarge = () => (document.fullscreenElement ? document.exitFullscreen() : section.current?.requestFullscreen());
  const elsewhere = session.keyboard !== null && !holding;
  return (
    <section class={`op-aside op-terminal ${holding ? "op-holding" : ""}`} aria-label="Terminal" ref={section}>
      <div class="op-aside-bar">
        <span role="status">{keyboardStatus(session, terminal, holding, connection.live.value)}</span>
        {document.fullscreenEnabled && !holding && (
          <button type="button" class="op-quiet" onClick={enlarge}>
            Full screen
          </button>
        )}
        {store.commands.mayAct.value && terminal && (
          <button
            type="button"
            class="cx-button"
            disabled={!terminal.may_type || elsewhere || !connection.live.value}
            title={terminal.may_type ? "What you type is logged" : UNTRUSTED}
            onClick={() => {
              choose(post);
              connection.hold(!holding);
              if (holding) focusBox();
            }}
          >
            {holding ? "Let go" : "Take the keyboard"} {holding && <Key>F2</Key>}
          </button>
        )}
      </div>
      {session.terminals.length > 1 && (
        <fieldset class="op-picker op-agents" aria-label="Agent" disabled={holding}>
          {session.terminals.map((each) => (
            <Action key={each.post} look="bare" pressed={each.post === post} onPress={() => choose(each.post)}>
              {each.label}
            </Action>
          ))}
        </fieldset>
      )}
      {drawn === "failed" && <Banner tone="bad">The terminal could not be loaded. Reload this page.</Banner>}
      {connection.problem.value && <Banner tone="bad">{connection.problem.value}</Banner>}
      <div class="op-screen" ref={box} />
    </section>
  );
}

function keyboardStatus(
  session: SessionView,
  terminal: TerminalView | undefined,
  holding: boolean,
  live: boolean,
): string {
  if (!terminal) return "No agent is running. The next draft starts one.";
  if (!live) return "Opening…";
  if (holding) return `You have the keyboard. New messages from ${session.id} wait.`;
  if (session.keyboard) return "Somebody has the keyboard in another panel";
  return terminal.may_type ? "Read-only" : "Read-only for this link";
}
