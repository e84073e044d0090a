// Chooses between a student's page and the instructor's board.

import { render } from "preact";
import { Banner, Blank, Panel } from "../common/Panel";
import type { Address } from "../common/socket";
import { BoardPage } from "./Board";
import { ClassConnection } from "./classConnection";
import { StudentPage } from "./StudentPage";
import "./training.css";

/** A student's page or the instructor's board, whichever the seat is sent. */
export function mountClass(element: Element, address: Address, onTitle?: (title: string) => void): () => void {
  const classroom = new ClassConnection(address);
  const stop = classroom.view.subscribe((view) => view && onTitle?.(view.type === "board" ? "Class board" : view.name));
  render(<Class classroom={classroom} />, element);
  return () => {
    stop();
    render(null, element);
    classroom.socket.close();
  };
}

function Class({ classroom }: { classroom: ClassConnection }) {
  const [view, { state, reason }] = [classroom.view.value, classroom.socket.connection.value];
  return (
    <Panel kind="tr">
      {view && state === "offline" && <Banner tone="warn">Reconnecting…</Banner>}
      {classroom.problem.value && <Banner tone="bad">{classroom.problem.value}</Banner>}
      {state === "denied" ? (
        <Blank icon="lock" title="This page cannot be opened">
          {reason}
        </Blank>
      ) : view?.type === "board" ? (
        <BoardPage classroom={classroom} board={view} />
      ) : view ? (
        <StudentPage classroom={classroom} station={view} />
      ) : (
        <Blank icon="talk" title={state === "offline" ? "Reconnecting…" : "Connecting…"} />
      )}
    </Panel>
  );
}
