import os
import subprocess
import sys

import pandas as pd
import pytest

import oz_jupyter as oz
from tests.designs import write
from tests.log.files import contents

FRAMES = ("turns", "sessions", "events")
TEXTS = ["it’s 5 €", "None", "N/A", "007", "two\r\nlines ", "=1+1", "nul\0 👩‍👩‍👧"]


def test_an_empty_frame_has_the_dtypes_of_a_full_one(study):
    empty = {name: getattr(study, name)() for name in FRAMES}
    session = study.session("P01", backend="rehearsal")
    session.send("[[say hi]]", data=[1]).wait_reply(30)
    session.end()
    for name in FRAMES:
        full = getattr(study, name)()
        assert empty[name].empty and not full.empty
        pd.testing.assert_series_equal(empty[name].dtypes, full.dtypes)
    assert str(study.turns().asked_at.dt.tz) == "UTC"


def test_text_and_data_come_back_exactly_with_no_engine(study, folder):
    session = study.session("007")
    for text in TEXTS:
        session.send(text, data={"text": text})
        session.reply(text, data=[text, 0])
    study.close()
    turns = oz.read(folder).turns()
    assert turns.prompt.tolist() == turns.reply.tolist() == TEXTS
    assert turns.prompt_data.tolist() == [{"text": text} for text in TEXTS]
    assert turns.reply_data.tolist() == [[text, 0] for text in TEXTS]
    pd.testing.assert_frame_equal(turns, study.turns())


def test_rows_are_in_the_order_of_the_log_and_current_as_of_the_call(study, folder):
    frames = oz.read(folder)
    for count, name in enumerate("ABA", 1):
        study.session(name).send("hi", data={"n": 1})
        assert len(frames.turns()) == count
    frames.turns().prompt_data[0]["n"] = 2
    assert frames.turns().prompt_data[0] == {"n": 1}
    assert frames.turns()[["session", "turn"]].to_numpy().tolist() == [["A", 1], ["B", 1], ["A", 2]]


def test_practice_and_bot_sessions_are_left_out_unless_named(study):
    for purpose in ("study", "pilot", "practice", "bot"):
        study.session(purpose, purpose=purpose).send("hi")
    for frame in (getattr(study, name) for name in FRAMES):
        listed = {"study"} if frame == study.turns else {"study", "pilot"}
        assert set(frame().session) == listed
        assert set(frame(include="bot").session) == {*listed, "bot"}
        assert len(set(frame(include=["bot", "practice", "pilot"]).session)) == 4
    assert len(study.session("bot").turns()) == 1


@pytest.mark.parametrize("ending", ["stop", "kill"])
@pytest.mark.usually("kill")
def test_a_read_only_folder_reads_whole_however_its_server_ended(folder, serve, ending):
    server = serve(folder)
    with oz.Study(folder) as study:
        study.session("P01").send("the last word")
    getattr(server, ending)()
    (folder / "log.sqlite-shm").unlink(missing_ok=True)  # Archives often leave it out.
    before = contents(folder)
    for path in (*folder.rglob("*"), folder):
        path.chmod(0o555)
    # Root may write anywhere unless it gives that power up.
    powerless = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    script = f"import oz_jupyter as oz; print(oz.read({str(folder)!r}).turns().prompt[0])"
    assert subprocess.check_output([*powerless, sys.executable, "-c", script], text=True) == "the last word\n"
    assert contents(folder) == before
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755)


def test_reading_a_folder_with_no_log_makes_none(folder):
    with pytest.raises(oz.OzError, match="holds no log"):
        oz.read(folder)
    assert not folder.exists()


def test_the_codebook_has_every_column_with_its_dtype(study, folder):
    write(folder, {"study.toml": '[design]\nbefore = ["sus"]\nafter_block = ["tlx"]\nafter = ["sus"]'})
    study.session("P01")
    codebook = study.codebook()
    for name in set(codebook.frame) - {"plan"}:
        frame, declared = getattr(study, name)(), codebook[codebook.frame == name]
        assert list(zip(declared.column, declared["dtype"], strict=True)) == list(frame.dtypes.astype(str).items())
        assert name in ("automation", "drills") or {"session", "participant"} <= set(frame)
    assert list(study.blocks())[-3:] == ["tlx", "sus", "sus_before"]
