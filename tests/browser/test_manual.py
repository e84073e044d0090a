"""The manual as a site, and the own interface that is written there."""

from playwright.sync_api import expect

import oz_jupyter as oz
from oz_jupyter.files.manual import page_path
from tests.browser.tutorial import follow_tutorial
from tests.designs import write
from tests.docs.manual import example
from tests.processes import until


def test_the_module_sends_its_data_and_shows_the_reply(study, folder, visit):
    write(folder, {"cards.js": example("own-interface", "js")})
    session = study.session("P01", ui="cards.js")
    chat = visit(session.link())
    chat.button("Surprise me").click()
    until(lambda: session.turns().prompt_data.tolist() == [{"mood": "bold"}])
    session.reply("Boo!")
    expect(chat.page.locator(".cx-custom p")).to_have_text("Boo!")


def test_the_site_is_searched_with_no_server(new_page):
    page = new_page(viewport={"width": 1400, "height": 900})
    page.goto(page_path().as_uri())
    page.get_by_placeholder("Search").fill("abandon_minutes")
    page.keyboard.press("Enter")
    page.locator("#search-results").get_by_role("link", name="Settings and study.toml").click()
    expect(page.locator("article")).to_contain_text("The minutes that a participant may be disconnected")


def test_the_tutorial_goes_from_nothing_to_a_table_of_results(jupyterlab, new_page):
    lab = jupyterlab()
    notebook = follow_tutorial(lab, new_page(viewport={"width": 1400, "height": 2000}))
    study = oz.read(lab.root / "first-study")
    assert study.blocks()[["condition", "task", "messages", "helpfulness"]].values.tolist() == [
        ["checked", "total", 1, 6],
        ["unchecked", "longest", 1, 3.5],
    ]
    assert study.turns().decision.tolist() == ["edited", "automatic"]
    assert "An operator edited 1 of those drafts" in (lab.root / "first-report-method.md").read_text()
    expect(notebook.cell(2)).to_contain_text("0 would break, 1 to check")
    expect(notebook.page.locator("table.dataframe").last).to_contain_text("How do I add up a list?")
