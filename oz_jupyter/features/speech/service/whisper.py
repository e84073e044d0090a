"""The process that runs Whisper. It reads a job from each line of its input, and answers on a line of its output."""

import base64
import io
import json
import os
import sys
from collections.abc import Iterator
from typing import Any

_PAUSE_S = 1.0


def utterances(segment: Any) -> Iterator[tuple[float, float, str]]:
    """Split a segment at its pauses. Silences are cut out first, so Whisper may join words from far apart."""
    if not segment.words:
        yield segment.start, segment.end, segment.text
        return
    start, end, text = segment.words[0].start, segment.words[0].start, ""
    for word in segment.words:
        if word.start - end > _PAUSE_S:
            yield start, end, text
            start, text = word.start, ""
        end, text = word.end, text + word.word
    yield start, end, text


def main() -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    name, niceness = sys.argv[1:]
    if hasattr(os, "nice"):
        os.nice(int(niceness))

    def answer(**fields: object) -> None:
        print(json.dumps(fields), file=answers, flush=True)

    try:
        from faster_whisper import WhisperModel
        from huggingface_hub.errors import LocalEntryNotFoundError

        # One core is left to the study.
        options = {"device": "cpu", "compute_type": "int8", "cpu_threads": max(min((os.cpu_count() or 2) - 1, 8), 1)}
        try:  # Once it is downloaded, a lab with no network must not wait for the hub.
            model = WhisperModel(name, local_files_only=True, **options)
        except (LocalEntryNotFoundError, RuntimeError):
            model = WhisperModel(name, **options)
    except Exception as error:  # Whatever it is, the researcher must be told.
        answer(error=f"{type(error).__name__}: {error}")
        return
    answer(segments=[])
    for line in sys.stdin:
        job = json.loads(line)
        try:
            segments, _ = model.transcribe(
                io.BytesIO(base64.b64decode(job["audio"])),
                language=job["language"] if job["language"] in model.supported_languages else None,
                # Whisper makes words up in silence, and repeats itself when it is given its own earlier text.
                vad_filter=True,
                condition_on_previous_text=False,
                word_timestamps=job["timed"],
            )
            answer(segments=[each for segment in segments for each in utterances(segment)])
        except Exception as error:  # A damaged recording must not cost the next one its model.
            answer(error=f"{type(error).__name__}: {error}")


if __name__ == "__main__":
    main()
