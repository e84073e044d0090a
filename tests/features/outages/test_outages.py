"""Time in which the server was away is logged, and given back."""

import signal
import time

import pytest

import oz_jupyter as oz
from tests.designs import write
from tests.processes import until
from tests.wire import Wire

LIMIT_S, AWAY_S = 3, 3.5


@pytest.mark.parametrize("how", ["asleep", "killed"])
@pytest.mark.usually("asleep")
def test_a_block_gets_back_the_time_for_which_the_server_was_away(folder, serve, how):
    write(folder, {"study.toml": f'[tasks.t]\nprompt = "T"\nminutes = {LIMIT_S / 60}'})
    server = serve(folder)
    with oz.Study(folder) as study:
        study.session("P1").send("This starts the clock")
        server.kill() if how == "killed" else server.process.send_signal(signal.SIGSTOP)
        time.sleep(AWAY_S)  # The outage itself.
        server.start() if how == "killed" else server.process.send_signal(signal.SIGCONT)
        until(lambda: study.blocks().timed_out[0])
        (block,), events = study.blocks().itertuples(), study.events()
        assert block.paused_s == block.outage_s >= AWAY_S and study.turns().outage_s[0] >= AWAY_S
        assert block.time_s == pytest.approx(LIMIT_S)
        back = events[events.kind == "server.outage"].time.iloc[0]
        assert (block.ended_at - back).total_seconds() > 0.5
        assert "down or asleep during 1 block" in study.report(folder / "report.html").method.read_text()


def test_the_time_that_closing_takes_is_an_outage_too(folder):
    write(folder, {"tools.py": "import pathlib, time\ndef slow(): pathlib.Path('called').touch(); time.sleep(60)"})
    with oz.Study(folder) as study:
        (session := study.session("P1", tools="tools.py")).send("hi")
        with Wire.of(session.link("operator")) as operator:
            operator.ask("call tool", name="slow", input={})
        until((folder / "called").exists)
    with oz.Study(folder) as study:
        assert study.turns().outage_s[0] >= 2  # A call that is under way is given that long.
