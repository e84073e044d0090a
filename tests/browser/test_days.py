"""A study over several days, as its participants and its operator go through it."""

import pytest
from playwright.sync_api import expect

import oz_jupyter as oz
from tests.browser.test_steps import heading, press
from tests.designs import write

pytestmark = pytest.mark.full
REVEAL = "A member of our team wrote the replies."
STUDY = f"""
[forms.diary]
items.useful = {{type = "number", text = "How useful was it today?"}}
items.missed = {{type = "text", text = "What will you miss?", show_if = {{day = 3}}}}

[design]
consent = "This takes three days."
debrief = "{REVEAL}"
code = "DONE"

[design.days]
count = 3
forms = ["diary"]
remember = true
code = "DAY{{day}}"
"""


def spend_day(chat, desk, day):
    expect(chat.box).to_be_visible()
    expect(chat.prompts).to_have_count(0)
    chat.say(f"Secret {day}")
    expect(desk.prompts.last).to_have_text(f"Secret {day}")
    desk.say(f"Reply {day}")
    expect(chat.replies).to_have_text([f"Reply {day}"])
    press(chat, "Finish")
    press(chat, "Finish now")
    chat.root.get_by_role("spinbutton").fill(str(day))
    expect(chat.root.get_by_text("What will you miss?")).to_have_count(int(day == 3))
    press(chat, "Continue")


def test_one_link_goes_through_three_days_and_a_restart_with_the_reveal_at_the_end(folder, visit):
    write(folder, {"study.toml": STUDY})
    heard = []

    def listen(page):
        page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: heard.append(str(frame))))

    with oz.Study(folder) as study:
        link = study.link()
        chat = visit(link, before=listen, timezone_id="Asia/Tokyo")
        press(chat, "I agree to take part")
        expect(chat.box).to_be_visible()
        desk = visit(study.session("R001").link("operator"), viewport={"width": 1300, "height": 800})
        spend_day(chat, desk, 1)
        heading(chat, "You have finished day 1 of 3")
        chat.page.reload()
        chat.shows("DAY1")
        chat.shows(f"{study.sessions().next_day_at[0].tz_convert('Asia/Tokyo'):%-I:%M}")
        assert chat.violations() == []
        chat.page.goto("about:blank")
        desk.button("Steps").click()
    with oz.Study(folder) as study:
        chat.page.goto(str(link))
        press(chat, "Carry on")
        for day in (2, 3):
            heading(chat, f"You have finished day {day - 1} of 3")
            study.session("R001").direct("skip")
            expect(chat.box).to_be_visible()
            desk.root.get_by_text(f"The conversation of day {day - 1}").click()
            expect(desk.root.locator("details[open]").last).to_contain_text(f"Secret {day - 1}")
            assert heard and REVEAL not in "".join(heard)
            spend_day(chat, desk, day)
        chat.shows(REVEAL)
        press(chat, "Continue")
        chat.shows("DONE")
        assert study.answers().query("item == 'useful'")[["day", "value"]].to_numpy().tolist() == [
            [1, 1],
            [2, 2],
            [3, 3],
        ]
        assert study.turns().day.tolist() == [1, 2, 3]
        assert study.sessions().status.tolist() == ["completed"]


def test_somebody_who_erases_their_data_between_days_is_debriefed_and_no_day_is_kept(study, folder, visit):
    write(folder, {"study.toml": STUDY})
    session = study.session("P01")
    chat, desk = visit(session.link()), visit(session.link("operator"))
    press(chat, "I agree to take part")
    spend_day(chat, desk, 1)
    heading(chat, "You have finished day 1 of 3")
    press(chat, "Leave the study")
    press(chat, "Leave and erase my data")
    chat.shows(REVEAL)
    press(chat, "Continue")
    chat.shows("has been erased")
    assert study.sessions(include="withdrawn")[["status"]].to_numpy().tolist() == [["withdrawn"]]
    assert study.sessions(include="withdrawn").next_day_at.isna().all()
    expect(desk.root).not_to_contain_text("Secret 1")
    assert [path for path in folder.rglob("*") if path.is_file() and b"Secret 1" in path.read_bytes()] == []


def test_the_next_day_opens_by_itself_on_a_page_that_was_left_open(study, folder, visit):
    write(folder, {"study.toml": "[design]\ndays = {count = 2, hours_apart = 0.0005}"})
    chat = visit(study.session("P01").link())
    press(chat, "Finish")
    press(chat, "Finish now")
    heading(chat, "Day 2 of 2")
    press(chat, "Continue")
    expect(chat.box).to_be_visible()
    assert study.sessions()[["step", "deviations"]].to_numpy().tolist() == [["block 2", 0]]
