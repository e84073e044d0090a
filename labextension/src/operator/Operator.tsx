import { effect } from "@preact/signals";
import { render } from "preact";
import { useCallback, useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { Banner, Blank, Panel } from "../common/Panel";
import type { SessionView } from "../common/protocol";
import type { Address } from "../common/socket";
import { rejoin } from "../common/text";
import { FocusBox } from "./Action";
import { Additions } from "./Additions";
import { Completion } from "./Completion";
import { Conversation } from "./Conversation";
import { CourseLine, Researcher, Steps } from "./Course";
import { Draft } from "./Draft";
import { Desk } from "./desk";
import { keepFocus } from "./focus";
import { Header } from "./Header";
import { KeyList } from "./KeyList";
import { listenForKeys } from "./keys";
import { Mirror } from "./Mirror";
import { Notes } from "./Notes";
import { Options } from "./Options";
import { Outgoing } from "./Outgoing";
import { Preview } from "./Preview";
import { ReplyBox } from "./ReplyBox";
import { Requests } from "./Requests";
import { Sessions } from "./Sessions";
import { Shape } from "./Shape";
import { Stages } from "./Stages";
import { Proposal, Standings } from "./Standings";
import { Terminal } from "./Terminal";
import { Toolkit } from "./Toolkit";
import { Fault, TurnBar } from "./TurnBar";
import { TurnPicker } from "./TurnPicker";
import "./layout.css";
import "./operator.css";
import "./backstage.css";
import "./aside.css";
import "./course.css";
import "./notebook.css";
import "./turn.css";
import "./sheets.css";

const ROOMY_PX = 1500;

/** Shows the panel in `element`, and returns the function that removes it. */
export function mountOperator(element: Element, address: Address, onTitle?: (title: string) => void): () => void {
  const desk = new Desk(address);
  const stopTitle = effect(() => {
    const needy = desk.view.byUrgency.value.filter(({ need }) => need).length;
    onTitle?.(`${needy ? `(${needy}) ` : ""}${desk.view.role.value === "observer" ? "Observer" : "Operator"}`);
  });
  render(<Operator desk={desk} />, element);
  const stopKeys = listenForKeys(element);
  return () => {
    render(null, element);
    stopKeys();
    desk.alerts.close();
    stopTitle();
    desk.socket.close();
  };
}

function Operator({ desk }: { desk: Desk }) {
  const field = useRef<HTMLTextAreaElement>(null);
  const main = useRef<HTMLDivElement>(null);
  const focusBox = useCallback(() => (field.current?.disabled === false ? field.current : main.current)?.focus(), []);
  const { state, reason } = desk.socket.connection.value;
  const session = desk.view.session.value;
  const [aside, kit] = [desk.aside.value, desk.view.toolkit.value];
  const chatting = session?.course?.chatting ?? true;
  const replying = (session?.status === "open" && chatting) || Boolean(desk.text.value);
  // The box comes back with each block, and the operator's hands should find it.
  useEffect(() => {
    if (replying && document.activeElement === main.current) focusBox();
  }, [replying]);
  useLayoutEffect(() => {
    const panel = main.current?.closest<HTMLElement>(".op");
    const rescue = (text: string) => {
      desk.change({ remark: rejoin(desk.typed.peek()?.remark ?? "", text) });
      desk.team.tag.value = "note";
      desk.show("notes");
    };
    return panel ? keepFocus(panel, { focusBox, rescue }) : undefined;
  }, [Boolean(session)]);
  // With room for three panes, the third starts with what the participant sees.
  useEffect(() => {
    if (kit && kit.profile.context !== "chat" && !kit.reply_schema && (main.current?.clientWidth ?? 0) >= ROOMY_PX)
      desk.offer("notebook");
  }, [Boolean(kit && kit.profile.context !== "chat")]);
  useEffect(() => {
    const inPane = document.activeElement?.closest(".op-aside");
    if (session?.need === "setup" && !inPane) desk.aside.value = "terminal";
  }, [session?.need]);
  // Only into an empty place, and never from under a reply that is being typed.
  useEffect(() => {
    if (session?.need === "aside" && !desk.dirty.peek()) desk.offer("researcher");
  }, [session?.need, session?.id]);
  // With a schema, the form is the way to answer.
  useEffect(() => {
    if (kit?.reply_schema) desk.offer("form");
  }, [Boolean(kit?.reply_schema)]);
  return (
    <Panel kind="op">
      {desk.view.warning.value && <Banner tone="bad">{desk.view.warning.value}</Banner>}
      {session && state === "denied" && <Banner tone="bad">{reason}</Banner>}
      {session && state === "offline" && (
        <Banner tone="warn">Reconnecting… What you see may be out of date. {reason}</Banner>
      )}
      {session ? (
        <FocusBox.Provider value={focusBox}>
          <div class="op-layout">
            <Sessions desk={desk} onPick={focusBox} />
            <div class="op-main" tabIndex={-1} ref={main}>
              <Header desk={desk} session={session} />
              {session.course && <CourseLine desk={desk} session={session} course={session.course} />}
              {session.fault && (
                <Banner tone="bad">
                  Your interface failed in {session.id}’s browser: {session.fault}
                </Banner>
              )}
              <AgentFailure desk={desk} session={session} />
              {kit?.guidelines[0] && <Guidelines rules={kit.guidelines} />}
              {kit && <Proposal desk={desk} kit={kit} />}
              <div class="op-panes">
                <div class="op-stage">
                  <Conversation desk={desk} session={session} />
                  {aside === "notebook" && kit && kit.profile.context !== "chat" && (
                    <Mirror key={session.id} desk={desk} session={session} kit={kit} />
                  )}
                  {aside === "form" && kit && (kit.reply_schema || kit.profile.module) && (
                    <Shape key={session.id} desk={desk} session={session} kit={kit} />
                  )}
                  {aside === "notes" && <Notes desk={desk} session={session} kit={kit} />}
                  {aside === "steps" && kit && session.course && (
                    <Steps desk={desk} session={session} course={session.course} kit={kit.course} />
                  )}
                  {aside === "researcher" && kit && <Researcher desk={desk} session={session} kit={kit.course} />}
                  {aside === "kinds" && kit?.standings[0] && <Standings desk={desk} kit={kit} />}
                  {aside === "options" && <Options desk={desk} session={session} />}
                  {aside === "keys" && <KeyList />}
                  {aside === "terminal" && <Terminal key={session.id} desk={desk} session={session} />}
                  {aside === "tools" && kit?.tools[0] && (
                    <Toolkit key={session.id} desk={desk} kit={kit} focusBox={focusBox} />
                  )}
                </div>
                <div class="op-dock">
                  <div class="op-turn">
                    <TurnPicker desk={desk} />
                    {kit && <TurnBar desk={desk} kit={kit} />}
                    <Stages desk={desk} />
                  </div>
                  <div class="op-answer">
                    <div class="op-idle">
                      {replying && (
                        <Blank icon="hidden" title="Nothing to review">
                          Drafts and requests appear here.
                        </Blank>
                      )}
                    </div>
                    <Requests desk={desk} session={session} focusBox={focusBox} />
                    {kit && <Completion key={session.id} desk={desk} session={session} kit={kit} />}
                    <Outgoing desk={desk} session={session} />
                    <Fault desk={desk} />
                    <Draft desk={desk} session={session} />
                    <Preview desk={desk} session={session} />
                    {kit && <Additions desk={desk} kit={kit} focusBox={focusBox} />}
                    {session.status !== "open" && <Banner tone="calm">This session has ended.</Banner>}
                    {session.status === "open" && !chatting && (
                      <Banner tone="calm">{session.id} has no chat at this step. To reach them, use Researcher.</Banner>
                    )}
                    {!replying && desk.problem.value && <Banner tone="bad">{desk.problem.value}</Banner>}
                    {desk.view.role.value === "observer" ? (
                      <Banner tone="calm">You are observing {session.id}. This link is read-only.</Banner>
                    ) : (
                      replying && <ReplyBox desk={desk} session={session} field={field} />
                    )}
                  </div>
                </div>
              </div>
            </div>
          </div>
        </FocusBox.Provider>
      ) : (
        <NoSession desk={desk} />
      )}
    </Panel>
  );
}

function Guidelines({ rules }: { rules: string[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
    <section class="op-guidelines" aria-label="Wizard rules" tabIndex={0}>
      <b>Rules</b>
      <ul>
        {rules.map((rule) => (
          <li key={rule} dir="auto">
            {rule}
          </li>
        ))}
      </ul>
    </section>
  );
}

/** Why the agent is down or held up, unless the failed attempt on show already says so. */
function AgentFailure({ desk, session: { agent, status } }: { desk: Desk; session: SessionView }) {
  const onShow = desk.attempt.value?.reason;
  if (agent.status === "waiting") return <Banner tone="warn">{agent.reason}</Banner>;
  if (status !== "open" || agent.status !== "failed" || !agent.reason || agent.reason === onShow) return null;
  return <Banner tone="bad">{agent.reason}</Banner>;
}

function NoSession({ desk }: { desk: Desk }) {
  const { state, reason } = desk.socket.connection.value;
  if (state === "connecting") return <Blank icon="talk" title="Connecting…" />;
  if (state === "denied") {
    return (
      <Blank icon="lock" title="This panel cannot be opened">
        {reason}
      </Blank>
    );
  }
  if (state === "offline") {
    return (
      <Blank icon="alert" title="Reconnecting…">
        {reason ?? "The server does not answer. Check that it is running."}
      </Blank>
    );
  }
  return (
    <Blank icon="talk" title="No sessions yet">
      Start one with <code>study.session("P01")</code> and it appears here.
    </Blank>
  );
}
