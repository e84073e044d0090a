"""How the preview joins the core."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from oz_jupyter.core.feature import Feature
from oz_jupyter.core.parts import ErrorsPart, only
from oz_jupyter.core.prompt import Brief, Prompt
from oz_jupyter.core.report import SetupTopic
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import AgentSlot, Settings
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.preview.messages import ClosePreview, KeepStorage, OpenPreview, WatchPreview
from oz_jupyter.features.project.settings import AppServerSettings, preview_of

_LIMITS = (
    "It has no network, so use no CDN or outside address. It can use localStorage but not IndexedDB, and a router "
    "must use the hash. In the background, `project` has the `preview_errors` that they sent with a message."
)


class PreviewFeature(Feature):
    requests = (OpenPreview, WatchPreview, ClosePreview, KeepStorage)
    service = "oz_jupyter.features.preview.service.session:PreviewService"

    def brief(self, session: SessionState, slot: AgentSlot, brief: Brief) -> Brief:
        if not (preview := preview_of(session.settings)):
            return brief
        what = f"what `{preview.command}` serves" if isinstance(preview, AppServerSettings) else "index.html"
        instruction = f"They see {what} in a preview, which reloads by itself. {_LIMITS}"
        return replace(brief, instructions=(*brief.instructions, instruction))

    def amend_prompt(self, session: SessionState, work: Work, prompt: Prompt) -> Prompt:
        for part in only(ErrorsPart, work.turn.prompt or ()):
            return replace(prompt, project={**(prompt.project or {}), "preview_errors": [*part.errors]})
        return prompt

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterator[str]:
        if topic == "activity" and any(map(preview_of, used)):
            yield (
                "The participant can try their app in a preview. What they do in it is not recorded, apart from the "
                "errors that they send with a message. What the app stores is kept until they withdraw."
            )
