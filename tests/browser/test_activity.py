"""Plans, cards and the participant's Allow and Deny, in both panels."""

from playwright.sync_api import expect

from tests.designs import write

FULL = {"activity": "full", "permissions": {"ask": "participant"}}


def actions(panel):
    return panel.log.get_by_role("list", name="Actions").get_by_role("listitem")


def steps(panel):
    return panel.log.get_by_role("list", name="Plan").get_by_role("listitem")


def test_a_wizard_plans_asks_and_shows_cards_by_keyboard_alone(both, visit, study):
    session, chat, desk = both(**FULL)
    phone = visit(session.link(), viewport={"width": 320, "height": 600}, has_touch=True)
    chat.say("Why do the tests fail?")
    expect(desk.prompts).to_have_count(1)
    desk.press("Alt+w")
    expect(desk.root.get_by_role("textbox", name="Plan")).to_be_focused()
    desk.page.keyboard.type("Read the code")
    desk.press("Shift+Enter")
    desk.page.keyboard.type("Run the tests\n")
    expect(steps(chat)).to_have_text(["Read the code", "Run the tests"])
    desk.offers("Alt+O", "Tick off")
    desk.press("Alt+o")
    expect(steps(chat)).to_have_text(["Read the code, done", "Run the tests"])
    expect(desk.button("Tick 1")).to_have_count(0)

    desk.press("Tab", "Tab", "Tab")
    desk.page.keyboard.type("pytest <tests>")
    desk.press("Alt+y")
    desk.shows("P01 is asked to allow")
    chat.page.reload()
    expect(chat.button("Deny")).to_be_visible()
    assert chat.violations() == [] == desk.violations()
    phone.button("Allow").tap()
    expect(chat.button("Allow")).to_have_count(0)
    expect(actions(desk)).to_contain_text("Allowed")
    desk.press("Tab")
    desk.page.keyboard.type("1 failed\n")
    expect(actions(chat)).to_have_text(["Ran pytest <tests>Allowed1 failed"])
    expect(desk.root.get_by_role("textbox", name="Command")).to_be_focused()

    chat.box.fill("Just explain it")
    chat.button("Interrupt and do this instead").click()
    expect(desk.prompts).to_have_count(2)
    desk.say("The discount is applied twice.")
    expect(chat.replies).to_have_text(["The discount is applied twice."])
    expect(actions(chat)).to_have_count(1)
    assert study.turns().redirected.tolist() == [True, False]
    assert phone.page.evaluate("document.documentElement.scrollWidth") <= 320


def test_at_review_the_operator_passes_a_request_on_and_edits_the_cards(harnesses, both, folder):
    write(folder, {"shop/cart.py": "total = 1\n"})
    backend = {"kind": "pi", "model": "rehearsal", "runs_in": "sandbox"}
    _, chat, desk = both(backend=backend, level="review", workspace="shop", **FULL)
    chat.say("[[shell cat cart.py]]")
    desk.offers("Alt+Y", "Ask P01", timeout=90_000)
    expect(actions(chat)).to_have_count(0)
    desk.press("Alt+y")
    chat.button("Allow").click()
    expect(desk.draft.get_by_role("list", name="Actions")).to_contain_text("total = 1", timeout=30_000)
    expect(chat.log).not_to_contain_text("total")
    desk.button("Edit").click()
    desk.root.get_by_role("textbox", name="Output").fill("total = 5")
    assert desk.violations() == []
    desk.say("Here it is.")
    expect(actions(chat)).to_have_text(["Ran cat cart.pyAllowedtotal = 5"])

    chat.say('[[tool read {"path": "cart.py"}]]')
    desk.button("Edit").click()
    desk.button("Remove the card").click()
    desk.say("Nothing to see.")
    expect(chat.replies).to_have_text(["Here it is.", "Nothing to see."])
    expect(actions(chat)).to_have_count(1)
