"""The sentences on voice, for the method section, the ethics statement and a withdrawal."""

from collections.abc import Iterable, Iterator

from oz_jupyter.core.events.sessions import CopiesListed
from oz_jupyter.core.report import Results, SetupTopic, escaped, quartiles, tally, were
from oz_jupyter.features.speech.settings import WHISPER, AudioModel, Speech


def transcriber_in_words(transcriber: AudioModel) -> str:
    """Return which model writes speech down, and where."""
    if transcriber.url:
        return f"the model {escaped(transcriber.model)} at {transcriber.host}"
    return f"Whisper ({escaped((transcriber.model or WHISPER).rstrip('/').rpartition('/')[2])}) on the study's computer"


def described(topic: SetupTopic, speech: Speech) -> Iterator[str]:
    """Yield what a study with voice does."""
    voice = speech.voice
    if topic == "delivery":
        heard = "heard each clip and read its transcript" if speech.operator_hears else "read only the transcript"
        spoken = f"the voice {escaped(voice.name)} at {voice.host}" if voice.url else "a voice of their own device"
        yield (
            f"Participants could speak their messages, which were transcribed by "
            f"{transcriber_in_words(speech.transcriber)}. The operator {heard}. Replies were captioned, and spoken by "
            f"{spoken}."
        )
    elif topic == "activity":
        free = ", or in hands-free mode whatever is loud enough to count as speech" if speech.hands_free else ""
        yield f"The audio of each spoken message, and its transcript: what is said while the button is held{free}."
        yield "The audio of a message that the end of a task keeps from being sent, unless it was cancelled."
    elif topic == "sent":
        if speech.transcriber.url:
            yield f"The audio of each spoken message goes to the speech server at {speech.transcriber.host}."
        if voice.url:
            yield f"The text of each reply goes to the speech server at {voice.host}, to be spoken."


def sentences(of: Results) -> Iterator[str]:
    """Yield how many messages were spoken, and how that went."""
    if len(spoken := of.turns.dropna(subset="transcription")):
        text = f"{were(len(spoken), 'message')} spoken (transcription: {tally(spoken.transcription)})."
        yield f"{text} Transcription took {quartiles(spoken.transcription_s)} s."
    if len(played := of.turns.playback.dropna()):
        yield f"Of the replies that were to be spoken: {tally(played)}."


def copies_at(hosts: Iterable[str | None]) -> CopiesListed | None:
    """Return what a withdrawal cannot reach at these speech servers."""
    sent = tuple(f"What was sent to the speech server at {host}." for host in dict.fromkeys(hosts) if host)
    return CopiesListed(copies=sent) if sent else None
