"""Matrices, numbers, branches and checks, as a participant fills them in."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_steps import press
from tests.designs import write

STUDY = """
[forms.about]
title = "About you"
retries = 1
if_wrong = "screen out"
items.age = {type = "number", text = "How old are you?", max = 120, right = {min = 18}}
items.tool = {text = "Which editor?", options = ["vim", "emacs"], other = true}
items.why = {type = "text", text = "Why vim?", show_if = {tool = "vim"}}
items.felt = {text = "Today I feel", labels = ["Not at all", "A little", "Very"], rows = {calm = "calm", fit = "fit"}}
items.code = {text = "Coding is", points = 7, rows = {fun = "fun", hard = "hard on most days of the week"}}

[design]
consent = "May we?"
before = ["about"]
recruiter_id = "PID"
declined = {code = "NO", redirect = "https://recruiter.example/?cc={code}&id={recruiter_id}"}
"""


@pytest.mark.parametrize("width", [900, pytest.param(340, marks=pytest.mark.full)])
def test_a_form_of_numbers_matrices_branches_and_a_check(study, folder, visit, width):
    write(folder, {"study.toml": STUDY})
    chat = visit(f"{study.link()}?PID=p1", viewport={"width": width, "height": 1100})
    root = chat.root
    press(chat, "I do not agree")
    expect(root.get_by_role("link")).to_have_attribute("href", "https://recruiter.example/?cc=NO&id=p1")
    chat.page.reload()
    press(chat, "Go back")
    press(chat, "I agree to take part")

    root.get_by_label("vim", exact=True).check()
    root.get_by_role("textbox", name="Why vim?").fill("Never sent")
    root.get_by_label("Other", exact=True).check()
    expect(root.get_by_text("Why vim?")).to_have_count(0)
    root.get_by_label("Other: Which editor?").press_sequentially("emacs in a browser")
    for row, answer in (("calm", "Very"), ("fit", "A little"), ("fun", "6"), ("hard on most", "2")):
        root.locator("[data-item]", has_text=row).get_by_label(answer).check()
    (age := root.get_by_role("spinbutton")).fill("170")
    press(chat, "Continue")
    expect(age).to_be_focused()
    age.fill("17")
    press(chat, "Continue")
    chat.shows("You have 1 more try")
    chat.page.reload()
    chat.shows("Your last answer was not right")
    assert chat.violations() == []
    age.fill("71")
    press(chat, "Continue")
    expect(chat.box).to_be_visible()
    visits = study.events().query("kind == 'visit.counted'")
    assert [each["act"] for each in visits.data] == ["looked", "declined", "went back"]
    answers = study.answers()
    assert answers.value.dropna().tolist() == [71, 3, 2, 6, 2] and answers.mistakes[0] == 1
    assert answers[["option", "text"]].dropna().values.tolist() == [["Other", "emacs in a browser"]]
