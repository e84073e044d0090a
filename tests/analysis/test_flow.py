"""The flow of participants."""

from oz_jupyter.analysis.stats.flow import flow
from tests.designs import write
from tests.features.procedure.test_branches import ADULT, STUDY, taken_to
from tests.wire import Wire


def test_the_flow_of_participants_adds_up(study, folder):
    write(folder, {"study.toml": STUDY})
    with Wire.of(study.link()) as wire:
        for act in ("looked", "looked", "looked", "declined", "declined", "went back"):
            assert wire.ask("count visit", act=act)["type"] == "ack"
        wire.ask("enrol", visit="v" * 32, ref=wire.first["ref"])
    taken_to(study, "P1", {}, {"age": 17})
    taken_to(study, "P2", {}, ADULT, {}).direct("stop")
    for name in ("P3", "P4"):
        session = taken_to(study, name, {}, ADULT, {}, {}, {}, {"secret": "Sort"})
    session.withdraw()
    assert [stage[1:] for stage in flow(study, ())] == [
        (7, {"declined": 1, "did not answer": 1}),
        (5, {"still open": 1, "screened out": 1}),
        (3, {"left": 1}),
        (2, {"withdrew": 1}),
        (1, {}),
    ]
    assert "screened out: 1" in study.chart("flow").svg()
