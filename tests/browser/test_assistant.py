from playwright.sync_api import expect

from tests.browser.chromium import LAN_NAME
from tests.processes import until

CODE = 'def greet(name):\n    return f"<b>{name}</b>"'


def test_what_is_typed_arrives_exactly_and_is_there_after_a_reload(study, visit):
    session = study.session("P01", name="Ada")
    chat = visit(session.link())
    expect(chat.page).to_have_title("Ada")
    chat.page.keyboard.type("  **two**  spaces")
    chat.page.keyboard.press("Shift+Enter")
    chat.page.keyboard.type("next line;")
    chat.page.keyboard.press("Enter")
    chat.say("שלום, עולם")
    until(lambda: len(session.turns()) == 2)
    session.reply("A **bold** answer")
    chat.box.fill("not sent yet")
    chat.page.reload()

    typed = ["  **two**  spaces\nnext line;", "שלום, עולם"]
    expect(chat.replies.locator("strong")).to_have_text("bold")
    assert chat.prompts.all_inner_texts() == list(session.turns()["prompt"]) == typed
    expect(chat.prompts.last).to_have_css("direction", "rtl")
    expect(chat.box).to_have_value("not sent yet")
    expect(chat.working).to_be_attached()


def test_enter_that_confirms_an_input_method_does_not_send(study, visit):
    session = study.session("P01")
    chat = visit(session.link())
    chat.box.focus()
    keyboard = chat.page.context.new_cdp_session(chat.page)
    keyboard.send("Input.imeSetComposition", {"text": "にほん", "selectionStart": 3, "selectionEnd": 3})
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    keyboard.send("Input.insertText", {"text": "日本"})
    chat.box.press("Enter")
    assert until(lambda: list(session.turns()["prompt"])) == ["日本"]


def test_a_reply_streams_and_stop_keeps_what_was_shown(study, visit):
    session = study.session("P01", backend="rehearsal")
    chat = visit(session.link())
    chat.say("[[slow 900]]")
    expect(chat.replies).to_contain_text("line 3")
    chat.button("Stop").click()
    expect(chat.working).to_have_count(0)
    expect(chat.box).to_be_focused()
    [turn] = session.turns().itertuples()
    assert (turn.status, turn.reply) == ("stopped", chat.replies.inner_text())


def test_the_view_follows_a_stream_until_the_reader_scrolls_up(study, visit):
    chat = visit(study.session("P01", backend="rehearsal").link(), viewport={"width": 400, "height": 300})
    below = "log => log.scrollHeight - log.scrollTop - log.clientHeight"
    chat.say("[[slow 900]]")
    expect(chat.replies).to_contain_text("line 14")
    until(lambda: chat.log.evaluate(below) < 2)
    chat.log.hover()
    chat.page.mouse.wheel(0, -5000)
    expect(chat.prompts).to_be_in_viewport()
    expect(chat.replies).to_contain_text(f"line {chat.replies.inner_text().count('line') + 4}")
    expect(chat.prompts).to_be_in_viewport()
    chat.button("Jump to the latest").click()
    until(lambda: chat.log.evaluate(below) < 2)


def test_a_long_history_opens_at_its_end_and_the_rest_can_be_recalled(study, visit):
    session = study.session("P01")
    for number in range(230):
        session.reply(f"number {number}")
    chat = visit(session.link())
    expect(chat.replies.last).to_be_in_viewport()
    expect(chat.replies).to_have_count(200)
    chat.button("Show earlier").click()
    expect(chat.replies).to_have_count(230)
    expect(chat.log.get_by_text("number 30", exact=True)).to_be_in_viewport()


def test_sending_and_copying_code_work_over_plain_http(study, visit):
    session = study.session("P01", backend="rehearsal")
    chat = visit(session.link().replace("127.0.0.1", LAN_NAME))
    assert chat.page.evaluate("[isSecureContext, 'clipboard' in navigator]") == [False, False]
    chat.say(f"[[say ```python\n{CODE}\n```]]")
    expect(chat.replies.locator(".cx-keyword").first).to_have_text("def")
    expect(chat.working).to_have_count(0)
    chat.button("Copy").click()
    expect(chat.button("Copied")).to_be_visible()
    chat.box.press("ControlOrMeta+V")
    expect(chat.box).to_have_value(CODE)


def test_text_over_the_limit_stays_in_the_box_with_the_reason(study, visit):
    session = study.session("P01")
    chat = visit(session.link())
    chat.say("long " * 40_001)
    expect(chat.root.get_by_role("alert")).to_contain_text("the limit is 200,000")
    assert len(chat.box.input_value()) == 200_005
    assert session.turns().empty


def test_a_reset_clears_the_chat_and_an_end_closes_it(study, visit):
    session = study.session("P01")
    session.reply("before")
    chat = visit(session.link())
    expect(chat.replies).to_have_text(["before"])
    session.reset()
    session.reply("after")
    expect(chat.replies).to_have_text(["after"])
    session.end()
    chat.shows("This conversation has ended")
    expect(chat.box).to_be_disabled()


def test_a_missing_or_wrong_token_says_so_and_a_pasted_link_takes_over(study, visit):
    first, second = study.session("P01"), study.session("P02")
    first.reply("for the first")
    second.reply("for the second")
    bare = first.link().split("#")[0]
    chat = visit(bare)
    chat.shows("This link is incomplete")
    chat.page.goto(f"{bare}#mistyped")
    chat.shows("This chat cannot be opened")
    for session, text in ((first, "for the first"), (second, "for the second")):
        chat.page.goto(str(session.link()))
        expect(chat.replies).to_have_text([text])
        expect(chat.box).to_have_value("")
        chat.box.fill("private")


def test_a_reply_that_opens_with_a_long_number_has_room_for_every_digit(study, visit):
    session = study.session("P01")
    chat = visit(session.link())
    session.reply("128450. That many rows.")
    item = chat.replies.locator("ol[start='128450'] > li")
    expect(item).to_have_css("list-style-position", "inside")
    session.reply("1. Load it.\n2. Sort it.")
    expect(chat.replies.last.locator("li").first).to_have_css("list-style-position", "outside")
