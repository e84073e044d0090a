"""The messages on a socket, as JSON text frames. Private: the front end's types are generated from these.

A client opens with `Hello`. It is then sent what its seat may see, from its position on, and an `Ack` or `Refused`
for each request. The change that a command caused is sent before its `Ack`.
"""

from datetime import datetime
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import ConfigDict, Field, JsonValue

from oz_jupyter.analysis.importers.conversation import Options
from oz_jupyter.core.commands import Declare, LongText, Name, Request, Role, SessionCommand
from oz_jupyter.core.events.agents import PermissionAsked
from oz_jupyter.core.events.observed import ClientTime
from oz_jupyter.core.parts import ContextPart
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.record import Record, combine
from oz_jupyter.core.rules.decide import CORE_COMMANDS
from oz_jupyter.core.rules.waiting import Awaited
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.views.backstage import Drafting, SessionView, Toolkit
from oz_jupyter.core.views.curtain import Chat
from oz_jupyter.core.views.page import Page
from oz_jupyter.core.views.turn_view import TurnView
from oz_jupyter.features.notebook.mirror import PanelHost
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.training.events import ClassRole
from oz_jupyter.features.training.results import Mark
from oz_jupyter.features.training.view import Board, Station
from oz_jupyter.server.class_protocol import ClassMessage

MAX_FRAME = 4 * 2**20
LinkRole = Literal["participant", "operator", "observer"]


class Hello(Record):
    """A client's first message, which says what to open."""

    type: Literal["hello"] = "hello"
    seat: str = ""
    """The token from a link. Behind the Jupyter login there is none, and the next three say what to open."""
    study: str | None = None
    session: str | None = None
    role: Literal["participant", "owner"] = "owner"
    position: int = 0
    """From the last frame that this client got."""
    watch: str | None = None
    """The session whose turns it holds. A seat that belongs to one session always watches that one."""
    view: bool = True
    """False for a client that shows no panel. It is sent one `Position`, and then only answers."""
    open: str | None = None
    """A folder that the local Python client asks this host to run, if nobody does."""
    name: Name | None = None
    link: str | None = None
    """Behind the Jupyter login: a pasted link, whose seat the Jupyter server opens wherever that study runs."""
    part: ClassRole | None = None
    """A student opens their part in `run`, or in their latest. An instructor observes `session`."""
    run: int | None = None
    board: bool = False
    clock: ClientTime | None = None
    """What the browser takes the time to be."""
    patches: bool = False
    """It can take a large frame as a change to an earlier one."""


class Watch(Record):
    """Shows another session's turns in this panel."""

    type: Literal["watch"] = "watch"
    session: str


class Ping(Record):
    """Answered by `Pong`. A browser has no other way to notice a dead connection."""

    type: Literal["ping"] = "ping"


class GetLink(Request):
    """Asks for a link."""

    type: Literal["link"] = "link"
    session: str | None
    role: LinkRole | Literal["pilot", "trainee"]
    """With no session, a participant's or a pilot's is the open link. For a trainee, `session` is their name."""


class Revoke(Request):
    """Makes a link open nothing."""

    type: Literal["revoke"] = "revoke"
    token: str


class Grade(Request):
    """Acknowledged when every hidden test that is owed has been run."""

    type: Literal["grade"] = "grade"


class Import(Request):
    """Imports another tool's log."""

    type: Literal["import"] = "import"
    path: str
    format: str
    options: Options


class RunAgain(Request):
    """Has another backend draft these turns. Those that this `run` has done already are passed over."""

    type: Literal["run again"] = "run again"
    session: str
    run: int
    turns: list[int]
    settings: dict[str, JsonValue]


class Welcome(Record):
    """The answer to the `Hello` of an open link, in place of a `Chat`."""

    type: Literal["welcome"] = "welcome"
    ref: str
    page: Page | None
    """To agree to. With none, a button to begin will do."""
    id_in_url: str | None
    """The parameter of the address that has the visitor's id."""
    needs_id: bool
    """If the address has none, they are asked for it."""
    closed: str | None


class Enrol(Request):
    """The `Ack` has the seat of their own link as `text`.

    `visit` is a secret that the browser makes and keeps, and the same one always leads to the same session. With no
    `ref`, this only looks for that session, and the `Ack` has no `text` if there is none.
    """

    type: Literal["enrol"] = "enrol"
    visit: Annotated[str, Field(min_length=32, max_length=64)]
    ref: str | None = None
    given_id: Annotated[str, Field(max_length=200)] | None = None


class Fetch(Request):
    """The `Ack` has the next part of one of the task's files as `text`, in base64. Ask on until its size is reached."""

    type: Literal["fetch"] = "fetch"
    page: int
    name: str
    offset: Annotated[int, Field(ge=0, le=2**40)]


class Recover(Request):
    """The `Ack` has as `cells` the task's logged code, if they were typed later than this browser's."""

    type: Literal["recover"] = "recover"
    typed_at: ClientTime | None = None


class Share(Request):
    """Opens the study to other computers, or closes it."""

    type: Literal["share"] = "share"
    on: bool = True
    url: str | None = None


class Wait(Request):
    """Acknowledged when it is over, or after `seconds`. Other requests do not queue behind it."""

    seconds: Annotated[float, Field(ge=0, le=3600)]


class AwaitTurn(Wait):
    """Waits for a turn's reply, draft or request for permission."""

    type: Literal["await turn"] = "await turn"
    session: str
    turn: int
    awaited: Awaited


class AwaitEvents(Wait):
    """Waits for any event after that one."""

    type: Literal["await events"] = "await events"
    after: int


if not TYPE_CHECKING:  # On the wire, each has the features' fields too.
    SessionView = combine(SessionView, *filter(None, (feature.session_view for feature in FEATURES)))
    TurnView = combine(TurnView, *filter(None, (feature.turn_view for feature in FEATURES)))
    Toolkit = combine(Toolkit, *filter(None, (feature.toolkit for feature in FEATURES)))
    Command = reduce(or_, (Declare, *CORE_COMMANDS, *FEATURES.command_rules))
else:
    Command = SessionCommand | Declare


class Backstage(Record):
    """The sessions that are new or changed, and the new or changed turns of the one being watched."""

    type: Literal["backstage"] = "backstage"
    study: str
    """Identifies the study, for keeping unsent text apart."""
    role: Role
    position: int
    now: datetime
    warning: str | None
    """Trouble with the whole study, such as a full disk."""
    sessions: list[SessionView]
    watching: str | None
    fresh: bool
    """The turns replace all that the client holds."""
    turns: list[TurnView]
    toolkit: Toolkit | None
    """The watched session's, if it has changed."""


class Introduce(Record):
    """The name under which this panel's commands are logged, until it disconnects."""

    type: Literal["introduce"] = "introduce"
    name: Name | None


class Presence(Record):
    """Who is connected, of those that this seat may know of. Published, never stored."""

    type: Literal["presence"] = "presence"
    participants: list[str]
    operators: list[str]
    namesakes: int
    """How many other panels have this one's role and, like it, no name."""


class Look(Record):
    """Shows one agent's terminal on this socket, in place of any other. With no `session`, none."""

    type: Literal["look"] = "look"
    session: str | None
    post: AgentSlot = "backend"


class Hold(Record):
    """Takes or lets go of the keyboard of the terminal in view. Answered by `Holding`."""

    type: Literal["hold"] = "hold"
    on: bool


class Press(Record):
    """Never sent again after a reconnection: a late key could answer another question."""

    type: Literal["press"] = "press"
    keys: Annotated[str, Field(max_length=20_000)]


class Screen(Record):
    """Output of the terminal in view, in base64. One with a size starts it afresh."""

    type: Literal["screen"] = "screen"
    data: str = ""
    columns: int | None = None
    rows: int | None = None
    problem: str | None = None


class Holding(Record):
    """Whether this socket has the keyboard."""

    type: Literal["holding"] = "holding"
    on: bool


class Claim(Record):
    """This panel has the session's notebook beside it, or with no `host` has it no longer. Answered by `Lead`."""

    type: Literal["claim"] = "claim"
    host: PanelHost | None


class Lead(Record):
    """Whether this is the one panel that reports the notebook and acts on it. It begins with a snapshot."""

    type: Literal["lead"] = "lead"
    on: bool


class Run(Record):
    """Run that cell if it still reads so. Either way, report how it ended."""

    type: Literal["run"] = "run"
    cell: str
    source: str


class Execute(Request):
    """The page's Run button. The `Ack` has the output as `text`, and an `error` if the program failed."""

    type: Literal["execute"] = "execute"
    source: LongText


class Mirror(Record):
    """The watched session's notebook, within its `context`. Published, never stored."""

    type: Literal["mirror"] = "mirror"
    session: str
    host: PanelHost | None
    notebook: str
    shared: ContextPart | None


class Lend(Request):
    """This client has that function backend, for as long as it stays connected."""

    type: Literal["lend"] = "lend"
    session: str
    function: str


class FunctionCall(Record):
    """Asks a client's function for a draft."""

    type: Literal["function call"] = "function call"
    call: str
    session: str
    function: str
    persona: str
    prompt: Prompt
    tools: list[str]


class FunctionStop(Record):
    """That draft is no longer wanted."""

    type: Literal["function stop"] = "function stop"
    call: str


class FunctionSaid(Request):
    """More of a draft, or its end. Not acknowledged."""

    type: Literal["function said"] = "function said"
    call: str
    text: str
    data: JsonValue
    error: str | None
    done: bool


class FunctionTool(Request):
    """A function's call of an application tool."""

    type: Literal["function tool"] = "function tool"
    call: str
    name: str
    input: JsonValue


class ReplayMoment(Record):
    """One moment of a session's replay."""

    html: str
    index: int
    count: int
    """How many moments the replay has."""


class Ack(Record):
    """Sent without its empty fields, whose very names would tell a participant too much."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=False)

    type: Literal["ack"] = "ack"
    id: str
    turn: int | None = None
    text: str | None = None
    attempt: int | None = None
    url: str | None = None
    error: str | None = None
    qr: str | None = None
    """The QR code of a link, as an SVG data URI."""
    moment: ReplayMoment | None = None
    permission: PermissionAsked | None = None
    cells: tuple[str, ...] | None = None
    links: dict[str, str] | None = None
    marks: list[Mark] | None = None


class Refused(Record):
    """The answer to a request that was not carried out."""

    type: Literal["refused"] = "refused"
    id: str | None
    message: str
    cause: Literal["leak"] | None = Field(None, exclude_if=lambda cause: cause is None)
    """Set where a panel acts on the cause. After a `leak`, the operator may send the same words unchecked."""


class Denied(Record):
    """The answer to a `Hello` that opens nothing. The socket then closes; with `retry` it is worth coming back."""

    type: Literal["denied"] = "denied"
    message: str
    retry: bool = False


class Position(Record):
    """The log's last event, for a client that shows no panel."""

    type: Literal["position"] = "position"
    position: int


class Pong(Record):
    """The answer to a `Ping`."""

    type: Literal["pong"] = "pong"


ClientMessage = Annotated[
    Hello
    | Watch
    | Ping
    | GetLink
    | Revoke
    | Grade
    | Import
    | RunAgain
    | Enrol
    | Fetch
    | Recover
    | ClassMessage
    | Share
    | AwaitTurn
    | AwaitEvents
    | Introduce
    | Claim
    | Execute
    | Look
    | Hold
    | Press
    | Lend
    | FunctionSaid
    | FunctionTool
    | Command,
    Field(discriminator="type"),
]
ServerMessage = Annotated[
    Chat
    | Welcome
    | Station
    | Board
    | Backstage
    | Drafting
    | Presence
    | Mirror
    | Lead
    | Run
    | Screen
    | Holding
    | Position
    | Ack
    | Refused
    | Denied
    | Pong,
    Field(discriminator="type"),
]
