// Shows the assistant in JupyterLab's side panel.

import { render } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { mountAssistant } from "../assistant/Assistant";
import type { ProjectStore } from "../assistant/project/projectStore";
import { withSeat } from "../common/links";
import { Blank, Panel } from "../common/Panel";
import { useWords, WordsContext } from "../language/context";
import { IN_ENGLISH } from "../language/words";
import { listStudies, type Seat, type SidePanel, type SideState } from "./contract";
import { addressOf, shieldedFrame } from "./frame";
import { LinkForm, useStudies } from "./Join";
import { PreviewOffer } from "./PreviewDock";
import { ProjectBar, type ProjectBarProps } from "./ProjectBar";
import { ProjectFolder } from "./projectFolder";

interface Props {
  base: string;
  side: SidePanel;
}

/** Fills JupyterLab's side panel, for as long as the page lasts. */
export function mountSide(element: Element, base: string, side: SidePanel): void {
  const frame = shieldedFrame(element, "oz-frame oz-side");
  const draw = (state: SideState) => {
    const { seat } = state;
    const focused = frame.contains(document.activeElement);
    render(
      seat ? (
        <Joined key={JSON.stringify(seat)} base={base} side={side} seat={seat} state={state} />
      ) : (
        <JoinScreen base={base} side={side} />
      ),
      frame,
    );
    // A button that removes itself must not leave the keyboard to JupyterLab.
    if (focused && !frame.contains(document.activeElement))
      (frame.querySelector<HTMLElement>("textarea, input") ?? frame).focus();
  };
  draw(side.state);
  side.watch(draw);
}

function JoinScreen({ base, side }: Props) {
  const studies = useStudies(base).filter(({ sessions }) => sessions.length);
  const [asked, setAsked] = useState(false);
  const [hub, setHub] = useState(false);
  useEffect(() => void listStudies(base).then((found) => setHub(found.hub === true)), []);
  return (
    <Panel kind="oz-welcome">
      <div>
        <Blank icon="spark" title="Your coding assistant">
          Ask questions and get help without leaving your notebook.
        </Blank>
        {hub && (
          <button type="button" class="cx-button cx-primary" onClick={() => side.join({ link: "hub" })}>
            Join with my account
          </button>
        )}
        <LinkForm page="chat" label="Your link" action="Join" onSeat={(seat) => side.join(seat)}>
          <p>Once you join, the assistant can read, change and run your notebook.</p>
        </LinkForm>
        {studies.length > 0 && (
          <button type="button" class="oz-quiet" aria-expanded={asked} onClick={() => setAsked(!asked)}>
            Join without a link
          </button>
        )}
        {asked &&
          studies.map(({ study, name, sessions }) => (
            <fieldset key={study} class="oz-choices">
              <legend dir="auto">{studies.length > 1 ? name : "Join as"}</legend>
              {sessions.map((session) => (
                <button key={session} type="button" class="cx-button" onClick={() => side.join({ study, session })}>
                  {session}
                </button>
              ))}
            </fieldset>
          ))}
      </div>
    </Panel>
  );
}

function Joined({ base, side, seat, state }: Props & { seat: Seat; state: SideState }) {
  const slot = useRef<HTMLDivElement>(null);
  const [over, setOver] = useState(false);
  const [stepping, setStepping] = useState(false);
  const [away, setAway] = useState(false);
  const [project, setProject] = useState<ProjectStore | null>(null);
  const [bar, setBar] = useState<ProjectBarProps | null>(null);
  useLayoutEffect(() => {
    const address = addressOf(base, "assistant", seat);
    const mounted = mountAssistant(slot.current as Element, address, {
      onTitle: (name) => side.retitle(name),
      onSeat: (own) => "link" in seat && queueMicrotask(() => side.join({ link: withSeat(seat.link, own) })),
    });
    const { chat, progress, remove } = mounted;
    const folder = new ProjectFolder(mounted, side);
    setProject(chat.project);
    setBar({ project: chat.project, progress, folder, folders: side.folders });
    progress.taskFiles.value = side.taskFiles;
    const stopFollowing = progress.page.subscribe((page) => {
      setStepping(page !== null);
      if (page && !page.erased) side.taskFiles.moveTo(page.task?.started ? page.task : null);
      setAway(!progress.chatting.peek());
    });
    // Not in the middle of a redraw, since it changes the state that is being drawn.
    const accompany = (on: boolean) => queueMicrotask(() => side.setNotebookBridge(on ? chat.notebook : null));
    const stop = chat.on("state", ({ ended, connection }) => {
      const closed = ended || connection.state === "denied";
      setOver(closed);
      accompany(!closed);
    });
    return () => {
      stop();
      stopFollowing();
      folder.stop();
      accompany(false);
      remove();
    };
  }, []);
  return (
    <div class="oz-joined">
      <WordsContext.Provider value={project?.t ?? IN_ENGLISH}>
        <Bar
          side={side}
          state={state}
          over={over}
          idle={over || away || (state.notebook === null && Boolean(project?.files.page.value?.folder))}
          leave={stepping ? "disconnect" : "leave"}
        />
        {bar && <ProjectBar {...bar} />}
        {project && <PreviewOffer project={project} tab={side.previewTab} />}
      </WordsContext.Provider>
      <div class="oz-slot" ref={slot} />
    </div>
  );
}

const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

interface BarProps {
  side: SidePanel;
  state: SideState;
  over: boolean;
  /** There is no chat just now, so no notebook is in use. */
  idle: boolean;
  /** Not "Leave" beside a study's own way to leave. */
  leave: "disconnect" | "leave";
}

function Bar({ side, state: { notebook, open, other }, over, idle, leave }: BarProps) {
  const t = useWords();
  const [leaving, setLeaving] = useState(false);
  return (
    <Panel kind="oz-bar">
      <div>
        {leaving ? (
          <span>{t("join_again")}</span>
        ) : idle ? (
          <span />
        ) : notebook === null ? (
          <span>{t("open_a_notebook")}</span>
        ) : (
          <span>
            {t.around(open ? "working_in" : "notebook_closed", {
              notebook: (
                <button type="button" class="oz-quiet" title={notebook} onClick={() => side.openNotebook()}>
                  <bdi>{nameOf(notebook)}</bdi>
                </button>
              ),
            })}
          </span>
        )}
        {leaving && (
          <button type="button" class="cx-button" onClick={() => side.join(null)}>
            {t("do_now", { action: t(leave) })}
          </button>
        )}
        <button
          key="leave"
          type="button"
          class="oz-quiet"
          onClick={() => (over ? side.join(null) : setLeaving(!leaving))}
        >
          {t(leaving ? "stay" : leave)}
        </button>
      </div>
      {other !== null && !idle && (
        <div class="oz-other">
          <span title={other}>{t.around("not_shared", { notebook: <bdi>{nameOf(other)}</bdi> })}</span>
          <button type="button" class="cx-button" onClick={() => side.useOther()}>
            {t("use_notebook")}
          </button>
        </div>
      )}
    </Panel>
  );
}
