"""A participant's pages in another language than English."""

import re

import pytest
from playwright.sync_api import expect

from oz_jupyter.features.language.catalogue import catalogue, general_form, section
from oz_jupyter.features.language.words import Words
from oz_jupyter.server.addresses import STATIC
from tests.browser.test_steps import press
from tests.browser.web_apps import WebApp
from tests.designs import write

DE, AR = Words("de"), Words("ar")
STUDY = """
[assistant]
language = "de"
backend = "rehearsal"
features = ["ratings"]
record = true
words.send = "<b>Los</b>"

[factors.tempo]
schnell = {persona = "Kurz."}
langsam = {persona = "Lang."}

[factors.grund]
mit = {edits = "propose"}
ohne = {edits = "off"}

[forms.auswahl]
if_wrong = "screen out"
retries = 1
items.alter = {type = "number", text = "Wie alt sind Sie?", right = {min = 18}}

[forms.urteil]
items.gut = "Der Assistent war hilfreich."
items.sicher = {type = "slider", text = "Wie sicher sind Sie?", labels = ["Kaum", "Völlig"]}
items.ort = {text = "Wo sind Sie?", options = ["Daheim", "Im Büro"], other = true}
items.rang = {type = "ranking", text = "Was zählt mehr?", options = ["Tempo", "Güte"]}

[design]
within = ["tempo"]
between = ["grund"]
minutes = 10
consent = "Wir untersuchen, wie Menschen mit einem Assistenten arbeiten."
before = ["auswahl"]
after_block = ["urteil"]
probe = true
debrief = "Ein Mensch konnte mitlesen."
reconsent = true
code = "7431"
screened_out = {code = "9902"}
"""
# Keeps all that a page ever shows or says to a screen reader, however briefly.
COLLECT = """
const read = () => {
  const found = [document.title];
  for (const element of document.querySelectorAll("body *:not(noscript, style)")) {
    for (const node of element.childNodes) if (node instanceof Text) found.push(node.data);
    for (const name of ["aria-label", "aria-description", "aria-valuetext", "title", "placeholder", "alt"])
      found.push(element.getAttribute(name) ?? "");
    if (element.matches(".cx-row")) found.push(getComputedStyle(element, "::before").content.replace("none", ""));
  }
  sessionStorage.seen = JSON.stringify([...new Set([...JSON.parse(sessionStorage.seen ?? "[]"), ...found])]);
};
if (window === top)
  new MutationObserver(read).observe(document, {subtree: true, childList: true, attributes: true, characterData: true});
"""


def collecting(page):
    page.add_init_script(COLLECT)


def foreign_words(chat, language, *own):
    """The words that the page has had, which are neither the catalogue's nor among `own`."""
    forms = (entry.values() if isinstance(entry, dict) else [entry] for entry in catalogue(language).values())
    known = re.sub(r"\{\w+\}", "", " ".join(text for texts in forms for text in texts))
    seen = " ".join(chat.page.evaluate("JSON.parse(sessionStorage.seen)"))
    seen, known = (set(re.findall(r"[^\W\d_]{2,}", text)) for text in (seen, " ".join([known, *own])))
    assert len(seen) > 5
    return {
        word for word in seen - known if word.removeprefix("و") not in known
    }  # In an Arabic list, "and" is a prefix.


def shown_in(study_file):
    return " ".join(re.findall(r'"([A-Z<][^"]*)"', study_file))


def say(chat, words, text):
    box = chat.root.get_by_role("textbox", name=words("message"), exact=True)
    box.fill(text)
    box.press("Enter")


def test_a_german_two_by_two_has_no_english_word_and_screens_somebody_out(study, folder, visit):
    write(folder, {"study.toml": STUDY})
    chat, young = (visit(study.link(), before=collecting) for _ in range(2))
    root = chat.root
    press(chat, DE("agree"))
    root.get_by_role("spinbutton").fill("30")
    press(chat, DE("continue"))
    for _ in range(2):
        press(chat, DE("start"))
        expect(chat.button("<b>Los</b>")).to_be_visible()
        say(chat, DE, "Hallo")
        expect(chat.button(DE("good_answer"))).to_be_visible()
        press(chat, DE("finish"))
        press(chat, "Jetzt: Beenden")
        root.get_by_label(DE("other_option"), exact=True).check()
        press(chat, DE("continue"))
        chat.shows("Sie haben 3 Fragen ausgelassen.")
        press(chat, DE("continue_unanswered"))
    chat.shows(DE("probe_how"))
    press(chat, DE("continue"))
    root.get_by_label(DE("probe_person"), exact=True).check()
    press(chat, DE("continue"))
    chat.shows("Ein Mensch konnte mitlesen.")
    press(chat, DE("continue"))
    press(chat, DE("reconsent_yes"))
    chat.shows("7431")

    press(young, DE("agree"))
    young.root.get_by_role("spinbutton").fill("17")
    press(young, DE("continue"))
    young.shows("Sie haben noch 1 Versuch.")
    press(young, DE("continue"))
    young.shows(DE("end_screened_out"))
    young.shows("9902")
    assert "mitlesen" not in young.page.evaluate("sessionStorage.seen")

    for each in (chat, young):
        expect(each.page.locator("html")).to_have_attribute("lang", "de")
        assert foreign_words(each, "de", shown_in(STUDY), "Hallo Minuten") == set()
    assert sorted(study.sessions(include="excluded").ending) == ["finished", "screened out"]
    assert set(study.blocks().tempo) == {"schnell", "langsam"}


def test_the_bundles_have_none_of_the_servers_words():
    scripts = "".join(path.read_text() for name in ("chat", "embed") for path in (STATIC / name).glob("*.js"))
    sentences = [text for text in map(general_form, section("en", "server").values()) if text.count(" ") > 3]
    assert [text for text in sentences if text in scripts] == [] and "How can I help?" in scripts


@pytest.mark.full
@pytest.mark.parametrize("width", [900, 340])
def test_arabic_runs_from_the_right_and_its_code_and_its_operator_from_the_left(study, visit, width):
    session = study.session("P01", language="ar")
    chat = visit(session.link(), viewport={"width": width, "height": 700})
    desk = visit(session.link("operator"))
    say(chat, AR, "كيف أرتب قائمة؟")
    desk.say("استخدم هذا:\n\n```python\nsorted(items)\n```")
    expect(chat.button(AR("copy"))).to_be_visible()
    expect(chat.page.locator("html")).to_have_attribute("dir", "rtl")
    expect(chat.root.locator(".cx-assistant")).to_have_attribute("lang", "ar")
    expect(chat.log.locator("pre")).to_have_css("direction", "ltr")
    send, asked = chat.button(AR("send")).bounding_box(), chat.prompts.bounding_box()
    assert send["x"] < width / 2 and asked["x"] < width - asked["x"] - asked["width"]
    assert chat.page.evaluate("document.documentElement.scrollWidth") == width and chat.violations() == []
    expect(desk.log).to_have_css("direction", "ltr")
    expect(desk.prompts).to_have_css("direction", "rtl")
    expect(desk.log.get_by_role("button", name="Copy", exact=True)).to_be_visible()


@pytest.mark.full
def test_latin_words_do_not_turn_an_arabic_sentence_or_question_round(study, folder, visit):
    form = """
    items.tool = {text = "أي لغة؟", options = ["Python", "لا شيء"]}
    items.sure = {type = "slider", text = "كم؟", min = 0, max = 10}
    """
    write(folder, {"study.toml": f'[assistant]\nlanguage = "ar"\n[forms.own]{form}[design]\nafter = ["own"]'})
    session = study.session("P01")
    chat = visit(session.link())
    session.send("كيف؟")
    session.reply("Python لغة سهلة.\n\n1. `sorted(x)` ترتب القائمة.\n\nAll in English.")
    expect(chat.replies).to_contain_text("English")
    ways = chat.replies.locator("p, ol, code").evaluate_all("all => all.map(one => getComputedStyle(one).direction)")
    assert ways == ["rtl", "rtl", "ltr", "ltr"]
    session.proceed()
    radios = chat.root.get_by_role("radio")
    expect(radios).to_have_count(2)
    assert len({radio.bounding_box()["x"] for radio in radios.all()}) == 1
    track = chat.root.get_by_role("slider").bounding_box()
    low, high = (chat.root.get_by_text(end, exact=True).bounding_box() for end in ("0", "10"))
    assert (high["x"], low["x"] + low["width"]) == pytest.approx((track["x"], track["x"] + track["width"]), abs=8)


@pytest.mark.full
def test_a_project_with_its_editor_preview_and_cards_has_no_english_word(study, folder, visit):
    write(folder, {"study.toml": '[assistant]\nlanguage = "ar"', "app/index.html": "<p>1</p>\n"})
    session = study.session("P01", project="app", preview=True, activity="full")
    chat = visit(session.link(), before=collecting, viewport={"width": 1280, "height": 800})
    chat.root.get_by_role("textbox", name="index.html").press("ControlOrMeta+f")
    expect(chat.button(AR("find_replace_all")).first).to_be_visible()
    press(chat, AR("new_file"))
    chat.page.keyboard.type("../x")
    chat.page.keyboard.press("Enter")
    chat.shows("ليس مسارًا في المشروع")
    say(chat, AR, "غيّر")
    session.wait_turn(30)
    session.reply("تم", files={"index.html": "<p>2</p>\n", "b.txt": "3\n"})
    expect(chat.root.locator(".cx-diff").first).to_have_css("direction", "ltr")
    press(chat, AR("accept_all"))
    expect(chat.button(AR("undo_all"))).to_be_visible()
    assert foreign_words(chat, "ar", "غيّر") == set()


@pytest.mark.full
def test_a_link_that_opens_nothing_says_so_in_the_language(study, folder, visit):
    write(folder, {"study.toml": '[assistant]\nlanguage = "de"'})
    link, french = study.session("P01").link(), study.session("P02", language="fr").link()
    chat = visit(french)
    chat.shows(Words("fr")("greeting"))
    french.revoke()
    chat.shows(Words("fr")("link_invalid"))
    link.revoke()
    for address, key in ((link, "link_invalid"), (link.partition("#")[0], "link_incomplete")):
        chat = visit(address, before=collecting)
        chat.shows(DE(key))
        assert foreign_words(chat, "de") == set()


@pytest.mark.full
def test_the_dock_in_a_web_page_has_the_language_and_the_page_keeps_its_own(study, new_page):
    with WebApp(study.embed_url()) as app:
        app.pages["/"] = '<script src="EMBED_URL"></script><h1>Shop</h1>'
        session = study.session("P01", language="ar", embed=[app.origin])
        page = new_page(viewport={"width": 1200, "height": 760})
        page.goto(str(session.link(app=f"{app.origin}/")))
        frame = page.get_by_title(AR("assistant")).content_frame
        expect(frame.get_by_role("button", name=AR("hide_chat"))).to_be_visible()
        expect(frame.locator("html")).to_have_attribute("dir", "rtl")
        expect(page.locator("h1")).to_have_css("direction", "ltr")


@pytest.mark.full
def test_the_side_panel_has_the_language_and_jupyter_keeps_its_own(study, open_notebook):
    session, notebook = study.session("P01", context="notebook"), open_notebook("x = 1")
    notebook.join(session.link())
    session.set(language="de")
    side = notebook.page.locator(".oz-side")
    expect(side).to_contain_text("Arbeitet in task.ipynb")
    expect(side.get_by_role("button", name=DE("leave"))).to_be_visible()
    expect(notebook.page.locator("html")).not_to_have_attribute("lang", "de")
