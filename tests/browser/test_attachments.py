"""Images and files, as a participant and an operator send and see them."""

import base64
import io
import random
import re
import wave

import pytest
from playwright.sync_api import expect

from oz_jupyter.features.language.words import Words
from tests.browser.relay import Relay
from tests.browser.test_embedding import app, open_app  # noqa: F401 Fixtures.
from tests.browser.test_languages import collecting, foreign_words
from tests.browser.test_steps import press
from tests.designs import write
from tests.features.attachments.files import exif, images_in, opened, picture
from tests.log.files import searchable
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
KEPT = """async () => {
  const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  if (!(await indexedDB.databases()).length) return 0;
  return done((await done(indexedDB.open("unsent files"))).transaction("files").objectStore("files").count());
}"""
TWO_BLOCKS = """
[assistant]
features = ["attachments"]

[factors.tone]
short = {persona = "Short."}
long = {persona = "Long."}

[design]
within = ["tone"]
minutes = 10
"""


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
    give(chat.log, "paste", ("image.png", "image/png", picture()))
    give(chat.log, "drop", ("a.svg", "image/svg+xml", SVG), ("clip.wav", "audio/wav", silence()))
    expect(chat.button("Remove")).to_have_count(3)
    chat.box.press("Enter")
    for panel in (chat, desk):
        shows_image(panel, "image.png", 40)
    assert desk.button("Enlarge image.png").bounding_box()["width"] < 50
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
    notebook.side.root.get_by_text("See 3 cells").click()
    expect(plots := notebook.side.root.get_by_role("img", name="Output")).to_have_count(2)
    until(lambda: plots.evaluate_all("plots => plots.every((plot) => plot.naturalWidth)"))
    plots.last.scroll_into_view_if_needed()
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
    expect(desk.prompts.last).to_be_in_viewport(ratio=1)
    desk.log.get_by_text("Show", exact=True).last.click()
    expect(desk.log.get_by_role("row").last).to_have_text("0Monday12")

    session.reset()
    reader = open_notebook(f"import oz_jupyter as oz\noz.read({str(folder)!r}).replay('P01', turn=1)")
    reader.command("notebook:run-all-cells")
    (place := reader.page.get_by_role("button", name="Enlarge mine.png")).scroll_into_view_if_needed(timeout=60_000)
    expect(place.get_by_role("img")).to_have_js_property("naturalWidth", 40)


@pytest.mark.full
@pytest.mark.parametrize("language", ["de", "ar"])
def test_files_are_in_the_participants_language_and_fit_a_phone(study, folder, visit, language):
    write(folder, {"study.toml": f'[assistant]\nlanguage = "{language}"\nrecord = false'})
    session, words = study.session("P01", features=["attachments"]), Words(language)
    chat = visit(session.link(), before=collecting, viewport={"width": 340, "height": 640})
    box, long = chat.root.get_by_role("textbox", name=words("message"), exact=True), f"{'xx ' * 30}.csv"
    expect(chat.button(words("attach_files"))).to_be_visible()
    give(box, "paste", ("xx.txt", "", b""))
    expect(chat.root.get_by_role("alert")).to_contain_text("xx.txt")
    give(box, "paste", ("bad.png", "", b"xx"), ("xx.png", "image/png", picture(size=(900, 300))))
    give(box, "paste", (long, "", b"xx,1\n" * 300_000), ("xx.wav", "", silence()))
    expect(chat.button("xx.wav")).to_be_in_viewport()
    box.press("Enter")
    chat.shows(words("image_unreadable", file="bad.png"))
    assert chat.page.evaluate("document.documentElement.scrollWidth") == 340 and chat.violations() == []
    chat.button("bad.png").click()
    box.press("Enter")
    shows_image(chat, "xx.png", 900)
    chat.shows({"de": "1,5 MB", "ar": "م.ب"}[language])
    chat.log.get_by_text(words("show"), exact=True).click()
    chat.shows("xx,1")
    assert chat.log.evaluate("log => log.scrollWidth - log.clientWidth") == 0 and chat.violations() == []
    chat.log.get_by_role("img").click()
    expect(chat.root.get_by_role("dialog").get_by_role("button", name=words("close"))).to_be_in_viewport(ratio=1)
    assert foreign_words(chat, language, "xx txt bad png csv wav kB كيلوبايت") == set()


@pytest.mark.full
def test_files_wait_through_a_pause_stay_in_their_block_and_leave_with_a_withdrawal(study, folder, visit, tmp_path):
    write(folder, {"study.toml": TWO_BLOCKS})
    session, large = study.session("P01"), ("large.bin", "", random.Random(0).randbytes(2_000_000))
    relay = Relay(session.link(), 0.1)
    chat = visit(relay.through(session.link()))
    progress = chat.log.get_by_role("progressbar")

    def begin_upload(text):
        give(chat.box, "paste", large)
        chat.say(text)
        until(lambda: progress.evaluate("bar => bar.value") > 0)

    press(chat, "Start")
    (rows := tmp_path / "rows.csv").write_text("As chosen")
    chat.root.locator("[type=file]").set_input_files(rows)
    until(lambda: chat.page.evaluate(KEPT) == 1)
    rows.write_text("Saved again since")
    begin_upload("First")
    session.direct("pause")
    expect(chat.root.locator("textarea").first).to_have_value("First")
    session.direct("resume")
    expect(chat.box).to_have_value("First")
    expect(chat.button("Remove")).to_have_count(2)
    chat.box.press("Enter")
    session.wait_turn(30)
    assert [study.attachment(row) for row in study.attachments().itertuples()] == [b"As chosen", large[2]]

    begin_upload("Late")
    session.direct("skip")
    press(chat, "Start")
    expect(chat.box).to_have_value("")
    expect(chat.root.locator(".cx-file")).to_have_count(0)
    until(lambda: chat.page.evaluate(KEPT) == 0)

    begin_upload("Withdrawn")
    give(chat.box, "paste", ("quokka.png", "image/png", picture()))
    until(lambda: chat.page.evaluate(KEPT) == 2)
    assert study.turns().prompt.tolist() == ["First"]
    session.withdraw()
    until(lambda: chat.page.evaluate(KEPT) == 0)
    until(lambda: not re.search("quokka|large|Withdrawn", chat.page.evaluate("JSON.stringify(sessionStorage)")))
    assert large[2][:32] not in searchable(folder)
    relay.close()
