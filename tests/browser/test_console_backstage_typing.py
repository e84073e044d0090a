"""What an operator types for some other field never goes out as the assistant, nor a reply as the researcher."""

from playwright.sync_api import expect

from tests.browser.test_steps import press
from tests.designs import write
from tests.wire import Wire

TASK = '[tasks.t]\nprompt = "Do it."\n[design]\nafter = ["tlx"]'


def test_a_completions_field_stays_under_the_operators_hands(study, visit):
    session = study.session("P01", context="cell", completions="human")
    desk = visit(session.link("operator"))
    own = desk.root.get_by_label("Your own completion")
    with Wire.of(session.link()) as panel:
        panel.ask("complete", cell="a", prefix="df.", suffix="")
        own.click()
        with Wire.of(session.link("operator")) as colleague:
            colleague.ask("suggest", number=1, text="tail()")
        desk.shows("P01 has moved on")
        desk.page.keyboard.type("head()\n")
        expect(own).to_have_value("head()")
        own.fill("")
        panel.ask("complete", cell="a", prefix="df.tail().", suffix="")
        desk.shows("df.tail().")
        desk.page.keyboard.type("sum()\n")
        expect(own).to_have_count(0)
    expect(desk.box).to_be_focused()
    expect(desk.box).to_have_value("")


def test_a_message_to_the_researcher_does_not_take_the_keyboard(study, folder, visit):
    write(folder, {"study.toml": TASK})
    session = study.session("P01")
    chat, desk = visit(session.link()), visit(session.link("operator"))
    press(chat, "Start")
    desk.box.click()
    with Wire.of(session.link()) as panel:
        panel.ask("tell", text="May I open a window?")
    theirs = desk.root.get_by_role("textbox", name="As the researcher")
    expect(theirs).to_be_visible()
    chat.say("How do I sort?")
    desk.shows("answers #1")
    desk.page.keyboard.type("With sorted.\n")
    expect(chat.replies).to_have_text(["With sorted."])
    desk.button("Researcher").first.click()
    desk.button("Researcher").first.click()
    expect(theirs).to_be_focused()


def test_typing_after_a_click_in_a_side_pane_stays_out_of_the_reply(both):
    _, _, desk = both()
    desk.shows("Nothing said yet")
    desk.press("Alt+n")
    desk.root.get_by_text("Notes and chat.").click()
    desk.page.keyboard.type("seems lost")
    expect(desk.box).to_have_value("")
    desk.recipient.click()
    desk.page.keyboard.type("Hello")
    expect(desk.box).to_have_value("Hello")


def test_the_rest_of_a_reason_whose_field_has_gone_becomes_a_note(study, folder, visit):
    write(folder, {"study.toml": f'{TASK}\ntasks = ["t", "u"]\norder = "fixed"\n[tasks.u]\nprompt = "And this."'})
    session = study.session("P01")
    desk = visit(session.link("operator"))
    desk.button("Steps").click()
    desk.button("Skip").click()
    desk.page.keyboard.type("seems ")
    session.direct("skip")
    note = desk.root.get_by_role("textbox", name="Note", exact=True)
    expect(note).to_be_focused()
    desk.page.keyboard.type("lost")
    expect(note).to_have_value("seems lost")
