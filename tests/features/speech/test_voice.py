"""Spoken messages and spoken replies, with no browser."""

import base64
import subprocess
import tomllib

import pandas as pd
import pytest

import oz_jupyter as oz
from oz_jupyter.features.speech.sentences import spoken_pieces
from oz_jupyter.features.speech.service import transcribers
from tests.designs import parse_design, write
from tests.features.speech.audio import WEBM, audio_api, said
from tests.features.speech.small_whisper import WHISPER
from tests.log.files import searchable
from tests.processes import OZ, until


@pytest.fixture
def spoken(study, audio_server, talker):
    def spoken(speech=None, **settings):
        session = study.session("P01", features="voice", speech=audio_server.transcriber | (speech or {}), **settings)
        return session, talker(session), talker(session, "operator")

    return spoken


def warning(desk):
    desk.catch_up()
    return [frame["warning"] for frame in desk.frames if frame["type"] == "backstage"][-1] or ""


def test_the_operator_hears_a_clip_at_once_and_a_backend_waits_for_its_words(study, spoken, audio_server):
    prompts = []
    session, page, desk = spoken(backend=lambda message: prompts.append(message) or "Ten minutes.", language="de-AT")
    audio_server.may_answer.clear()
    page.speak(WEBM + b"How long for an egg?")
    page.ask("send", text="And pasta?")
    assert base64.b64decode(desk.ask("read clip", session="P01", turn=1)["base64"]) == WEBM + b"How long for an egg?"
    assert page.ask("read clip", session="P01", turn=1)["type"] == "refused"
    until(lambda: audio_server.requests)
    assert prompts == [] and study.drafts().empty
    audio_server.may_answer.set()
    session.turn(2).wait_reply(30)
    assert prompts == ["How long for an egg?", "And pasta?"]
    assert page.transcript()[0] == ("you", "How long for an egg?")
    first = study.turns().iloc[0]
    assert (first.prompt, first.speech_s, first.transcription) == ("How long for an egg?", 2.5, "ok")
    assert first.queue_s >= first.transcription_s > 0
    [request] = audio_server.requests
    assert (request["model"], request["language"], request["name"]) == (b"whisper-1", b"de", "a.webm")


def test_a_slow_transcription_holds_up_no_other_session(study, spoken, audio_server, talker):
    slow, page, _ = spoken(backend="rehearsal")
    audio_server.may_answer.clear()
    page.speak(WEBM + b"Slow")
    until(lambda: audio_server.requests)
    with audio_api() as quick:
        other = study.session("P02", features="voice", speech=quick.transcriber, backend=lambda message: message * 2)
        talker(other).speak(WEBM + b"Spoken")
        assert other.turn(1).wait_reply(30) == "SpokenSpoken"
        assert other.send("Typed").wait_reply(30) == "TypedTyped"
    assert slow.turns().transcription.isna().all()
    audio_server.may_answer.set()
    slow.turn(1).wait_reply(30)
    assert slow.turn(1).prompt == "Slow"


def test_a_shareable_export_has_typed_words_and_no_spoken_ones(study, spoken, talker, tmp_path):
    session, page, _ = spoken(backend=lambda message: "Yes.")
    page.speak(WEBM + b"zq7 spoken")
    session.send("zq8 typed").wait_reply(30)
    study.session("P02", backend=lambda message: "Yes.").send("zq9 typed").wait_reply(30)
    study.rerun(lambda message: "No.", study.turns())
    plain, shared = (study.export(tmp_path / str(flag), "all", shareable=flag) for flag in (False, True))
    for name in ("turns.csv", "events.csv", "reruns.csv"):
        assert b"zq7" in (plain / name).read_bytes()
        assert all(word in (shared / name).read_bytes() for word in (b"zq8", b"zq9"))
    assert not any(b"zq7" in path.read_bytes() for path in shared.iterdir())
    assert pd.read_csv(shared / "turns.csv").speech_s.dropna().tolist() == [2.5]


def test_a_message_that_the_end_cut_off_is_kept_once_with_its_block_and_erased_with_the_rest(
    study, folder, audio_server, talker
):
    write(folder, {"study.toml": '[design]\nconsent = "May we?"\n[tasks.one]\n[tasks.two]'})
    session = study.session("P01", features="voice", speech=audio_server.transcriber)
    page = talker(session)
    for _ in range(3):
        session.proceed()
    assert [page.keep_unsent(WEBM + b"zq7", 2, id=name)["type"] for name in ("one", "one", "two")] == ["ack"] * 3
    for audio, step in ((WEBM + b"zq8", 1), (WEBM + b"zq8", 99), (b"#EXTM3U zq8", 2)):
        assert page.keep_unsent(audio, step)["type"] == "refused"
    [data] = study.events().query("kind == 'speech.unsent'").data
    assert (data["block"], data["clip"]["seconds"]) == (1, 1.5)
    assert study.turns().empty and audio_server.requests == []
    assert b"zq7" in searchable(folder) and b"zq8" not in searchable(folder)
    session.withdraw()
    assert page.keep_unsent(WEBM + b"zq7", 2)["type"] == "refused"
    assert b"zq7" not in searchable(folder)


def test_a_study_can_give_the_operator_only_the_transcript(spoken):
    session, page, desk = spoken({"operator_hears": False})
    page.speak(WEBM + b"Hello")
    assert session.wait_turn(30).prompt == "Hello"
    assert desk.ask("read clip", session="P01", turn=1)["type"] == "refused"


def test_rules_route_a_spoken_message_by_its_words(study, spoken):
    rules = [{"kind": "greeting", "pattern": "(?i)hello", "level": "auto"}]
    session, page, _ = spoken(backend="rehearsal", level="review", rules=rules)
    page.speak(WEBM + b"Hello there")
    session.turn(1).wait_reply(30)
    assert study.turns()[["kind", "level"]].to_numpy().tolist() == [["greeting", "auto"]]


@pytest.mark.parametrize(("audio", "outcome"), [(b"", "no words"), (b"fail", "failed")])
@pytest.mark.parametrize(("backend", "status"), [("rehearsal", "stopped"), ("human", "open")])
def test_a_message_with_no_words_is_left_only_to_a_wizard_who_heard_it(study, spoken, audio, outcome, backend, status):
    _, page, desk = spoken(backend=backend)
    page.speak(WEBM + audio)
    until(lambda: study.turns().transcription.notna().all())
    assert study.turns()[["transcription", "status"]].to_numpy().tolist() == [[outcome, status]]
    assert page.messages()[0]["parts"][0]["status"] == ("missed" if status == "stopped" else "settled")
    assert study.drafts().empty and ("answered 500" in warning(desk)) == (outcome == "failed")
    assert "500" not in "".join(frame for frame in page.raw if "message" in frame and "sha256" not in frame)


def test_a_clip_that_is_refused_is_not_stored(study, folder, talker, audio_server):
    page = talker(study.session("P01"))
    assert page.speak(WEBM + b"zq7")["type"] == "refused"
    write(folder, {"study.toml": '[design]\nconsent = "May we?"'})
    session = study.session("P02", features="voice", speech=audio_server.transcriber)
    assert (page := talker(session)).speak(WEBM + b"zq7")["type"] == "refused"
    session.proceed()
    assert page.speak(b"#EXTM3U\nzq7")["type"] == "refused"
    assert b"zq7" not in searchable(folder) and audio_server.requests == []


def test_a_resent_clip_counts_once_is_backed_up_and_leaves_no_byte_after_a_withdrawal(study, folder, spoken, tmp_path):
    session, page, _ = spoken()
    assert [page.speak(WEBM + b"zq7", id="same")["type"] for _ in range(2)] == ["ack", "ack"]
    assert session.wait_turn(30).prompt == "zq7" and len(study.turns()) == 1
    subprocess.run([OZ, "backup", folder, tmp_path / "copy"], check=True, capture_output=True)
    assert WEBM + b"zq7" in searchable(tmp_path / "copy")
    assert "What was sent to the speech server at 127.0.0.1." in session.withdraw()
    assert b"zq7" not in searchable(folder)


def test_a_clip_is_transcribed_after_a_restart_even_if_its_session_has_ended(folder, audio_server, talker):
    audio_server.may_answer.clear()
    with oz.Study(folder) as study:
        session = study.session("P01", features="voice", speech=audio_server.transcriber)
        talker(session).speak(WEBM + b"Hello")
        session.end()
    audio_server.may_answer.set()
    with oz.Study(folder) as study:
        until(lambda: study.turns().prompt.tolist() == ["Hello"])


def test_a_server_speaks_each_piece_of_a_sent_reply_once(study, spoken, audio_server, monkeypatch):
    monkeypatch.setenv("VOICE_KEY", "dummy-key")
    voice = {"url": audio_server.url, "model": "tts-1", "name": "alloy", "key_env": "VOICE_KEY"}
    session, page, _ = spoken({"voice": voice})
    session.send("Hello")
    asked = page.messages()[0]["id"]
    assert page.ask("get speech", message=asked, piece=0)["type"] == "refused"
    session.reply("Boil **water**.\n\n```python\nsecret = 1\n```\n\nThen wait.")
    reply = page.messages()[1]["id"]
    pieces = [page.ask("get speech", message=reply, piece=piece)["speech"] for piece in (0, 1, 0)]
    assert [(piece["text"], piece["last"]) for piece in pieces[:2]] == [("Boil water.", False), ("Then wait.", True)]
    assert base64.b64decode(pieces[2]["audio"]) == audio_server.voice
    assert [request["input"] for request in audio_server.requests] == ["Boil water.", "Then wait."]
    assert audio_server.requests[0] | {"input": ""} == {
        **{"model": "tts-1", "voice": "alloy", "response_format": "mp3", "input": "", "key": "Bearer dummy-key"}
    }
    for playback in ("started", "interrupted", "finished"):
        page.ask("playback", message=reply, playback=playback)
    assert study.turns().playback.tolist() == ["interrupted"]
    assert not any(word in "".join(page.raw) for word in ("alloy", "tts-1", "VOICE_KEY", audio_server.url))


def test_the_statement_names_each_server_that_gets_audio_and_no_other(study):
    study.session("P01", features="voice")
    assert "Nothing is sent to a model provider or any other service" in study.statement()
    servers = {
        "transcriber": {"url": "https://ears.example/v1", "model": "m"},
        "voice": {"url": "https://mouth.example/v1", "model": "m", "name": "n"},
    }
    study.session("P02", features="voice", speech=servers, record={"audio": True})
    statement = study.statement()
    for words in ("spoken message goes to the speech server at ears.example", "at mouth.example, to be spoken"):
        assert words in statement
    assert "recording of the microphone goes to the speech server at ears.example" in statement
    assert "audio or video is recorded" not in statement


def test_a_session_that_needs_transcripts_is_refused_at_once_without_a_transcriber(study, monkeypatch):
    monkeypatch.setattr(transcribers, "find_spec", lambda name: None)
    with pytest.raises(oz.OzError, match="needs faster-whisper"):
        study.session("P01", features="voice", backend="rehearsal")
    with pytest.raises(oz.OzError, match="NO_SUCH_KEY"):
        speech = {"transcriber": {"url": "http://127.0.0.1:1/v1", "model": "m", "key_env": "NO_SUCH_KEY"}}
        study.session("P01", features="voice", speech=speech)


@pytest.mark.parametrize(
    ("speech", "words"),
    [
        ('{transcriber = {url = "https://a.example/v1"}}', "name of its model"),
        ('{transcriber = {url = "a.example", model = "m"}}', "url must look like"),
        ('{voice = {url = "https://a.example/v1", model = "m"}}', "name of a voice"),
        ('{voice = {model = "tts-1"}}', "needs the url"),
        ("{operator_hear = false}", "operator_hears"),
    ],
)
def test_a_mistake_in_speech_is_named(speech, words):
    with pytest.raises(oz.OzError, match=words):
        parse_design(tomllib.loads(f"[assistant]\nspeech = {speech}"))


@pytest.mark.parametrize(
    ("reply", "pieces"),
    [
        ("# Eggs\n\n- Use `salt`.\n- See [this](https://a.example).", ["Eggs", "Use salt.", "See this."]),
        ("One. Two! Three?", ["One. Two! Three?"]),
        ("```\nonly code\n```", []),
        ("word " * 50 + "end. Next.", [("word " * 40).strip(), "word " * 10 + "end. Next."]),
        ("あ" * 150 + "。" + "い" * 150 + "。", ["あ" * 150 + "。", "い" * 150 + "。"]),
    ],
    ids=["marks", "short", "code", "long", "japanese"],
)
def test_a_reply_is_spoken_as_plain_sentences(reply, pieces):
    assert spoken_pieces(reply) == pieces


@pytest.mark.full
def test_whisper_makes_no_words_of_silence_and_outlives_a_damaged_clip(study, talker):
    session = study.session("P01", features="voice", speech={"transcriber": str(WHISPER)})
    page = talker(session)
    for audio in (said(3), WEBM + b"damaged", said(0.5, "What is the weather like today?", 0.5)):
        page.speak(audio)
    until(lambda: study.turns().transcription.notna().all(), 120)
    assert study.turns().transcription.tolist() == ["no words", "failed", "ok"]
    assert "weather" in study.turns().prompt[2].lower()


@pytest.mark.full
def test_the_operator_is_told_at_once_of_a_model_that_cannot_be_loaded(study, talker):
    desk = talker(study.session("P01", features="voice", speech={"transcriber": "smal"}), "operator")
    until(lambda: "'smal' could not be loaded" in warning(desk), 60)
