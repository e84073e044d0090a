"""Where a participant's words go beyond the study's folder."""

from urllib.parse import urlsplit

from oz_jupyter.model.settings.backend import FUNCTION, KINDS, LOCAL, Backend, is_cloud_model
from oz_jupyter.model.state.session import SessionState

_VENDORS = {"claude": "Anthropic", "anthropic": "Anthropic", "codex": "OpenAI", "openai": "OpenAI"}


def destination(backend: Backend) -> str | None:
    """None if they stay with Oz."""
    if backend.kind == FUNCTION:
        return f"wherever the Python function {backend.name} sends or keeps them"
    cloud = "Ollama's cloud service (ollama.com), the model provider" if is_cloud_model(backend.model) else None
    if backend.url and backend.url != LOCAL:
        server = f"the model server at {urlsplit(backend.url).hostname}"
        return f"{server}, and from there to {cloud}" if cloud else server
    if cloud:
        return cloud
    if backend.kind == "terminal" and not backend.rehearsal:
        return f"wherever the program of the backend {backend.name} sends them"
    if backend.free or backend.kind in ("human", "check"):
        return None
    if backend.kind in _VENDORS:
        return f"{_VENDORS[backend.kind]}, the model provider"
    if backend.kind in KINDS:
        return f"the model provider that {backend.kind} is set up with"
    return f"wherever the {backend.kind} backend sends them"


def out_of_reach(session: SessionState) -> tuple[str, ...]:
    """The copies that a withdrawal cannot erase."""
    course = session.course
    used = [attempt.definition for turn in session.turns.values() for attempt in turn.attempts]
    used += session.completers
    forms = (course.design.forms[step.form] for step in course.steps[: course.index + 1] if step.form)
    found = [f"What was sent to a backend: {where}." for each in used if (where := destination(each))]
    reruns = (each.sent_to for turn in session.turns.values() for each in turn.reruns)
    found += [f"What was sent to a backend: {where}." for where in reruns if where]
    found += ["The file that it was imported from."] if session.imported else []
    found += [f"Any answers at {urlsplit(form.url).hostname}." for form in forms if form.url]
    if any(turn.calls for turn in session.turns.values()) or session.calls:
        found.append("Whatever the application's tools did or stored.")
    if any(block.started_at and block.task and block.task.notebook for block in course.blocks) or session.seated:
        found.append(
            "If they worked in Jupyter: their own notebooks, IPython's history, and on another Jupyter server their "
            "task folders, until its side panel next opens their link."
        )
    found.append("Exports, backups and copies of the study's folder, and frames saved in your own notebooks.")
    return tuple(dict.fromkeys(found))
