"""The terminal, permissions and tools in the operator's panel, with a real harness."""

import pytest
from playwright.sync_api import expect

from tests.features.tools.test_tools import SHOP
from tests.processes import until

PI = {"kind": "pi", "model": "rehearsal"}


def logged(study, kind):
    return study.events().query("kind == @kind").data.tolist()


@pytest.mark.full
def test_the_operator_watches_the_terminal_and_types_only_with_the_keyboard(study, harnesses, both):
    session, chat, desk = both(backend=PI, permissions={"operator_links_run_code": True})
    chat.say("[[say first answer]]")
    chat.shows("first answer")
    desk.button("Terminal").click()
    terminal = desk.root.get_by_role("region", name="Terminal")
    expect(terminal).to_contain_text("Participant: [[say first answer]]")
    expect(terminal.get_by_text("first answer").last).to_be_in_viewport()
    terminal.locator(".xterm").click()
    desk.page.keyboard.type("ignored")

    desk.button("Take the keyboard").click()
    expect(terminal).to_contain_text("You have the keyboard")
    desk.page.keyboard.type("[[say backstage only]]")
    desk.page.keyboard.press("Enter")
    assert until(lambda: logged(study, "terminal.answered"))[0]["text"] == "backstage only"
    chat.say("[[say second answer]]")
    assert desk.violations() == []
    assert session.turns().status.tolist() == ["answered", "open"]
    desk.page.keyboard.press("F2")
    expect(chat.replies).to_have_text(["first answer", "second answer"])
    assert [each["keys"] for each in logged(study, "keyboard.pressed")] == ["[[say backstage only]]<Enter>"]
    expect(desk.box).to_be_focused()


def test_the_operator_sees_a_request_and_the_participant_only_work(study, harnesses, both):
    session, chat, desk = both(backend=PI)
    chat.say("[[shell echo $((6 * 7))]]")
    request = desk.root.get_by_role("region", name="Permission")
    expect(request).to_contain_text("echo $((6 * 7))", timeout=30_000)
    desk.shows("Needs approval")
    expect(desk.button("Allow once")).to_be_disabled()
    expect(chat.working).to_be_attached()
    assert desk.violations() == []
    session.set(permissions={"operator_links_run_code": True})
    desk.button("Allow once").click()
    expect(chat.replies).to_contain_text("42")
    chat.say("[[shell echo again]]")
    desk.button("Deny").click()
    expect(chat.replies.last).to_contain_text("denied")


def test_the_operator_calls_a_tool_from_a_form_and_sends_its_table(folder, both, study):
    (folder / "tools.py").write_text(SHOP)
    _, chat, desk = both(tools="tools.py")
    chat.say("Any lamps?")
    desk.button("Tools").click()
    desk.root.get_by_label("Kind").select_option("lamp")
    desk.root.get_by_label("Most").press_sequentially("20.50")
    desk.button("Call find").click()
    desk.button("Put in the reply").click()
    assert desk.violations() == []
    desk.box.press("Enter")
    expect(chat.log.get_by_role("cell", name="Lümen")).to_be_visible()
    assert logged(study, "tool.called")[0]["input"] == {"kind": "lamp", "most": 20.5}
