"""How the page's editor joins the core."""

from oz_jupyter.core.feature import Feature, Fields
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.views.profile import PageEditor
from oz_jupyter.features.editor.messages import Execute
from oz_jupyter.features.editor.settings import EditorSettings


def editor_fields(session: SessionState, code: str = "") -> Fields:
    """Return the profile's editor, which begins with this code or else with the setting's."""
    settings = EditorSettings.of(session.settings)
    if settings.editor is None or not session.phase.working:
        return {}
    return {"editor": PageEditor(code=code or settings.editor.code, runs=bool(settings.editor_place))}


class EditorFeature(Feature):
    settings = EditorSettings
    service = "oz_jupyter.features.editor.service:EditorService"
    requests = (Execute,)

    def profile_fields(self, session: SessionState) -> Fields:
        return editor_fields(session)
