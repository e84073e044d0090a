"""Calls a server that has OpenAI's audio API."""

import asyncio
from typing import TYPE_CHECKING, Any, NamedTuple

from oz_jupyter.backends.keys import read_key
from oz_jupyter.backends.network import http_client
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.speech import container_of
from oz_jupyter.core.storable import well_formed
from oz_jupyter.features.speech.settings import AudioModel, ReplyVoice

if TYPE_CHECKING:
    import httpx2

_LARGEST_PIECE = 2_000_000


class Segment(NamedTuple):
    """Some words, with the seconds of the recording at which they start and end."""

    start: float
    end: float
    text: str


async def transcribe_at(server: AudioModel, audio: bytes, language: str, *, timed: bool) -> list[Segment]:
    """Return what was said. Unless it is `timed`, that is one segment with no times, since not every model has them."""
    form = {"model": server.model, "language": language, "response_format": "verbose_json" if timed else "json"}
    response = await _post(server, "transcriptions", data=form, files={"file": (f"a.{container_of(audio)}", audio)})
    try:
        answer = response.json()
        segments = answer["segments"] if timed else [{"start": 0, "end": 0, "text": answer["text"]}]
        return [Segment(float(one["start"]), float(one["end"]), well_formed(one["text"])) for one in segments]
    except (ValueError, LookupError, TypeError, AttributeError):
        wanted = "segments with times" if timed else "text"
        raise OzError(f"The speech server at {server.host} gave no {wanted}. Check its url and model.") from None


async def speak_at(voice: ReplyVoice, text: str) -> bytes:
    """Return the text as an MP3."""
    asked = {"model": voice.model, "voice": voice.name, "input": text, "response_format": "mp3"}
    if not 0 < len(audio := (await _post(voice, "speech", json=asked)).content) <= _LARGEST_PIECE:
        raise OzError(f"The speech server at {voice.host} gave {len(audio):,} bytes for one sentence.")
    return audio


async def _post(server: AudioModel, path: str, **body: Any) -> "httpx2.Response":
    assert server.url
    key = read_key(server.key_env) if server.key_env else None
    client = await asyncio.to_thread(http_client, server.url)
    import httpx2

    try:
        async with client:
            headers = {"authorization": f"Bearer {key}"} if key else {}
            response = await client.post(f"{server.url.rstrip('/')}/audio/{path}", headers=headers, **body)
    except httpx2.HTTPError as error:
        raise OzError(f"The speech server at {server.host} could not be reached: {error!r}.") from None
    if not response.is_success:
        said = response.text.replace(key, "[key]") if key else response.text
        raise OzError(f"The speech server at {server.host} answered {response.status_code}: {said[:300]}")
    return response
