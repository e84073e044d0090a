"""Talking to the assistant, in a browser."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import oz_jupyter as oz
from tests.browser.chromium import LAN_NAME
from tests.browser.microphone import VOICES, with_microphone
from tests.browser.notebook import Notebook, eventually, write_notebook
from tests.browser.web_apps import WebApp, panel_in
from tests.designs import write
from tests.features.speech.audio import said
from tests.features.speech.small_whisper import WHISPER
from tests.processes import until

SPOKEN = "spoken.map(({text, voice}) => [text, voice.name])"

# Chromium's recorder says that it has started once it has some sound.
RECORDERS = """
window.MediaRecorder = class extends MediaRecorder {
  listening = this.addEventListener("start", () => (window.recorded = true));
};
"""


def pass_check(assistant):
    assistant.button("Turn on the microphone").click()
    assistant.button("Continue").filter(has_not_text="without").click()


def test_a_held_button_sends_a_clip_that_the_wizard_hears_and_the_reply_is_spoken_until_it_is_stopped(
    study, audio_server, tmp_path
):
    audio_server.words = "How long for an egg?"
    session = study.session("P01", features="voice", speech=audio_server.transcriber)
    with with_microphone(tmp_path) as visit:
        assistant, operator = visit(session.link(), VOICES), visit(session.link("operator"))
        operator.box.click()
        assistant.button("Turn on the microphone").click()
        assistant.shows("Your microphone works")
        assert assistant.violations() == []
        assistant.button("Continue").click()
        assistant.button("Hold to talk").click(delay=900)
        expect(operator.prompts).to_have_text("How long for an egg?")
        eventually(lambda: operator.log.locator("audio").evaluate("audio => audio.played.length"), 1)
        operator.say("**Seven** minutes.")
        eventually(lambda: assistant.page.evaluate(SPOKEN), [["Seven minutes.", "Own"]])
        expect(assistant.replies).to_have_text("Seven minutes.")
        assert assistant.violations() == operator.violations() == []
        assistant.button("Stop speaking").click()
        operator.shows("speech interrupted")
        assistant.page.reload()
        expect(assistant.button("Hold to talk")).to_be_visible()
        assert assistant.page.evaluate(SPOKEN) == []
    assert study.turns().playback.tolist() == ["interrupted"] and study.turns().speech_s.item() > 0.8


@pytest.mark.full
def test_whisper_hears_a_sentence_said_hands_free_and_the_wizards_answer_is_spoken(study, tmp_path):
    session = study.session("P01", features="voice", speech={"transcriber": str(WHISPER)})
    with with_microphone(tmp_path, said(8, "What is the weather like today?", 60)) as visit:
        operator, assistant = visit(session.link("operator")), visit(session.link(), VOICES)
        pass_check(assistant)
        assistant.root.get_by_label("Hands-free").check()
        expect(operator.prompts).to_contain_text("weather", ignore_case=True, timeout=120_000)
        expect(assistant.prompts).to_contain_text("What", ignore_case=True)
        operator.say("It is sunny.")
        eventually(lambda: assistant.page.evaluate(SPOKEN), [["It is sunny.", "Own"]])
        assistant.page.evaluate("spoken[0].onend()")
        eventually(lambda: study.turns().playback.tolist(), ["finished"])


@pytest.mark.full
def test_by_keyboard_and_by_touch_with_a_servers_voice(study, audio_server, tmp_path):
    audio_server.words, audio_server.voice = "Hello", said(0.3)
    speech = audio_server.transcriber | {"voice": {"url": audio_server.url, "model": "tts-1", "name": "alloy"}}
    session = study.session("P01", features="voice", speech=speech, backend=lambda message: "One.\n\nTwo.")
    with with_microphone(tmp_path) as visit:
        assistant = visit(session.link(), VOICES, has_touch=True, viewport={"width": 340, "height": 640})
        pass_check(assistant)
        assistant.button("Hold to talk").press("Space", delay=900)
        eventually(lambda: study.turns().playback.tolist(), ["finished"])
        assistant.button("Hold to talk").tap()
        assistant.button("Tap to send").click(delay=600)
        eventually(lambda: study.turns().playback.tolist(), ["finished"] * 2)
        assistant.button("Hold to talk").tap()
        assistant.button("Tap to send").press("Escape")
        expect(assistant.button("Hold to talk")).to_be_visible()
        assert assistant.page.evaluate(SPOKEN) == [] and len(study.turns()) == 2
    assert [request["input"] for request in audio_server.requests if "input" in request] == ["One.", "Two."] * 2


@pytest.mark.full
def test_a_device_with_only_online_voices_speaks_nothing_and_says_so(study, tmp_path):
    session = study.session("P01", features="voice")
    with with_microphone(tmp_path) as visit:
        assistant = visit(session.link(), VOICES.replace("localService: true", "localService: false"))
        pass_check(assistant)
        session.send("Hello")
        session.reply("Hi.")
        assistant.shows("could not be read aloud")
        eventually(lambda: study.turns().playback.tolist(), ["unavailable"])
        assert assistant.page.evaluate(SPOKEN) == []


@pytest.mark.full
def test_a_page_that_is_not_https_says_why_it_has_no_microphone_and_typing_works(study, tmp_path):
    session = study.session("P01", features="voice")
    study.share(f"http://{LAN_NAME}:{urlsplit(session.link()).port}")
    with with_microphone(tmp_path) as visit:
        assistant = visit(session.link(), permissions=())
        assistant.button("Turn on the microphone").click()
        assistant.shows("secure link")
        assistant.button("Continue without").click()
        assistant.say("Hello")
        assert session.wait_turn(30).prompt == "Hello"


@pytest.mark.full
@pytest.mark.parametrize("panel", ["", 'data-panel="none"'], ids=["docked", "no panel"])
def test_a_participant_talks_and_is_recorded_inside_another_web_app(study, audio_server, tmp_path, panel):
    audio_server.words = "Add a card"
    with WebApp(study.embed_url()) as app, with_microphone(tmp_path) as visit:
        app.pages["/"], origin = (
            f'<script src="EMBED_URL" {panel}></script><h1>Board</h1>',
            f"http://127.0.0.1:{app.server_port}",
        )
        session = study.session(
            "P01", embed=origin, features="voice", record={"audio": True}, speech=audio_server.transcriber
        )
        assistant = panel_in(visit(session.link(app=origin), VOICES).page)
        pass_check(assistant)
        assistant.shows("Recording your microphone")
        assistant.button("Hold to talk").click(delay=900)
        assert session.wait_turn(30).prompt == "Add a card"
        session.reply("Done.")
        eventually(lambda: study.turns().playback.tolist(), ["started"])
        until(lambda: study.recordings().status.eq("recorded").any())


@pytest.mark.full
def test_a_spoken_message_in_jupyterlab_has_the_notebook_with_it(study, jupyterlab, audio_server, logged, tmp_path):
    audio_server.words, lab = "Why does this fail?", jupyterlab()
    settings = {"context": "notebook", "record": {"audio": True}, "speech": audio_server.transcriber}
    session = study.session("P01", features="voice", **settings)
    write_notebook(lab.root / "n.ipynb", "x = 1 / 0")
    with with_microphone(tmp_path) as visit:
        page = visit.browser.new_context(permissions=["microphone"]).new_page()
        notebook = Notebook(page, lab, "n.ipynb")
        notebook.command("oz-jupyter:assistant")
        notebook.side.join(session.link())
        pass_check(notebook.side)
        notebook.side.button("Hold to talk").click(delay=900)
        turn = session.wait_turn(30)
        assert turn.prompt == "Why does this fail?" and "x = 1 / 0" in str(logged("turn.asked"))
        until(lambda: study.recordings().status.eq("recorded").any())


def unsent_blocks(study):
    return [data["block"] for data in study.events(include="withdrawn").query("kind == 'speech.unsent'").data]


def start_speaking(assistant):
    assistant.page.evaluate("window.recorded = false")
    assistant.button("Hold to talk").tap()
    eventually(lambda: assistant.page.evaluate("recorded"), True)


@pytest.mark.full
def test_a_message_that_a_pause_cuts_off_can_be_sent_afterwards_and_one_that_the_end_cuts_off_is_in_the_replay(
    jupyterlab, audio_server, tmp_path
):
    lab, audio_server.words = jupyterlab(), "Hello"
    write(lab.root / "s", {"study.toml": "[tasks.one]\n[tasks.two]"})
    with oz.Study(lab.root / "s") as study, with_microphone(tmp_path) as visit:
        session = study.session("P01", features="voice", speech=audio_server.transcriber)
        assistant = visit(session.link(), VOICES + RECORDERS, has_touch=True, viewport={"width": 340, "height": 640})
        pass_check(assistant)
        assistant.button("Start").click()
        for choice in ("Discard it", "Send it now"):
            start_speaking(assistant)
            session.direct("pause")
            assistant.shows("paused the session")
            session.direct("resume")
            assistant.shows("was not sent")
            assistant.page.reload()
            assistant.shows("was not sent")
            assert assistant.violations() == []
            assistant.button(choice).click()
            expect(assistant.root).not_to_contain_text("was not sent")
        assert session.wait_turn(30).prompt == "Hello"
        start_speaking(assistant)
        session.proceed()
        assistant.button("Start").click()
        start_speaking(assistant)
        expect(assistant.root).not_to_contain_text("was not sent")
        session.end()
        eventually(lambda: unsent_blocks(study), [1, 2])
        assert len(study.turns()) == 1
        write_notebook(lab.root / "n.ipynb", "")
        notebook = Notebook(visit.browser.new_context().new_page(), lab, "n.ipynb")
        row = "study.events().query('kind == \"speech.unsent\"').iloc[0]"
        notebook.start(f"import oz_jupyter as oz\nstudy = oz.read('s')\nstudy.replay({row})")
        clip = notebook.page.get_by_label("An unsent message", exact=True)
        expect(clip).to_be_visible(timeout=60_000)
        until(lambda: clip.evaluate("audio => audio.readyState > 1"))
        expect(notebook.page.get_by_text("not sent before the end of block 1").first).to_be_visible()


@pytest.mark.full
def test_a_spoken_message_whose_file_is_refused_can_be_sent_without_it(study, audio_server, tmp_path, monkeypatch):
    audio_server.words = "What is this?"
    monkeypatch.setattr("oz_jupyter.features.attachments.checks.ALL_ATTACHMENTS", 1)
    session = study.session("P01", features=["voice", "attachments"], speech=audio_server.transcriber)
    with with_microphone(tmp_path) as visit:
        assistant = visit(session.link(), VOICES)
        pass_check(assistant)
        file = {"name": "notes.txt", "mimeType": "text/plain", "buffer": b"Some notes"}
        assistant.root.locator("input[type=file]").set_input_files(file)
        assistant.button("Hold to talk").click(delay=900)
        assistant.shows("Your voice message")
        assistant.button("Remove notes.txt").click()
        assistant.button("Send it now").click()
        assert session.wait_turn(30).prompt == "What is this?"
    assert study.attachments().empty and unsent_blocks(study) == []


@pytest.mark.full
def test_what_a_participant_cancels_or_leaves_unsent_never_reaches_the_study(study, folder, audio_server, tmp_path):
    write(folder, {"study.toml": "[tasks.one]\n[tasks.two]"})
    session = study.session("P01", features="voice", speech=audio_server.transcriber)
    with with_microphone(tmp_path, said(2, "One, two, three, four, five, six, seven, eight. " * 20)) as visit:
        assistant = visit(session.link(), VOICES + RECORDERS, has_touch=True)
        pass_check(assistant)
        assistant.button("Start").click()
        hands_free, hearing = assistant.root.get_by_label("Hands-free"), assistant.root.locator(".cx-talk.cx-primary")
        start_speaking(assistant)
        assistant.box.press("Escape")
        expect(hearing).to_have_count(0)
        for stop in (lambda: hands_free.press("Escape"), lambda: None):
            assistant.page.evaluate("window.recorded = false")
            hands_free.check()
            eventually(lambda: assistant.page.evaluate("recorded"), True)
            stop()
            hands_free.uncheck()
        assistant.button("Discard it").wait_for()
        session.proceed()
        assistant.button("Start").click()
        start_speaking(assistant)
        session.end()
        until(lambda: unsent_blocks(study))
    assert unsent_blocks(study) == [2] and study.turns().empty
