import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from oz_jupyter.server.protocol import GetLink
from tests.processes import until

REVIEW = {"backend": "rehearsal", "level": "review"}


def rows(session, *columns):
    return session.turns()[list(columns)].to_numpy().tolist()


def study_link(study):
    """The link that `oz serve` prints, with every session."""
    return study._connection.request(GetLink, session=None, role="operator").url


def test_drafts_are_approved_edited_and_replaced_by_keyboard_alone(both):
    session, chat, desk = both(**REVIEW)
    keyboard = desk.page.keyboard
    desk.shows("Rehearsal model")
    expect(desk.box).to_be_focused()

    def next_draft(text):
        chat.say(f"[[say {text}]]")
        expect(desk.draft).to_contain_text(re.compile(f"{text}.*Approve", re.DOTALL))

    next_draft("one")
    keyboard.press("Control+Enter")
    next_draft("two")
    keyboard.press("ArrowUp")
    expect(desk.box).to_have_value("two")
    keyboard.type(", edited")
    keyboard.press("Enter")
    next_draft("three")
    keyboard.type("my own")
    keyboard.press("Control+Enter")
    expect(desk.box).to_have_value("my own")
    keyboard.press("Enter")

    expect(chat.replies).to_have_text(["one", "two, edited", "my own"])
    expect(desk.replies).to_have_text(["one", "two, edited", "my own"])
    assert rows(session, "draft", "decision") == [["one", "approved"], ["two", "edited"], ["three", "replaced"]]
    expect(desk.log.locator(".op-decision")).to_have_text(["approved", "edited", "replaced"])


def test_a_rejected_draft_is_followed_by_another_and_the_note_is_logged(both, study):
    _, chat, desk = both(**REVIEW)
    chat.say("hello")
    desk.button("Add note").click()
    desk.page.keyboard.type("shorter")
    desk.page.keyboard.press("Enter")
    expect(desk.draft).to_contain_text("attempt 2")
    desk.button("Approve").click()
    expect(chat.replies).to_have_count(1)
    events = study.events()
    assert [data["note"] for data in events.loc[events["kind"] == "draft.rejected", "data"]] == ["shorter"]


def test_a_double_click_does_not_approve_the_next_draft_unread(both):
    session, _, desk = both(**REVIEW)
    session.send("[[say one]]").wait_draft(20)
    second = session.send("[[say two]]")
    desk.button("Approve").dblclick(delay=150)
    second.wait_draft(20)
    expect(desk.draft).to_contain_text("two")
    assert rows(session, "status") == [["answered"], ["open"]]


def test_open_turns_are_answered_in_any_order_or_all_at_once(both):
    session, chat, desk = both()
    for text in ("first", "second", "third"):
        chat.say(text)
    expect(desk.prompts).to_have_count(3)
    desk.button("#2 second").click()
    desk.say("to the second")
    desk.button("All 2 at once").click()
    desk.box.fill("to the rest")
    chat.say("fourth")
    expect(desk.prompts).to_have_count(4)
    desk.box.press("Enter")
    expect(chat.replies).to_have_text(["to the second", "to the rest"])
    assert rows(session, "status") == [["merged"], ["answered"], ["answered"], ["open"]]

    desk.button("Stop").click()
    expect(chat.working).to_have_count(0)
    desk.shows("To P01 · unprompted")
    desk.say("one more thing")
    expect(chat.replies.last).to_have_text("one more thing")


def test_a_takeover_mid_stream_continues_what_was_shown(both):
    session, chat, desk = both(backend="rehearsal")
    chat.say("[[slow 900]]")
    expect(desk.log).to_contain_text("cannot be taken back")
    desk.shows("continues #1")
    desk.say("Let me put that differently.")
    expect(chat.working).to_have_count(0)
    expect(chat.replies).to_contain_text("differently")
    [[reply, decision]] = rows(session, "reply", "decision")
    assert re.fullmatch(r"line 1(\nline \d+)*\n\nLet me put that differently\.", reply)
    assert decision == "replaced"


def test_a_live_draft_stays_backstage_until_the_level_lets_it_through(both):
    _, chat, desk = both(**REVIEW)
    chat.say("[[slow 900]]")
    expect(desk.draft).to_contain_text("line 3")
    expect(desk.replies).to_have_count(0)
    expect(chat.replies).to_have_count(0)
    desk.set_level("auto")
    expect(chat.replies).to_contain_text("line 3")


def test_a_failure_shows_its_reason_backstage_and_can_be_tried_again_or_answered(both):
    session, chat, desk = both(backend="rehearsal")
    chat.say("[[fail 500]]")
    expect(desk.draft.get_by_role("alert")).to_contain_text("500")
    desk.shows("Needs rescue")
    desk.button("Try again").click()
    expect(desk.draft).to_contain_text("attempt 2")
    expect(chat.working).to_be_attached()
    expect(chat.root.get_by_role("alert")).to_have_count(0)
    desk.say("by hand")
    expect(chat.replies).to_have_text(["by hand"])
    assert rows(session, "source") == [["human"]]


def test_an_agent_that_cannot_start_shows_its_cure_to_the_operator_alone(both):
    _, chat, desk = both(backend={"kind": "pi", "model": "rehearsal"})
    expect(desk.root.get_by_role("alert")).to_contain_text("oz install pi")
    chat.say("hello")
    expect(desk.draft).to_contain_text("oz install pi")
    expect(desk.root.get_by_role("alert")).to_have_count(1)
    expect(chat.working).to_be_attached()
    expect(chat.root).not_to_contain_text("install")


def test_the_backend_and_level_can_be_switched_mid_turn(both):
    session, chat, desk = both()
    chat.say("[[say from the script]]")
    desk.shows("Needs a reply")
    expect(desk.root).not_to_contain_text("Rehearsal model")
    desk.root.get_by_label("Backend").select_option("rehearsal")
    desk.shows("Rehearsal model")
    desk.set_level("review")
    desk.button("Approve").click()
    expect(chat.replies).to_have_text(["from the script"])
    assert rows(session, "level", "backend", "source") == [["manual", "human", "rehearsal"]]


def test_text_for_a_turn_that_was_answered_meanwhile_is_kept_and_not_misdirected(both):
    session, chat, desk = both()
    chat.say("first")
    expect(desk.prompts).to_have_count(1)
    desk.box.fill("for the first")
    session.reply("somebody else was quicker")
    chat.say("second")
    desk.shows("#1 was closed while you typed")
    desk.box.press("Enter")
    expect(desk.root.get_by_role("alert")).to_contain_text("already answered")
    expect(desk.box).to_have_value("for the first")
    assert rows(session, "status") == [["answered"], ["open"]]


def test_unsent_text_outlasts_a_switch_a_draft_and_a_reload_but_not_a_withdrawal(study, visit):
    desk = visit(study_link(study))
    desk.shows("No sessions yet")
    first = study.session("P01", **REVIEW)
    desk.box.fill("half a thought")
    study.session("P02").send("I am waiting")
    expect(desk.sessions).to_contain_text(["P02", "P01"])
    expect(desk.recipient).to_have_text("P01")

    desk.sessions.filter(has_text="P02").click()
    expect(desk.prompts).to_have_text(["I am waiting"])
    expect(desk.box).to_have_value("")
    desk.sessions.filter(has_text="P01").click()
    first.send("[[say a draft]]")
    expect(desk.draft).to_contain_text("a draft")
    desk.page.reload()
    expect(desk.draft).to_contain_text("a draft")
    expect(desk.box).to_have_value("half a thought")

    first.withdraw()
    desk.shows("P01 withdrew")
    assert "half a thought" not in desk.page.evaluate("JSON.stringify(sessionStorage)")
    assert "a draft" not in desk.page.content()


def test_waiting_times_tick_by_the_servers_clock(study, visit):
    session = study.session("P01")
    session.send("hello")
    hour_fast = datetime.now(UTC) + timedelta(hours=1)
    desk = visit(session.link("operator"), before=lambda page: page.clock.set_system_time(hour_fast))
    clock = desk.root.get_by_role("timer")
    expect(clock).to_have_text(re.compile(r"^0:\d\d$"))
    shown = clock.inner_text()
    assert until(lambda: clock.inner_text() > shown)


def test_an_observer_sees_the_draft_and_has_nothing_to_press(study, visit):
    session = study.session("P01", **REVIEW)
    session.send("[[say a draft]]").wait_draft(20)
    desk = visit(session.link("observer"))
    expect(desk.draft).to_contain_text("a draft")
    desk.shows("read-only")
    expect(desk.root.locator("button:enabled, select:enabled, textarea, input")).to_have_count(0)
