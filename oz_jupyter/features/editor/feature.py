"""How the page's editor joins the core."""

from oz_jupyter.core.feature import Feature, Fields
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.views.profile import PageEditor
from oz_jupyter.features.editor.settings import EditorSettings


class EditorFeature(Feature):
    settings = EditorSettings
    service = "oz_jupyter.features.editor.service:EditorService"

    def profile_fields(self, session: SessionState) -> Fields:
        settings, phase = EditorSettings.of(session.settings), session.phase
        if settings.editor is None or not phase.working:
            return {}
        return {"editor": PageEditor(code=phase.starter_code or settings.editor.code, runs=bool(settings.editor_place))}


FEATURE = EditorFeature()
