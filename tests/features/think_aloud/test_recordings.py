"""What the server makes of a think-aloud recording, with no browser."""

import subprocess
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest

import oz_jupyter as oz
from oz_jupyter.features.speech.service.whisper import utterances
from oz_jupyter.features.think_aloud import commands, frames
from tests.designs import write
from tests.features.speech.audio import WEBM, said
from tests.features.speech.small_whisper import WHISPER
from tests.log.files import searchable
from tests.processes import OZ

BOTH = {"audio": True, "screen": True}
STUDY = '[tasks.one]\nprompt = "Do it."\n[design]\nconsent = "May we?"\ndebrief = "Bye."'


def profile(page):
    page.catch_up()
    return [frame["profile"] for frame in page.frames if frame.get("profile")][-1]


def test_nothing_is_recorded_by_default_before_consent_or_of_another_source(study, folder, talker):
    page = talker(study.session("P01", record=True))
    assert profile(page)["devices"] == [] and page.record("a", 0, WEBM + b"zq7", 2)["type"] == "refused"
    write(folder, {"study.toml": STUDY})
    page = talker(session := study.session("P02", record={"audio": True}))
    assert profile(page)["devices"] == []
    assert {page.record("a", 0, WEBM + b"zq7", 2, page=entry)["type"] for entry in (0, 1, 2)} == {"refused"}
    session.proceed()
    assert (profile(page)["devices"], profile(page)["record"]) == (["audio"], [])
    assert page.record("a", 0, WEBM + b"zq7", 2, "screen", page=2)["type"] == "refused"
    assert page.record("a", 0, b"#EXTM3U zq7", 2, page=2)["type"] == "refused"
    assert b"zq7" not in searchable(folder)


def test_pieces_count_once_and_in_order_and_may_come_after_the_end(study, folder, talker, tmp_path):
    write(folder, {"study.toml": STUDY})
    page = talker(session := study.session("P01", record=BOTH))
    session.proceed()
    answers = [
        page.record("a", piece, content, piece + 1, page=2) for piece, content in [(0, WEBM), (0, WEBM), (2, b"x")]
    ]
    assert [answer["type"] for answer in answers] == ["ack", "ack", "refused"]
    session.proceed()
    assert session.status == "completed"
    assert talker(session).record("a", 1, b"y" * 48_000, 4, page=2, last=True)["type"] == "ack"
    [take] = study.recordings().query("status == 'recorded'").itertuples()
    assert (take.block, take.task, take.seconds, take.size, take.type) == (1, "one", 4, 48_004, "audio/webm")
    [file] = study.write_recordings(tmp_path / "out").rglob("block1-*-audio.webm")
    assert file.read_bytes() == WEBM + b"y" * 48_000


def test_a_take_is_dated_by_the_piece_that_was_least_late(study, talker):
    page = talker(study.session("P01", record=BOTH))
    page.record("a", 0, WEBM, 2, age_s=2)
    page.record("a", 1, b"", 4, age_s=60)
    page.record("a", 2, b"", 6, age_s=6)
    arrived = study.events().query("kind == 'recording.piece'").time.iloc[1]
    early = arrived - study.recordings().query("status == 'recorded'").started_at.item()
    assert early.total_seconds() == study.events().query("kind == 'recording.piece'").data.iloc[1]["age_s"] >= 60


def test_a_gap_has_its_reason_and_the_operator_is_told(study, folder, talker, monkeypatch):
    monkeypatch.setattr(frames, "_SHORTEST_GAP", timedelta(microseconds=1))
    write(folder, {"study.toml": STUDY})
    page = talker(session := study.session("P01", record=BOTH))
    session.proceed()
    page.ask("device", source="screen", state="refused")
    page.ask("proceed", page=2, action="start")
    [view] = talker(session, "operator").first["sessions"]
    assert [(device["source"], device["state"]) for device in view["devices"]] == [
        ("audio", None),
        ("screen", "refused"),
    ]
    session.proceed()
    gaps = study.recordings()
    assert gaps[["source", "status", "reason"]].to_numpy().tolist() == [
        ["audio", "gap", "no data"],
        ["screen", "gap", "refused"],
    ]
    assert set(gaps.seconds) == set(study.blocks().time_s)


def test_a_recording_of_which_nothing_has_arrived_is_late_from_when_it_began(study, talker):
    page = talker(session := study.session("P01", record={"audio": True}))
    page.ask("device", source="audio", state="on")
    [view] = talker(session, "operator").first["sessions"]
    reported = study.events().query("kind == 'recording.device'").time.item()
    assert datetime.fromisoformat(view["devices"][0]["until"]) == reported


def test_a_pause_explains_only_its_own_part_of_a_gap(study, folder, talker, monkeypatch):
    monkeypatch.setattr(frames, "_SHORTEST_GAP", timedelta(microseconds=1))
    write(folder, {"study.toml": STUDY})
    page = talker(session := study.session("P01", record=BOTH))
    session.proceed()
    page.ask("proceed", page=2, action="start")
    session.direct("pause")
    for source, state in (("audio", "paused"), ("screen", "paused"), ("screen", "stopped")):
        page.ask("device", source=source, state=state)
    session.direct("resume")
    session.proceed()
    gaps = study.recordings()
    assert gaps.groupby("source").reason.agg(list).to_dict() == {
        "audio": ["no data", "paused", "no data"],
        "screen": ["no data", "paused", "stopped"],
    }
    assert gaps.query("source == 'audio' and reason != 'paused'").seconds.sum() == pytest.approx(
        study.blocks().time_s.item(), abs=1e-3
    )


def test_a_recording_stops_at_its_limit_and_logs_that(study, talker, logged, monkeypatch):
    monkeypatch.setattr(commands, "LARGEST_RECORDING", 10)
    page = talker(study.session("P01", record=BOTH))
    assert [page.record("a", piece, WEBM, 2)["type"] for piece in range(3)] == ["ack", "ack", "refused"]
    assert logged("recording.device") == [{"source": "audio", "state": "full"}]


def test_the_transcript_is_on_the_logs_timeline_can_be_coded_and_is_not_shared(
    study, talker, audio_server, tmp_path, capsys
):
    session = study.session("P01", record=BOTH, speech=audio_server.transcriber)
    page = talker(session)
    session.send("Hello")
    page.record("b", 0, WEBM + b"zq7 first\nzq7 second", 4, age_s=3, last=True)
    page.record("c", 0, WEBM + b"pictures", 4, "screen", last=True)
    assert study.transcript().empty and "study.transcribe()" in capsys.readouterr().err and not audio_server.requests
    transcript = study.transcribe()
    began = study.recordings().query("take == 'b'").started_at.item()
    assert transcript.speech.tolist() == ["zq7 first", "zq7 second"]
    assert (transcript.started_at - began).dt.total_seconds().tolist() == [0, 2]
    assert len(study.transcribe()) == 2 and len(audio_server.requests) == 1

    for coder in ("A", "B"):
        coding, shown = study.coding(coder, ["plan", "doubt"], transcript, scheme="talk"), []
        coding.send = shown.append
        for at, label in enumerate(["plan", "doubt"]):
            coding._answer({"view": 1, "at": at, "label": label})
        assert "zq7" in shown[0]["html"] and shown[-1]["left"] == 0 and coding.unit == "Utterance"
    assert len(transcript.merge(study.labels(), on=["session", "utterance"])) == 4
    assert study.agreement().value.tolist() == [1, 1]

    def exported(name, **options):
        return b"".join(file.read_bytes() for file in study.export(tmp_path / name, "all", **options).iterdir())

    assert b"zq7" in exported("whole") and b"zq7" not in exported("shared", shareable=True)


def test_a_backup_has_the_recording_and_a_withdrawal_leaves_no_byte(study, folder, talker, audio_server, tmp_path):
    page = talker(session := study.session("P01", record=BOTH, speech=audio_server.transcriber))
    page.record("a", 0, WEBM + b"zq7", 2, last=True)
    study.transcribe()
    subprocess.run([OZ, "backup", folder, tmp_path / "copy"], check=True, capture_output=True)
    [file] = oz.read(tmp_path / "copy").write_recordings(tmp_path / "out").rglob("*.webm")
    assert file.read_bytes() == WEBM + b"zq7"
    assert "What was sent to the speech server at 127.0.0.1." in session.withdraw()
    assert page.record("b", 0, WEBM + b"zq7", 2)["type"] == "refused"
    assert b"zq7" not in searchable(folder) and study.recordings(include="withdrawn").empty


def test_what_whisper_joins_across_a_silence_is_split_there_and_keeps_its_own_time():
    heard = [(89.9, 90.4, " Okay."), (110.9, 111.1, " I"), (111.3, 112.7, " wonder.")]
    words = [SimpleNamespace(start=start, end=end, word=word) for start, end, word in heard]
    joined = {"start": 89.9, "end": 112.7, "text": " Okay. I wonder."}
    assert list(utterances(SimpleNamespace(**joined, words=words))) == [heard[0], (110.9, 112.7, " I wonder.")]
    assert list(utterances(SimpleNamespace(**joined, words=None))) == [(89.9, 112.7, " Okay. I wonder.")]


@pytest.mark.full
def test_whisper_places_each_sentence_of_a_take_within_a_second(study, talker):
    page = talker(study.session("P01", record=BOTH))
    opening = said(4, "I think that I will open the file.", 20)
    audio = said(4, "I think that I will open the file.", 20, "Now I am going to run the test.", 3)
    for piece, at in enumerate(range(0, len(audio), 48_000)):
        page.record("a", piece, audio[at : at + 48_000], 35, last=at + 48_000 >= len(audio))
    transcript = study.transcribe(str(WHISPER))
    seconds = (transcript.started_at - study.recordings().dropna(subset="take").started_at.item()).dt.total_seconds()
    assert seconds.tolist() == pytest.approx([4, len(opening) / 44_100], abs=1)
    assert "open" in transcript.speech[0].lower() and "going" in transcript.speech[1].lower()


def test_a_shareable_export_keeps_a_studys_own_column_named_speech(study, folder, tmp_path):
    form = '[forms.f]\nitems.a = "Clear."\nscales.speech = {items = ["a"]}\n[tasks.one]\n[design]\nafter_block = ["f"]'
    write(folder, {"study.toml": form})
    session = study.session("P01")
    session.proceed()
    session.proceed({"a": 4})
    assert "speech" in study.export(tmp_path / "blocks.csv", "blocks", shareable=True).read_text().splitlines()[0]
