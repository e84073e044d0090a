"""The console uses the window that it has, and never hides what Enter would send."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_access import OVERFLOWING
from tests.browser.test_operator import study_link
from tests.wire import Wire

CODE = "\n".join(
    ["def total(rows):", *(f"    step_{n} = sum(row[{n}] for row in rows)" for n in range(5)), "    return 0"]
)
DRAFT = f"Here is a function that adds them up:\n\n```python\n{CODE}\n```\n\nThe end."


def crowded(study):
    """Three sessions, and in one of them two open turns, stages, a planned fault, kinds, rules and a real agent."""
    pi = {"kind": "pi", "model": "rehearsal"}
    session = study.session(
        "P01",
        backend=pi,
        level="review",
        context="notebook",
        features=["steps", "choices"],
        stages=[{"backend": pi}, {"backend": lambda text: "It misses a case.\nVERDICT: APPROVE", "role": "review"}],
        faults=[{"kind": "bug", "turns": [1]}],
        rules=[{"kind": "code", "pattern": "total"}, {"kind": "greeting", "pattern": "^hi"}],
        guidelines=["Answer only what was asked.", "Never joke."],
    )
    session.send(f"How do I total the rows? [[say {DRAFT}]]")
    session.send("And the columns?")
    for name in ("P02", "P03"):
        study.session(name).send("Hello")


def test_in_its_most_crowded_state_the_whole_draft_and_its_buttons_are_in_view(harnesses, study, visit):
    crowded(study)
    desk = visit(study_link(study), viewport={"width": 1366, "height": 650})
    desk.sessions.filter(has_text="P01").click()
    desk.offers("Enter", "Approve", timeout=90_000)
    terminal = desk.open_terminal()
    expect(terminal).to_contain_text("Read-only")
    always = [desk.button("Approve"), desk.box, desk.draft.get_by_text("Here is a function")]
    wide = [desk.draft.locator("pre"), desk.stages, desk.root.get_by_label("What I send has this fault"), terminal]
    for size, needed in (((1366, 650), always + wide), ((1920, 1080), always + wide), ((760, 620), always)):
        desk.page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        for each in needed:
            expect(each).to_be_in_viewport(ratio=0.99)
        assert desk.root.evaluate(OVERFLOWING) == []
        if size[0] > 1000:
            left, middle, right = (each.bounding_box() for each in (desk.log, desk.draft, terminal))
            assert left["x"] < middle["x"] < right["x"] and right["x"] + right["width"] > size[0] - 2
            assert desk.violations() == []
    desk.page.set_viewport_size({"width": 320, "height": 568})
    for each in (desk.button("Approve"), desk.box):
        expect(each).to_be_in_viewport(ratio=0.99)


def test_a_long_draft_leaves_room_for_what_is_opened_beside_it(study, visit):
    session = study.session("P01", backend=lambda text: "A line.\n\n" * 40, level="review", guidelines=["Be brief."])
    session.send("one")
    session.send("two")
    desk = visit(session.link("operator"), viewport={"width": 740, "height": 600})
    desk.offers("Enter", "Approve")
    desk.press("Alt+n")
    for needed in (desk.root.get_by_role("textbox", name="Note"), desk.button("Approve"), desk.box):
        expect(needed).to_be_in_viewport(ratio=0.9)


def test_a_long_draft_does_not_hide_the_line_that_is_to_be_completed(study, visit):
    settings = {"level": "review", "context": "cell", "completions": "human"}
    session = study.session("P01", backend=lambda text: "A line.\n\n" * 40, **settings)
    session.send("one")
    desk = visit(session.link("operator"), viewport={"width": 1366, "height": 650})
    desk.offers("Enter", "Approve")
    with Wire.of(session.link()) as panel:
        panel.ask("complete", cell="a", prefix="a = 1\nb = 2\ndf.", suffix="")
        cursor, field = desk.root.locator(".op-completion mark"), desk.root.get_by_label("Your own completion")
        for each in (cursor, field, desk.button("Approve"), desk.box):
            expect(each).to_be_in_viewport(ratio=0.99)
        assert cursor.bounding_box()["y"] + cursor.bounding_box()["height"] <= field.bounding_box()["y"]


@pytest.mark.full
def test_a_message_moves_no_switch_and_what_is_to_be_judged_stays_in_view(study, visit):
    session = study.session("P01", backend="rehearsal", level="veto", veto_s=600)
    desk = visit(session.link("operator"))
    levels = desk.root.get_by_role("group", name="Level")

    def tops():
        found = []
        for width in range(320, 900, 20):
            desk.page.set_viewport_size({"width": width, "height": 660})
            found.append(levels.bounding_box()["y"])
        return found

    desk.shows("Not waiting")
    before = tops()
    session.send("[[say " + "A line.\n\n" * 5 + "The end.]]")
    desk.offers("Enter", "Approve")
    assert tops() == before
    expect(desk.draft.get_by_text("The end.")).to_be_in_viewport(ratio=1)
    desk.press("ArrowUp")
    desk.page.keyboard.type(" More.")
    expect(desk.draft.locator("ins")).to_be_in_viewport(ratio=0.5)
