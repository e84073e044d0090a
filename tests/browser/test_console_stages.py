"""Stages, kinds of request and promotion in the operator's panel."""

import threading

import pytest
from playwright.sync_api import expect

from tests.browser.test_access import OVERFLOWING
from tests.browser.test_operator import rows, study_link


def terse(text, note):
    return f"Terse, after: {note}" if note else "Terse."


def wordy(text, note):
    return f"Wordy, after: {note}" if note else "Wordy."


def test_the_operator_picks_a_candidate_and_steps_in_at_its_review(both):
    may_judge, judged = threading.Event(), []

    def critic(text, draft):
        may_judge.wait(60)
        judged.append(draft)
        return "VERDICT: APPROVE" if "mine" in draft else "Too vague.\nVERDICT: REVISE"

    stages = [{"backend": [terse, wordy]}, {"backend": critic, "role": "review", "hold": True}]
    session, chat, desk = both(stages=stages, level="review")
    here = desk.stages.locator("[aria-current]")
    chat.say("help")
    expect(here).to_contain_text("pick one")
    desk.press("Alt+2")
    expect(desk.draft).to_contain_text("Wordy.")
    desk.offers("Enter", "Continue")
    desk.press("Enter")
    expect(here).to_have_text("review critic working")
    desk.press("Alt+h")
    expect(here).to_have_text("review critic held")
    may_judge.set()
    desk.offers("Alt+A", "Re-run")
    desk.press("Alt+a")
    expect(desk.stages).to_contain_text("critic asked for changes Too vague.")

    desk.offers("Alt+B", "Send back")
    desk.press("Alt+b")
    desk.page.keyboard.type("name the method\n")
    expect(desk.draft).to_contain_text("Wordy, after: Revise it. name the method")
    expect(here).to_contain_text("held for you · round 2")
    desk.press("ArrowUp")
    desk.shows("goes to the review stage first")
    desk.say("This is mine.")
    expect(desk.stages).to_contain_text("critic approved")
    expect(chat.replies).to_have_count(0)
    desk.offers("Enter", "Approve")
    desk.press("Enter")
    expect(chat.replies).to_have_text(["This is mine."])
    assert (judged[0], judged[-1]) == ("Wordy.", "This is mine.")
    assert rows(session, "decision") == [["edited"]]


def test_a_human_can_fill_either_stage_and_a_check_shows_its_output(both):
    check = {"role": "check", "command": "python3 draft.py", "runs_in": "local", "rounds": 0}
    stages = [{"backend": "human"}, check, {"backend": "human", "role": "review"}]
    _, chat, desk = both(stages=stages, permissions={"allow_everything_on_this_computer": True})
    chat.say("help")
    expect(desk.stages).to_contain_text("generate human your turn")
    desk.say("```python\n1 / 0\n```")
    expect(desk.stages).to_contain_text("ZeroDivisionError")
    expect(desk.stages).to_contain_text("out of rounds")
    desk.press("Alt+k")
    desk.offers("Enter", "Pass it")
    expect(chat.replies).to_have_count(0)
    desk.press("Enter")
    expect(chat.replies).to_contain_text("1 / 0")


def test_after_a_failed_review_the_draft_is_on_show_and_a_blind_note_is_not_sent(both, logged):
    _, chat, desk = both(stages=[{"backend": terse}, {"backend": lambda text: 1 / 0, "role": "review"}])
    chat.say("help")
    expect(desk.draft).to_contain_text("Skip goes on with this draft:Terse.")
    desk.press("Alt+b")
    expect(desk.root.get_by_role("textbox", name="Note")).to_be_focused()
    desk.page.keyboard.type("too short\n")
    desk.press("Alt+k")
    expect(chat.replies).to_have_text(["Terse."])
    assert [each["text"] for each in logged("operator.remarked")] == ["too short"]


def test_a_turn_is_tagged_and_a_promotion_is_confirmed_with_one_key(study, visit):
    rules = [{"kind": "greeting", "pattern": "^hi"}, {"kind": "code", "backend": wordy}]
    session = study.session("P01", backend=terse, level="review", rules=rules, promote={"threshold": 0.3}, veto_s=600)
    desk = visit(study_link(study))
    session.send("hi")
    expect(desk.button("greeting")).to_have_attribute("aria-pressed", "true")
    desk.offers("Enter", "Approve")
    desk.press("Enter")
    desk.button("Kinds").click()
    desk.shows("1 of 1 unedited · bound 0.20 of 0.30")
    session.send("good day")
    desk.button("greeting").click()
    expect(desk.button("greeting")).to_have_attribute("aria-pressed", "true")
    desk.offers("Enter", "Approve")
    desk.press("Enter")
    desk.shows("Move “greeting” up to veto")
    desk.offers("F8", "Confirm")
    assert desk.violations() == []
    desk.press("F8")
    desk.shows("greeting at veto")

    session.send("hi again")
    desk.shows("Goes out in")
    desk.set_level("manual")
    desk.shows("outranks the study")
    expect(desk.root).not_to_contain_text("Goes out in")
    desk.button("Back to the study").click()
    desk.shows("Goes out in")
    desk.say("My own hello")
    desk.shows("Move “greeting” down to review")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_busy_console_fits_a_small_phone_and_axe_finds_nothing(study, visit, scheme):
    session = study.session(
        "P01",
        stages=[{"backend": [terse, wordy]}, {"backend": "human", "role": "review"}],
        level="review",
        rules=[{"kind": "greeting", "pattern": "^hi"}],
        promote=True,
        guidelines=["Never joke."],
        faults=[{"kind": "bug", "turns": [1]}],
    )
    study.session("P02")
    session.send("help")
    desk = visit(study_link(study), viewport={"width": 320, "height": 700}, color_scheme=scheme)
    desk.offers("Enter", "Continue")
    for needed in (desk.box, desk.button("Continue"), desk.prompts.last):
        expect(needed).to_be_in_viewport(ratio=0.9)
    for aside in ("Kinds", "Notes", "Options", "Keys"):
        desk.root.get_by_role("group", name="Also show").get_by_role("button", name=aside).click()
        expect(desk.root.get_by_role("region", name=aside)).to_be_in_viewport()
        assert desk.root.evaluate(OVERFLOWING) == []
        assert desk.violations() == []


def test_a_note_holds_the_stage_so_that_its_draft_stays(both):
    may_judge = threading.Event()

    def critic(text, draft):
        may_judge.wait(60)
        return "VERDICT: APPROVE"

    _, chat, desk = both(stages=[{"backend": terse}, {"backend": critic, "role": "review"}], level="auto")
    chat.say("help")
    expect(desk.stages).to_contain_text("review critic working")
    desk.press("Alt+b")
    expect(desk.stages).to_contain_text("review critic held")
    may_judge.set()
    desk.page.keyboard.type("say more\n")
    expect(chat.replies).to_have_text(["Terse, after: Revise it. say more"])
