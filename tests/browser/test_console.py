"""What makes one operator fast: keys, canned replies, veto, undo, and the checks on what they send, on a slow link."""

import re
import threading

import pytest
from playwright.sync_api import expect

from tests.browser.test_operator import REVIEW, rows

CANNED = {
    "greet": "Hello! What are you working on?",
    "plot": "Call `plot()` on the column.",
    "sort": "Sorting by {column} is one line:\n\n```python\ndf.sort_values({{key}}, **{more})\n```",
    "dates": "Parse the dates first.",
}
COUNT_KEYS = "window.keys = 0; addEventListener('keydown', () => keys++, true)"

pytestmark = pytest.mark.parametrize("round_trip_s", [0.2])


def test_approving_takes_one_key_and_a_canned_reply_at_most_four(both):
    session, chat, desk = both(**REVIEW, canned=CANNED)
    chat.say("[[say a draft]]")
    desk.offers("Enter", "Approve")
    desk.page.evaluate(COUNT_KEYS)
    desk.press("Enter")
    expect(chat.replies).to_have_text(["a draft"])
    assert desk.page.evaluate("keys") == 1

    chat.say("Why are my dates not parsed?")
    desk.offers("Enter", "Approve")
    desk.press("/")
    expect(desk.canned.first).to_contain_text("Parse the dates")
    assert desk.violations() == []
    desk.press("Enter", "Enter")
    expect(chat.replies.last).to_have_text("Parse the dates first.")
    assert desk.page.evaluate("keys") == 1 + 3

    desk.press("/")
    expect(desk.canned).to_contain_text(["dates", "greet", "plot", "sort"])
    desk.press("3", "Enter")
    expect(chat.replies.last).to_have_text("Call plot() on the column.")
    assert desk.page.evaluate("keys") == 1 + 3 + 3
    assert rows(session, "decision") == [["approved"], ["canned"], ["canned"]]


def test_a_second_enter_or_one_that_ends_a_composition_approves_nothing(both):
    session, _, desk = both(**REVIEW)
    for word in ("one", "two"):
        session.send(f"[[say {word}]]")
    desk.shows("Outdated: P01 has since sent #2")
    desk.offers("Enter", "Approve")
    desk.box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    desk.page.keyboard.down("Enter")
    expect(desk.draft).to_contain_text("two")
    desk.offers("Enter", "Approve")
    desk.page.keyboard.down("Enter")
    desk.page.keyboard.up("Enter")

    # An Enter in the very moment that the next draft is drawn.
    desk.box.evaluate("""box => new MutationObserver((_, observer) => {
        if (!document.querySelector('.op-draft')?.textContent.match(/attempt 2.*Approve/s)) return;
        observer.disconnect();
        box.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter', bubbles: true}));
    }).observe(document.body, {childList: true, subtree: true})""")
    desk.press("Alt+r")
    expect(desk.draft).to_contain_text("attempt 2")
    desk.offers("Enter", "Approve")
    assert rows(session, "status") == [["answered"], ["open"]]
    desk.press("F1")
    expect(desk.root.get_by_role("region", name="Keys")).to_contain_text("Reject it")
    assert desk.violations() == []


def test_an_edit_of_a_draft_that_repeats_shown_text_goes_out_as_previewed(both):
    seen = threading.Event()

    def backend(text):
        if seen.is_set():
            yield "Then sort it by date."
        else:
            yield "Load it.\n\nThen so"
            seen.wait(30)
            raise RuntimeError("cut short")

    session, chat, desk = both(backend=backend, level="auto", leak_check=False)
    chat.say("help")
    expect(chat.replies).to_contain_text("Then so")
    seen.set()
    desk.shows("Needs rescue")
    session.set(level="review")
    desk.button("Try again").click()
    expect(desk.draft).to_contain_text("Then sort it by date.")
    desk.button("Edit").click()
    desk.root.get_by_role("textbox", name="Reply").fill("me plots.")
    desk.press("Alt+p")
    previewed = desk.root.get_by_role("region", name="Preview").locator(".cx-prose").inner_html()
    desk.press("Enter")
    expect(chat.replies).to_contain_text("Then some plots.")
    assert chat.replies.inner_html() == previewed


def test_slots_are_filled_by_tab_and_a_good_reply_is_saved(both):
    session, chat, desk = both(canned=CANNED)
    keyboard = desk.page.keyboard
    chat.say("help")
    desk.shows("answers #1")
    keyboard.type("/sortng\n")
    keyboard.type("date\n")
    expect(desk.root.get_by_role("alert")).to_contain_text("fill in {{key}}")
    keyboard.type('"date"')
    desk.press("Alt+p")
    previewed = desk.root.get_by_role("region", name="Preview").locator(".cx-prose").inner_html()
    desk.press("Enter")
    expect(chat.replies).to_contain_text('df.sort_values("date", **{more})')
    assert chat.replies.inner_html() == previewed

    desk.press("/")
    keyboard.type("sort\n")
    desk.shows("fill in {column}")
    desk.press("Tab")
    assert desk.box.evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)") == "{{key}}"
    desk.box.fill("")
    keyboard.type("/usr/zzz\n")
    desk.shows("No canned reply has that")
    desk.press("Escape", "Enter")
    expect(desk.replies.last).to_have_text("/usr/zzz")
    desk.press("Alt+s")
    desk.shows("saved as canned")
    desk.press("/")
    expect(desk.canned).to_have_count(5)
    assert rows(session, "decision") == [["canned"], ["written"]]


def test_a_study_can_allow_only_canned_replies_and_keeps_its_rules_in_view(both):
    session, chat, desk = both(canned=CANNED, canned_only=True, guidelines=["Never joke.", "Be brief."])
    expect(desk.root.get_by_role("region", name="Wizard rules")).to_contain_text("Never joke.")
    desk.shows("canned replies only")
    chat.say("How do I plot it?")
    expect(desk.canned.first).to_contain_text("plot()")
    desk.say("xyzzy")
    desk.shows("No canned reply has that")
    desk.press("Escape", "1")
    desk.page.keyboard.type(" Ha!\n")
    expect(desk.root.get_by_role("alert")).to_contain_text("only its canned replies")
    desk.press("Escape", "Enter", "Enter")
    expect(chat.replies).to_have_text(["Call plot() on the column."])
    assert rows(session, "decision") == [["canned"]]


def test_a_few_words_are_written_out_and_an_edit_shows_its_difference(both):
    def writer(text):
        return "A full answer."

    session, chat, desk = both(backend=writer, level="shadow")
    session.send("help")
    desk.shows("Needs a reply")
    desk.box.fill("use groupby")
    expect(desk.draft).to_have_count(0)
    desk.press("Alt+x")
    expect(desk.draft).to_contain_text("From your words: use groupby")
    desk.offers("ArrowUp", "Edit")
    desk.press("ArrowUp")
    desk.page.keyboard.type(" More.")
    expect(desk.draft.locator("del, ins")).to_have_text(["A full answer.", "A full answer. More."])
    desk.press("Enter")
    expect(chat.replies).to_have_text(["A full answer. More."])


def test_at_veto_any_step_in_stops_the_clock_and_an_unopposed_draft_goes(both, logged):
    session, chat, desk = both(backend="rehearsal", level="veto", veto_s=600)
    for number, key in enumerate(("Escape", "x", "ArrowUp")):
        chat.say(f"[[say draft {number}]]")
        expect(desk.draft).to_contain_text(re.compile(r"Goes out in (10:00|9:\d\d)"))
        desk.press(key)
        expect(desk.draft).not_to_contain_text("Goes out in")
        if key == "Escape":
            desk.shows("The clock is stopped")
            desk.offers("Enter", "Approve")
        desk.press("Enter")
        expect(chat.replies).to_have_count(number + 1)
    assert len(logged("turn.halted")) == 3
    session.set(veto_s=0.1)
    desk.press("Alt+u")
    desk.shows("Paused")
    chat.say("[[say held]]")
    desk.offers("Enter", "Approve")
    desk.press("Alt+u")
    expect(chat.replies.last).to_have_text("held")
    assert rows(session, "decision") == [["approved"], ["replaced"], ["approved"], ["unopposed"]]


def test_undo_puts_the_words_back_and_the_participant_sees_only_a_holding_message(both):
    session, chat, desk = both(**REVIEW, undo_s=60, pacing={"holding": ["One moment, please."]})
    chat.say("[[say a draft]]")
    chat.shows("One moment, please.")
    desk.offers("Enter", "Approve")
    desk.press("Enter")
    desk.shows("#1 on its way, in")
    assert desk.violations() == []
    desk.press("Alt+z")
    expect(desk.box).to_have_value("a draft")
    desk.button("Discard changes").click()
    desk.say("too hasty")
    desk.offers("Alt+Z", "Undo")
    desk.press("Alt+z")
    expect(desk.box).to_have_value("too hasty")
    expect(chat.replies).to_have_count(0)
    session.set(undo_s=0)
    desk.say("considered")
    expect(chat.replies).to_have_text(["considered"])


def test_a_leak_needs_a_second_word_and_a_planned_fault_is_ticked(both, logged):
    session, chat, desk = both(backend="rehearsal", leak_check=True)
    chat.say("[[say I am Claude]]")
    expect(desk.draft.get_by_role("alert")).to_contain_text("says who wrote it")
    expect(desk.button("Approve anyway")).to_have_attribute("aria-keyshortcuts", "Control+Enter")
    desk.say("I am Codex")
    desk.shows("Send it again if that is meant")
    expect(desk.box).to_have_value("I am Codex")
    expect(chat.replies).to_have_count(0)
    desk.button("Send anyway").click()
    expect(chat.replies).to_have_text(["I am Codex"])

    session.set(level="manual", faults=[{"kind": "refusal", "turns": [2, 3]}])
    for count, keys in ((2, []), (3, ["Alt+f"])):
        chat.say("Please help")
        desk.shows("Politely decline")
        desk.press(*keys)
        desk.say("No.")
        expect(chat.replies).to_have_count(count)
        assert len(logged("fault.delivered")) == len(keys)


def test_a_double_enter_sends_neither_the_next_draft_nor_text_that_was_put_back(both):
    session, chat, desk = both(**REVIEW)
    # Stopped, so that every Enter comes hard on the last.
    desk.page.evaluate("() => { performance.now = () => 1e9 }")
    session.send("[[say one]]")
    desk.offers("Enter", "Approve")
    desk.box.fill("mine")
    desk.button("Edit").click()
    desk.page.keyboard.type("!\n\n")
    expect(desk.box).to_have_value("mine")
    desk.box.fill("")
    for word in ("two", "three"):
        session.send(f"[[say {word}]]")
    desk.offers("Enter", "Approve")
    desk.press("Control+Enter")
    expect(desk.draft).to_contain_text("three")
    desk.offers("Enter", "Approve")
    desk.press("Control+Enter")
    desk.say("last")
    expect(chat.replies).to_have_text(["one!", "two", "last"])


def test_neither_a_search_typed_over_a_reply_nor_a_note_returned_to_is_sent(both, logged):
    session, chat, desk = both(**REVIEW, canned=CANNED)
    keyboard = desk.page.keyboard
    session.send("[[say a draft]]")
    desk.offers("Enter", "Approve")
    desk.press("Alt+b")
    keyboard.type("too ")
    desk.box.click()
    desk.press("Alt+b")
    keyboard.type("long\n")
    expect(desk.draft).to_contain_text("attempt 2")
    assert logged("draft.rejected", "note") == ["too long"]
    desk.press("/", "1", "Control+a")
    keyboard.type("/dates\n\n")
    expect(chat.replies).to_have_text(["Parse the dates first."])


def test_the_fault_tick_follows_what_is_really_sent(both):
    bugs = [{"kind": "bug", "turns": [1, 2, 3, 4]}]
    session, chat, operator = both(backend=lambda text, note: "A bug.", level="review", faults=bugs)
    tick = operator.root.get_by_label("What I send has this fault")
    for number, keys in enumerate([[], ["Alt+f"]], 1):
        session.send("Please")
        expect(tick).to_be_checked()
        operator.offers("ArrowUp", "Edit")
        operator.press("ArrowUp")
        operator.box.fill("Something else.")
        expect(tick).not_to_be_checked()
        operator.press(*keys, "Enter")
        expect(chat.replies).to_have_count(number)
    session.set(level="manual")
    session.send("three"), session.send("four"), session.send("five")
    operator.button("All 3 at once").click()
    operator.shows("Planned bug for #3")
    tick.check()
    operator.say("One reply.")
    expect(chat.replies).to_have_count(3)
    assert session.turns().fault_delivered.tolist() == [False, True, True, True, False]
