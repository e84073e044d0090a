"""Several operators, and several sessions."""

from playwright.sync_api import expect

from tests.browser.test_operator import REVIEW, rows, study_link
from tests.processes import until

# Headless Chromium has neither speakers nor a notification centre.
OVERHEAR = """
window.heard = [];
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (when) { heard.push("sound"); start.call(this, when) };
window.Notification = class {
    static requestPermission = async () => "granted";
    constructor(title, {body}) { heard.push(`${title}: ${body}`) }
};"""


def test_two_operators_claim_hand_over_chat_and_take_notes(both, visit, logged):
    session, chat, first = both(**REVIEW)
    second = visit(session.link("operator"))
    first.introduce("Wizard 1")
    second.introduce("Wizard 2")
    first.shows("With Wizard 2")
    chat.say("[[say a draft]]")
    first.offers("Alt+C", "Claim #1")
    first.press("Alt+c")
    second.shows("Wizard 1 has #1")
    expect(second.button("Approve")).to_have_count(0)
    second.say("me too")
    expect(second.root.get_by_role("alert")).to_contain_text("Take it over first")
    expect(second.box).to_have_value("me too")
    assert second.violations() == []

    first.press("Alt+m")
    first.page.keyboard.type("yours, then\n")
    first.button("Hand to Wizard 2").click()
    second.shows("You have #1")
    second.button("Notes 1 new").click()
    expect(second.root.get_by_role("region", name="Notes")).to_contain_text("Wizard 1 yours, then")
    expect(second.button("1 new")).to_have_count(0)
    second.button("slip").click()
    second.press("Enter")
    second.page.keyboard.type("#typo in the draft\nhalf a note")
    second.shows("typo in the draft")
    second.page.reload()
    expect(second.box).to_have_value("me too")
    second.box.press("Enter")
    expect(chat.replies).to_have_text(["me too"])
    second.press("Alt+n")
    expect(second.root.get_by_role("textbox", name="Note")).to_have_value("half a note")

    assert rows(session, "operator") == [["Wizard 2"]]
    said = [(each["operator"], each["tag"], each["text"]) for each in logged("operator.remarked")]
    assert said == [("Wizard 1", None, "yours, then"), ("Wizard 2", "slip", ""), ("Wizard 2", "typo", "in the draft")]
    observer = visit(session.link("observer"))
    observer.button("Notes").click()
    observer.shows("yours, then")
    expect(observer.root.get_by_role("textbox")).to_have_count(0)


def test_one_operator_is_called_from_session_to_session_and_can_pause_them_all(study, visit):
    sessions = [study.session(name, backend="rehearsal", level="manual") for name in ("P01", "P02", "P03")]
    desk = visit(study_link(study), before=lambda page: page.add_init_script(OVERHEAR))
    chat = visit(sessions[2].link())
    expect(desk.sessions.filter(has=desk.page.get_by_label("Connected", exact=True))).to_contain_text(["P03"])
    desk.button("Options").click()
    desk.root.get_by_label("Play a sound").check()
    desk.root.get_by_label("Show a desktop alert").check()
    desk.page.reload()
    expect(desk.box).to_be_focused()

    chat.say("private words")
    assert until(lambda: desk.page.evaluate("heard")) == ["sound", "P03: Needs a reply"]
    sessions[1].send("later")
    expect(desk.sessions).to_contain_text(["P03", "P02", "P01"])
    for name in ("P03", "P02"):
        desk.press("Alt+j")
        expect(desk.recipient).to_have_text(name)
        desk.shows("answers #1")
        desk.page.keyboard.type(f"For {name}\n")
        desk.shows("Not waiting")
        expect(desk.replies).to_have_text([f"For {name}"])

    desk.button("Options").click()
    desk.button("Pause all").click()
    desk.root.get_by_role("group", name="Set all to").get_by_role("button", name="auto").click()
    desk.shows("Acts as review")
    turns = [session.send("[[say held]]") for session in sessions]
    expect(desk.sessions).to_contain_text(["Needs review"] * 3)
    desk.button("Resume all").click()
    assert [turn.wait_reply(20) for turn in turns] == ["held"] * 3
