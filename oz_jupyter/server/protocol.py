"""The core's messages on a socket, as JSON text frames. Private: the front end's types are generated from these.

A client opens with `Hello`. It is then sent what its seat may see, from its position on, and an `Ack` or `Refused`
for each request. The change that a command caused is sent before its `Ack`.
"""

from datetime import datetime
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import ConfigDict, Field, JsonValue

from oz_jupyter.core.commands import Declare, Name, Request, Role
from oz_jupyter.core.events.agents import PermissionAsked
from oz_jupyter.core.events.observed import ClientTime
from oz_jupyter.core.parts import AttachmentPart, ChangePart
from oz_jupyter.core.phrase import Phrase
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.record import Record, combine
from oz_jupyter.core.rules.decide import CORE_COMMANDS
from oz_jupyter.core.rules.waiting import Awaited
from oz_jupyter.core.views.backstage import Drafting, SessionView, Toolkit
from oz_jupyter.core.views.curtain import Chat
from oz_jupyter.core.views.page import ProjectPage
from oz_jupyter.core.views.turn_view import TurnView
from oz_jupyter.features.embedding.messages import LivePageView
from oz_jupyter.features.endpoint.messages import ShownProductRequest
from oz_jupyter.features.preview.messages import AppStatus
from oz_jupyter.features.project.contents import FileContent, ListingChange
from oz_jupyter.features.project.messages import ConflictSides
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.speech.messages import ReplySpeech
from oz_jupyter.features.training.events import ClassRole
from oz_jupyter.features.training.results import Mark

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
    embedder: Annotated[str, Field(max_length=300)] | None = None
    """The origin of the web page that holds this panel through `embed.js`."""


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
    app: Annotated[str, Field(max_length=2000)] | None = None
    """The address of a web page that holds the assistant, for the link to open."""


class GetAddress(Request):
    """Asks for the address at which links open the study."""

    type: Literal["address"] = "address"


class Revoke(Request):
    """Makes a link open nothing."""

    type: Literal["revoke"] = "revoke"
    token: str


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


class AwaitMessage(Wait):
    """Waits for a message that has no reply yet, or for its session's end."""

    type: Literal["await message"] = "await message"
    session: str


class AwaitEvents(Wait):
    """Waits for any event after that one."""

    type: Literal["await events"] = "await events"
    after: int


if not TYPE_CHECKING:  # On the wire, each has the features' fields too.
    SessionView = combine(SessionView, *filter(None, (feature.session_view for feature in FEATURES)))
    TurnView = combine(TurnView, *filter(None, (feature.turn_view for feature in FEATURES)))
    Toolkit = combine(Toolkit, *filter(None, (feature.toolkit for feature in FEATURES)))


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
    attachment: AttachmentPart | None = None
    blind: bool = False
    """The function does not take the message's attachments."""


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
    project: ProjectPage | None = None
    files: ListingChange | None = None
    contents: dict[str, FileContent] | None = None
    change: ChangePart | None = None
    conflict: ConflictSides | None = None
    exit_code: int | None = None
    preview: AppStatus | None = None
    storage: dict[str, str] | None = None
    live_page: LivePageView | None = None
    speech: ReplySpeech | None = None
    request: ShownProductRequest | None = None
    attachment: AttachmentPart | None = None
    received: int | None = None
    base64: str | None = None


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
    key: str | None = None
    """The message's key in the catalogue. Only the panel knows the language of a link that opens nothing."""

    @classmethod
    def saying(cls, message: str, *, retry: bool = False) -> "Denied":
        """Return the frame for a message, with its key if it is a `Phrase`."""
        return cls(message=message, retry=retry, key=message.key if isinstance(message, Phrase) else None)


class Position(Record):
    """The log's last event, for a client that shows no panel."""

    type: Literal["position"] = "position"
    position: int


class Pong(Record):
    """The answer to a `Ping`."""

    type: Literal["pong"] = "pong"


_FROM_CLIENT = (
    *(Hello, Watch, Ping, GetLink, GetAddress, Revoke, Share, AwaitTurn, AwaitMessage, AwaitEvents),
    *(Introduce, Lend, FunctionSaid, FunctionTool),
    *(request for feature in FEATURES for request in feature.requests),
    *(Declare, *CORE_COMMANDS, *FEATURES.command_rules),
)
_FROM_SERVER = (
    *(Chat, Backstage, Drafting, Presence, Position, Ack, Refused, Denied, Pong),
    *(message for feature in FEATURES for message in feature.server_messages),
)
if TYPE_CHECKING:
    ClientMessage = Record
else:
    ClientMessage = Annotated[reduce(or_, _FROM_CLIENT), Field(discriminator="type")]
    ServerMessage = Annotated[reduce(or_, _FROM_SERVER), Field(discriminator="type")]
