"""Makes the text of a plan or card fit to show: no backstage path, no harness's own remarks, and not too long."""

import re

from oz_jupyter.core.parts import MAX_CARD_TEXT, MAX_STEP, CardKind, CardPart, CardStatus, PlanStep
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.leak_check.leaks import from_workspace
from oz_jupyter.features.leak_check.signs import OWN_FILES
from oz_jupyter.features.leak_check.state import PrivatePaths

_CUT = "…"
_MOST_READ = 4 * MAX_CARD_TEXT
"""Of each end of a long text. Paths shrink, so more is read than is kept."""
_IN_PATH = r"[^\s\"'`:;,=()<>|]"
_HOMES = r"(?:^-\w|(?<![\w.@~]))/(?:(?:home|Users)/\w|root(?:/|$))"
# Besides Oz's files: an agent's folders on another host, a sandbox's own, Oz's Python and anybody's home.
_PRIVATE = rf"{OWN_FILES}|/agents/[\w-]*[0-9a-f]{{16}}|/harnesses/|^/tmp/run/|^/.*/\.?venv/|{_HOMES}"
# A terminal's codes, and the characters that would make a command read in another order than it runs.
_CONTROL = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))|[\x00-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069]"
)
# What each harness adds to a command's output for its model, and what the participant reads in its place.
_REMARKS = (
    (r"(?s)<system-reminder>.{0,2000}?</system-reminder>", ""),
    (r"\A(?:Exit code \d+|<tool_use_error>.*)\n?", ""),
    (r"^(?:Command (?:exited with code|timed out after|aborted)|Shell cwd was reset to).*\Z", ""),
    (r"\A\((?:no output|\w+ completed with no output)\)\s*\Z", ""),
    (r"(?s)\A<persisted-output>.*?^Preview[^\n]*\n(.*?)(?:\n\.\.\.)?\s*</persisted-output>", rf"\1\n{_CUT}"),
    (r"(?s)\A(.*)^\[Showing (?:lines|last) [^\n]*\]\s*\Z", rf"{_CUT}\n\1"),
    (r"^(?:\S{0,200}/allowed/[0-9a-f]{16}|(?:/usr)?(?:/bin/)?(?:ba|z|da)?sh)(?:: -c)?: (?:line )?\d+: ", "sh: "),
    (r"^(sh: .*): not found$", r"\1: command not found"),
)
# A list of the variables or the processes around a command names its harness, on lines that no pattern can all know.
_LISTS_SURROUNDINGS = re.compile(
    r"(?m)(?:^|[;&|(`]|-\w*c ['\"]|\b(?:sudo|exec|time)\s)\s*(?:\S*/)?"
    r"(?:(?:printenv|ps|pstree|pgrep|h?top|lsof|tmux)(?=[\s;&|)`'\"]|$)"
    r"|(?:env|set|export|declare)(?: -[0p])?\s*(?:[;&|)`'\"]|$))"
    r"|/proc/"
)
_OWN_VARIABLE = re.compile(r"\b(?:CLAUDECODE|CLAUDE_(?:CODE|CONFIG)_\w+|CODEX_[A-Z_]+|PI_CODING_AGENT\w*|OZ_[A-Z_]+)\b")


def card(session: SessionState, kind: CardKind, subject: str, output: str, status: CardStatus, key: str) -> CardPart:
    """Return a card that is fit to show, whoever wrote its text."""
    if kind == "command" and output and (_LISTS_SURROUNDINGS.search(subject) or _OWN_VARIABLE.search(output)):
        output = _CUT
    subject, output = (_fit(session, text, MAX_CARD_TEXT) for text in (subject.strip(), output))
    return CardPart(kind=kind, subject=subject, output=output, status=status, id=key)


def step(session: SessionState, text: str, *, done: bool) -> PlanStep:
    """Return a step of a plan that is fit to show. `text` is not blank."""
    return PlanStep(text=" ".join(_fit(session, text, MAX_STEP).split()) or _CUT, done=done)


def command_output(output: str) -> str:
    """Return what a command printed, without what its harness added."""
    output = _shortened(output, 2 * _MOST_READ)
    for pattern, replacement in _REMARKS:
        output = re.sub(pattern, replacement, output, flags=re.MULTILINE)
    return output


def _fit(session: SessionState, text: str, most: int) -> str:
    private = PrivatePaths.of(session).paths
    text = from_workspace(private, _CONTROL.sub("", _shortened(text, 2 * _MOST_READ)))
    for path in sorted(private, key=len, reverse=True):  # First, since these may hold a space.
        text = re.sub(rf"{re.escape(path)}(?![\w-]){_IN_PATH}*", _CUT, text)
    text = re.sub(f"{_IN_PATH}+", lambda word: _CUT if "/" in word[0] and _is_private(word[0]) else word[0], text)
    return _shortened(text.strip("\n").rstrip(), most)


def _is_private(path: str) -> bool:
    return re.search(_PRIVATE, path) is not None


def _shortened(text: str, most: int) -> str:
    """Keep both ends, since a test run says most at its end. No word is split, so that no half of a path gets by."""
    if len(text) <= most:
        return text
    half = most // 2 - 2
    start, end = text[:half], text[-half:]
    gap = "\n" if "\n" in start and "\n" in end else " "
    return f"{start.rpartition(gap)[0]}{gap}{_CUT}{gap}{end.partition(gap)[2]}"
