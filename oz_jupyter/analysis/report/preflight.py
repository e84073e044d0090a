"""What can be seen to go wrong from the design alone."""

from collections.abc import Iterator
from typing import NamedTuple

from oz_jupyter.analysis.stats.power import sample_size
from oz_jupyter.core.settings.backend import IN_TMUX
from oz_jupyter.core.settings.levels import UNREVIEWED
from oz_jupyter.core.settings.permissions import Action, judge
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.features.notebook.tools import notebook_tools
from oz_jupyter.features.pacing.feature import pacing_of
from oz_jupyter.features.procedure.design.counterbalance import cycle
from oz_jupyter.features.procedure.design.study import StudyDesign, factors_of, settings_by_arm
from oz_jupyter.features.promotion.settings import PromotionSettings
from oz_jupyter.features.routing.feature import RoutingSettings

# Stand-ins for any call that no narrow rule covers.
_OWN_TOOLS = {
    "shell": Action("shell", "shell", subjects=("some-command",)),
    "read, outside the workspace": Action("read", "read", subjects=("/some/file",)),
    "write, outside the workspace": Action("write", "write", subjects=("/some/file",)),
}


class Finding(NamedTuple):
    """One thing that will or may go wrong."""

    severity: str
    where: str
    what: str


def foreseen(design: StudyDesign) -> Iterator[Finding]:
    """Yield the warnings that follow from a design."""
    procedure = design.procedure
    arms = settings_by_arm(design, {})
    for name, settings in arms.items():
        for tool in _waiting_tools(settings):
            what = (
                f"The tool {tool} would wait up to {settings.permissions.wait_s:g} s for a human at auto, and then be "
                "refused. Allow or deny it in permissions."
            )
            yield Finding("warning", f"condition {name}" if name else "the chat", what)
    by_hand = [arm for arm in arms.values() if arm.level not in UNREVIEWED or arm.at("backend").kind == "human"]
    if procedure.consent and by_hand and not procedure.debrief:
        yield Finding("warning", "design", "A person is behind the assistant, and no debrief says so.")
    if 0 < len(by_hand) < len(arms) and not all(pacing_of(arm) for arm in arms.values()):
        what = "A person replies in some conditions only, so speed will differ too. Set pacing under [assistant]."
        yield Finding("warning", "design", what)
    if 0 < len(procedure.tasks) < procedure.blocks:
        what = f"There are {procedure.blocks} blocks and {len(procedure.tasks)} tasks, so people get a task twice."
        yield Finding("warning", "design", what)
    for name in design.conditions.keys() - {*procedure.within, *procedure.between}:
        yield Finding("warning", f"condition {name}", "Neither within nor between names it, so nobody gets it.")
    for task in map(design.tasks.__getitem__, procedure.tasks):
        if task.tests and task.solution is None and not task.solution_files:
            yield Finding(
                "warning", f"task {task.name}", "It has no solution, so nothing shows that its tests can pass."
            )


def people_needed(design: StudyDesign) -> Iterator[str]:
    """Yield, for each factor, how many people it takes to find a medium effect with the plan in balance."""
    step = cycle(design.procedure)
    for factor in (factor for factor in factors_of(design) if len(factor.levels) > 1):
        paired = factor.varied == "within"
        fewest = sample_size(0.5, paired=paired) * (1 if paired else len(factor.levels))
        yield (
            f"To find a medium effect of {factor.name} ({'dz' if paired else 'd'} = 0.5) with 80% power takes {fewest} "
            f"people{f', or {-(-fewest // step) * step} to keep the plan balanced' * bool(fewest % step)}."
        )


def _waiting_tools(settings: Settings) -> Iterator[str]:
    automatic = "auto" in (
        settings.level,
        *(rule.level for rule in RoutingSettings.of(settings).rules),
        (promote := PromotionSettings.of(settings).promote) and promote.up_to,
    )
    backends = [used for slot, used in settings.slots.items() if used.kind != "human" and slot != "completions"]
    if not automatic or not settings.permissions.wait_s:
        return
    waiting = []
    for backend in backends:
        asks_participant = settings.permissions.ask == "participant" and backend.runs_in.isolated
        actions = (
            dict(_OWN_TOOLS) if backend.kind in IN_TMUX and backend.kind != "terminal" and not asks_participant else {}
        )
        if any(tool.name == "run_cell" for tool in notebook_tools(settings)) and backend.kind not in (
            "script",
            "check",
        ):
            actions["run_cell"] = Action("cell", "run_cell")
        for name, action in actions.items():
            if judge(settings.permissions, action, isolated=backend.runs_in.isolated, automatic=True) == "ask":
                waiting.append(name)
    yield from dict.fromkeys(waiting)
