// The operator's panel: puts every part in its place.

import { effect } from "@preact/signals";
import { render } from "preact";
import { useCallback, useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { Banner, Blank, Panel } from "../common/Panel";
import type { Address } from "../common/socket";
import { rejoin } from "../common/text";
import { ActivityPane } from "./activity/ActivityPane";
import { WorkUnderWay } from "./activity/WorkUnderWay";
import { CompletionCard } from "./completions/CompletionCard";
import { FocusBox } from "./controls/Action";
import { Conversation } from "./conversation/Conversation";
import { TurnBar } from "./conversation/TurnBar";
import { TurnPicker } from "./conversation/TurnPicker";
import { DataFormPane } from "./custom_ui/DataFormPane";
import { Draft } from "./draft/Draft";
import { PagePane } from "./embedding/PagePane";
import { ProductPane } from "./endpoint/ProductPane";
import { FaultNotice } from "./faults/FaultNotice";
import { keepFocus } from "./keyboard/focus";
import { KeyList } from "./keyboard/KeyList";
import { listenForKeys } from "./keyboard/shortcuts";
import { Header } from "./layout/Header";
import { OptionsPane } from "./layout/OptionsPane";
import { NotebookPane } from "./notebook/NotebookPane";
import { type InSession, OperatorStore, PanelContext } from "./operatorStore";
import { OutgoingReplies } from "./pacing/OutgoingReplies";
import { PermissionCard } from "./permissions/PermissionCard";
import { PreparedBar } from "./prepared/PreparedBar";
import { ResearcherPane } from "./procedure/ResearcherPane";
import { StepLine, StepsPane } from "./procedure/StepsPane";
import { ProjectPane } from "./project/ProjectPane";
import { PromotionNotice, PromotionPane } from "./promotion/Promotion";
import { Additions } from "./reply/Additions";
import { ReplyBox } from "./reply/ReplyBox";
import { ReplyPreview } from "./reply/ReplyPreview";
import { SessionList } from "./sessions/SessionList";
import { DeviceLine } from "./speech/DeviceLine";
import { Stages } from "./stages/Stages";
import { NotesPane } from "./team/NotesPane";
import { TerminalPane } from "./terminal/TerminalPane";
import { ToolsPane } from "./tools/ToolsPane";
import "./operator.css";

const ROOMY_PX = 1500;

/** Shows the panel in `element`, and returns the function that removes it. */
export function mountOperator(element: Element, address: Address, onTitle?: (title: string) => void): () => void {
  const store = new OperatorStore(address);
  const stopTitle = effect(() => {
    const needy = store.view.byUrgency.value.filter(({ need }) => need).length;
    onTitle?.(`${needy ? `(${needy}) ` : ""}${store.view.role.value === "observer" ? "Observer" : "Operator"}`);
  });
  render(
    <PanelContext.Provider value={store}>
      <Operator store={store} />
    </PanelContext.Provider>,
    element,
  );
  const stopKeys = listenForKeys(element);
  return () => {
    render(null, element);
    stopKeys();
    store.alerts.close();
    stopTitle();
    store.socket.close();
  };
}

function Operator({ store }: { store: OperatorStore }) {
  const field = useRef<HTMLTextAreaElement>(null);
  const main = useRef<HTMLDivElement>(null);
  const focusBox = useCallback(() => (field.current?.disabled === false ? field.current : main.current)?.focus(), []);
  const { state, reason } = store.socket.connection.value;
  const session = store.view.session.value;
  const [pane, kit] = [store.panes.open.value, store.view.toolkit.value];
  const project = store.projects.watched.value;
  const chatting = session?.course?.chatting ?? true;
  const replying = (session?.status === "open" && chatting) || Boolean(store.box.text.value);
  // The box comes back with each block, and the operator's hands should find it.
  useEffect(() => {
    if (replying && document.activeElement === main.current) focusBox();
  }, [replying]);
  useLayoutEffect(() => {
    const panel = main.current?.closest<HTMLElement>(".op");
    const rescue = (text: string) => {
      store.box.change({ remark: rejoin(store.box.typed.peek()?.remark ?? "", text) });
      store.team.tag.value = "note";
      store.panes.show("notes");
    };
    return panel ? keepFocus(panel, { focusBox, rescue }) : undefined;
  }, [Boolean(session)]);
  // With room for three panes, the third starts with what the participant sees.
  useEffect(() => {
    if (kit && kit.profile.context !== "chat" && !kit.reply_schema && (main.current?.clientWidth ?? 0) >= ROOMY_PX)
      store.panes.offer("notebook");
  }, [Boolean(kit && kit.profile.context !== "chat")]);
  useEffect(() => {
    if (session?.project?.folder && (main.current?.clientWidth ?? 0) >= ROOMY_PX) store.panes.offer("project");
  }, [Boolean(session?.project?.folder)]);
  useEffect(() => {
    if (kit?.shows_page && (main.current?.clientWidth ?? 0) >= ROOMY_PX) store.panes.offer("page");
  }, [kit?.shows_page]);
  useEffect(() => {
    const inPane = document.activeElement?.closest(".op-aside");
    if (session?.need === "setup" && !inPane) store.panes.open.value = "terminal";
  }, [session?.need]);
  // Only into an empty place, and never from under a reply that is being typed.
  useEffect(() => {
    if (session?.need === "aside" && !store.box.dirty.peek()) store.panes.offer("researcher");
  }, [session?.need, session?.id]);
  // With a schema, the form is the way to answer.
  useEffect(() => {
    if (kit?.reply_schema) store.panes.offer("form");
  }, [Boolean(kit?.reply_schema)]);
  return (
    <Panel kind="op">
      {store.view.warning.value && <Banner tone="bad">{store.view.warning.value}</Banner>}
      {session && state === "denied" && <Banner tone="bad">{reason}</Banner>}
      {session && state === "offline" && (
        <Banner tone="warn">Reconnecting… What you see may be out of date. {reason}</Banner>
      )}
      {session ? (
        <FocusBox.Provider value={focusBox}>
          <div class="op-layout">
            <SessionList store={store} onPick={focusBox} />
            <div class="op-main" tabIndex={-1} ref={main}>
              <Header store={store} session={session} />
              {session.course && <StepLine store={store} session={session} course={session.course} />}
              <DeviceLine store={store} session={session} />
              {session.fault && (
                <Banner tone="bad">
                  Your interface failed in {session.id}’s browser: {session.fault}
                </Banner>
              )}
              {kit?.page_problem && <Banner tone="bad">In your web page: {kit.page_problem}</Banner>}
              <AgentFailure store={store} session={session} />
              {kit?.guidelines[0] && <Guidelines rules={kit.guidelines} />}
              {kit && <PromotionNotice store={store} kit={kit} />}
              <div class="op-panes">
                <div class="op-stage">
                  <Conversation store={store} session={session} />
                  {pane === "notebook" && kit && kit.profile.context !== "chat" && (
                    <NotebookPane key={session.id} store={store} session={session} kit={kit} />
                  )}
                  {pane === "page" && kit?.shows_page && (
                    <PagePane key={session.id} store={store} session={session} kit={kit} />
                  )}
                  {pane === "project" && project && (
                    <ProjectPane
                      key={`${session.id} ${project.number}`}
                      store={store}
                      session={session}
                      project={project}
                    />
                  )}
                  {pane === "form" && kit && (kit.reply_schema || kit.profile.module) && (
                    <DataFormPane key={session.id} store={store} session={session} kit={kit} />
                  )}
                  {pane === "activity" && kit && (kit.shows_cards || kit.asks_participant) && (
                    <ActivityPane key={session.id} store={store} kit={kit} />
                  )}
                  {pane === "product" && store.view.lastOfProduct.value && (
                    <ProductPane key={session.id} store={store} focusBox={focusBox} />
                  )}
                  {pane === "notes" && <NotesPane store={store} session={session} kit={kit} />}
                  {pane === "steps" && kit && session.course && (
                    <StepsPane store={store} session={session} course={session.course} kit={kit.course} />
                  )}
                  {pane === "researcher" && kit && <ResearcherPane store={store} session={session} kit={kit.course} />}
                  {pane === "promotion" && kit?.standings[0] && <PromotionPane store={store} kit={kit} />}
                  {pane === "options" && <OptionsPane store={store} session={session} />}
                  {pane === "keys" && <KeyList />}
                  {pane === "terminal" && <TerminalPane key={session.id} store={store} session={session} />}
                  {pane === "tools" && kit?.tools[0] && (
                    <ToolsPane key={session.id} store={store} session={session} kit={kit} focusBox={focusBox} />
                  )}
                </div>
                <div class="op-dock">
                  <div class="op-turn">
                    <TurnPicker store={store} />
                    {kit && <TurnBar store={store} kit={kit} />}
                    <Stages store={store} />
                  </div>
                  <div class="op-answer">
                    <div class="op-idle">
                      {replying && (
                        <Blank icon="hidden" title="Nothing to review">
                          Drafts and requests appear here.
                        </Blank>
                      )}
                    </div>
                    <WorkUnderWay store={store} session={session} />
                    <PermissionCard store={store} session={session} focusBox={focusBox} />
                    {kit && <CompletionCard key={session.id} store={store} session={session} kit={kit} />}
                    <OutgoingReplies store={store} session={session} />
                    <FaultNotice store={store} />
                    <Draft store={store} session={session} />
                    <ReplyPreview store={store} session={session} />
                    {kit && <PreparedBar store={store} kit={kit} />}
                    {kit && <Additions store={store} kit={kit} focusBox={focusBox} />}
                    {session.status !== "open" && <Banner tone="calm">This session has ended.</Banner>}
                    {session.status === "open" && !chatting && (
                      <Banner tone="calm">{session.id} has no chat at this step. To reach them, use Researcher.</Banner>
                    )}
                    {!replying && store.commands.problem.value && (
                      <Banner tone="bad">{store.commands.problem.value}</Banner>
                    )}
                    {store.view.role.value === "observer" ? (
                      <Banner tone="calm">You are observing {session.id}. This link is read-only.</Banner>
                    ) : (
                      replying && <ReplyBox store={store} session={session} field={field} />
                    )}
                  </div>
                </div>
              </div>
            </div>
          </div>
        </FocusBox.Provider>
      ) : (
        <NoSession store={store} />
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
function AgentFailure({ store, session: { agent, status } }: InSession) {
  const onShow = store.target.attempt.value?.reason;
  if (agent.status === "waiting") return <Banner tone="warn">{agent.reason}</Banner>;
  if (status !== "open" || agent.status !== "failed" || !agent.reason || agent.reason === onShow) return null;
  return <Banner tone="bad">{agent.reason}</Banner>;
}

function NoSession({ store }: { store: OperatorStore }) {
  const { state, reason } = store.socket.connection.value;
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
