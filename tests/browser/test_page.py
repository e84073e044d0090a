"""The stand-alone page: its editor, its look, and what a reply can have besides text."""

import base64

import pytest
from playwright.sync_api import expect

from tests.browser.markup import TELLTALES
from tests.processes import until

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
EDITOR = {"code": "total = 1 + 1\nprint(totl)", "runs_in": "sandbox"}
FIXED = "total = 1 + 1\nprint(total)"


def logged(study, kind):
    return study.events().query("kind == @kind").data.tolist()


def code_of(chat):
    return chat.root.get_by_role("textbox", name="Code")


def test_a_participant_runs_code_and_takes_the_operators_edit(study, both):
    session, chat, desk = both(editor=EDITOR, context="cell")
    output, card = (
        chat.root.get_by_role("status", name="Output"),
        chat.log.get_by_role("region", name="Change to a cell"),
    )
    chat.button("Run").click()
    expect(output).to_contain_text("NameError", timeout=30_000)
    chat.shows("Can see your code")
    chat.say("Why?")
    chat.shows("Shared 1 cell and its error")
    desk.shows("Shared 1 cell, with an error")
    desk.button("Notebook").click()
    desk.button("Change this cell").click()
    desk.root.get_by_label("Changed cell").fill(FIXED)
    desk.say("A typo.")
    expect(card.locator("ins")).to_have_text("print(total)")
    assert study.cells().source.tolist() == [EDITOR["code"]]
    assert chat.violations() == desk.violations() == []
    assert TELLTALES.findall(chat.page.content()) == []

    card.get_by_role("button", name="Accept").click()
    desk.shows("Edit of a cell · accepted")
    code_of(chat).press("Control+Enter")
    expect(output).to_have_text("2", timeout=30_000)
    chat.page.reload()
    card.get_by_role("button", name="Undo").click()
    expect(code_of(chat)).to_contain_text("totl")
    until(lambda: [each["by"] for each in logged(study, "cell.edited")] == ["assistant", "undo"])
    session.end()
    chat.page.wait_for_function("() => localStorage.length === 0")


def test_a_harness_edit_never_overwrites_typing(study, harnesses, both):
    session, chat, desk = both(
        editor=EDITOR, context="cell", edits="apply", level="review", backend={"kind": "pi", "model": "rehearsal"}
    )
    code_of(chat).click()
    chat.say('[[tool edit_cell {"source": "print(2)"}]]')
    expect(desk.draft.locator("ins")).to_have_text("print(2)", timeout=60_000)
    code_of(chat).press("Control+End")
    chat.page.keyboard.insert_text("  # שלום 🙂")
    desk.button("Approve").click()
    chat.log.get_by_role("button", name="Keep both").click()
    until(lambda: study.cells().source.tolist() == [f"{EDITOR['code']}  # שלום 🙂\n\nprint(2)"])
    chat.page.reload()
    chat.log.get_by_role("button", name="Undo").click()
    until(lambda: study.cells().source.tolist() == [f"{EDITOR['code']}  # שלום 🙂"])
    session.set(level="auto")
    chat.say('[[tool edit_cell {"source": "print(3)"}]]')
    expect(code_of(chat)).to_have_text("print(3)")
    code_of(chat).press("Control+z")
    statuses = ["conflict", "accepted", "undone", "applied", "undone"]
    until(lambda: [each["status"] for each in logged(study, "edit.settled")] == statuses)
    assert [each["by"] for each in logged(study, "cell.edited")] == ["typing", *["assistant", "undo"] * 2]


def test_completions_are_picked_by_the_operator_or_come_from_a_backend(study, both):
    session, chat, desk = both(
        editor=True, context="cell", completions="human", prepared_completions=["len(df)", "df.head(10)"]
    )
    ghost, card = chat.root.locator(".cx-ghost"), desk.root.get_by_role("region", name="Completion")
    expect(chat.button("Run")).to_have_count(0)
    code_of(chat).press_sequentially("df.he")
    expect(card.get_by_role("button").first).to_have_text("ad(10)")
    card.get_by_role("button").first.click()
    expect(ghost).to_have_text("ad(10)")
    chat.page.keyboard.press("Tab")
    session.set(completions="rehearsal", level="auto")
    chat.page.keyboard.type("; print(1")
    expect(ghost).to_have_text(")")
    chat.page.keyboard.press("Escape")
    expect(code_of(chat)).to_have_text("df.head(10); print(1")

    def settled():
        return [each["status"] for each in logged(study, "suggestion.settled") if each["status"] != "dropped"]

    until(lambda: settled()[:2] + settled()[-2:] == ["shown", "accepted", "shown", "dismissed"])
    assert [each["text"] for each in logged(study, "cell.edited") if each["by"] == "completion"] == ["ad(10)"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_on_a_phone_the_operator_makes_steps_choices_and_an_image_by_hand(study, folder, visit, scheme):
    (folder / "logo.png").write_bytes(PIXEL)
    look = {"name": "Ada", "avatar": "logo.png", "colour": "#fc0", "greeting": "Welcome <b>back</b>"}
    session = study.session("P01", features=["steps", "choices", "images", "ratings"], editor=True, **look)
    phone = {"viewport": {"width": 320, "height": 568}, "color_scheme": scheme, "has_touch": True, "is_mobile": True}
    chat, desk = visit(session.link(), **phone), visit(session.link("operator"), color_scheme=scheme)
    chat.shows("Welcome <b>back</b>")
    expect(chat.root.locator(".cx-avatar")).to_have_css("background-color", "rgb(255, 204, 0)")
    chat.say("Plot it")
    desk.show_step("Loading your data 40%")
    expect(chat.log.get_by_role("progressbar", name="Loading your data")).to_have_attribute("value", "40")
    desk.add_choices("Bars | Lines")
    desk.add_image(PIXEL)
    assert desk.violations() == []
    desk.say("```python\ndf.plot()\n```")
    expect(chat.log.get_by_role("img")).to_have_js_property("naturalWidth", 1)
    expect(chat.log.get_by_role("progressbar")).to_have_count(0)
    chat.button("Bad answer").click()
    chat.root.get_by_text("Recording").click()
    chat.shows("what you type")
    assert chat.violations() == []
    chat.root.get_by_text("Recording").click()
    chat.button("Lines").click()
    expect(chat.button("Bars")).to_be_disabled()
    chat.button("Insert").click()
    expect(code_of(chat)).to_have_text("df.plot()")
    expect(chat.box).to_be_hidden()
    chat.page.reload()
    expect(chat.button("Bad answer")).to_have_attribute("aria-pressed", "true")
    first, second = session.turns().itertuples()
    assert (first.rating, first.displayed_at >= first.answered_at, second.prompt_data) == (
        "down",
        True,
        {"choice": "Lines"},
    )
    session.set(record=False)
    expect(chat.root.get_by_text("Recording")).to_have_count(0)


@pytest.mark.usefixtures("network")
@pytest.mark.parametrize("shared", [False, True])
def test_a_widget_with_no_extension_behind_it_works_through_the_page(study, folder, new_page, monkeypatch, shared):
    if shared:
        study.share()
    session = study.session("P01", backend=str.upper)
    widget, page, sent = session.assistant(), new_page(), []
    monkeypatch.setattr(widget, "send", sent.append)
    # As a host such as VS Code does: it runs the widget's module, and carries messages to the kernel and back.
    page.expose_function("kernel", lambda message: widget._handle_custom_msg(message, []) or sent.pop())
    host = folder / "host.html"
    host.write_text("<div></div>")
    page.goto(host.as_uri())
    page.evaluate(
        """async source => {
            const {default: widget} = await import(URL.createObjectURL(new Blob([source], {type: "text/javascript"})));
            const model = {on(_, listener) { this.listener = listener }, send(m) { kernel(m).then(this.listener) }};
            widget.render({model, el: document.querySelector("div")});
        }""",
        widget._esm,
    )
    inner = page.frame_locator("iframe")
    inner.get_by_role("textbox", name="Message").fill("hello")
    inner.get_by_role("button", name="Send").click()
    expect(inner.get_by_role("log")).to_contain_text("HELLO")
    assert session.link().partition("#")[2][:32] not in str(widget.get_state())
