"""Which origins may hold which link's assistant."""

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.outline import SessionFact
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.embedding.settings import EmbedSettings, parse_origins, split_origin
from oz_jupyter.features.procedure.design.study import StudyDesign, design_of


def _of_conditions(design: StudyDesign) -> set[str]:
    return {origin for condition in design.conditions.values() for origin in parse_origins(condition.get("embed"))}


def _planned(design: StudyDesign) -> set[str]:
    return {*parse_origins(design.assistant.get("embed")), *_of_conditions(design)}


def _of_session(session: SessionState) -> list[str]:
    """The page is opened before consent, when nobody knows yet which conditions it will show."""
    design = StudyDesign.of(session.phase.design)
    declared = parse_origins((design.assistant | session.control.declared).get("embed"))
    present = EmbedSettings.of(session.settings).embed
    return sorted({*present, *declared, *_of_conditions(design), *session.erasure.sites})


session_origins = SessionFact("embed", _of_session)


def study_origins(state: State) -> set[str]:
    """Return every origin that the study file or a session names."""
    return _planned(design_of(state)).union(*map(session_origins, state.sessions.values()))


def origins_for(state: State, seat: Seat) -> set[str]:
    """Return the origins on which a link may be opened."""
    if seat.role == "visitor":
        return _planned(design_of(state))
    return set(session_origins(state.sessions[seat.session])) if seat.role == "participant" and seat.session else set()


def check_app(state: State, seat: Seat, address: str) -> None:
    """Refuse to make a link to a web page on which it would not work."""
    if seat.role not in ("participant", "visitor"):
        raise OzError("Only a participant's link can open your web app. Leave out app.")
    if not (parts := split_origin(address)):
        raise OzError(
            f'app is the address of your web page, such as "https://my-app.example/board". {address!r} is not.'
        )
    if parts[0] not in origins_for(state, seat):
        where = "the session's settings" if seat.session else "[assistant] in study.toml"
        raise OzError(f'{parts[0]} may not hold the assistant. Add embed = ["{parts[0]}"] to {where}.')
