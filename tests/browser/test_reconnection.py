from contextlib import closing

import pytest
from playwright.sync_api import expect

import oz_jupyter as oz
from tests.browser.relay import Relay
from tests.processes import until


@pytest.fixture
def session(study):
    return study.session("P01")


@pytest.fixture
def relay(session):
    with closing(Relay(session.link())) as relay:
        yield relay


def test_after_a_cut_with_both_sides_sending_each_message_is_there_once_and_in_order(session, relay, visit):
    chat, desk = (visit(relay.through(session.link(role))) for role in ("participant", "operator"))
    chat.say("one")
    expect(desk.prompts).to_have_text(["one"])
    relay.cut()
    for panel, texts in ((chat, ["two", "three"]), (desk, ["answer", "afterthought"])):
        panel.shows("Reconnecting")
        for text in texts:
            panel.say(text)
    chat.shows("Waiting to send")
    desk.shows("Not sent yet")
    relay.mend()
    until(lambda: len(session.turns()) == 4)
    for panel in (chat, desk):
        expect(panel.root).not_to_contain_text("Reconnecting")
        expect(panel.replies).to_have_text(["answer", "afterthought"])
        expect(panel.prompts).to_have_text(["one", "two", "three"])
    assert list(session.turns()["prompt"].dropna()) == ["one", "two", "three"]


def test_a_message_whose_confirmation_was_lost_counts_once_even_through_a_reload(session, relay, visit):
    chat = visit(relay.through(session.link()))
    chat.shows("How can I help?")
    relay.lose_answers()
    chat.say("arrived")
    until(lambda: len(session.turns()) == 1)
    relay.cut()
    chat.shows("Reconnecting")
    chat.say("never left")
    # Away first, so that it is the reloaded page that sends them.
    chat.page.goto("about:blank")
    relay.mend()
    chat.page.goto(relay.through(session.link()))
    chat.say("last")
    until(lambda: "last" in list(session.turns()["prompt"]))
    expect(chat.prompts).to_have_text(["arrived", "never left", "last"])
    assert list(session.turns()["prompt"]) == ["arrived", "never left", "last"]


def test_a_link_that_dies_without_closing_is_noticed(session, relay, visit):
    chat = visit(relay.through(session.link()), before=lambda page: page.clock.install())
    chat.shows("How can I help?")
    relay.lose_answers()
    session.reply("Are you there?")
    chat.page.clock.run_for(10_000)
    chat.shows("Reconnecting")
    relay.mend()
    expect(chat.replies).to_have_text(["Are you there?"])


def test_a_message_that_arrives_after_the_end_goes_back_in_the_box(session, relay, visit):
    chat = visit(relay.through(session.link()))
    chat.shows("How can I help?")
    relay.cut()
    chat.say("too late")
    session.end()
    relay.mend()
    chat.shows("This conversation has ended")
    expect(chat.box).to_have_value("too late")
    expect(chat.prompts).to_have_count(0)


@pytest.mark.full
def test_open_pages_carry_on_after_the_server_is_killed_mid_turn(folder, serve, visit):
    server = serve(folder)
    with oz.Study(folder) as study:
        session = study.session("P01", backend="rehearsal", level="review")
        chat, desk = visit(session.link()), visit(session.link("operator"))
    chat.say("[[slow 900]]")
    expect(desk.draft).to_contain_text("line 2")
    desk.box.fill("typed before the crash")
    server.kill()
    chat.shows("Reconnecting")
    chat.say("[[say still here]]")
    server.start()

    expect(desk.prompts).to_have_count(2)
    desk.box.press("Enter")
    desk.button("Approve").click()
    expect(chat.replies).to_have_text(["typed before the crash", "still here"])
    assert list(oz.read(folder).turns()["prompt"]) == ["[[slow 900]]", "[[say still here]]"]


def test_while_the_log_cannot_be_written_the_operator_is_warned_and_no_text_is_lost(both, folder):
    _, chat, desk = both()
    away = folder.rename(folder.with_name("elsewhere"))
    chat.say("hello")
    chat.shows("Please try again")
    expect(chat.box).to_have_value("hello")
    expect(desk.root.get_by_role("alert")).to_contain_text("Put it back")
    away.rename(folder)
    chat.box.press("Enter")
    expect(desk.prompts).to_have_text(["hello"])
    expect(desk.root).not_to_contain_text("Put it back")
