"""The leak check: makes backstage paths relative, and finds what else in a draft would give the backstage away."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from oz_jupyter.core.parts import CardPart, ChoicesPart, ContextPart, EditPart, ImagePart, Parts, PlanPart, only, worded
from oz_jupyter.core.settings.patterns import matches_by_line
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.completions.state import suggestion_of
from oz_jupyter.features.leak_check.settings import LeakCheck, LeakSettings
from oz_jupyter.features.leak_check.signs import OWN_FILES, RESIDUE, identity_pattern
from oz_jupyter.features.leak_check.state import PrivatePaths
from oz_jupyter.features.project.changes import written_in

if TYPE_CHECKING:
    from regex import Match, Pattern

_WORKSPACE = r"/agents/[\w-]*[0-9a-f]{16}[\w-]*(?:/[\w-]+)?/workspace"
_ANY_FOLDER = r"(?<![\w/.+-])~?(?:/(?:Application Support|[^\s/\"'`]{1,100})){0,20}?"
_INSIDE = r"(?:(?P<inside>/(?=[\w.]))|(?![\w-]|\.\w))"
_WHAT = {"identity": "says who wrote it", "residue": "holds terminal residue", "path": "holds a backstage path"}


def find_leak(
    session: SessionState, parts: Parts, model: str | None = None, check: LeakCheck | None = None
) -> str | None:
    """Return the reason to stop a reply, worded for the operator. `model` is the id that the provider gave."""
    if (check := check or LeakSettings.of(session.settings).leak_check) is None:
        return None
    extras = [*(part.new for part in only(EditPart, parts)), *(part.alt for part in only(ImagePart, parts))]
    extras += written_in(session, parts)
    extras += [step.text for plan in only(PlanPart, parts) for step in plan.steps]
    extras += [words for card in only(CardPart, parts) for words in (card.subject, card.output)]
    text = "\n".join([worded(parts), *extras, *(" ".join(part.options) for part in only(ChoicesPart, parts))])
    text = _without_ignored(text, check)
    for found in _signs(session, text, model):
        return f"It {next(what for group, what in _WHAT.items() if found[group])}: {found[0].strip()[:80]!r}."
    try:
        for pattern in check.patterns:
            for words in filter(None, matches_by_line(pattern, text)):
                if not _is_own_name(session, words):
                    return f"It matches the study's pattern: {words[:80]!r}."
    except TimeoutError:
        return "One of the study's patterns took too long on it, so it is unchecked."
    return None


def relative(session: SessionState, text: str) -> str:
    """Return the text with paths in an agent's workspace, or in the study's folder, made relative."""
    private = PrivatePaths.of(session).paths
    if not LeakSettings.of(session.settings).leak_check or not any(path in text for path in ("/workspace", *private)):
        return text
    roots = _compiled(_roots(private) + _INSIDE)
    return roots.sub(lambda root: root[0] if _in_their_cells(session, root[0]) else "" if root["inside"] else ".", text)


def from_workspace(private_paths: tuple[str, ...], text: str) -> str:
    """Return the text with paths in an agent's workspace made relative, whatever the settings."""
    if "/workspace" not in text:
        return text
    return _compiled(_workspaces(private_paths) + _INSIDE).sub(lambda root: "" if root["inside"] else ".", text)


def safe_start(session: SessionState, text: str, shown: int, model: str | None) -> str:
    """Return an unfinished draft up to the first place where a leak begins, or may be about to.

    `shown` is how much of it has passed already, so that a long draft is not searched again for each piece.
    """
    if (check := LeakSettings.of(session.settings).leak_check) is None:
        return text
    unfinished_path = _compiled(rf"{_roots(PrivatePaths.of(session).paths)}[./]?\Z")
    if found := unfinished_path.search(text, text.rfind("\n") + 1, partial=True):
        text = text[: found.start()]
    text = relative(session, text)
    signs = _signs(session, _without_ignored(text, check), model, text.rfind("\n", 0, shown) + 1, unfinished=True)
    return text[: next((found.start() for found in signs), len(text))]


def _signs(
    session: SessionState, text: str, model: str | None, start: int = 0, *, unfinished: bool = False
) -> Iterator["Match[str]"]:
    ids = {model, *(backend.model for backend in session.settings.slots.values())} - {"rehearsal", "default"}
    spellings = ((whole, whole.rpartition("/")[2].partition(":")[0]) for whole in ids if whole)
    names = {name for pair in spellings for name in pair if len(name) > 3}
    for found in _all_signs(frozenset(names), PrivatePaths.of(session).paths).finditer(text, start, partial=unfinished):
        if found.partial or not _is_innocent(session, found):
            yield found


def _is_innocent(session: SessionState, found: "Match[str]") -> bool:
    """A chat template's token in code is a mention. So is a name in code, if the participant wrote those words."""
    before = found.string[: found.start()]
    in_code = before.count("```") % 2 == 1 or before.rpartition("\n")[2].count("`") % 2 == 1
    if not found["identity"]:
        return bool(found["token"] and in_code) or _in_their_cells(session, found[0])
    turn = session.turns.get(session.last_turn)
    theirs = _in_their_cells(session, found[0]) or bool(turn and found[0].lower() in worded(turn.prompt or ()).lower())
    quoted = before.endswith(("('", '("'))
    return _is_own_name(session, found["name"]) or ((in_code or quoted) and theirs)


@lru_cache(maxsize=64)
def _all_signs(models: frozenset[str], private_paths: tuple[str, ...]) -> "Pattern[str]":
    identity = identity_pattern(sorted(models, key=len, reverse=True))
    paths = "|".join([OWN_FILES, *(rf"{re.escape(path)}(?![\w-])" for path in private_paths)])
    return _compiled(f"(?im)(?P<identity>{identity})|(?P<residue>{RESIDUE})|(?P<path>{paths})")


def _roots(private_paths: tuple[str, ...]) -> str:
    """The first private path is the study's folder. The rest hold workspaces, as any folder on another host may."""
    return f"(?:{'|'.join([_workspaces(private_paths), *map(re.escape, private_paths[:1])])})"


def _workspaces(private_paths: tuple[str, ...]) -> str:
    homes = [rf"{re.escape(path)}/studies/[0-9a-f]{{16}}" for path in private_paths[1:]]
    return f"(?:{'|'.join([*homes, _ANY_FOLDER])}){_WORKSPACE}"


def _compiled(pattern: str) -> "Pattern[str]":
    import regex  # Unlike `re`, it can tell that a text ends in the middle of a match.

    return regex.compile(pattern)


def _without_ignored(text: str, check: LeakCheck) -> str:
    for words in filter(None, sorted(check.ignore, key=len, reverse=True)):
        text = re.sub(rf"(?<!\w){re.escape(words)}(?!\w)", lambda found: "#" * len(found[0]), text, flags=re.IGNORECASE)
    return text


def _is_own_name(session: SessionState, words: str) -> bool:
    return set(words.casefold().split()) <= set(session.settings.name.casefold().split())


def _in_their_cells(session: SessionState, words: str) -> bool:
    """What the participant's own notebook shows is no secret, and code that repeats it has to keep it."""
    turn = session.turns.get(session.last_turn)
    shared = only(ContextPart, turn.prompt or turn.shared) if turn else ()
    cells = [text for part in shared for cell in part.cells for text in (cell.source, cell.output or "")]
    suggestion = suggestion_of(session)
    return any(words in text for text in [*cells, suggestion.asked.prefix if suggestion else ""])
