import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Banner } from "../common/Panel";
import type { SessionView, TerminalView } from "../common/protocol";
import type { draw } from "../hosts/terminal";
import type { Desk } from "./desk";
import { Key } from "./Key";

type Drawn = ReturnType<typeof draw>;
const UNTRUSTED = "This agent is not isolated, so only the study's owner may type in its terminal.";

export function Terminal({ desk, session }: { desk: Desk; session: SessionView }) {
  const [chosen, choose] = useState<TerminalView["post"]>("backend");
  const terminal = session.terminals.find(({ post }) => post === chosen) ?? session.terminals[0];
  const post = terminal?.post ?? chosen;
  const [section, box, button] = [
    useRef<HTMLElement>(null),
    useRef<HTMLDivElement>(null),
    useRef<HTMLButtonElement>(null),
  ];
  const [drawn, setDrawn] = useState<Drawn | "failed" | null>(null);
  const { screen } = desk;
  const [holding, online] = [screen.holding.value, desk.socket.connection.value.state === "online"];

  useEffect(() => {
    let made: Drawn | undefined;
    const letGo = () => {
      screen.hold(false);
      button.current?.focus();
    };
    const handlers = { holding: () => screen.holding.value, press: (keys: string) => screen.press(keys), letGo };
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
    if (online && drawn && drawn !== "failed") return screen.open({ session: session.id, post }, drawn);
  }, [online, drawn, post]);
  useLayoutEffect(() => {
    if (holding && drawn !== "failed") drawn?.focus();
  }, [holding]);

  const enlarge = () => (document.fullscreenElement ? document.exitFullscreen() : section.current?.requestFullscreen());
  const elsewhere = session.keyboard !== null && !holding;
  return (
    <section class={`op-aside op-terminal ${holding ? "op-holding" : ""}`} aria-label="Terminal" ref={section}>
      <div class="op-aside-bar">
        <span role="status">{standing(session, terminal, holding, screen.live.value)}</span>
        {session.terminals.length > 1 && (
          <button type="button" class="op-quiet" onClick={() => choose(post === "backend" ? "fallback" : "backend")}>
            Show the {post === "backend" ? "fallback" : "backend"}
          </button>
        )}
        {document.fullscreenEnabled && !holding && (
          <button type="button" class="op-quiet" onClick={enlarge}>
            Full screen
          </button>
        )}
        {desk.mayAct.value && terminal && (
          <button
            type="button"
            class="cx-button"
            ref={button}
            disabled={!terminal.may_type || elsewhere || !screen.live.value}
            title={terminal.may_type ? "What you type is logged" : UNTRUSTED}
            onClick={() => screen.hold(!holding)}
          >
            {holding ? "Let go" : "Take the keyboard"} {holding && <Key>F2</Key>}
          </button>
        )}
      </div>
      {drawn === "failed" && <Banner tone="bad">The terminal could not be loaded. Reload this page.</Banner>}
      {screen.problem.value && <Banner tone="bad">{screen.problem.value}</Banner>}
      <div class="op-screen" ref={box} />
    </section>
  );
}

function standing(session: SessionView, terminal: TerminalView | undefined, holding: boolean, live: boolean): string {
  if (!terminal) return "No agent is running. The next draft starts one.";
  if (!live) return "Opening…";
  if (holding) return `You have the keyboard. New messages from ${session.id} wait.`;
  if (session.keyboard) return "Somebody has the keyboard in another panel";
  return terminal.may_type ? "Read-only" : "Read-only for this link";
}
