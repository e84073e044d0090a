"""The example notebooks, followed as their readers would."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

import oz_jupyter as oz
from tests.browser.notebook import Notebook
from tests.processes import until

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@pytest.fixture
def example(jupyterlab, new_page):
    """Opens one, and runs its cells up to the first that holds `until`. Also gives the code of the rest."""

    def example(name, until):
        lab = jupyterlab()
        shutil.copy(NOTEBOOKS / name, lab.root)
        cells = [
            ("".join(each["source"]), each["cell_type"]) for each in json.loads((NOTEBOOKS / name).read_text())["cells"]
        ]
        last = next(at for at, (source, _) in enumerate(cells) if until in source)
        notebook = Notebook(new_page(viewport={"width": 1200, "height": 4000}), lab, name)
        notebook.evaluate(f"notebook.activeCellIndex = {last + 1}")
        notebook.command("notebook:run-all-above")
        return notebook, [source for source, kind in cells[last + 1 :] if kind == "code"]

    return example


def test_the_shop_goes_from_a_human_to_a_harness_by_one_setting(harnesses, example):
    notebook, (hand_over, *frames) = example("product-prototype.ipynb", "HBox([")
    chat, desk = notebook.assistant, notebook.operator
    chat.say("A tent under 250 euros?")
    desk.button("Tools").click()
    desk.root.get_by_label("Kind").select_option("tent")
    desk.root.get_by_label("Max Price").fill("250")
    desk.button("Call search").click()
    desk.button("Put in the reply").click()
    desk.box.press("Enter")
    expect(chat.log.get_by_role("row")).to_have_count(3)

    notebook.start(hand_over)
    chat.say('The Ember, please. [[tool order {"name": "Ember"}]]')
    desk.button("Allow once").click(timeout=60_000)
    desk.button("Approve").click()
    chat.shows("Ordered 1 of Ember.")
    shop = notebook.path.with_name("shop")
    assert (shop / "orders.csv").read_text() == "P01,Ember,1\n"
    assert oz.read(shop).turns().source.tolist() == ["human", "pi"]
    for source in frames:
        notebook.start(source)
    expect(notebook.page.locator("table.dataframe")).to_have_count(2)


def test_the_slider_and_cards_work_at_each_level(example):
    notebook, _ = example("your-own-interface.ipynb", "HBox([")
    chat, desk = notebook.assistant, notebook.operator
    assert sum(len(source.splitlines()) for source, _ in notebook.cells()) < 60
    slider, cards, preview = (
        chat.root.get_by_role("slider"),
        chat.root.get_by_role("button"),
        desk.root.frame_locator(".op-preview"),
    )
    slider.fill("1")
    chat.shows("Thinking…")
    for number, idea in enumerate(["<b>One</b>", "Two", "Three"], 1):
        desk.root.get_by_label(f"ideas {number}").fill(idea)
    expect(preview.locator("button")).to_have_text(["<b>One</b>", "Two", "Three"])
    expect(cards).to_have_count(0)
    desk.button("Give this to P01").click()
    expect(cards).to_have_text(["<b>One</b>", "Two", "Three"])

    desk.set_level("review")
    slider.fill("2")
    expect(preview.locator("button")).to_have_text(["Plot", "Compare groups", "Correlate"])
    desk.root.get_by_label("ideas 3").fill("Ask a friend")
    expect(cards.first).to_have_text("<b>One</b>")
    desk.button("Give this to P01").click()
    expect(cards).to_have_text(["Plot", "Compare groups", "Ask a friend"])

    desk.set_level("auto")
    slider.fill("5")
    cards.get_by_text("Cluster").click()
    log = oz.read(notebook.path.with_name("cards"))
    assert until(lambda: log.events().query("kind == 'user.picked'").data.tolist()) == [{"idea": "Cluster"}]
    assert log.turns().decision.tolist() == ["written", "edited", "automatic"]
