"""The rows that are kept for speed always say what the events do."""

import random
import shutil

import pandas as pd
import pytest

import oz_jupyter as oz
from oz_jupyter.analysis.frames.columns.turns import TURNS
from oz_jupyter.analysis.frames.dataframe import frame as frame_of
from oz_jupyter.features.procedure.inclusion import ALL_INCLUDED, Inclusion
from oz_jupyter.features.procedure.placement import turn_row
from oz_jupyter.log.reading import LogReader
from tests.log.format_1 import as_format_1, write_studies
from tests.releases.frames import FRAMES

WITH_ROWS = [name for name in FRAMES if name != "drills"]


def assert_same(one, other):
    for name in WITH_ROWS:
        pd.testing.assert_frame_equal(*(getattr(reader, name)(include=ALL_INCLUDED) for reader in (one, other)))


def test_a_reader_that_stays_open_a_new_one_and_one_with_nothing_kept_agree_after_every_kind_of_change(
    folder, tmp_path
):
    oz.Study(folder).close()
    dice, kept = random.Random(7), oz.read(folder)
    moves = [
        *[lambda s: s.send("asked", data=[dice.random()])] * 4,
        *[lambda s: s.reply("answered", merge=dice.random() < 0.3)] * 3,
        *(lambda s: s.reset(), lambda s: s.exclude(dice.choice(["why", None])), lambda s: s.set(level="review")),
    ]
    for lap in range(4):
        with oz.Study(folder) as owner:
            sessions = [owner.session(f"P{number}") for number in range(lap, lap + 3)]
            for _ in range(25):
                dice.choice(moves)(dice.choice(sessions))
                kept.turns()
            dice.choice([sessions[0].end, sessions[0].withdraw])()
        as_format_1(bare := shutil.copytree(folder, tmp_path / f"bare-{lap}"))
        for reader in (kept, oz.read(folder)):
            assert_same(reader, oz.read(bare))
    with kept._follower.now() as state:
        rows = sorted(
            (turn_row(*pair) for pair in Inclusion.of(ALL_INCLUDED).turns(state)), key=lambda row: row.turn.seq
        )
        pd.testing.assert_frame_equal(kept.turns(include=ALL_INCLUDED), folded := frame_of(TURNS, rows))
    assert len(folded) > 30 and folded.prompt.isna().any()


@pytest.mark.parametrize("fate", ["deleted", "damaged", "from other code"])
def test_rows_that_cannot_be_trusted_are_worked_out_again_and_kept_at_the_next_opening(
    folder, monkeypatch, tmp_path, fate
):
    write_studies({folder: 1, tmp_path / "bare": 1}, people=1, turns=1, keystrokes=5)
    with monkeypatch.context() as patch:
        for module in ("analysis.frames.row_cache", "server.storage.filing") if fate == "from other code" else ():
            patch.setattr(f"oz_jupyter.{module}.EDITION", "other")
        oz.Study(folder).close()
    [rows] = folder.glob("log.sessions/P01-*/rows.cache")
    rows.unlink() if fate == "deleted" else rows.write_bytes(rows.read_bytes().replace(b"wizard", b"lizard"))
    assert_same(oz.read(folder), oz.read(tmp_path / "bare"))
    if fate != "damaged":
        oz.Study(folder).close()
        assert b"wizard" in rows.read_bytes() and LogReader(folder).heads()[1]["P01"].filed.edition != "other"


def test_a_remembered_result_is_the_callers_own_and_is_dropped_when_anything_is_logged(study):
    (session := study.session("P01")).send("one"), session.reply("yes")
    del study.measures()["n"]
    assert study.measures().n[0] == 1
    session.send("two")
    assert study.measures().n[0] == 2


def test_a_row_of_several_megabytes_is_read(folder):
    with oz.Study(folder) as study:
        (session := study.session("P01")).send("short")
        session.reply("short", data=(data := ["é" * 600_000]))
        session.send("long", data=data)
        session.reply("long", data=data)
        assert study.turns().reply_data.tolist() == [data, data]
    assert oz.read(folder).turns().prompt_data.tolist() == [None, data]
