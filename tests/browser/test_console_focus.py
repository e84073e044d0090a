"""The operator's keys go where they were meant to, also on a slow link and beside a colleague."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_console import CANNED
from tests.browser.test_operator import REVIEW, rows, study_link

pytestmark = pytest.mark.parametrize("round_trip_s", [0.2])


def test_a_canned_reply_picked_before_the_session_has_loaded_is_that_reply(study, visit, far):
    study.session("P01", canned=CANNED)
    desk = visit(far(study_link(study)))
    desk.shows("Nothing said yet")
    turn = study.session("P02", canned=CANNED).send("Why are my dates not parsed?")
    desk.offers("Alt+J", "Next")
    desk.press("Alt+j", "/", "1")
    desk.shows("answers #1")
    desk.press("Enter")
    assert turn.wait_reply(20) == "Parse the dates first."


def test_typing_reaches_the_reply_box_after_any_switch(both):
    _, chat, desk = both(backend="rehearsal", level="manual", veto_s=600)
    keyboard, backend = desk.page.keyboard, desk.root.get_by_label("Backend")
    desk.set_level("veto")
    chat.say("[[say a draft]]")
    desk.shows("Goes out in")
    keyboard.type("a")
    desk.shows("The clock is stopped")
    backend.focus()
    keyboard.type("h")
    backend.focus()
    backend.select_option("human")
    keyboard.type("r")
    expect(desk.box).to_have_value("ahr")
    desk.press("Enter")
    expect(chat.replies).to_have_text(["ahr"])


def test_after_a_stopped_clock_auto_sends_the_draft(both):
    _, chat, desk = both(backend="rehearsal", level="veto", veto_s=600)
    chat.say("[[say a draft]]")
    desk.shows("Goes out in")
    desk.press("Escape")
    desk.shows("The clock is stopped")
    desk.set_level("auto")
    expect(chat.replies).to_have_text(["a draft"])


def test_when_a_colleague_approves_the_focus_comes_back_and_a_note_stays_backstage(both):
    session, _, desk = both(**REVIEW)
    turn = session.send("[[say one]]")
    desk.button("Reject").focus()
    turn.approve()
    expect(desk.box).to_be_focused()

    turn = session.send("[[say two]]")
    desk.offers("Enter", "Approve")
    desk.press("Alt+b")
    desk.page.keyboard.type("too ")
    turn.approve()
    note = desk.root.get_by_role("textbox", name="Note", exact=True)
    expect(note).to_be_focused()
    desk.page.keyboard.type("long")
    expect(note).to_have_value("too long")
    expect(desk.box).to_have_value("")


def test_text_for_a_turn_that_was_closed_never_slides_to_the_next(both):
    session, chat, desk = both()
    session.send("one"), session.send("two")
    desk.shows("#2")
    desk.box.fill("for the first")
    session.reply("A colleague was quicker.")
    desk.press("Enter")
    expect(desk.root).to_contain_text("#1 is closed")
    expect(desk.box).to_have_value("for the first")
    desk.page.keyboard.type("!")
    desk.shows("#1 was closed while you typed")
    desk.press("Enter")
    desk.shows("already answered")
    assert rows(session, "status") == [["answered"], ["open"]]
    desk.button("Use for #2").click()
    desk.box.press("Control+End")
    desk.page.keyboard.type("!\n")
    expect(chat.replies.last).to_have_text("for the first!!")


def test_operators_with_no_name_see_each_other_and_a_refusal_ends_with_its_cause(both, visit):
    session, chat, first = both()
    second = visit(session.link("operator"))
    for desk in (first, second):
        desk.shows("With 1 unnamed operator")
    first.introduce("Wizard 1")
    chat.say("help")
    first.offers("Alt+C", "Claim #1")
    first.press("Alt+c")
    second.shows("Wizard 1 has #1")
    second.say("me too")
    second.shows("Wizard 1 has turn 1")
    first.say("Done.")
    expect(second.root).not_to_contain_text("Wizard 1 has")


def test_the_search_forgives_swapped_letters_and_a_slot_takes_any_filling(both):
    session, chat, desk = both(canned={**CANNED, "try": "Try {what}"})
    chat.say("help")
    desk.shows("answers #1")
    desk.page.keyboard.type("/srot")
    expect(desk.canned.first).to_contain_text("Sorting by")
    desk.box.fill("")
    desk.page.keyboard.type("/try\n")
    desk.shows("fill in {what}")
    desk.page.keyboard.insert_text("this " * 30 + "\nand that")
    desk.press("Enter")
    expect(chat.replies).to_contain_text(["and that"])
    session.reply(CANNED["sort"].replace("{column}", "c" * 120).replace("{{key}}", "k"))
    assert rows(session, "decision") == [["canned"], ["canned"]]


@pytest.mark.full
def test_each_stages_terminal_opens_and_f2_returns_to_the_reply_box(harnesses, both):
    pi = {"kind": "pi", "model": "rehearsal"}
    trusted = {"operator_links_run_code": True}
    stages = [{"backend": pi}, {"backend": pi, "role": "review", "hold": True}]
    _, chat, desk = both(stages=stages, level="review", permissions=trusted)
    chat.say("[[say a draft]]")
    desk.offers("Alt+A", "Re-run", timeout=90_000)
    terminal = desk.open_terminal()
    for role in ("generate", "review"):
        terminal.get_by_role("button", name=role).click(timeout=90_000)
        expect(terminal.get_by_role("button", name=role)).to_have_attribute("aria-pressed", "true")
        desk.button("Take the keyboard").click()
        desk.shows("You have the keyboard")
        desk.page.keyboard.type(f"for{role}")
        expect(terminal.locator(".xterm-rows")).to_contain_text(f"for{role}")
        desk.press("F2")
        expect(desk.box).to_be_focused()
        expect(desk.button("Take the keyboard")).to_be_enabled()
    expect(terminal.locator(".xterm-rows")).not_to_contain_text("forgenerate")
