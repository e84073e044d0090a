// Generated from the Python models by `npm run types`. Do not edit.

export type AnyMessage = ClientMessage | ServerMessage;
export type ClientMessage =
  | Hello
  | Watch
  | Ping
  | GetLink
  | GetAddress
  | Revoke
  | Share
  | AwaitTurn
  | AwaitMessage
  | AwaitEvents
  | Introduce
  | Lend
  | FunctionSaid
  | FunctionTool
  | Claim
  | Execute
  | ListFiles
  | ReadFiles
  | ShowConflict
  | ComposeChange
  | RunProject
  | TryCommand
  | TryCells
  | OpenPreview
  | WatchPreview
  | ClosePreview
  | KeepStorage
  | Look
  | Hold
  | Press
  | Enrol
  | CountVisit
  | Fetch
  | Recover
  | Grade
  | UploadAttachment
  | ReadAttachment
  | Import
  | RunAgain
  | GetSpeech
  | ReadClip
  | RecordPiece
  | TranscribeTakes
  | OfferPage
  | UsePage
  | ReportPageState
  | FinishPageCall
  | WatchPage
  | GetEndpoint
  | ReadProductRequest
  | Enlist
  | StartDrill
  | StartRound
  | Manage
  | Regrade
  | DrillAction
  | Dispute
  | ShowMarks
  | Rewind
  | Download
  | Declare
  | Send
  | Stop
  | Note
  | Reply
  | Approve
  | Reject
  | Notify
  | Halt
  | Expand
  | Undo
  | Pause
  | Permit
  | Switch
  | Configure
  | Reset
  | End
  | Withdraw
  | RunCell
  | CallTool
  | EditFiles
  | SettleChange
  | Assign
  | Remark
  | Proceed
  | HandIn
  | Quit
  | Direct
  | Tell
  | Exclude
  | SaveCanned
  | Tag
  | Move
  | Steer
  | Complete
  | Suggest
  | Track
  | KeepUnsent
  | ReportPlayback
  | ReportDevice
  | Label
  | ShowPlan
  | TickStep
  | ShowCard
  | AskPermission
  | Refer
  | AnswerRequest
  | ChoosePrepared;
export type JsonValue = unknown;
export type ServerMessage =
  | Chat
  | Backstage
  | Drafting
  | Presence
  | Position
  | Ack
  | Refused
  | Denied
  | Pong
  | Mirror
  | Lead
  | Run
  | Screen
  | Holding
  | Welcome
  | PageCall
  | Station
  | Board;

/**
 * A client's first message, which says what to open.
 */
export interface Hello {
  type: "hello";
  seat?: string;
  study?: string | null;
  session?: string | null;
  role?: "participant" | "owner";
  position?: number;
  watch?: string | null;
  view?: boolean;
  open?: string | null;
  name?: string | null;
  link?: string | null;
  part?: ("operator" | "participant" | "observer") | null;
  run?: number | null;
  board?: boolean;
  clock?: string | null;
  patches?: boolean;
  embedder?: string | null;
}
/**
 * Shows another session's turns in this panel.
 */
export interface Watch {
  type: "watch";
  session: string;
}
/**
 * Answered by `Pong`. A browser has no other way to notice a dead connection.
 */
export interface Ping {
  type: "ping";
}
/**
 * Asks for a link.
 */
export interface GetLink {
  id: string;
  type: "link";
  session: string | null;
  role: ("participant" | "operator" | "observer") | ("pilot" | "trainee");
  app?: string | null;
}
/**
 * Asks for the address at which links open the study.
 */
export interface GetAddress {
  id: string;
  type: "address";
}
/**
 * Makes a link open nothing.
 */
export interface Revoke {
  id: string;
  type: "revoke";
  token: string;
}
/**
 * Opens the study to other computers, or closes it.
 */
export interface Share {
  id: string;
  type: "share";
  on?: boolean;
  url?: string | null;
}
/**
 * Waits for a turn's reply, draft or request for permission.
 */
export interface AwaitTurn {
  id: string;
  seconds: number;
  type: "await turn";
  session: string;
  turn: number;
  awaited: "reply" | "draft" | "permission" | "results";
}
/**
 * Waits for a message that has no reply yet, or for its session's end.
 */
export interface AwaitMessage {
  id: string;
  seconds: number;
  type: "await message";
  session: string;
}
/**
 * Waits for any event after that one.
 */
export interface AwaitEvents {
  id: string;
  seconds: number;
  type: "await events";
  after: number;
}
/**
 * The name under which this panel's commands are logged, until it disconnects.
 */
export interface Introduce {
  type: "introduce";
  name: string | null;
}
/**
 * This client has that function backend, for as long as it stays connected.
 */
export interface Lend {
  id: string;
  type: "lend";
  session: string;
  function: string;
}
/**
 * More of a draft, or its end. Not acknowledged.
 */
export interface FunctionSaid {
  id: string;
  type: "function said";
  call: string;
  text: string;
  data: JsonValue;
  error: string | null;
  done: boolean;
  attachment?: AttachmentPart | null;
  blind?: boolean;
}
/**
 * A file that goes with a message or a reply. Its bytes are in the session's folder, under their hash.
 */
export interface AttachmentPart {
  type: "attachment";
  name: string;
  media_type: string;
  kind: "image" | "audio" | "video" | "text" | "other";
  size: number;
  sha256: string;
  width: number | null;
  height: number | null;
  rendition: Rendition | null;
  cell: string | null;
}
/**
 * The copy of an image or a text that panels show and models get: a small PNG or JPEG, or UTF-8.
 */
export interface Rendition {
  sha256: string;
  media_type: string;
  size: number;
  cut: boolean;
}
/**
 * A function's call of an application tool.
 */
export interface FunctionTool {
  id: string;
  type: "function tool";
  call: string;
  name: string;
  input: JsonValue;
}
/**
 * This panel has the session's notebook beside it, or with no `host` has it no longer. Answered by `Lead`.
 */
export interface Claim {
  type: "claim";
  host: ("panel" | "cell" | "page") | null;
}
/**
 * The page's Run button. The `Ack` has the output as `text`, and an `error` if the program failed.
 */
export interface Execute {
  id: string;
  type: "execute";
  source: string;
}
/**
 * The `Ack` has `project`, and as `files` all of them, or those that have changed `since` a revision.
 */
export interface ListFiles {
  id: string;
  session?: string | null;
  type: "list files";
  project: number;
  since?: number | null;
}
/**
 * The `Ack` has as `contents` the first of these versions, and as many more as fit in a frame.
 */
export interface ReadFiles {
  id: string;
  session?: string | null;
  type: "read files";
  /**
   * @minItems 1
   * @maxItems 5000
   */
  versions: [string, ...string[]];
}
/**
 * The `Ack` has the `conflict` between a file as it is now and a reply's change to it.
 */
export interface ShowConflict {
  id: string;
  session?: string | null;
  type: "show conflict";
  message: number;
  path: string;
}
/**
 * Stores the operator's files. The `Ack` has a `change` with them, to try or to send, unless nothing differs.
 */
export interface ComposeChange {
  id: string;
  session?: string | null;
  type: "compose change";
  files: {
    [k: string]: FileContent | null;
  };
  onto?: ChangePart | null;
  bases?: {
    [k: string]: string | null;
  };
}
/**
 * A file's bytes in JSON: as text if they are UTF-8, so that people can search them, and else as base64.
 */
export interface FileContent {
  text?: string | null;
  base64?: string | null;
}
/**
 * A change to the files of the participant's project. A reply has at most one.
 */
export interface ChangePart {
  type: "change";
  project: number;
  /**
   * @minItems 1
   */
  files: [FileChange, ...FileChange[]];
  at_once: boolean;
}
/**
 * What a change does to one file. A version is the SHA-256 of a content that the session has stored.
 */
export interface FileChange {
  path: string;
  old: string | null;
  new: string | null;
  added: number | null;
  removed: number | null;
}
/**
 * The Run or Test button. The `Ack` has the output as `text`, and an `error` if the command failed.
 */
export interface RunProject {
  id: string;
  session?: string | null;
  type: "run project";
  button: "run" | "test";
}
/**
 * Runs a command on a scratch copy of the project, with a change in it. The `Ack` is as for `RunProject`.
 */
export interface TryCommand {
  id: string;
  session?: string | null;
  type: "try command";
  command: string;
  change?: ChangePart | null;
}
/**
 * Runs cells in order, beside a scratch copy of any files. The `Ack` has what the last one showed.
 */
export interface TryCells {
  id: string;
  session?: string | null;
  type: "try cells";
  /**
   * @minItems 1
   */
  cells: [string, ...string[]];
  change?: ChangePart | null;
}
/**
 * Opens a view of the app, or gives one another change. The `Ack` has `preview`, and a participant's `storage`.
 */
export interface OpenPreview {
  id: string;
  session?: string | null;
  type: "open preview";
  view: string;
  project: number;
  base: string;
  change?: ChangePart | null;
  restart?: boolean;
}
/**
 * Acknowledged when a view is no longer as it was `seen`, or after a while. With no `preview`, open it again.
 */
export interface WatchPreview {
  id: string;
  session?: string | null;
  type: "watch preview";
  view: string;
  seen: AppStatus;
}
/**
 * How an app stands.
 */
export interface AppStatus {
  key: string;
  state: "ready" | "missing" | "starting" | "failed" | "resting" | "unavailable";
  stamp: string;
  output: string;
  nested: boolean;
}
/**
 * The panel no longer shows a view.
 */
export interface ClosePreview {
  id: string;
  session?: string | null;
  type: "close preview";
  view: string;
}
/**
 * Changes what the participant's app has in `localStorage`. None removes an item.
 */
export interface KeepStorage {
  id: string;
  session?: string | null;
  type: "keep storage";
  project: number;
  stored: {
    [k: string]: string | null;
  };
}
/**
 * Shows one agent's terminal on this socket, in place of any other. With no `session`, none.
 */
export interface Look {
  type: "look";
  session: string | null;
  post?: string;
}
/**
 * Takes or lets go of the keyboard of the terminal in view. Answered by `Holding`.
 */
export interface Hold {
  type: "hold";
  on: boolean;
}
/**
 * Never sent again after a reconnection: a late key could answer another question.
 */
export interface Press {
  type: "press";
  keys: string;
}
/**
 * The `Ack` has the seat of their own link as `text`.
 *
 * `visit` is a secret that the browser makes and keeps, and the same one always leads to the same session. With no
 * `ref`, this only looks for that session, and the `Ack` has no `text` if there is none.
 */
export interface Enrol {
  id: string;
  type: "enrol";
  visit: string;
  ref?: string | null;
  given_id?: string | null;
}
/**
 * Adds one to a count. The browser sees to it that a reload adds none.
 */
export interface CountVisit {
  id: string;
  type: "count visit";
  act: "looked" | "declined" | "went back";
}
/**
 * The `Ack` has the next part of one of the task's files as `text`, in base64. Ask on until its size is reached.
 */
export interface Fetch {
  id: string;
  type: "fetch";
  page: number;
  name: string;
  offset: number;
}
/**
 * The `Ack` has as `cells` the task's logged code, if they were typed later than this browser's.
 */
export interface Recover {
  id: string;
  type: "recover";
  typed_at?: string | null;
}
/**
 * Acknowledged when every hidden test that is owed has been run.
 */
export interface Grade {
  id: string;
  type: "grade";
}
/**
 * A piece of a file. The `Ack` has the `attachment` once it is stored, and until then how much was `received`.
 */
export interface UploadAttachment {
  id: string;
  type: "upload";
  session?: string | null;
  upload: string;
  name: string;
  media_type?: string;
  size: number;
  offset: number;
  base64: string;
}
/**
 * The `Ack` has a piece of an attachment or of its rendition, as `base64`.
 */
export interface ReadAttachment {
  id: string;
  type: "read attachment";
  session?: string | null;
  sha256: string;
  offset?: number;
  length?: number;
}
/**
 * Imports another tool's log.
 */
export interface Import {
  id: string;
  type: "import";
  path: string;
  format: string;
  options: Options;
}
/**
 * The options of `study.import_log`.
 */
export interface Options {
  prefix?: string;
  dates?: ("dmy" | "mdy" | "hm" | "ms") | null;
  timezone?: string | null;
  speakers?: {
    [k: string]: "participant" | "wizard" | "model" | "note";
  };
}
/**
 * Has another backend draft these turns. Those that this `run` has done already are passed over.
 */
export interface RunAgain {
  id: string;
  type: "run again";
  session: string;
  run: number;
  turns: number[];
  settings: {
    [k: string]: JsonValue;
  };
}
/**
 * The `Ack` has one piece of a finished reply, as `speech`.
 */
export interface GetSpeech {
  id: string;
  type: "get speech";
  message: number;
  piece: number;
}
/**
 * The `Ack` has the audio of a spoken message, as `base64`.
 */
export interface ReadClip {
  id: string;
  type: "read clip";
  session: string;
  turn: number;
}
/**
 * A piece of a take. One that has arrived before is acknowledged again.
 */
export interface RecordPiece {
  id: string;
  type: "record piece";
  page: number;
  source: "audio" | "screen";
  take: string;
  piece: number;
  content: string;
  until_s: number;
  age_s: number;
  last?: boolean;
}
/**
 * Transcribes what a session has recorded and is not transcribed yet. `model` is a Whisper model to use.
 */
export interface TranscribeTakes {
  id: string;
  type: "transcribe";
  session: string;
  model?: string | null;
}
/**
 * This panel is in a web page that has these tools. It is sent on connecting, at each step and on each change.
 */
export interface OfferPage {
  type: "offer page";
  view: string;
  page: number | null;
  /**
   * @maxItems 1000
   */
  tools: RegisteredTool[];
  /**
   * @maxItems 1000
   */
  removed?: string[];
}
/**
 * A tool as a page describes it, before any check.
 */
export interface RegisteredTool {
  name: string;
  description: string;
  schema_text: string;
  read_only: boolean;
}
/**
 * The participant has turned to this page, or has pressed a key or clicked in it.
 */
export interface UsePage {
  type: "use page";
}
/**
 * The page's state, for the operator to see. Published, never stored.
 */
export interface ReportPageState {
  type: "page state";
  state: JsonValue;
}
/**
 * The result of a `PageCall`.
 */
export interface FinishPageCall {
  id: string;
  type: "finish call";
  call: string;
  outcome: "ok" | "error";
  output: string;
}
/**
 * Acknowledged with `live_page` when that is no longer the version that was `seen`, or after a while.
 */
export interface WatchPage {
  id: string;
  type: "watch page";
  session: string;
  seen?: string;
  take?: string | null;
  pieces?: number;
}
/**
 * Asks for a session's base URL and key.
 */
export interface GetEndpoint {
  id: string;
  type: "endpoint";
  session: string;
}
/**
 * Asks for the last request of a turn. It is too large to go with every change of the turn.
 */
export interface ReadProductRequest {
  id: string;
  type: "read request";
  session: string;
  turn: number;
}
/**
 * The `Ack` has each student's link as `links`, and as `url` the board's.
 */
export interface Enlist {
  id: string;
  type: "enlist";
  roster: Student[];
  size?: (2 | 3) | null;
  agents?: number | null;
  token_budget?: number | null;
}
/**
 * One person in a class, or somebody who trains alone.
 */
export interface Student {
  name: string;
  key?: string | null;
  mail?: string | null;
  id?: string | null;
  email?: string | null;
  username?: string | null;
  room?: number | null;
  absent?: boolean;
}
/**
 * For the whole class, or for one trainee, whose link is then the `Ack`'s `url`.
 */
export interface StartDrill {
  id: string;
  type: "start drill";
  drill: string;
  trainee?: Student | null;
  seed?: number;
  speed?: number;
}
/**
 * Starts a paired round in every room.
 */
export interface StartRound {
  id: string;
  type: "start round";
  brief?: string;
  settings?: {
    [k: string]: JsonValue;
  };
}
/**
 * The instructor's control of the class, or of one student.
 */
export interface Manage {
  id: string;
  type: "manage";
  action: "end" | "pause" | "resume" | "broadcast" | "take down" | "reset" | "absent" | "present";
  text?: string;
}
/**
 * Sets the mark of a turn, or of a `line` that the drill never reached.
 */
export interface Regrade {
  id: string;
  type: "regrade";
  session: string;
  turn?: number | null;
  line?: number | null;
  right: boolean;
  note?: string;
}
/**
 * A trainee begins, stops or repeats their drill.
 */
export interface DrillAction {
  id: string;
  type: "attempt";
  run: number;
  action: "begin" | "stop" | "again";
}
/**
 * A trainee disputes a mark.
 */
export interface Dispute {
  id: string;
  type: "dispute";
  session: string;
  turn: number;
  text: string;
}
/**
 * The `Ack` has the run's `marks`.
 */
export interface ShowMarks {
  id: string;
  type: "show marks";
  run: number;
}
/**
 * Asks for one moment of a replay, by its index or by a turn. The `Ack` has it as `moment`.
 */
export interface Rewind {
  id: string;
  type: "rewind";
  session: string;
  turn?: number | null;
  moment?: number;
}
/**
 * The `Ack` has as `text` the file, in base64, of what this seat may see.
 */
export interface Download {
  id: string;
  type: "download";
  frame: "turns" | "drafts" | "drills" | "gradebook";
  suffix: ".csv" | ".xlsx" | ".parquet";
}
/**
 * Starts a session, or applies to it the settings that changed since it was last declared.
 */
export interface Declare {
  id: string;
  type: "declare";
  participant: string;
  sitting?: number;
  purpose?: ("study" | "pilot" | "practice" | "bot") | null;
  settings: {
    [k: string]: JsonValue;
  };
  visit?: string | null;
  recruiter_id?: string | null;
}
/**
 * Sends the participant's message, which opens a turn.
 */
export interface Send {
  id: string;
  session?: string | null;
  type: "send";
  text: string;
  data?: unknown;
  context?: ContextPart | null;
  /**
   * @maxItems 20
   */
  errors?:
    | []
    | [string]
    | [string, string]
    | [string, string, string]
    | [string, string, string, string]
    | [string, string, string, string, string]
    | [string, string, string, string, string, string]
    | [string, string, string, string, string, string, string]
    | [string, string, string, string, string, string, string, string]
    | [string, string, string, string, string, string, string, string, string]
    | [string, string, string, string, string, string, string, string, string, string]
    | [string, string, string, string, string, string, string, string, string, string, string]
    | [string, string, string, string, string, string, string, string, string, string, string, string]
    | [string, string, string, string, string, string, string, string, string, string, string, string, string]
    | [string, string, string, string, string, string, string, string, string, string, string, string, string, string]
    | [
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string
      ]
    | [
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string
      ]
    | [
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string
      ]
    | [
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string
      ]
    | [
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string
      ]
    | [
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string
      ];
  state?: unknown;
  page?: number | null;
  redirect?: boolean;
  attachments?: AttachmentPart[];
  speech?: SpokenClip | null;
}
/**
 * What a message shares of the notebook.
 */
export interface ContextPart {
  type: "context";
  cells: Cell[];
  active: string | null;
  selection: string;
}
/**
 * One cell of a notebook.
 */
export interface Cell {
  id: string;
  type: "code" | "markdown" | "raw";
  source: string;
  output: string;
  error: string | null;
}
/**
 * What the participant said.
 */
export interface SpokenClip {
  audio: string;
  seconds: number;
}
/**
 * Stops one turn, or with none named every open one.
 */
export interface Stop {
  id: string;
  session?: string | null;
  type: "stop";
  turn?: number | null;
}
/**
 * Logs an event of the researcher's own.
 */
export interface Note {
  id: string;
  session?: string | null;
  type: "note";
  kind: string;
  data: {
    [k: string]: JsonValue;
  };
}
/**
 * Answers `turn`; with none named the oldest open one, or speaks unprompted if none is open.
 *
 * `merge` also covers every earlier open turn, and makes the newest the default. `unprompted` answers nothing.
 */
export interface Reply {
  id: string;
  session?: string | null;
  type: "reply";
  text: string;
  data?: unknown;
  extras?: (
    DataPart | EditPart | ChangePart | ChoicesPart | ImagePart | AttachmentPart | CallPart | PlanPart | CardPart
  )[];
  turn?: number | null;
  checked?: boolean;
  faulty?: boolean;
  merge?: boolean;
  unprompted?: boolean;
  picked?: boolean;
}
/**
 * JSON for an interface to draw.
 */
export interface DataPart {
  type: "data";
  data: JsonValue;
}
/**
 * A change to one cell, or a new cell.
 */
export interface EditPart {
  type: "edit";
  id: string;
  cell: string;
  old: string | null;
  new: string;
  after: string | null;
  cell_type: "code" | "markdown" | "raw";
  run: boolean;
  at_once: boolean;
}
/**
 * Buttons under a reply.
 */
export interface ChoicesPart {
  type: "choices";
  /**
   * @minItems 1
   * @maxItems 8
   */
  options:
    | [string]
    | [string, string]
    | [string, string, string]
    | [string, string, string, string]
    | [string, string, string, string, string]
    | [string, string, string, string, string, string]
    | [string, string, string, string, string, string, string]
    | [string, string, string, string, string, string, string, string];
}
/**
 * A picture under a reply.
 */
export interface ImagePart {
  type: "image";
  src: string;
  alt: string;
}
/**
 * A call of a tool that the participant's own product runs. A reply with one is a round, and its turn goes on.
 */
export interface CallPart {
  type: "call";
  name: string;
  input: {
    [k: string]: JsonValue;
  };
}
/**
 * What the assistant means to do. A turn has one plan, so a later version takes the earlier one's place.
 */
export interface PlanPart {
  type: "plan";
  /**
   * @minItems 1
   * @maxItems 30
   */
  steps: [PlanStep, ...PlanStep[]];
}
/**
 * One step of a plan.
 */
export interface PlanStep {
  text: string;
  done: boolean;
}
/**
 * One action of the assistant, such as a command with its output.
 */
export interface CardPart {
  type: "card";
  kind: "read" | "list" | "search" | "edit" | "move" | "delete" | "command" | "tool";
  subject: string;
  output: string;
  status: "running" | "ok" | "error" | "stopped";
  id: string;
}
/**
 * Sends the draft, or `text` as an edit of it. `attempt` names the draft that the operator saw.
 */
export interface Approve {
  id: string;
  session?: string | null;
  type: "approve";
  turn: number;
  attempt?: number | null;
  text?: string | null;
  extras?:
    | (DataPart | EditPart | ChangePart | ChoicesPart | ImagePart | AttachmentPart | CallPart | PlanPart | CardPart)[]
    | null;
  checked?: boolean;
  faulty?: boolean | null;
}
/**
 * Asks for another attempt, after a draft or a failure.
 */
export interface Reject {
  id: string;
  session?: string | null;
  type: "reject";
  turn: number;
  attempt?: number | null;
  note?: string | null;
}
/**
 * Shows a step of the work on a turn.
 */
export interface Notify {
  id: string;
  session?: string | null;
  type: "notify";
  turn: number;
  text: string;
  percent?: number | null;
}
/**
 * Stops a veto's clock.
 */
export interface Halt {
  id: string;
  session?: string | null;
  turn: number;
  type: "halt";
}
/**
 * Has the backend write out the operator's few words.
 */
export interface Expand {
  id: string;
  session?: string | null;
  turn: number;
  type: "expand";
  text: string;
}
/**
 * Takes back a reply that has not begun to go out.
 */
export interface Undo {
  id: string;
  session?: string | null;
  turn: number;
  type: "undo";
}
/**
 * Makes every draft wait for review, or lifts that.
 */
export interface Pause {
  id: string;
  session?: string | null;
  type: "pause";
  on: boolean;
}
/**
 * Answers a tool call that waits for permission.
 */
export interface Permit {
  id: string;
  session?: string | null;
  type: "permit";
  request: number;
  allow: boolean;
}
/**
 * The operator's switches. `backend` is one of the labels that the session's view offers.
 *
 * With neither, rules and stages apply again.
 */
export interface Switch {
  id: string;
  session?: string | null;
  type: "switch";
  level?: ("manual" | "shadow" | "review" | "veto" | "auto") | null;
  backend?: string | null;
}
/**
 * Changes a session's settings.
 */
export interface Configure {
  id: string;
  session?: string | null;
  type: "configure";
  settings: {
    [k: string]: JsonValue;
  };
}
/**
 * Clears the chat.
 */
export interface Reset {
  id: string;
  session?: string | null;
  type: "reset";
}
/**
 * Ends a session.
 */
export interface End {
  id: string;
  session?: string | null;
  type: "end";
  status?: "completed" | "abandoned";
}
/**
 * Withdraws a participant, and erases their content.
 */
export interface Withdraw {
  id: string;
  session?: string | null;
  type: "withdraw";
}
/**
 * Runs a cell of the participant's notebook, if it still reads as `source`.
 */
export interface RunCell {
  id: string;
  session?: string | null;
  type: "run cell";
  cell: string;
  source: string;
}
/**
 * Calls one of the application's tools. It is acknowledged once logged, and its result follows in the log.
 */
export interface CallTool {
  id: string;
  session?: string | null;
  type: "call tool";
  name: string;
  input: {
    [k: string]: JsonValue;
  };
}
/**
 * Changes the project as the participant.
 */
export interface EditFiles {
  id: string;
  session?: string | null;
  type: "edit files";
  project?: number | null;
  files: {
    [k: string]: FileContent | null;
  };
  bases?: {
    [k: string]: string | null;
  };
  typed_at?: string | null;
  too_large?: string[] | null;
}
/**
 * The participant's verdict on a reply's change, or on some of its files.
 */
export interface SettleChange {
  id: string;
  session?: string | null;
  type: "settle change";
  message?: number | null;
  turn?: number | null;
  action: "accept" | "decline" | "undo";
  paths?: string[] | null;
  resolved?: {
    [k: string]: Resolution;
  };
}
/**
 * The participant's own version of a file that conflicts.
 */
export interface Resolution {
  content: FileContent | null;
  seen: string | null;
}
/**
 * Claims a turn, hands it to another operator by name, or with none lets it go.
 */
export interface Assign {
  id: string;
  session?: string | null;
  turn: number;
  type: "assign";
  to: string | null;
}
/**
 * Leaves a note with a tag, or without one a word to the other operators.
 */
export interface Remark {
  id: string;
  session?: string | null;
  type: "remark";
  text: string;
  tag?: string | null;
}
/**
 * A page's button. One for a page that has gone is acknowledged, and does nothing.
 */
export interface Proceed {
  id: string;
  session?: string | null;
  type: "proceed";
  page: number | null;
  action?: "start" | "next" | "decline";
  answers?: {
    [k: string]: JsonValue;
  };
  cells?: string[] | null;
  typed_at?: string | null;
  from_log?: boolean;
}
/**
 * The code cells of a task that has just ended without them.
 */
export interface HandIn {
  id: string;
  session?: string | null;
  type: "hand in";
  page: number;
  /**
   * @maxItems 5000
   */
  cells: string[];
  typed_at?: string | null;
  from_log?: boolean;
}
/**
 * Leaves the study, and with `erase` withdraws.
 */
export interface Quit {
  id: string;
  session?: string | null;
  type: "quit";
  erase?: boolean;
}
/**
 * Pauses, extends, skips, repeats or stops a step.
 */
export interface Direct {
  id: string;
  session?: string | null;
  type: "direct";
  action: "pause" | "resume" | "extend" | "skip" | "repeat" | "back" | "stop";
  page?: number | null;
  minutes?: number | null;
  reason?: string | null;
}
/**
 * Sends a message between the participant and the researcher.
 */
export interface Tell {
  id: string;
  session?: string | null;
  type: "tell";
  text: string;
}
/**
 * Excludes a session from the analysis, or with no reason takes that back.
 */
export interface Exclude {
  id: string;
  session?: string | null;
  type: "exclude";
  reason: string | null;
}
/**
 * Adds a canned reply.
 */
export interface SaveCanned {
  id: string;
  session?: string | null;
  type: "save";
  text: string;
}
/**
 * Says which kind of request a turn is.
 */
export interface Tag {
  id: string;
  session?: string | null;
  turn: number;
  type: "tag";
  kind: string;
}
/**
 * Confirms the step that is proposed for a kind of request.
 */
export interface Move {
  id: string;
  session?: string | null;
  type: "move";
  kind: string;
  level?: ("manual" | "shadow" | "review" | "veto" | "auto") | null;
}
/**
 * Steps in at a stage. `stage` is the one that the operator saw, and `attempt` picks a candidate.
 */
export interface Steer {
  id: string;
  session?: string | null;
  turn: number;
  type: "steer";
  action: "hold" | "continue" | "skip" | "rerun" | "revise" | "edit";
  stage?: number | null;
  attempt?: number | null;
  text?: string | null;
}
/**
 * Asks for an inline completion, in place of any earlier request. Its id is the completion's `ref`.
 */
export interface Complete {
  id: string;
  session?: string | null;
  type: "complete";
  cell: string;
  prefix: string;
  suffix: string;
  language?: string;
}
/**
 * Sends a completion by hand.
 */
export interface Suggest {
  id: string;
  session?: string | null;
  type: "suggest";
  number: number;
  text: string;
}
/**
 * Reports what happened in the participant's browser.
 */
export interface Track {
  id: string;
  session?: string | null;
  type: "track";
  page?: number | null;
  /**
   * @maxItems 1000
   */
  items: (
    | Snapshot
    | CellEdited
    | CellsChanged
    | CellSelected
    | CellRun
    | CellFinished
    | CellFailed
    | Copied
    | Pasted
    | FocusMoved
    | IdleChanged
    | ReplyDisplayed
    | ReplyRated
    | EditSettled
    | SuggestionSettled
    | InterfaceFailed
    | PageRecorded
  )[];
}
/**
 * The whole notebook.
 */
export interface Snapshot {
  client_time: string;
  view: string;
  type: "snapshot";
  notebook?: string;
  cells?: Cell[];
  active?: string | null;
  continues?: boolean;
}
/**
 * `text` replaces the characters from `start` up to `end`, counted in code points.
 */
export interface CellEdited {
  client_time: string;
  view: string;
  type: "edit";
  by: "typing" | "assistant" | "completion" | "code block" | "undo" | "interface" | "file";
  start: number;
  end: number;
  cell?: string;
  text?: string;
}
/**
 * Cells were added, removed, moved or given another type.
 */
export interface CellsChanged {
  client_time: string;
  view: string;
  type: "cells";
  by: "typing" | "assistant" | "completion" | "code block" | "undo" | "interface" | "file";
  order?: string[];
  added?: Cell[];
}
/**
 * Another cell is the active one.
 */
export interface CellSelected {
  client_time: string;
  view: string;
  type: "select";
  cell?: string | null;
}
/**
 * A cell has begun to run.
 */
export interface CellRun {
  client_time: string;
  view: string;
  type: "run";
  by: "typing" | "assistant" | "completion" | "code block" | "undo" | "interface" | "file";
  cell?: string;
  source?: string;
}
/**
 * A cell has run to its end.
 */
export interface CellFinished {
  client_time: string;
  view: string;
  type: "finish";
  cell?: string;
  output?: string;
}
/**
 * A cell's run has ended in an error.
 */
export interface CellFailed {
  client_time: string;
  view: string;
  type: "fail";
  cell?: string;
  error?: string;
  output?: string;
  cancelled?: boolean;
}
/**
 * The participant has copied text.
 */
export interface Copied {
  client_time: string;
  view: string;
  type: "copy";
  place: "notebook" | "chat";
  text?: string;
}
/**
 * The participant has pasted text.
 */
export interface Pasted {
  client_time: string;
  view: string;
  type: "paste";
  place: "notebook" | "chat";
  text?: string;
}
/**
 * The participant's focus has moved.
 */
export interface FocusMoved {
  client_time: string;
  view: string;
  type: "focus";
  place: "notebook" | "chat" | "elsewhere" | "away";
}
/**
 * The participant has fallen idle, or is back.
 */
export interface IdleChanged {
  client_time: string;
  view: string;
  type: "idle";
  idle: boolean;
}
/**
 * It was drawn, in view, in a window that was visible.
 */
export interface ReplyDisplayed {
  client_time: string;
  view: string;
  type: "display";
  message: number;
  whole: boolean;
}
/**
 * The participant has rated a reply, or has taken that back.
 */
export interface ReplyRated {
  client_time: string;
  view: string;
  type: "rate";
  message: number;
  rating: ("up" | "down") | null;
}
/**
 * What the participant has done with an edit.
 */
export interface EditSettled {
  client_time: string;
  view: string;
  type: "settle";
  edit: string;
  status: "applied" | "accepted" | "rejected" | "undone" | "conflict";
}
/**
 * `dropped` is one that was never shown, since the participant had moved on.
 */
export interface SuggestionSettled {
  client_time: string;
  view: string;
  type: "completion";
  ref: string;
  status: "shown" | "accepted" | "dismissed" | "dropped";
  typed?: boolean;
}
/**
 * The researcher's module has raised an error in the participant's browser.
 */
export interface InterfaceFailed {
  client_time: string;
  view: string;
  type: "fault";
  message?: string;
}
/**
 * A piece of rrweb's recording of the web page that holds the assistant.
 *
 * A take starts with a copy of the whole page. Its pieces, joined in order, are rrweb's events as lines of JSON.
 */
export interface PageRecorded {
  client_time: string;
  view: string;
  type: "record page";
  take: string;
  piece: number;
  rrweb?: string;
}
/**
 * Hands in a spoken message that the end of its step kept from being sent, and that cannot be said again.
 */
export interface KeepUnsent {
  id: string;
  session?: string | null;
  type: "keep unsent";
  page: number;
  speech: SpokenClip;
}
/**
 * Reports that a browser has begun or ceased to speak a reply.
 */
export interface ReportPlayback {
  id: string;
  session?: string | null;
  type: "playback";
  message: number;
  playback: "started" | "finished" | "interrupted" | "unavailable";
}
/**
 * Reports whether the microphone or the screen is working.
 */
export interface ReportDevice {
  id: string;
  session?: string | null;
  type: "device";
  source: "audio" | "screen";
  state: "on" | "paused" | "refused" | "missing" | "insecure" | "stopped" | "skipped" | "full";
}
/**
 * Labels a turn or an utterance, or with no label takes the coder's back.
 */
export interface Label {
  id: string;
  session?: string | null;
  type: "label";
  turn?: number | null;
  utterance?: number | null;
  scheme: string;
  coder: string;
  label: string | null;
}
/**
 * Shows a plan, in place of the turn's last one.
 */
export interface ShowPlan {
  id: string;
  session?: string | null;
  turn: number;
  checked?: boolean;
  type: "show plan";
  plan: PlanPart;
}
/**
 * Ticks off a step of the plan, counted from 1, or with none named the first that is open.
 */
export interface TickStep {
  id: string;
  session?: string | null;
  turn: number;
  checked?: boolean;
  type: "tick step";
  step?: number | null;
}
/**
 * Shows a card. If one of the same kind and subject is running, this is its result.
 */
export interface ShowCard {
  id: string;
  session?: string | null;
  turn: number;
  checked?: boolean;
  type: "show card";
  kind: "read" | "list" | "search" | "edit" | "move" | "delete" | "command" | "tool";
  subject: string;
  output?: string;
  status?: "running" | "ok" | "error" | "stopped";
}
/**
 * Asks the participant to allow an action, as an agent would.
 */
export interface AskPermission {
  id: string;
  session?: string | null;
  turn: number;
  checked?: boolean;
  type: "ask permission";
  kind: "command" | "read" | "edit";
  subject: string;
}
/**
 * Passes an agent's request on to the participant.
 */
export interface Refer {
  id: string;
  session?: string | null;
  type: "refer";
  request: number;
}
/**
 * The participant's Allow or Deny. The first answer counts, so a second device's changes nothing.
 */
export interface AnswerRequest {
  id: string;
  session?: string | null;
  type: "answer request";
  request: string;
  allow: boolean;
}
/**
 * Takes up a prepared change. The toolkit then has it as a change to the project as it is now.
 */
export interface ChoosePrepared {
  id: string;
  session?: string | null;
  type: "choose prepared";
  name: string;
  onto?: ChangePart | null;
}
/**
 * The messages that are new or changed. With `fresh` they replace all that the client holds.
 */
export interface Chat {
  type: "chat";
  position: number;
  fresh: boolean;
  name: string;
  working: boolean;
  ended: boolean;
  messages: Message[];
  steps: Step[];
  completion: Completion | null;
  project: ProjectPage | null;
  erased: boolean;
  erased_folders: string[];
  profile: Profile | null;
  surround: Surround | null;
}
/**
 * One message in the chat.
 */
export interface Message {
  id: number;
  author: "you" | "assistant";
  parts: (
    | TextPart
    | ContextPart
    | ErrorsPart
    | PageStatePart
    | SpeechPart
    | DataPart
    | EditPart
    | ChangePart
    | ChoicesPart
    | ImagePart
    | AttachmentPart
    | CallPart
    | PlanPart
    | CardPart
  )[];
  done: boolean;
  ref: string | null;
  rating: ("up" | "down") | null;
  edits: {
    [k: string]: "applied" | "accepted" | "rejected" | "undone" | "conflict";
  };
  files: {
    [k: string]: "applied" | "accepted" | "declined" | "undone" | "conflict";
  };
  plan: PlanStep[];
  cards: Card[];
}
/**
 * Words, in Markdown.
 */
export interface TextPart {
  type: "text";
  text: string;
}
/**
 * The errors of the participant's app that go with a message.
 */
export interface ErrorsPart {
  type: "errors";
  /**
   * @maxItems 20
   */
  errors:
    | []
    | [string]
    | [string, string]
    | [string, string, string]
    | [string, string, string, string]
    | [string, string, string, string, string]
    | [string, string, string, string, string, string]
    | [string, string, string, string, string, string, string]
    | [string, string, string, string, string, string, string, string]
    | [string, string, string, string, string, string, string, string, string]
    | [string, string, string, string, string, string, string, string, string, string]
    | [string, string, string, string, string, string, string, string, string, string, string]
    | [string, string, string, string, string, string, string, string, string, string, string, string]
    | [string, string, string, string, string, string, string, string, string, string, string, string, string]
    | [string, string, string, string, string, string, string, string, string, string, string, string, string, string]
    | [
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string
      ]
    | [
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string
      ]
    | [
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string
      ]
    | [
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string
      ]
    | [
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string
      ]
    | [
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string,
        string
      ];
}
/**
 * What the web page that holds the assistant said of itself, as a message was sent.
 */
export interface PageStatePart {
  type: "page";
  state: JsonValue;
}
/**
 * A message that was spoken. Its audio is in the session's folder, and its words join it as text once known.
 */
export interface SpeechPart {
  type: "speech";
  sha256: string;
  media_type: string;
  size: number;
  seconds: number;
  status: "pending" | "settled" | "missed";
}
/**
 * One action. It has no id, since that would tell who made it and what was dropped.
 */
export interface Card {
  kind: "read" | "list" | "search" | "edit" | "move" | "delete" | "command" | "tool";
  subject: string;
  output: string;
  status: "running" | "ok" | "error" | "stopped";
  permission: ("asked" | "allowed" | "denied" | "unanswered") | null;
  request: string | null;
}
/**
 * A step of the work on a reply.
 */
export interface Step {
  text: string;
  percent: number | null;
}
/**
 * An inline completion for the request with that `ref`.
 */
export interface Completion {
  ref: string;
  text: string;
}
/**
 * The project that the participant has. A panel asks for its files when the revision changes.
 */
export interface ProjectPage {
  number: number;
  revision: number;
  folder: string | null;
  buttons: ("run" | "test")[];
  preview: boolean;
}
/**
 * How the participant's panel looks, and what it may see and record.
 */
export interface Profile {
  avatar: string | null;
  colour: string | null;
  greeting: string | null;
  context: "chat" | "cell" | "notebook";
  edits: boolean;
  completions: boolean;
  redirects: boolean;
  features: ("steps" | "choices" | "images" | "ratings" | "attachments" | "voice")[];
  record: (
    "edits" | "runs" | "errors" | "clipboard" | "focus" | "idle" | "display" | "snapshots" | "page" | "audio" | "screen"
  )[];
  editor: PageEditor | null;
  module: string | null;
  embed: EmbedProfile | null;
  language: Language | null;
  voice: VoiceProfile | null;
  devices: ("audio" | "screen")[];
  step: number;
}
/**
 * The editor on the stand-alone page.
 */
export interface PageEditor {
  code: string;
  runs: boolean;
}
/**
 * What the researcher's own web page is told, and what it may tell.
 */
export interface EmbedProfile {
  origins: string[];
  step: string;
  block: number | null;
  task: string | null;
  condition: string | null;
  offers_tools: boolean;
  shares_state: boolean;
}
/**
 * The language of the participant's panel.
 */
export interface Language {
  tag: string;
  right_to_left: boolean;
  words: {
    [k: string]:
      | string
      | {
          [k: string]: string;
        };
  };
}
/**
 * How the participant may speak, and what speaks to them.
 */
export interface VoiceProfile {
  hands_free: boolean;
  headphones: boolean;
  voice: string | null;
}
/**
 * All that is around the chat.
 */
export interface Surround {
  page: Page | null;
  asides: AsideMessage[];
  may_tell: boolean;
}
/**
 * The page of one step.
 */
export interface Page {
  id: number;
  kind: "agreement" | "form" | "link" | "wait" | "task" | "break" | "text" | "end";
  title: string;
  text: string;
  yes: string | null;
  no: string | null;
  warning: string | null;
  items: Item[];
  wrong: string[];
  credit: string;
  url: string | null;
  code: string | null;
  task: TaskPage | null;
  opens_at: string | null;
  notice: string | null;
  progress: number;
  paused: boolean;
  may_leave: boolean;
  may_erase: boolean;
  erased: boolean;
  recruiter_id: string | null;
  contact: string | null;
}
/**
 * One question of a form.
 */
export interface Item {
  name: string;
  /**
   * The kind of question.
   */
  type: "likert" | "slider" | "number" | "choice" | "ranking" | "text";
  /**
   * The question.
   */
  text: string;
  /**
   * Whether the question must be answered.
   */
  required: boolean;
  /**
   * The number of points on a Likert scale.
   */
  points: number;
  /**
   * The words for the two ends of a Likert scale or slider, or for every point of a Likert scale.
   */
  labels: string[];
  /**
   * The lowest value of a slider or a number.
   */
  min: number;
  /**
   * The highest value of a slider or a number.
   *
   * For a number it is a billion by default.
   */
  max: number;
  /**
   * The step of a slider or a number, such as 0.1 to allow one decimal.
   */
  step: number;
  /**
   * The options of a choice or a ranking.
   */
  options: string[];
  /**
   * Whether several options of a choice can be picked.
   */
  multiple: boolean;
  /**
   * Adds a last option to a choice, with a box to write in: true, or that option's words.
   */
  other: string;
  /**
   * Asks the question only after certain answers, or in certain conditions, as in {uses = ["Daily", "Weekly"]}.
   *
   * See [Forms](forms.md#asking-only-some-people).
   */
  show_if: {
    [k: string]: (string | number)[];
  };
  /**
   * The question of the matrix that it is a row of.
   */
  matrix: string;
}
/**
 * What a page shows of a task.
 */
export interface TaskPage {
  started: boolean;
  remaining_s: number | null;
  folder: string;
  notebook: string | null;
  files: TaskFile[];
}
/**
 * One of a task's files.
 */
export interface TaskFile {
  name: string;
  size: number;
  digest: string;
}
/**
 * A message between the participant and the researcher.
 */
export interface AsideMessage {
  author: "you" | "researcher";
  text: string;
}
/**
 * The sessions that are new or changed, and the new or changed turns of the one being watched.
 */
export interface Backstage {
  type: "backstage";
  study: string;
  role: "visitor" | "participant" | "observer" | "operator" | "owner" | "student" | "instructor";
  position: number;
  now: string;
  warning: string | null;
  sessions: SessionView[];
  watching: string | null;
  fresh: boolean;
  turns: TurnView[];
  toolkit: Toolkit | null;
}
/**
 * The core's fields of a session. Each feature's `session_view` adds its own.
 */
export interface SessionView {
  id: string;
  purpose: "study" | "pilot" | "practice" | "bot";
  status: "open" | ("completed" | "abandoned" | "withdrawn");
  chat: number;
  name: string;
  persona: string;
  level: "manual" | "shadow" | "review" | "veto" | "auto";
  acting_level: "manual" | "shadow" | "review" | "veto" | "auto";
  levels: ("manual" | "shadow" | "review" | "veto" | "auto")[];
  backend: string;
  backends: string[];
  rehearsal: boolean;
  agent: AgentView;
  overridden: boolean;
  paused: boolean;
  fallback: string | null;
  terminals: TerminalView[];
  requests: RequestView[];
  tokens: number;
  estimated_tokens: number;
  token_budget: number | null;
  open_turns: number;
  waiting_since: string | null;
  need: ("reply" | "review" | "rescue" | "permission" | "setup" | "completion" | "aside") | null;
  fault: string | null;
  project: ProjectPage | null;
  project_commands: {
    [k: string]: string;
  };
  keyboard: string | null;
  holder: string | null;
  chatter: number;
  course: CourseView | null;
  excluded: boolean;
  suggestion: SuggestionView | null;
  devices: DeviceView[];
}
/**
 * How a session's agent is doing.
 */
export interface AgentView {
  status: ("none" | "starting" | "waiting" | "ready" | "failed") | "working";
  version: string | null;
  reason: string | null;
}
/**
 * An agent's terminal that the operator can open.
 */
export interface TerminalView {
  post: string;
  label: string;
  may_type: boolean;
}
/**
 * A tool call that waits for permission.
 */
export interface RequestView {
  number: number;
  turn: number | null;
  action: "read" | "write" | "shell" | "application" | "cell" | "other";
  name: string;
  input: JsonValue;
  subjects: string[];
  isolated: boolean;
  until: string;
  may_allow: boolean;
  decider: "operator" | "participant";
  leak: string | null;
  needs_operator: boolean;
  shown: boolean;
}
/**
 * Where a session is in its design.
 */
export interface CourseView {
  page: number;
  step: string;
  number: number;
  total: number;
  row: number | null;
  group: string | null;
  condition: string | null;
  task: string | null;
  keys: string[];
  chatting: boolean;
  started: boolean;
  paused: boolean;
  deadline: string | null;
  remaining_s: number | null;
  opens_at: string | null;
  directions: ("pause" | "resume" | "extend" | "skip" | "repeat" | "back" | "stop")[];
  deviations: number;
}
/**
 * A request for a completion that is open.
 */
export interface SuggestionView {
  number: number;
  prefix: string;
  suffix: string;
  since: string;
  draft: string | null;
  reason: string | null;
  drafting: boolean;
}
/**
 * How one of the participant's devices is doing.
 */
export interface DeviceView {
  source: "audio" | "screen";
  state: ("on" | "paused" | "refused" | "missing" | "insecure" | "stopped" | "skipped" | "full") | null;
  records: boolean;
  until: string | null;
}
/**
 * The core's fields of a turn. Each feature's `turn_view` adds its own.
 */
export interface TurnView {
  number: number;
  chat: number;
  status: "open" | "answered" | "merged" | "stopped" | "unanswered";
  prompt:
    | (
        | TextPart
        | ContextPart
        | ErrorsPart
        | PageStatePart
        | SpeechPart
        | DataPart
        | EditPart
        | ChangePart
        | ChoicesPart
        | ImagePart
        | AttachmentPart
        | CallPart
        | PlanPart
        | CardPart
      )[]
    | null;
  shared: (
    | TextPart
    | ContextPart
    | ErrorsPart
    | PageStatePart
    | SpeechPart
    | DataPart
    | EditPart
    | ChangePart
    | ChoicesPart
    | ImagePart
    | AttachmentPart
    | CallPart
    | PlanPart
    | CardPart
  )[];
  asked_at: string | null;
  shown: (
    | TextPart
    | ContextPart
    | ErrorsPart
    | PageStatePart
    | SpeechPart
    | DataPart
    | EditPart
    | ChangePart
    | ChoicesPart
    | ImagePart
    | AttachmentPart
    | CallPart
    | PlanPart
    | CardPart
  )[];
  separator: string;
  answered_at: string | null;
  prompt_place: number | null;
  reply_place: number | null;
  decision: ("written" | "canned" | "approved" | "edited" | "replaced" | "unopposed" | "automatic") | null;
  source: string | null;
  merged_into: number | null;
  input_tokens: number | null;
  output_tokens: number | null;
  steps: string[];
  attempts: AttemptView[];
  current: number | null;
  candidates: number[];
  kind: string;
  level: "manual" | "shadow" | "review" | "veto" | "auto";
  waiting: boolean;
  halted: boolean;
  gist: string | null;
  may_expand: boolean;
  veto_ends: string | null;
  outgoing: OutgoingView | null;
  edits: {
    [k: string]: "applied" | "accepted" | "rejected" | "undone" | "conflict";
  };
  files: {
    [k: string]: "applied" | "accepted" | "declined" | "undone" | "conflict";
  };
  holder: string | null;
  unseen: {
    [k: string]: string[];
  };
  fault: FaultView | null;
  flow: FlowView | null;
  rating: ("up" | "down") | null;
  audible: boolean;
  transcription: ("ok" | "no words" | "failed") | null;
  playback: ("started" | "finished" | "interrupted" | "unavailable") | null;
  cue: string | null;
  plan: PlanStep[];
  cards: Card[];
  held_work: (PlanPart | CardPart)[];
  product: ProductView | null;
}
/**
 * One attempt at a turn.
 */
export interface AttemptView {
  number: number;
  backend: string;
  rehearsal: boolean;
  post: string;
  stage: number;
  role: "generate" | "review" | "check";
  operator: string | null;
  passed: boolean | null;
  leak: string | null;
  instructed: boolean;
  status: "drafting" | "ready" | "rejected" | "failed" | "cancelled";
  draft: string | null;
  extras: (
    | TextPart
    | ContextPart
    | ErrorsPart
    | PageStatePart
    | SpeechPart
    | DataPart
    | EditPart
    | ChangePart
    | ChoicesPart
    | ImagePart
    | AttachmentPart
    | CallPart
    | PlanPart
    | CardPart
  )[];
  reason: string | null;
  note: string | null;
  tools: ToolView[];
}
/**
 * One tool call.
 */
export interface ToolView {
  name: string;
  input: JsonValue;
  status: "running" | "ok" | "error" | "denied" | "interrupted";
  output: string;
}
/**
 * A reply that is on its way.
 */
export interface OutgoingView {
  parts: (
    | TextPart
    | ContextPart
    | ErrorsPart
    | PageStatePart
    | SpeechPart
    | DataPart
    | EditPart
    | ChangePart
    | ChoicesPart
    | ImagePart
    | AttachmentPart
    | CallPart
    | PlanPart
    | CardPart
  )[];
  starts_at: string;
  begun: boolean;
  attempt: number | null;
  merge: boolean;
}
/**
 * A turn's planned fault.
 */
export interface FaultView {
  kind: "delay" | "refusal" | "misunderstanding" | "bug";
  instruction: string;
}
/**
 * A turn's stages, and which it is at.
 */
export interface FlowView {
  stages: StageView[];
  stage: number;
  held: ("hold" | "pick" | "by hand" | "out of rounds" | "operator") | null;
  feedback: string | null;
}
/**
 * One stage.
 */
export interface StageView {
  role: "generate" | "review" | "check";
  who: string;
  rounds: number;
}
/**
 * The product that asked a turn.
 */
export interface ProductView {
  name: string;
  requests: number;
  connected: boolean;
  running: boolean;
  rounds: RoundView[];
}
/**
 * A round that the product has been sent.
 */
export interface RoundView {
  text: string;
  calls: ToolView[];
  decision: "written" | "canned" | "approved" | "edited" | "replaced" | "unopposed" | "automatic";
  source: string;
}
/**
 * What the operator has to work with, which is too large to send with every change. Features add to it.
 */
export interface Toolkit {
  calls: ToolView[];
  profile: Profile;
  edits: "off" | "propose" | "apply";
  may_run_cells: boolean;
  reply_schema: {
    [k: string]: JsonValue;
  } | null;
  tools: Tool[];
  remarks: RemarkView[];
  course: CourseKit;
  canned: CannedView[];
  canned_only: boolean;
  guidelines: string[];
  kinds: string[];
  standings: Standing[];
  may_move: boolean;
  prepared_completions: string[];
  shows_cards: boolean;
  asks_participant: boolean;
  prepared: PreparedView[];
  chosen: PreparedChosen | null;
  shows_page: boolean;
  page_problem: string | null;
}
/**
 * A tool as a model is told of it.
 */
export interface Tool {
  name: string;
  description: string;
  parameters: {
    [k: string]: JsonValue;
  };
  read_only: boolean;
}
/**
 * A note, or a line of the backstage chat.
 */
export interface RemarkView {
  operator: string;
  tag: string | null;
  text: string;
  time: string;
}
/**
 * A session's steps, blocks and asides.
 */
export interface CourseKit {
  steps: string[];
  prompt: string;
  blocks: BlockView[];
  asides: AsideView[];
  recalled: RecalledTurn[];
}
/**
 * How one block went.
 */
export interface BlockView {
  number: number;
  condition: string | null;
  task: string | null;
  outcome: string | null;
  success: boolean | null;
  trouble: string | null;
}
/**
 * A message between the participant and the researcher.
 */
export interface AsideView {
  operator: string | null;
  text: string;
  time: string;
}
/**
 * A turn of an earlier day, which the assistant is to remember.
 */
export interface RecalledTurn {
  day: number;
  prompt: string;
  reply: string;
}
/**
 * A canned reply, with where its slots are.
 */
export interface CannedView {
  /**
   * The reply, in which {name} is a slot for the operator to fill.
   */
  text: string;
  /**
   * A short name by which the operator finds the reply.
   */
  name: string;
  /**
   * The task that the reply is for.
   */
  task: string | null;
  slots: SlotView[];
}
/**
 * Where a slot is in a canned reply, in code points.
 */
export interface SlotView {
  start: number;
  end: number;
}
/**
 * How one kind of request has fared at its level.
 */
export interface Standing {
  kind: string;
  level: "manual" | "shadow" | "review" | "veto" | "auto";
  unedited: number;
  turns: number;
  bound: number;
  threshold: number;
  proposed: ("manual" | "shadow" | "review" | "veto" | "auto") | null;
}
/**
 * A prepared change as the wizard plays it.
 */
export interface PreparedView {
  name: string;
  reply: string;
  plan: PlanPart | null;
  actions: PreparedCard[];
}
/**
 * One action of a prepared change.
 */
export interface PreparedCard {
  card: CardPart;
  ask: boolean;
}
/**
 * The operator has taken up a prepared change, which is merged with the project as it is now.
 */
export interface PreparedChosen {
  name: string;
  change: ChangePart | null;
  conflicts: string[];
}
/**
 * All of the watched session's unfinished draft so far. Published, never stored.
 */
export interface Drafting {
  type: "drafting";
  session: string;
  turn: number;
  attempt: number;
  text: string;
}
/**
 * Who is connected, of those that this seat may know of. Published, never stored.
 */
export interface Presence {
  type: "presence";
  participants: string[];
  operators: string[];
  namesakes: number;
}
/**
 * The log's last event, for a client that shows no panel.
 */
export interface Position {
  type: "position";
  position: number;
}
/**
 * Sent without its empty fields, whose very names would tell a participant too much.
 */
export interface Ack {
  type: "ack";
  id: string;
  turn?: number | null;
  text?: string | null;
  attempt?: number | null;
  url?: string | null;
  error?: string | null;
  qr?: string | null;
  moment?: ReplayMoment | null;
  permission?: PermissionAsked | null;
  cells?: string[] | null;
  links?: {
    [k: string]: string;
  } | null;
  marks?: Mark[] | null;
  project?: ProjectPage | null;
  files?: {
    [k: string]: string | null;
  } | null;
  contents?: {
    [k: string]: FileContent;
  } | null;
  change?: ChangePart | null;
  conflict?: ConflictSides | null;
  exit_code?: number | null;
  preview?: AppStatus | null;
  storage?: {
    [k: string]: string;
  } | null;
  live_page?: LivePageView | null;
  speech?: ReplySpeech | null;
  request?: ShownProductRequest | null;
  attachment?: AttachmentPart | null;
  received?: number | null;
  base64?: string | null;
}
/**
 * One moment of a session's replay.
 */
export interface ReplayMoment {
  html: string;
  index: number;
  count: number;
}
/**
 * A tool call waits for permission.
 */
export interface PermissionAsked {
  request: number;
  attempt: number | null;
  action: "read" | "write" | "shell" | "application" | "cell" | "other";
  name: string;
  isolated: boolean;
  wait_s: number;
  decider: "operator" | "participant";
  input: unknown;
  subjects: string[];
}
/**
 * The mark of one turn.
 */
export interface Mark {
  session: string;
  turn: number | null;
  line: number | null;
  prompt: string;
  draft: string | null;
  command: string | null;
  reply: string;
  seconds: number | null;
  planted: boolean | null;
  judged: boolean | null;
  violations: string[];
  leak: string | null;
  problems: string[];
  doubts: string[];
  why: string;
  reference: string;
  agreement: number | null;
  right: boolean | null;
  contest: string | null;
  contest_open: boolean;
  note: string | null;
}
/**
 * A file with all merged that can be, and each conflict decided for the participant or for the reply.
 */
export interface ConflictSides {
  seen: string | null;
  mine: FileContent | null;
  suggested: FileContent | null;
}
/**
 * A session's web page as the backstage may see it now.
 */
export interface LivePageView {
  version: string;
  open: boolean;
  state: JsonValue;
  take: string | null;
  first: number;
  pieces: string[];
}
/**
 * A few sentences of a reply.
 */
export interface ReplySpeech {
  text: string;
  audio: string | null;
  last: boolean;
}
/**
 * A product's request, for the backstage.
 */
export interface ShownProductRequest {
  text: string;
  tools: Tool[];
}
/**
 * The answer to a request that was not carried out.
 */
export interface Refused {
  type: "refused";
  id: string | null;
  message: string;
  cause?: "leak" | null;
}
/**
 * The answer to a `Hello` that opens nothing. The socket then closes; with `retry` it is worth coming back.
 */
export interface Denied {
  type: "denied";
  message: string;
  retry: boolean;
  key: string | null;
}
/**
 * The answer to a `Ping`.
 */
export interface Pong {
  type: "pong";
}
/**
 * The watched session's notebook, within its `context`. Published, never stored.
 */
export interface Mirror {
  type: "mirror";
  session: string;
  host: ("panel" | "cell" | "page") | null;
  notebook: string;
  shared: ContextPart | null;
}
/**
 * Whether this is the one panel that reports the notebook and acts on it. It begins with a snapshot.
 */
export interface Lead {
  type: "lead";
  on: boolean;
}
/**
 * Run that cell if it still reads so. Either way, report how it ended.
 */
export interface Run {
  type: "run";
  cell: string;
  source: string;
}
/**
 * Output of the terminal in view, in base64. One with a size starts it afresh.
 */
export interface Screen {
  type: "screen";
  data: string;
  columns: number | null;
  rows: number | null;
  problem: string | null;
}
/**
 * Whether this socket has the keyboard.
 */
export interface Holding {
  type: "holding";
  on: boolean;
}
/**
 * The answer to the `Hello` of an open link, in place of a `Chat`.
 */
export interface Welcome {
  type: "welcome";
  ref: string;
  page: Page | null;
  declined: Page;
  id_in_url: string | null;
  needs_id: boolean;
  closed: string | null;
  language: Language | null;
}
/**
 * Run that tool, unless this load of the page has had the call already.
 */
export interface PageCall {
  type: "page call";
  call: string;
  name: string;
  input: {
    [k: string]: JsonValue;
  };
}
/**
 * All that a student's page shows.
 */
export interface Station {
  type: "station";
  now: string;
  name: string;
  room: number | null;
  absent: boolean;
  paused: boolean;
  told: string;
  trouble: string | null;
  runs: RunView[];
}
/**
 * A run as its student sees it.
 */
export interface RunView {
  number: number;
  drill: string | null;
  title: string;
  brief: string;
  credit: string;
  rules: string[];
  seconds: number;
  pass_mark: number;
  role: "operator" | "participant" | "observer";
  room: number | null;
  others: {
    [k: string]: "operator" | "participant" | "observer";
  };
  begun: boolean;
  over: boolean;
  waiting_since: string | null;
  result: Result | null;
  sessions: string[];
}
/**
 * A run's score, with every mark.
 */
export interface Result {
  score: number | null;
  lowest: number | null;
  highest: number | null;
  to_judge: number;
  passed: boolean;
  sum: string;
  median_s: number | null;
  caught: number;
  missed: number;
  wrongly_refused: number;
  violations: number;
  leaks: number;
  agreement: number | null;
  marks: Mark[];
}
/**
 * All that the instructor's board shows.
 */
export interface Board {
  type: "board";
  now: string;
  warning: string | null;
  round: number;
  paused: boolean;
  told: string;
  places: StudentPlace[];
  contests: Contest[];
  finished: Finished[];
  drills: Offer[];
  mistakes: string[];
}
/**
 * One student on the instructor's board.
 */
export interface StudentPlace {
  name: string;
  room: number | null;
  online: boolean;
  absent: boolean;
  role: ("operator" | "participant" | "observer") | null;
  doing: string;
  session: string | null;
  run: number | null;
  waiting_since: string | null;
  trouble: string | null;
  score: number | null;
  to_judge: number;
  passed: boolean;
}
/**
 * A mark that a student disputes.
 */
export interface Contest {
  student: string;
  drill: string;
  mark: Mark;
}
/**
 * An attempt that has marks. The board asks for those when it shows them, and again after `changed` moves.
 */
export interface Finished {
  run: number;
  changed: number;
  student: string;
  drill: string;
  score: number | null;
  passed: boolean;
  to_judge: number;
}
/**
 * A drill that the instructor can start.
 */
export interface Offer {
  name: string;
  title: string;
  difficulty: string;
}

export const MAX_TEXT = 200000;
export const MAX_FRAME = 4194304;
export const LARGEST_FILE = 2000000;
export const LARGEST_ATTACHMENT = 20000000;
export const LARGEST_PIECE = 144000;
export const MOST_ATTACHMENTS = 10;
export const MOST_OUTPUTS = 6;
export const LONGEST_CLIP_S = 60;
export const LARGEST_RECORDED_PIECE = 48000;
