"""The one list of handlers."""

from oz_jupyter.server.handlers.afterwards import AfterwardsHandler
from oz_jupyter.server.handlers.attachments import AttachmentHandler
from oz_jupyter.server.handlers.base import Handler
from oz_jupyter.server.handlers.editor import EditorHandler
from oz_jupyter.server.handlers.embedding import PageHandler, PageWatchHandler
from oz_jupyter.server.handlers.endpoint import EndpointHandler
from oz_jupyter.server.handlers.function_bridge import FunctionBridge
from oz_jupyter.server.handlers.links import LinkHandler
from oz_jupyter.server.handlers.notebook import NotebookHandler
from oz_jupyter.server.handlers.panel import PanelHandler
from oz_jupyter.server.handlers.preview import PreviewHandler
from oz_jupyter.server.handlers.procedure import EnrolmentHandler, TaskHandler
from oz_jupyter.server.handlers.project import ProjectHandler
from oz_jupyter.server.handlers.speech import ClipHandler, VoiceHandler
from oz_jupyter.server.handlers.terminal import TerminalHandler
from oz_jupyter.server.handlers.think_aloud import ThinkAloudHandler
from oz_jupyter.server.handlers.training import ClassroomHandler
from oz_jupyter.server.handlers.waits import WaitHandler

HANDLERS: tuple[type[Handler], ...] = (
    PanelHandler,
    LinkHandler,
    WaitHandler,
    FunctionBridge,
    NotebookHandler,
    EditorHandler,
    ProjectHandler,
    AttachmentHandler,
    PreviewHandler,
    PageHandler,
    PageWatchHandler,
    EndpointHandler,
    VoiceHandler,
    ClipHandler,
    ThinkAloudHandler,
    TerminalHandler,
    TaskHandler,
    EnrolmentHandler,
    AfterwardsHandler,
    ClassroomHandler,
)
