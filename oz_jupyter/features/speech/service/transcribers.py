"""Writes speech down, with Whisper in a process of its own or with a server."""

import asyncio
import base64
import json
import os
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.features.speech.service import whisper
from oz_jupyter.features.speech.service.servers import Segment, transcribe_at
from oz_jupyter.features.speech.settings import WHISPER, AudioModel
from oz_jupyter.files.paths import path_in

NEEDS_WHISPER = (
    'To transcribe on this computer, Oz needs faster-whisper. Run in Oz\'s folder: pip install ".[speech]". Or name a '
    "server in speech = {transcriber = {url = ..., model = ...}}."
)
_LONGEST_ANSWER = 2**24


def can_run(transcriber: AudioModel) -> bool:
    """Return whether the programs that a transcriber needs are installed."""
    return bool(transcriber.url or find_spec("faster_whisper"))


class WhisperProcess:
    """One loaded model, which takes a recording at a time. A stranger's file is decoded there, not in the server."""

    def __init__(self, model: str, niceness: int) -> None:
        self._command = [sys.executable, "-P", whisper.__file__, model, str(niceness)]
        self._model = model
        self._process: asyncio.subprocess.Process | None = None
        self._one_at_a_time = asyncio.Lock()

    async def run(self, job: dict[str, object] | None, seconds: float | None = None) -> list[Segment]:
        """Return a job's segments. With no job, only load the model, which may have to be downloaded."""
        async with self._one_at_a_time:
            try:
                if self._process is None or self._process.returncode is not None:
                    await self._start()
                async with asyncio.timeout(seconds):
                    return await self._exchange(job) if job else []
            except (TimeoutError, asyncio.CancelledError):  # Its next answer would be to this job.
                await self.close()
                raise

    async def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()

    async def _start(self) -> None:
        self._process = await asyncio.create_subprocess_exec(
            *self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1"},
            limit=_LONGEST_ANSWER,
            start_new_session=True,
        )
        try:
            await self._exchange(None)
        except OzError as error:
            await self.close()
            cure = "Its first use downloads it, so check the network and the name."
            raise OzError(f"The Whisper model {self._model!r} could not be loaded. {cure} {error}") from None

    async def _exchange(self, job: dict[str, object] | None) -> list[Segment]:
        assert self._process and self._process.stdin and self._process.stdout
        if job:
            self._process.stdin.write(json.dumps(job).encode() + b"\n")
        if not (line := await self._process.stdout.readline()):
            await self.close()
            raise OzError("Whisper's process stopped. The computer may be short of memory.")
        if "error" in (answer := json.loads(line)):
            raise OzError(answer["error"][:500])
        return list(map(Segment._make, answer["segments"]))


class Transcribers:
    """The models that one kind of work has loaded, which all sessions share."""

    def __init__(self, study: Path, niceness: int) -> None:
        self._study = study
        self._niceness = niceness
        self._loaded: dict[str, WhisperProcess] = {}

    async def load(self, transcriber: AudioModel) -> None:
        """Get a model ready ahead of its first use, or raise `OzError`."""
        if not transcriber.url:
            await self._whisper(transcriber).run(None)

    async def transcribe(
        self, transcriber: AudioModel, audio: bytes, language: str, seconds: float, *, timed: bool = False
    ) -> list[Segment]:
        """Return what was said, or raise `OzError`. `timed` asks for exact times, and `seconds` is the limit."""
        try:
            if transcriber.url:
                async with asyncio.timeout(seconds):
                    segments = await transcribe_at(transcriber, audio, language, timed=timed)
            else:
                job = {"audio": base64.b64encode(audio).decode(), "language": language, "timed": timed}
                segments = await self._whisper(transcriber).run(job, seconds)
        except TimeoutError:
            raise OzError(f"The transcriber took longer than {seconds:g} s. Choose a smaller model.") from None
        return [segment for segment in segments if segment.text.strip()]

    async def close(self) -> None:
        await asyncio.gather(*(process.close() for process in self._loaded.values()))

    def _whisper(self, transcriber: AudioModel) -> WhisperProcess:
        if not can_run(transcriber):
            raise OzError(NEEDS_WHISPER)
        model = transcriber.model or WHISPER
        model = str(folder) if (folder := path_in(self._study, model)).is_dir() else model
        return self._loaded.setdefault(model, WhisperProcess(model, self._niceness))
