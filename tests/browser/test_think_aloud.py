"""Recording the microphone and the screen, in a browser, and playing them in a replay."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

import oz_jupyter as oz
from tests.browser.microphone import with_microphone
from tests.browser.notebook import Notebook, eventually, write_notebook
from tests.browser.relay import Relay
from tests.designs import write
from tests.processes import until

STUDY = """
[assistant]
record = {audio = true, screen = true}
[tasks.one]
prompt = "Think aloud."
[design]
debrief = "Bye."
"""
# No person is there to choose what to share. From the Enter key on, the page is red and the microphone hears a tone.
SIGNALS = """
const [devices, share] = [navigator.mediaDevices, navigator.mediaDevices.getDisplayMedia];
devices.getDisplayMedia = (options) => share.call(devices, {...options, preferCurrentTab: true});
devices.getUserMedia = async () => {
  const context = new AudioContext();
  const [tone, gain] = [context.createOscillator(), new GainNode(context, {gain: 1e-4})];
  const output = context.createMediaStreamDestination();
  tone.connect(gain).connect(output);
  tone.start();
  addEventListener("keydown", ({key}) => {
    if (key !== "Enter" || !window.armed) return;
    gain.gain.value = 0.5;
    window.pressed = Date.now();
    const cover = document.body.appendChild(document.createElement("div"));
    cover.style.cssText = "position: fixed; inset: 0; background: red; pointer-events: none";
  }, true);
  return output.stream;
};
"""
IS_RED = """video => {
  const drawing = new OffscreenCanvas(1, 1).getContext("2d");
  drawing.drawImage(video, 0, 0, 1, 1);
  const [red, green] = drawing.getImageData(0, 0, 1, 1).data;
  return video.seeking || video.readyState < 2 ? null : red > 200 && green < 80;
}"""
WAITING = """async () => {
  const result = request => new Promise(done => request.onsuccess = () => done(request.result));
  return result((await result(indexedDB.open("recording"))).transaction("pieces").objectStore("pieces").count());
}"""
KEEPS_STREAM = """
const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (what) => window.stream = await ask(what);
"""
STALLS = """
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (frame) { if (!frame.includes("record piece")) send.call(this, frame) };
"""
TONE_AT = """async audio => {
  const sound = await new AudioContext().decodeAudioData(await (await fetch(audio.src)).arrayBuffer());
  return sound.getChannelData(0).findIndex(sample => sample > 0.2) / sound.sampleRate;
}"""


def takes(study, source):
    return study.recordings().query("status == 'recorded' and source == @source", local_dict={"source": source})


def grows(study, source, seconds=2):
    """Waits until the newest take is that much longer."""
    before = takes(study, source).seconds.sum()
    until(lambda: takes(study, source).seconds.sum() >= before + seconds, 60)


def start(assistant):
    assistant.button("Turn on the microphone").click()
    assistant.button("Share my screen").click()
    assistant.shows("Your screen is shared")
    assistant.button("Continue").filter(has_not_text="without").click()
    assistant.button("Start").click()
    assistant.shows("Recording your screen")


@pytest.mark.full
def test_a_recording_outlives_a_kill_and_a_reload_and_its_replay_is_within_250_ms_of_the_log(
    jupyterlab, serve, tmp_path
):
    lab = jupyterlab()
    write(folder := lab.root / "s", {"study.toml": STUDY})
    server = serve(folder)
    with with_microphone(tmp_path) as visit:
        with oz.Study(folder) as owner:
            assistant = visit(owner.session("P01").link(), SIGNALS)
        study = oz.read(folder)
        start(assistant)
        grows(study, "audio")
        server.kill()
        assistant.shows("Reconnecting")
        until(lambda: assistant.page.evaluate(WAITING) >= 6)
        # The page comes back, and its socket only after the reload.
        assistant.page.evaluate("void (WebSocket = class { close() {} })")
        server.start()
        arrived = takes(study, "audio").seconds.sum()
        assistant.page.reload()
        assistant.shows("no longer shared")
        assistant.button("Share my screen").click()
        until(lambda: len(takes(study, "screen")) == len(takes(study, "audio")) == 2)
        assert takes(study, "audio").seconds.iloc[0] >= arrived + 2
        grows(study, "screen")
        assistant.page.evaluate("window.armed = true")
        assistant.say("Now")
        pressed = assistant.page.evaluate("pressed") / 1000
        grows(study, "screen", 4)
        assistant.button("Finish").click()
        assistant.button("Finish now").click()
        assistant.shows("Bye.")
        eventually(lambda: assistant.page.evaluate(WAITING), 0)
        assert len(takes(study, "screen")) == len(takes(study, "audio")) == 2
        assistant.page.close()

        write_notebook(lab.root / "n.ipynb", "")
        notebook = Notebook(visit.browser.new_page(viewport={"width": 1200, "height": 1400}), lab, "n.ipynb")
        page, asked = notebook.page, study.events().query("kind == 'turn.asked'")
        row = f"study.events().query('seq == {asked.seq.item()}')"
        notebook.start(f"import oz_jupyter as oz\nstudy = oz.read('s')\nstudy.replay({row})")
        screen, microphone, time = (page.get_by_label(name, exact=True) for name in ("Screen", "Microphone", "Time"))
        expect(screen).to_be_visible(timeout=60_000)
        until(lambda: microphone.evaluate("audio => audio.readyState > 1 && !audio.seeking && audio.currentTime"))
        on_its_way = asked.time.item().timestamp() - pressed  # On a busy machine the message itself is late.
        heard = microphone.evaluate("audio => audio.currentTime") - on_its_way
        assert heard == pytest.approx(microphone.evaluate(TONE_AT), abs=0.25)
        at, front = float(time.input_value()) - on_its_way, page.get_by_role("region", name="Front stage")
        for shift, red in ((0.25, True), (-0.25, False)):
            time.evaluate("(slider, to) => { slider.value = to; slider.dispatchEvent(new Event('input')) }", at + shift)
            eventually(lambda: screen.evaluate(IS_RED), red)
        expect(front).not_to_contain_text("Now")
        page.get_by_role("button", name="Play", exact=True).click()
        expect(front).to_contain_text("Now")
        eventually(lambda: screen.evaluate(IS_RED), True)
        assert "GkXf" not in notebook.save()


@pytest.mark.full
def test_a_refused_microphone_gives_a_message_and_a_logged_gap(study, folder, tmp_path):
    write(folder, {"study.toml": STUDY.replace(", screen = true", "")})
    session = study.session("P01")
    refuse = "navigator.mediaDevices.getUserMedia = async () => { throw new DOMException('', 'NotAllowedError') }"
    with with_microphone(tmp_path) as visit:
        assistant, operator = visit(session.link(), refuse), visit(session.link("operator"))
        assistant.shows("recorded during each task")
        assistant.button("Turn on the microphone").click()
        assistant.shows("Your browser has blocked the microphone")
        operator.shows("Microphone: refused")
        assistant.button("Continue without").click()
        assistant.button("Start").click()
        expect(assistant.button("Turn on the microphone")).to_be_visible()
        assert assistant.violations() == []
        assistant.button("Finish").click(delay=1100)
        assistant.button("Finish now").click()
        assistant.shows("Bye.")
    assert study.recordings()[["status", "reason"]].to_numpy().tolist() == [["gap", "refused"]]


@pytest.mark.full
def test_each_block_is_recorded_by_one_tab_and_no_pause_or_form_is(study, folder, tmp_path):
    design = '[tasks.one]\n[tasks.two]\n[forms.f]\nitems.a = "Good."\n[design]\nafter_block = ["f"]'
    write(folder, {"study.toml": f"[assistant]\nrecord = {{audio = true}}\n{design}"})
    session = study.session("P01")
    with with_microphone(tmp_path) as visit:
        assistant = visit(session.link(), KEEPS_STREAM)
        second = type(assistant)(assistant.page.context.new_page().locator("body"))
        second.page.goto(str(session.link()))
        for tab in (assistant, second):
            tab.button("Turn on the microphone").click()
            tab.button("Continue").filter(has_not_text="without").click()
        assistant.button("Start").click()
        grows(study, "audio")
        assert len(takes(study, "audio")) == 1
        second.page.close()
        grows(study, "audio")
        session.direct("pause")
        until(lambda: "paused" in str(study.events().query("kind == 'recording.device'").data.tolist()))
        assistant.page.wait_for_timeout(1100)  # A gap is at least a second.
        session.direct("resume")
        grows(study, "audio")
        session.proceed()
        eventually(lambda: assistant.page.evaluate("stream.active"), False)
        session.proceed({})
        assistant.button("Start").click()
        until(lambda: set(takes(study, "audio").block) == {1, 2})
        assert "paused" in study.recordings().reason.dropna().tolist()
        session.withdraw()
        eventually(lambda: assistant.page.evaluate("stream.active"), False)
    assert not list(folder.glob("log.sessions/*/files/*"))


@pytest.mark.full
def test_a_withdrawal_erases_the_pieces_that_wait_in_the_browser(study, tmp_path):
    session = study.session("P01", record={"audio": True})
    with with_microphone(tmp_path) as visit:
        assistant = visit(session.link(), STALLS)
        assistant.button("Turn on the microphone").click()
        assistant.button("Continue").filter(has_not_text="without").click()
        until(lambda: assistant.page.evaluate(WAITING))
        session.withdraw()
        assistant.shows("has ended")
        eventually(lambda: assistant.page.evaluate(WAITING), 0)


@pytest.mark.full
def test_agreeing_to_talk_is_not_agreeing_to_be_recorded_throughout(study, audio_server, tmp_path):
    session = study.session("P01", features="voice", speech=audio_server.transcriber)
    with with_microphone(tmp_path) as visit:
        assistant = visit(session.link())
        assistant.shows("What you say to it is recorded")
        assistant.button("Turn on the microphone").click()
        assistant.button("Continue").filter(has_not_text="without").click()
        session.set(record={"audio": True})
        assistant.shows("Your microphone is recorded during each task")
        expect(assistant.root).not_to_contain_text("Recording your microphone")
        expect(assistant.button("Continue without")).to_be_visible()
        assistant.button("Turn on the microphone").click()
        assistant.button("Continue").filter(has_not_text="without").click()
        grows(study, "audio")


@pytest.mark.full
def test_a_replay_opens_at_an_utterance_that_is_long_after_the_last_event(jupyterlab, audio_server, tmp_path):
    lab, audio_server.words = jupyterlab(), "First thought\nSecond thought"
    with with_microphone(tmp_path) as visit:
        with oz.Study(lab.root / "s") as study:
            session = study.session("P01", record={"audio": True}, speech=audio_server.transcriber)
            assistant = visit(session.link())
            assistant.button("Turn on the microphone").click()
            assistant.button("Continue").filter(has_not_text="without").click()
            grows(study, "audio", 3.5)
            session.end()
            assistant.page.close()
            assert len(study.transcribe()) == 2
        write_notebook(lab.root / "n.ipynb", "")
        notebook = Notebook(visit.browser.new_page(), lab, "n.ipynb")
        notebook.start("import oz_jupyter as oz\nstudy = oz.read('s')\nstudy.replay(study.transcript().iloc[1])")
        expect(notebook.page.locator(".oz-caption")).to_have_text("Second thought", timeout=60_000)
        microphone = notebook.page.get_by_label("Microphone", exact=True)
        eventually(lambda: round(microphone.evaluate("audio => audio.currentTime"), 1), 2)


@pytest.mark.full
def test_a_slow_uplink_does_not_shift_a_recording(study, tmp_path):
    link = study.session("P01", record={"audio": True}).link()
    noting = "const {start} = MediaRecorder.prototype;"
    noting += "MediaRecorder.prototype.start = function (ms) { start.call(this, ms); window.began = Date.now() }"
    with with_microphone(tmp_path) as visit, closing(Relay(link, uplink=3000)) as relay:
        assistant = visit(relay.through(link), noting)
        assistant.button("Turn on the microphone").click()
        assistant.button("Continue").filter(has_not_text="without").click()
        grows(study, "audio", 3)
        began = assistant.page.evaluate("began") / 1000
    assert takes(study, "audio").started_at.item().timestamp() == pytest.approx(began, abs=0.25)
