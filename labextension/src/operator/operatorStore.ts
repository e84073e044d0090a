// The state of the operator's panel.

import { batch } from "@preact/signals";
import { createContext } from "preact";
import type { Backstage, ServerMessage, SessionView } from "../common/protocol";
import { type Address, Socket } from "../common/socket";
import { Stored } from "../common/storage";
import { ActivityForm } from "./activity/activityForm";
import { ReplyFiles } from "./attachments/replyFiles";
import { CannedReplies } from "./canned/cannedReplies";
import { PlannedFaults } from "./faults/plannedFaults";
import { Panes } from "./layout/panes";
import { LeakWarning } from "./leak_check/leakWarning";
import { PreparedPlay } from "./prepared/preparedPlay";
import { Projects } from "./project/projects";
import { BoxContent } from "./reply/boxContent";
import { ReplyEditor } from "./reply/replyEditor";
import { ReplySender } from "./reply/replySender";
import { ReplyTarget } from "./reply/replyTarget";
import { RestoreUnsent } from "./reply/restoreUnsent";
import { Unsent } from "./reply/unsent";
import { BackstageState } from "./server/backstageState";
import { Commands } from "./server/commands";
import { Alerts, newlyNeeds } from "./sessions/alerts";
import { StageSteering } from "./stages/stageSteering";
import { Team } from "./team/team";
import { TerminalConnection } from "./terminal/terminalConnection";

/** Holds the state of one operator's panel, in one part for each job, and hands each frame from the server to them. */
export class OperatorStore {
  readonly socket: Socket;
  readonly view = new BackstageState();
  readonly commands: Commands = new Commands(() => this.socket, this.view);
  readonly panes = new Panes();
  readonly alerts = new Alerts((session) => this.watch(session));
  readonly team: Team = new Team(() => this.socket, this.view);
  readonly terminal: TerminalConnection = new TerminalConnection(() => this.socket);
  readonly box = new BoxContent(this.view);
  readonly target = new ReplyTarget(this.view, this.commands, this.box, this.team);
  readonly stages = new StageSteering(this.view, this.commands, this.box, this.target);
  readonly editor = new ReplyEditor(this.view, this.commands, this.box, this.target, this.stages);
  readonly files = new ReplyFiles(this.view, this.commands, this.box, this.editor);
  readonly canned = new CannedReplies(this.view, this.commands, this.box, this.target, this.editor);
  readonly faults = new PlannedFaults(this.box, this.target);
  readonly activity = new ActivityForm(this.view, this.commands, this.target);
  readonly leakCheck = new LeakWarning(this.view, this.box);
  readonly restoreUnsent = new RestoreUnsent(this.view, this.commands, this.box);
  readonly projects: Projects = new Projects(this.view, this);
  readonly prepared = new PreparedPlay(this.view, this.commands, this.box, this.target, async () =>
    this.projects.watched.peek()?.store(),
  );
  readonly sender = new ReplySender(
    this.view,
    this.commands,
    this.box,
    this.target,
    this.canned,
    this.stages,
    this.faults,
    this.leakCheck,
    this.projects,
    this.files,
  );
  private readonly lastWatched: Stored<string>;

  constructor(address: Address) {
    this.team.fixed.value = address.name ?? null;
    this.lastWatched = new Stored(`watching:${address.key}`);
    this.socket = new Socket(address, {
      resume: () => ({ ...this.view.resume(), name: this.team.chosen.value }),
      receive: (frame) => this.receive(frame),
      answered: (request, answer) => {
        if (this.commands.answered(request, answer)) return;
        this.leakCheck.answered(request, answer);
        this.activity.answered(request, answer);
        if (answer.type === "refused") this.restoreUnsent.refused(request, answer.message);
        else this.restoreUnsent.accepted(request);
      },
    });
  }

  /** Shows another session. */
  watch(session: string): void {
    if (session === this.view.watching.value) return;
    this.lastWatched.write(session);
    this.target.chosen.value = null;
    batch(() => {
      this.view.watch(session);
      this.projects.follow(this.view.session.peek());
    });
    this.socket.tell({ type: "watch", session });
  }

  private receive(frame: ServerMessage): void {
    if (frame.type === "backstage") this.alert(frame);
    if (frame.type === "backstage" || frame.type === "drafting" || frame.type === "mirror") this.view.receive(frame);
    if (frame.type === "backstage") this.catchUp(frame);
    if (frame.type === "presence") this.team.presence.value = frame;
    if (frame.type === "screen" || frame.type === "holding") this.terminal.receive(frame);
    if (frame.type === "refused") this.commands.report(frame.message);
  }

  private alert({ sessions, role }: Backstage): void {
    if (!this.box.unsent.value || role === "observer") return;
    for (const session of sessions) {
      if (newlyNeeds(this.view.sessions.value.get(session.id), session) && !this.team.otherHolder(session))
        this.alerts.raise(session, session.id === this.view.watching.value);
    }
  }

  private catchUp({ study, sessions }: Backstage): void {
    const { unsent } = this.box;
    if (!unsent.value) {
      unsent.value = new Unsent(study);
      this.canned.load(study);
      this.team.load(study);
    }
    for (const { id, status } of sessions)
      if (status === "withdrawn") for (const kept of [unsent.value, this.activity, this.files]) kept.drop(id);
    this.target.holdAim();
    this.projects.follow(this.view.session.peek());
    if (this.view.watching.value !== null) return;
    // The only time that the panel chooses: before there is any recipient.
    const first = this.view.byUrgency.value;
    const session = first.find(({ id }) => id === this.lastWatched.read()) ?? first[0];
    if (session) this.watch(session.id);
  }
}

/** The props of a component that shows a part of one session. */
export interface InSession {
  store: OperatorStore;
  session: SessionView;
}

/** Gives the parts of a message the panel that they are in. */
export const PanelContext = createContext<OperatorStore>(null as never);
