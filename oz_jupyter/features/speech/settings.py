"""The `speech` setting."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, StrictBool

from oz_jupyter.core.errors import wrong
from oz_jupyter.core.settings.backend import check_server
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.written import Table, checked, shorthand

WHISPER = "small"
_Name = Annotated[str, Field(min_length=1, max_length=500)]


class AudioModel(Table):
    """A model that writes speech down, or reads text aloud."""

    model: _Name | None = None
    """The model's name.

    To transcribe on this computer, it is a Whisper model such as "base" or "large-v3", or a folder that has one.
    """
    url: str | None = None
    """The address of a server with OpenAI's audio API, such as "https://api.openai.com/v1"."""
    key_env: str | None = None
    """The name of the environment variable that holds that server's key, never the key itself."""

    @property
    def host(self) -> str | None:
        return urlsplit(self.url).hostname if self.url else None

    def check(self) -> None:
        check_server(self.url, self.key_env)
        if self.url and not self.model:
            raise wrong("url", 'A server needs the name of its model, as in model = "whisper-1".')
        if self.key_env and not self.url:
            raise wrong("key_env", "key_env is the key of a server. Give its url too.")


class ReplyVoice(AudioModel):
    """The voice that reads replies aloud."""

    name: _Name | None = None
    """The voice's name: the server's, such as "alloy", or with no `url` one that the participant's device may have."""

    def check(self) -> None:
        super().check()
        if self.url and not self.name:
            raise wrong("url", 'A server needs the name of a voice, as in name = "alloy".')
        if self.model and not self.url:
            raise wrong("model", "A model that speaks needs the url of its server.")


def _named(key: str, table: type[Table]) -> object:
    def expand(given: JsonValue) -> JsonValue:
        return {key: given} if isinstance(given, str) else given

    return shorthand(expand, table | str)


class Speech(Table):
    """How speech is written down, and how replies are spoken."""

    transcriber: Annotated[AudioModel, _named("model", AudioModel), checked(AudioModel.check)] = AudioModel()
    """The Whisper model that writes speech down on this computer, or a table with a server's `url` and `model`.

    By default it is Whisper's "small".
    """
    voice: Annotated[ReplyVoice, _named("name", ReplyVoice), checked(ReplyVoice.check)] = ReplyVoice()
    """The name of a voice on the participant's device, or a table with a server's `url`, `model` and voice `name`.

    By default it is the device's own voice for the study's language.
    """
    operator_hears: StrictBool = True
    """Whether the operator hears the participant. With false they get only the transcript, as a backend does."""
    hands_free: StrictBool = True
    """Whether the participant may speak without holding a button."""
    headphones: StrictBool = False
    """Whether they wear headphones, so that hands-free listens during a reply, and speaking interrupts it."""


class SpeechSettings(Settings):
    """Sets up voice, which `features` turns on."""

    speech: Speech = Speech()
    """How speech is written down and replies are spoken, such as {transcriber = "base", operator_hears = false}.

    See [Voice](voice.md).
    """


def speech_of(settings: Settings) -> Speech:
    """Return how these settings handle speech."""
    return SpeechSettings.of(settings).speech


def has_voice(settings: Settings) -> bool:
    """Return whether the participant can speak, and replies are spoken."""
    return "voice" in settings.features
