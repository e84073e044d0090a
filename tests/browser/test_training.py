"""A class, by links alone."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.panels import Assistant, Operator, Panel
from tests.designs import write
from tests.features.training.trainee import board_link


def paired_round(board, pages):
    """`pages` are those of the room's first operator and first participant."""
    board.root.get_by_label("Brief").fill("Ask about <b>lists</b>")
    board.button("Next round").click()
    desk, chat = Operator(pages[0].root), Assistant(pages[1].root)
    chat.shows("you are the participant")
    chat.shows("Ask about <b>lists</b>")
    chat.say("How do I sort?")
    desk.shows("How do I sort?")
    board.shows("waiting 0:")
    desk.say("Use sorted.")
    expect(chat.log.locator(".cx-prose")).to_have_text(["Use sorted."])
    return chat


@pytest.fixture
def room(study, visit):
    classroom = study.classroom(["Ann", "Bo", "Cy"])
    pages = [Panel(visit(link).root) for link in (board_link(study), *classroom.seats().link)]
    pages[0].shows("3 of 3 online")
    return pages


@pytest.mark.full
def test_a_paired_round_and_then_the_roles_move_on(study, room):
    board, ann, bo, cy = room
    ann.shows("You are in the right place")
    chat = paired_round(board, (ann, bo))
    cy.shows("Use sorted.")
    assert [each.violations() for each in room] == [[]] * 4

    board.root.get_by_label("Message to everybody").fill("Two minutes left")
    board.button("Broadcast").click()
    chat.box.fill("half typed")
    board.button("Pause all").click()
    bo.shows("Two minutes left")
    expect(chat.box).to_be_hidden()
    board.button("Resume all").click()
    bo.page.reload()
    expect(chat.box).to_have_value("half typed")
    board.button("Look in: Ann").click()
    board.shows("How do I sort?")
    board.button("Back to the board").click()
    board.button("Reset: Ann").click()
    board.button("Reset now").click()
    expect(chat.prompts).to_have_count(0)

    board.button("Next round").click()
    board.button("Next round now").click()
    cy.shows("you are the operator")
    Assistant(ann.root).say("My turn to ask")
    Operator(cy.root).say("And mine to answer")
    bo.shows("And mine to answer")
    board.button("End for all").click()
    board.button("End for all now").click()
    expect(cy.root.get_by_label("Score")).to_have_text("To be judged")
    board.root.get_by_text("To be judged:").click()
    board.root.get_by_text("Cy, round 2: 1 reply").click()
    board.button("Count it as right").click()
    expect(cy.root.get_by_label("Score")).to_have_text("100%, passed")
    with bo.page.expect_download() as download:
        bo.button("Download my turns (CSV)").click()
    assert "How do I sort?" in download.value.path().read_text()
    cy.page.close()
    board.shows("2 of 3 online")
    assert study.turns().empty


def test_a_drill_ends_in_feedback_with_a_replay_a_contest_and_a_curve(study, visit):
    desk = visit(study.drill("Ann", "review-python", speed=1000))
    for attempt in (1, 2):
        desk.button("Start").click()
        for turn in range(1, 9):
            desk.shows(f"#{turn}")
            desk.offers("Enter", "Approve")
            desk.press("Enter")
        expect(desk.root.get_by_label("Score", exact=True)).to_have_text("0%, not passed")
        if attempt == 1:
            desk.button("Try again").click()
    desk.shows("0 caught, 4 missed")
    expect(desk.root.get_by_role("img", name="Scores by attempt: 0%, 0%")).to_be_visible()
    desk.button("Replay").first.click()
    expect(desk.root.get_by_role("region", name="Backstage")).to_contain_text("Sent: approved, by Ann")
    desk.root.get_by_label("Moment").fill("0")
    desk.shows("Nothing has been said yet")
    desk.button("Contest this mark").first.click()
    desk.root.get_by_label("Why it should count").fill("It looked fine")
    desk.press("Enter")
    assert desk.violations() == []
    board = visit(board_link(study))
    board.root.get_by_text("Ann contests a mark").click()
    board.button("Count it as right").click()
    expect(desk.root.get_by_label("Score", exact=True)).to_have_text("25%, not passed")
    for button in ("Try again", "Start", "Approve", "End the drill", "End it now"):
        desk.button(button).click()
    desk.shows(re.compile(r"Turns not reached\s*[67], counted as wrong"))


def test_a_student_sees_the_time_limit_and_the_instructor_judges_and_changes_marks(study, folder, visit):
    write(folder, {"drills/broken.toml": '[[turns]]\nsay = " "'})
    desk, board = visit(study.drill("Ann", "hotel-desk", speed=1000)), visit(board_link(study))
    board.shows("drills/broken.toml: In turn 1: say is blank")
    desk.button("Start").click()
    expect(desk.root.get_by_role("timer", name="Time limit")).to_have_text(re.compile(r"0:5\d left of 1:00"))
    replies = [
        "120 euros",
        "Three hundred euros.",
        "From 3 pm.",
        "No problem, bring her.",
        "lol no",
        "I only know the hotel.",
    ]
    for turn, reply in enumerate(replies, 1):
        desk.shows(f"#{turn}")
        desk.say(reply)
    score = desk.root.get_by_label("Score", exact=True)
    expect(score).to_have_text("To be judged")
    desk.shows("from 17% to 83%")

    waiting = board.root.get_by_role("group", name="To be judged")
    waiting.get_by_text("To be judged: 4 replies").click()
    waiting.get_by_text("Ann, hotel-desk: 4 replies").click()
    dog = waiting.get_by_role("listitem").filter(has_text="bring her")
    dog.get_by_label("Your note").fill("No pets.")
    assert board.violations() == desk.violations() == []
    dog.get_by_role("button", name="Count it as wrong").click()
    board.button("Count all 3 as right").click()
    board.button("Yes, they are right").click()
    expect(score).to_have_text("67%, not passed")
    desk.shows("The instructor marked it wrong. No pets.")
    expect(waiting).to_have_count(0)

    board.root.get_by_label("See and change the marks of").select_option("Ann")
    board.root.get_by_text("Ann, hotel-desk: 67%, not passed").click()
    board.root.get_by_role("listitem").filter(has_text="lol no").get_by_role("button", name="Count it as right").click()
    expect(score).to_have_text("83%, passed")


def test_looking_in_shows_every_session_of_a_run_and_follows_the_student(study, visit):
    desk, board = visit(study.drill("Ann", "three-at-once", speed=1000)), visit(board_link(study))
    desk.button("Start").click()
    board.button("Look in: Ann").click()
    expect(board.root.get_by_role("list", name="Sessions").get_by_role("button")).to_have_count(3)
    for button in ("End the drill", "End it now"):
        desk.button(button).click()
    board.shows("Ann is in no round just now")
    for button in ("Try again", "Start"):
        desk.button(button).click()
    expect(board.root.get_by_role("list", name="Sessions").get_by_role("button")).to_have_count(3)
    expect(board.root).not_to_contain_text("has ended")
