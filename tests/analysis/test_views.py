"""The report, charts, summaries, replay and dashboard."""

import os
import re
import subprocess
import sys

import pytest

import oz_jupyter as oz
from tests.designs import write
from tests.processes import until
from tests.wire import Wire

HOSTILE = '<img src=x onerror="alert(1)"> ![a](https://tracker.example/a.png)'
STUDY = """
[conditions."<b>hand</b>"]
[conditions.agent]
backend = "rehearsal"
level = "review"
[design]
within = ["<b>hand</b>", "agent"]
order = "fixed"
after_block = ["tlx"]
"""
TLX = ("mental", "physical", "temporal", "performance", "effort", "frustration")


@pytest.fixture
def run(study, folder):
    write(folder, {"study.toml": STUDY})
    for number in range(3):
        session = study.session(f"P{number}")
        session.send("a private message")
        session.reply(HOSTILE)
        session.proceed()
        session.proceed(dict.fromkeys(TLX, 10 * number))
        turn = session.send(f"{HOSTILE} [[say unsent draft]]")
        turn.wait_draft(30)
        turn.approve("sent instead")
        session.proceed()
        session.proceed(dict.fromkeys(TLX, 50))
    return study


def stage(replay):
    return dict(zip(("head", "front", "back", "code"), replay.children[1].value.split('class="oz-pane"'), strict=False))


def test_the_report_stands_alone_and_the_method_shows_its_gaps(run, tmp_path):
    report = run.report(tmp_path / "r.html")
    page, method = report.html.read_text(), report.method.read_text()
    assert set(re.findall(r'(?:src|href)="(\w+):', page)) == {"data"} and "<script" not in page
    assert "<b>hand" not in page and "private message" not in page and "Comparisons" in page
    assert "3 sessions were opened for 3 people: 3 completed" in method and "3 edited" in method
    assert "[To add: recruitment" in method and "Williams" not in method
    assert not re.search(r"\bnan\b", re.sub(r'"data:[^"]*"', "", page)) and "AUC" not in method
    report.method.write_text(method + "My own words.")
    again = run.report(tmp_path / "r.html")
    assert report.method.read_text().endswith("My own words.") and again.method != report.method


def test_a_study_with_no_data_still_reports_and_draws(study, tmp_path):
    assert "To add" in study.report(tmp_path / "r.html").method.read_text()
    assert all("yet" in study.chart(name).svg() for name in ("latency", "automation", "scores"))
    assert "none yet" in study._repr_html_() and study.measures().empty and study.detectability().empty


@pytest.mark.full
def test_charts_save_as_svg_months_later_with_no_tmux(run, folder, tmp_path):
    run.close()
    script = f"""
import oz_jupyter as oz
study = oz.read({str(folder)!r})
for name in ("latency", "automation", "scores", "timeline"):
    study.chart(name, "P0" if name == "timeline" else None).save(name + ".svg")
study.replay("P0", 2), study.dashboard(), study.report()
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | {"PATH": ""}, check=True)
    assert all(lane in (tmp_path / "timeline.svg").read_text() for lane in (">participant<", ">operator<", ">agents<"))
    assert (
        "agent (n = 3)" in (tmp_path / "scores.svg").read_text() and "<b>" not in (tmp_path / "latency.svg").read_text()
    )


def test_words_stay_text_in_summaries_and_replays(study):
    session = study.session("P01")
    turn = session.send(HOSTILE)
    session.reply(HOSTILE)
    for page in (turn._repr_html_(), session.replay(1).children[1].value):
        assert "<img" not in page and page.count("&lt;img") == 2
    assert "1 answered" in session._repr_html_() and "1 open" in study._repr_html_()


def test_a_replay_opens_at_a_row_and_scrubs_both_ways(run):
    turns, events = run.turns(), run.events()
    replay = run.replay(turns[(turns.session == "P1") & (turns.turn == 2)])
    assert "sent instead" in stage(replay)["front"] and "private message" not in stage(replay)["front"]
    previous, back, *_ = replay.children[0].children
    back.click()
    assert "unsent draft</span>" in stage(replay)["back"] and "sent instead" not in replay.children[1].value
    assert "Working…" in stage(replay)["front"]
    previous.click(), previous.click()
    assert "private message" in stage(replay)["front"] and "unsent" not in replay.children[1].value
    assert "A draft" in stage(run.replay(next(events.query("kind == 'draft.ready'").itertuples())))["head"]
    assert "Step: block 2" in stage(run.replay(run.blocks().iloc[1]))["head"]
    for row, said in ((turns, "one row"), ("P9", "no session"), (None, "session's id")):
        with pytest.raises(oz.OzError, match=said):
            run.replay(row)
    with pytest.raises(oz.OzError, match="no turn 9"):
        run.replay("P1", 9)
    run.session("P1").withdraw()
    back.click()
    assert "private message" not in replay.children[1].value


def test_a_replay_has_the_code_as_it_stood(study):
    session, stamp = study.session("P01"), {"client_time": "2030-01-01T00:00:00Z", "view": "a"}
    with Wire.of(session.link()) as page:
        page.ask("track", items=[{"type": "snapshot", "cells": [{"id": "a", "source": "x = 1"}], **stamp}])
        page.ask("send", text="hi")
        page.ask(
            "track", items=[{"type": "edit", "cell": "a", "by": "typing", "start": 4, "end": 5, "text": "2", **stamp}]
        )
    replay = session.replay(1)
    assert "x = 1" in stage(replay)["code"]
    slider = replay.children[0].children[-1]
    slider.value = slider.max
    assert "x = 2" in stage(replay)["code"]


def test_the_dashboard_follows_the_log(study):
    dashboard = study.dashboard()
    assert "No sessions yet" in dashboard.value and study.dashboard() is dashboard
    session = study.session("P01")
    session.send("hi")
    until(lambda: "Turns: 1." in dashboard.value)
    session.reply("hello")
    until(lambda: "Wait for a reply" in dashboard.value)
    dashboard.close()
    assert study.dashboard() is not dashboard
    study.dashboard().close()
