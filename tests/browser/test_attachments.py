"""Images and files, as a participant and an operator send and see them."""

import base64
import io
import random
import wave

import pytest
from playwright.sync_api import expect

from tests.browser.relay import Relay
from tests.browser.test_embedding import app, open_app  # noqa: F401 Fixtures.
from tests.features.attachments.files import exif, images_in, opened, picture
from tests.processes import until

GIVE = """(element, [kind, files, texts]) => {
  const data = new DataTransfer();
  for (const [name, type, bytes] of files)
    data.items.add(new File([Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0))], name, {type}));
  for (const [type, text] of Object.entries(texts)) data.setData(type, text);
  const options = {bubbles: true, cancelable: true, composed: true, clipboardData: data, dataTransfer: data};
  element.dispatchEvent(kind === "paste" ? new ClipboardEvent(kind, options) : new DragEvent(kind, options));
}"""
SVG = b"<svg xmlns='http://www.w3.org/2000/svg' onload='top.ran = true'/>"
OWN = """const canvas = Object.assign(document.createElement("canvas"), {width: 30, height: 10});
el.innerHTML = "<button>Draw</button><p></p>";
el.firstChild.onclick = () => canvas.toBlob((drawing) => oz.send("", null, [drawing]));
oz.on("reply", async ({attachments: [file]}) =>
  el.lastChild.append(`${file.name}: ${await (await file.blob()).text()}`));"""


def give(target, kind, *files, texts=None):
    """Pastes or drops files, each a name, a type and its bytes."""
    target.evaluate(GIVE, [kind, [(*file[:2], base64.b64encode(file[2]).decode()) for file in files], texts or {}])


def shows_image(panel, name, width):
    expect(panel.log.get_by_role("img", name=name)).to_have_js_property("naturalWidth", width)


def silence():
    with wave.open(written := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16_000))
    return written.getvalue()


def test_a_pasted_image_reaches_the_operator_and_the_model_and_a_file_comes_back(study, both, model):
    backend = {"kind": "openai", "url": model.url, "model": "some-model"}
    session, chat, desk = both(backend=backend, level="review")
    expect(chat.box).to_be_enabled()
    chat.shows("How can I help?")
    give(chat.box, "paste", ("image.png", "image/png", picture()))
    chat.shows("Images and files cannot be sent in this chat.")
    session.set(features=["attachments"])
    expect(chat.button("Attach files")).to_be_visible()
    give(chat.box, "paste", ("cells.png", "image/png", picture()), texts={"text/plain": "1", "text/html": "<td>1"})
    give(chat.box, "paste", ("image.png", "image/png", picture()))
    give(chat.log, "drop", ("a.svg", "image/svg+xml", SVG), ("clip.wav", "audio/wav", silence()))
    expect(chat.button("Remove")).to_have_count(3)
    chat.box.press("Enter")
    for panel in (chat, desk):
        shows_image(panel, "image.png", 40)
    expect(desk.log.locator("audio")).to_have_js_property("duration", 1)
    desk.shows("openai cannot see this file")
    assert images_in(model.requests[0]) == [picture()]
    desk.log.get_by_text("Show", exact=True).click()
    desk.shows(SVG.decode())
    assert desk.page.evaluate("window.ran") is None

    give(desk.box, "paste", ("wizard.txt", "text/plain", b"For you"))
    desk.root.get_by_label("The name that the participant sees").fill("notes.txt")
    assert desk.violations() == []
    desk.say("Here it is.")
    with chat.page.expect_download() as download:
        chat.button("Download notes.txt").click()
    assert (download.value.suggested_filename, download.value.path().read_bytes()) == ("notes.txt", b"For you")
    assert chat.violations() == []


@pytest.mark.full
def test_a_reload_or_a_cut_loses_no_file_and_keeps_messages_in_order(study, visit):
    session, content = study.session("P01", features=["attachments"]), random.Random(0).randbytes(2_000_000)
    relay = Relay(session.link(), 0.15)
    chat = visit(relay.through(session.link()))
    chat.shows("How can I help?")
    chat.root.locator("[type=file]").set_input_files(
        [{"name": name, "mimeType": "", "buffer": content[at:]} for at, name in enumerate(("kept.bin", "removed.bin"))]
    )
    chat.button("Remove removed.bin").click()
    chat.page.reload()
    expect(chat.button("Remove")).to_have_count(1)
    chat.say("First")
    chat.say("Second")
    progress = chat.log.get_by_role("progressbar")
    until(lambda: progress.evaluate("bar => bar.value") > 0.1)
    relay.cut()
    relay.mend()
    chat.page.reload()
    until(lambda: study.turns().prompt.tolist() == ["First", "Second"])
    assert study.attachment(study.attachments()) == content
    assert (study.events().kind == "attachment.stored").sum() == 1

    give(chat.box, "paste", ("IMG_1.HEIC", "image/heic", b"\0\0\0\x18ftypheic" + bytes(99)))
    give(chat.box, "paste", ("photo.jpg", "image/jpeg", picture("JPEG", exif=exif(6))))
    chat.say("Third")
    chat.shows("IMG_1.HEIC could not be read as an image. Save it as JPEG or PNG")
    expect(chat.box).to_have_value("Third")
    chat.button("Remove IMG_1.HEIC").click()
    chat.box.press("Enter")
    shows_image(chat, "photo.jpg", 20)
    relay.close()


@pytest.mark.full
def test_an_own_interface_sends_and_reads_files(study, folder, visit, tmp_path):
    (folder / "own.js").write_text(f"export default {{ render({{ el, oz }}) {{ {OWN} }} }};")
    session = study.session("P01", ui="own.js", features=["attachments"])
    (chat := visit(session.link())).button("Draw").click()
    shows_image(visit(session.link("operator")), "file.png", 30)
    (tmp_path / "a.txt").write_text("Well drawn")
    session.reply("", attachments=[tmp_path / "a.txt"])
    chat.shows("a.txt: Well drawn")


@pytest.mark.full
def test_a_web_app_sends_and_reads_files(study, app, open_app, tmp_path):  # noqa: F811
    app.pages["/"] = f'<script src="EMBED_URL"></script><div id="el"></div><script>const oz = assistant; {OWN}</script>'
    session = study.session("P01", embed=[app.origin], features=["attachments"])
    page, chat = open_app(session.link(app=app.origin))
    page.get_by_role("button", name="Draw").click()
    shows_image(chat, "file.png", 30)
    (tmp_path / "a.txt").write_text("Well drawn")
    session.reply("", attachments=[tmp_path / "a.txt"])
    expect(page.locator("#el")).to_contain_text("a.txt: Well drawn")
    give(chat.box, "paste", ("image.png", "image/png", picture()))
    chat.box.press("Enter")
    shows_image(chat, "image.png", 40)


@pytest.mark.full
def test_a_plot_and_a_table_reach_the_operator_and_the_replay(study, joined, open_notebook, visit, folder):
    cells = (
        "import pandas as pd\npd.DataFrame({'day': ['Monday'], 'visits': [12]})",
        "import matplotlib.pyplot as plt\nplt.plot([1, 4, 2]);",
        "%config InlineBackend.figure_format = 'svg'\nplt.bar([1, 2], [3, 4]);",
    )
    session, notebook = joined(*cells, context="notebook", features=["attachments"])
    desk = visit(session.link("operator"))
    notebook.command("notebook:run-all-cells")
    expect(notebook.page.locator(".jp-OutputArea-output img")).to_have_count(2, timeout=60_000)
    give(notebook.side.log, "drop", ("mine.png", "image/png", picture()))
    for count in (1, 2):
        notebook.side.say("Is this right?")
        expect(desk.prompts).to_have_count(count)
    files = study.attachments()
    assert files.query("turn == 1").fillna({"cell": ""}).sort_values("cell")[["cell", "name"]].values.tolist() == [
        *(["", "mine.png"], ["c0", "table.tsv"], ["c1", "plot.png"], ["c2", "plot.png"])
    ]
    assert (len(files), (study.events().kind == "attachment.stored").sum()) == (7, 4)
    assert all(
        len(opened(study.attachment(row)).getcolors(2**24)) > 3
        for row in files.query("name == 'plot.png'").itertuples()
    )
    expect(desk.log.get_by_role("img", name="plot.png").last).to_have_js_property(
        "naturalWidth", int(files.query("name == 'plot.png'").width.iloc[-1])
    )
    desk.log.get_by_text("Show", exact=True).last.click()
    expect(desk.log.get_by_role("row").last).to_have_text("0Monday12")

    session.reset()
    reader = open_notebook(f"import oz_jupyter as oz\noz.read({str(folder)!r}).replay('P01', turn=1)")
    reader.command("notebook:run-all-cells")
    (place := reader.page.get_by_role("button", name="Enlarge mine.png")).scroll_into_view_if_needed(timeout=60_000)
    expect(place.get_by_role("img")).to_have_js_property("naturalWidth", 40)
