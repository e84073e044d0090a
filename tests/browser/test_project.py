"""The project on the participant's page, and in the operator's console."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

import oz_jupyter as oz
from tests.browser.projects import Files, change_card, fix_by_hand
from tests.browser.relay import Relay
from tests.features.project.projects import (
    FIX,
    FIX_BY_SHELL,
    PNG,
    SHOP,
    STARTER,
    coder,
    edited,
    write,
    write_shop_study,
    writing,
)
from tests.processes import until

WIDE = {"viewport": {"width": 1280, "height": 800}}


@pytest.fixture
def session(folder, study):
    write(folder / "app", STARTER)
    return study.session("P01", project="app")


def has(session, path, text):
    until(lambda: session.files().get(path) == (text.encode() if isinstance(text, str) else text))


def finish(assistant):
    assistant.button("Submit").click()
    assistant.shows("Hand in the project as it is now?")
    assistant.button("Submit now").click()
    expect(Files(assistant).root).to_have_count(0)


@pytest.mark.parametrize("kind", ["pi", "claude", "codex"])
def test_a_harness_takes_a_three_file_change_to_passing_hidden_tests(harnesses, folder, visit, kind):
    write_shop_study(folder)
    backend = {"kind": kind, "model": "rehearsal", "runs_in": "sandbox"}
    with oz.Study(folder) as study:
        session = study.session("P01", backend=backend, level="review", permissions={"allow": ["shell"]})
        assistant, operator = visit(session.link(), **WIDE), visit(session.link("operator"), **WIDE)
        assistant.button("Start").click()
        assistant.say(FIX_BY_SHELL)
        expect(operator.draft).to_contain_text("sum(prices) * (1 + TAX)", timeout=90_000)
        expect(operator.draft).to_contain_text("3 files")
        expect(change_card(assistant)).to_have_count(0)
        operator.button("Approve").click()
        assistant.button("Accept all").click()
        expect(Files(assistant).open("shop/receipt.py")).to_contain_text("Receipt")
        finish(assistant)
        study.grade()
        assert study.blocks().success.tolist() == [True]


@pytest.mark.isolation
def test_a_wizard_alone_does_the_same(folder, visit):
    write_shop_study(folder)
    with oz.Study(folder) as study:
        session = study.session("P01")
        assistant, operator = visit(session.link(), **WIDE), visit(session.link("operator"), **WIDE)
        assistant.button("Start").click()
        output = Files(assistant).root.get_by_role("status", name="Output")
        assistant.root.get_by_role("button", name="Test", exact=True).click()
        expect(output).to_contain_text("1 failed", timeout=60_000)
        assistant.say("Add the tax")
        fix_by_hand(operator)
        expect(change_card(assistant)).to_contain_text("3 files")
        assert (assistant.violations(), operator.violations()) == ([], [])
        assert session.files() == {path: text.encode() for path, text in SHOP.items()}
        assistant.button("Accept all").click()
        expect(change_card(assistant).get_by_role("status")).to_have_text("Accepted")
        finish(assistant)
        study.grade()
        assert study.blocks().success.tolist() == [True]
        assert session.turn(1).changes() == {path: text.encode() for path, text in FIX.items()}


def test_files_are_typed_made_uploaded_renamed_and_deleted(session, visit, tmp_path):
    session.edit({"dos.txt": "\ufeffa\r\nb\r\n"})
    files = Files(assistant := visit(session.link(), **WIDE))
    files.append("dos.txt", "c\né")
    has(session, "dos.txt", "\ufeffa\r\nb\r\nc\r\né")
    files.replace(files.create("web/a.js"), "const a = 1;")
    expect(files.editor("web/a.js").locator(".cx-keyword")).to_have_text("const")
    write(tmp_path, {"photo.png": PNG})
    files.root.locator("input[type=file]").set_input_files(tmp_path / "photo.png")
    has(session, "web/photo.png", PNG)
    files.item("web").click()
    assistant.button("Rename").click()
    files.root.get_by_role("textbox", name="New name").fill("site")
    assistant.page.keyboard.press("Enter")
    has(session, "site/a.js", "const a = 1;")
    files.open("app.py")
    files.root.get_by_role("button", name="Delete").click()
    assistant.button("Yes, delete").click()
    has(session, "app.py", None)
    files.create("../out.txt")
    assistant.shows("is not a path in the project")
    assistant.page.reload()
    expect(files.root.get_by_role("button", name="dos.txt", exact=True)).to_be_visible()
    assert set(session.files()) == {*STARTER, "dos.txt", "site/a.js", "site/photo.png"} - {"app.py"}


def test_typing_goes_on_through_a_cut_a_reload_and_a_change_that_lands(session, visit):
    session.set(edits="apply")
    with closing(Relay(session.link(), 0.1)) as relay:
        files = Files(assistant := visit(relay.through(session.link()), **WIDE))
        files.append("app.py", "one ")
        session.reply("Done", files={"app.py": session.files()["app.py"].replace(b"line 2\n", b"theirs\n")})
        assistant.page.keyboard.type("two ", delay=150)
        expect(files.editor("app.py")).to_contain_text("theirs")
        relay.cut()
        assistant.page.keyboard.type("three")
        assistant.shows("Saving…")
        relay.mend()
        assistant.page.reload()
        has(session, "app.py", edited(l2="theirs") + "one two three")
        expect(files.editor("app.py")).to_contain_text("one two three")


def test_a_message_is_answered_on_what_was_typed_just_before_it(session, visit):
    session.set(backend=lambda text, tools: tools["read_file"](path="app.py")[-5:], level="auto")
    files = Files(assistant := visit(session.link(), **WIDE))
    files.append("app.py", "fresh")
    assistant.say("Look")
    expect(assistant.replies).to_have_text("fresh")


def test_a_conflict_shows_both_sides_and_is_settled_place_by_place(session, visit):
    assistant = visit(session.link(), **WIDE)
    theirs = edited(l3="their three", l10="their ten", l18="their eighteen")
    session.reply("Done", files={"app.py": theirs, "a.txt": "a", "b.txt": "b"})
    session.edit({"app.py": edited(l3="my three", l18="my eighteen")})
    card = change_card(assistant)
    card.get_by_role("button", name="Decline b.txt").click()
    card.get_by_role("button", name="Accept the rest").click()
    conflict = card.get_by_role("group", name="Conflict in app.py")
    expect(conflict.get_by_role("button", name="Keep mine")).to_have_count(2)
    assert session.files() == STARTER | {"a.txt": b"a", "app.py": edited(l3="my three", l18="my eighteen").encode()}
    conflict.get_by_role("button", name="Keep mine").first.press("Enter")
    conflict.get_by_role("button", name="Use this result").click()
    has(session, "app.py", edited(l3="my three", l10="their ten", l18="their eighteen"))
    card.get_by_role("button", name="Undo all").click()
    has(session, "app.py", edited(l3="my three", l18="my eighteen"))


def test_the_operator_drops_one_file_of_a_draft_and_edits_another(session, study, visit):
    session.set(backend=coder, level="review", edits="apply", activity="full")
    operator = visit(session.link("operator"), **WIDE)
    session.send(writing(a__txt="a", b__txt="b", app__py=edited(l3="three")))
    operator.button("Drop b.txt").click()
    operator.button("Open a.txt").click()
    Files(operator).append("a.txt", "nd more")
    operator.box.press("Enter")
    has(session, "a.txt", "and more")
    assert (session.files()["app.py"].decode(), "b.txt" in session.files()) == (edited(l3="three"), False)
    assert study.turns().decision.tolist() == ["edited"]
    assert [card["subject"] for card in study.turns().cards[0]] == ["a.txt", "app.py"]


def test_a_phone_shows_the_chat_or_the_code_and_an_ended_session_is_read_only(session, visit):
    assistant = visit(session.link(), viewport={"width": 320, "height": 640}, has_touch=True, is_mobile=True)
    session.reply("Done", files={"app.py": edited(l3="three")})
    change_card(assistant).get_by_role("button", name="Accept").tap()
    assistant.button("Open app.py").tap()
    editor = Files(assistant).editor("app.py")
    expect(editor).to_contain_text("three")
    assert assistant.page.evaluate("document.documentElement.scrollWidth") == 320
    assert assistant.violations() == []
    session.end()
    expect(editor).to_have_attribute("aria-readonly", "true")
    session.withdraw()
    expect(editor).to_have_count(0)
    assert "app.py" not in assistant.page.evaluate("JSON.stringify([sessionStorage, localStorage])")


@pytest.mark.isolation
def test_a_wizard_plays_a_prepared_change_and_turns_a_trial_into_a_card(session, folder, visit):
    script = """
    reply = "Done."
    plan = ["Look", "Test"]
    actions = [{read = "app.py"}, {command = "make", output = "built", ask = true}]
    """
    write(folder, {"changes/three/app.py": edited(l3="three"), "changes/three.toml": script})
    session.set(prepared="changes", activity="full", permissions={"ask": "participant"})
    assistant, operator = visit(session.link(), **WIDE), visit(session.link("operator"), **WIDE)
    assistant.say("Please")
    operator.shows("answers #1")
    operator.root.get_by_label("Prepared change").select_option("three")
    for step in ("Show the plan", "Show read: app.py", "Ask: make"):
        operator.offers("Alt+G", step)
        operator.press("Alt+g")
    expect(operator.button("Waiting for their answer")).to_be_disabled()
    assistant.button("Allow").click()
    operator.button("Show command: make").click()
    operator.press("Alt+l")
    operator.root.get_by_label("Command to try").fill("grep three app.py")
    operator.press("Enter")
    operator.button("Show as a card").click(timeout=60_000)
    assistant.shows("grep three app.py")
    operator.box.press("Enter")
    expect(change_card(assistant)).to_contain_text("three")
    (turn,) = session.turns().itertuples()
    assert [(card["subject"], card["output"]) for card in turn.cards] == [
        ("app.py", ""),
        ("make", "built"),
        ("grep three app.py", "three"),
    ]
    assert ([step["done"] for step in turn.plan], turn.reply, turn.decision) == ([True, True], "Done.", "canned")


def test_prepared_changes_add_to_hand_edits_and_outlast_a_reload_and_an_interruption(session, folder, visit):
    for name, line in (("three", "l3"), ("nine", "l9"), ("twelve", "l12")):
        script = f'reply = "Did {name}."\nactions = [{{read = "{name}.py"}}]'
        write(folder, {f"changes/{name}/app.py": edited(**{line: name}), f"changes/{name}.toml": script})
    session.set(prepared="changes", activity="full", edits="apply")
    operator = visit(session.link("operator"), **WIDE)

    def choose(name):
        operator.root.get_by_label("Prepared change").select_option(name)
        operator.offers("Alt+G", f"Show read: {name}.py")

    turn = session.send("Please")
    operator.shows("answers #1")
    choose("twelve")
    turn.redirect("No, the others")
    operator.shows("#1 was closed")
    choose("three")
    operator.press("Alt+l")
    files = Files(operator)
    files.replace(files.open("app.py"), edited(l3="three", l15="by hand"))
    choose("nine")
    operator.page.reload()
    operator.offers("Alt+G", "Show read: nine.py")
    operator.box.press("Enter")
    has(session, "app.py", edited(l3="three", l9="nine", l15="by hand"))
    assert session.turns().reply.iloc[-1] == "Did three.\n\nDid nine."


def test_submit_says_that_a_waiting_change_will_be_left_out(folder, study, visit):
    write(folder, {"app/a.py": "1", "study.toml": '[tasks.one]\nprompt = "Go"\nproject = "app"'})
    session = study.session("P01")
    turn = session.send("Please")
    session.reply("Done", files={"a.py": "2"})
    assistant = visit(session.link(), **WIDE)
    assistant.button("Submit").click()
    assistant.shows("as it is now? A suggested change is still waiting")
    turn.accept()
    assistant.shows("as it is now? You cannot come back")
