"""A Chromium whose microphone plays a file, and whose voices note what they are given."""

from contextlib import contextmanager

from tests.browser.chromium import chromium
from tests.browser.panels import Assistant, Operator

# A test machine has no voice. These never finish by themselves, so that a test can interrupt them.
VOICES = """
window.spoken = [];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text } };
Object.assign(speechSynthesis, {
  getVoices: () => [
    {name: "Online", lang: "en-US", localService: false, default: true},
    {name: "Own", lang: "en-US", localService: true},
  ],
  speak(utterance) { spoken.push(utterance); utterance.onstart() },
  cancel() { window.cancelled = true },
});
"""


@contextmanager
def with_microphone(tmp_path, wav=None):
    """Yields a function that opens a link. The file starts again each time that the microphone is opened."""
    flags = ["--use-fake-device-for-media-stream", "--auto-accept-this-tab-capture"]
    if wav:
        (tmp_path / "said.wav").write_bytes(wav)
        flags += [f"--use-file-for-fake-audio-capture={tmp_path / 'said.wav'}%noloop"]
    errors = []

    def visit(link, *scripts, permissions=("microphone",), **options):
        page = browser.new_context(
            permissions=permissions, **{"viewport": {"width": 900, "height": 700}} | options
        ).new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        for script in scripts:
            page.add_init_script(script)
        page.goto(str(link))
        return (Assistant if "/chat/" in link else Operator)(page.locator("body"))

    with chromium(flags=flags) as browser:
        visit.browser = browser
        yield visit
    assert errors == []
