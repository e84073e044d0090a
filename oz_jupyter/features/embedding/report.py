"""The sentences on embedding for the method section and the ethics statement."""

from collections.abc import Iterator, Sequence

from oz_jupyter.core.report import SetupTopic, distinct
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.features.embedding.settings import EmbedSettings
from oz_jupyter.features.telemetry.settings import RecordSettings


def described(topic: SetupTopic, used: Sequence[Settings]) -> Iterator[str]:
    """Yield the sentences on a topic, for a study with these settings."""
    embedded = [settings for settings in used if EmbedSettings.of(settings).embed]
    if not (sites := distinct(origin for settings in embedded for origin in EmbedSettings.of(settings).embed)):
        return
    recording = [settings for settings in embedded if "page" in RecordSettings.of(settings).record]
    if topic == "delivery":
        yield f"The assistant appeared inside a web application ({sites}), and could call the tools that it offered."
    elif topic == "activity":
        shared = any(settings.context != "chat" for settings in embedded)
        state = "its state as each message is sent, " if shared else ""
        yield f"From the web application: {state}the results of its tools, and whatever it logs."
        if recording:
            live = any(settings.context != "chat" for settings in recording)
            yield (
                "A recording of the web application's pages during tasks, with the pointer, clicks and scrolling. "
                "Text is masked while it is in a field, but not once the page shows it elsewhere."
                + (" The team can watch it live." if live else "")
            )
    elif topic == "sites visited":
        yield f"The participant uses a web application at {sites}, which keeps its own records."
