"""Real harnesses, an API model and a function do the same work, and the participant is sent the same."""

import re

import pytest

from oz_jupyter import OzError
from oz_jupyter.backends.rehearsal.editing import ScriptedCall, shell_call
from oz_jupyter.backends.rehearsal.script import Answer
from tests.designs import write
from tests.processes import until
from tests.wire import Wire

HARNESSES = ["pi", "claude", "codex"]
STEPS = ["Fix the total", "Run the tests"]
# Codex reads the two streams apart, and so in either order.
COMMAND = "exec 2>&1; cat cart.py; pwd; echo $HOME; nosuch"
OUTPUT = "total = 2\n.\n…\nsh: nosuch: command not found"
EDITS = {
    "pi": {"path": "cart.py", "edits": [{"oldText": "1", "newText": "2"}]},
    "claude": {"file_path": "cart.py", "old_string": "1", "new_string": "2"},
    "codex": {"path": "cart.py", "old": "1", "new": "2"},
}
EDITS["api"] = EDITS["codex"]


def plan(done):
    return {
        "plan": [{"step": text, "status": "completed" if at < done else "pending"} for at, text in enumerate(STEPS)]
    }


def script(kind, command=COMMAND):
    """A model that plans, reads, edits and runs a command, in its backend's own words."""
    path, suffix = "file_path" if kind == "claude" else "path", "_file" * (kind == "api")
    calls = [("update_plan", plan(0)), (f"read{suffix}", {path: "cart.py"}), (f"edit{suffix}", EDITS[kind])]
    calls += [("update_plan", plan(1)), *([("shell", command)] if command else []), ("update_plan", plan(2))]
    left = iter(calls)

    def answer(request):
        name, arguments = next(left, (None, None))
        if name is None:
            return "It is fixed."
        return Answer(
            call=shell_call(command, request.offered)
            if name == "shell"
            else ScriptedCall(request.offered(name), arguments)
        )

    return answer


@pytest.fixture
def start(study, folder, model):
    write(folder, {"shop/cart.py": "total = 1\n"})

    def start(kind, participant="P01", **settings):
        backend = {"kind": kind, "model": "scripted", "url": model.url, "runs_in": "sandbox"}
        defaults = {"workspace": "shop", "activity": "full", "permissions": {"ask": "participant"}}
        return study.session(participant, **{"backend": backend} | defaults | settings)

    return start


def cards(frame):
    return [card for message in frame.get("messages", ()) for card in message["cards"]]


def asking(frame):
    return next((card["request"] for card in cards(frame) if card["request"]), None)


@pytest.mark.parametrize("kind", HARNESSES)
def test_a_harness_and_a_wizard_give_the_participant_the_same_frames(harnesses, model, study, start, kind):
    model.script, paced = script(kind), {"pacing": {"wait_s": 0.5, "speed": 100}}

    def wizard_asks(session):
        turn = session.turn(1)
        turn.show_plan(STEPS)
        turn.show_card("read", "cart.py")
        turn.show_card("edit", "cart.py")
        turn.tick()
        return turn, turn.ask_permission(COMMAND)

    def frames(session, by_hand):
        with Wire.of(session.link()) as wire:
            wire.ask("send", text="Fix it", id="send")
            turn, request = wizard_asks(session) if by_hand else (None, None)
            wire.ask("answer request", request=asking(wire.until(asking)), allow=True, id="answer")
            if by_hand:
                assert request.wait(30)
                turn.show_card("command", COMMAND, OUTPUT, status="error")
                turn.tick()
                session.reply("It is fixed.")
            wire.until(lambda frame: frame.get("messages") and not frame["working"])
            return [re.sub(r'"request":"\w+"', "", raw) for raw in wire.raw]

    assert frames(start(kind, **paced), False) == frames(start(kind, "P02", backend="human", **paced), True)
    calls = study.tool_calls().query("tool != 'plan'")
    assert calls[["tool", "input"]].values.tolist() == [
        ["read", {"path": "cart.py"}],
        ["edit", {"path": "cart.py", "edits": [{"old": "1", "new": "2"}]}],
        ["shell", {"command": COMMAND}],
    ]
    assert calls.native_tool.iloc[0] == ("Read" if kind == "claude" else "read")
    requests = study.permissions()
    assert requests[["actor", "tool", "outcome", "by"]].values.tolist() == [
        [actor, "shell", "allowed", "participant"] for actor in ("backend", "operator")
    ]
    assert (requests.decision_s > 0).all() and (requests.shown_at >= requests.asked_at).all()


@pytest.mark.parametrize("kind", HARNESSES)
def test_deny_wins_a_denial_runs_nothing_and_an_interrupted_agent_is_told(harnesses, model, study, start, kind):
    session = start(kind, permissions={"ask": "participant", "deny": ["shell(rm *)"]})
    session.send("[[shell rm cart.py]]").wait_reply(90)
    denied = session.send("[[shell touch made]]")
    denied.wait_permission(60).deny()
    denied.wait_reply(60)
    turn = session.send("[[shell ls; sleep 100]]")
    turn.wait_permission(60).allow()
    listing = turn.redirect("[[shell ls]]")
    listing.wait_permission(60).allow()
    listing.wait_reply(60)
    shown = [
        [(card["status"], card["permission"], card["output"]) for card in each] for each in study.turns().cards[1:]
    ]
    assert study.turns().cards[0] is None
    assert shown == [[("stopped", "denied", "")], [("stopped", "allowed", "")], [("ok", "allowed", "cart.py")]]
    assert any("stopped the work" in text and "sleep 100" in text for each in model.requests for text in each.texts)


@pytest.mark.full
def test_what_would_touch_this_computer_goes_to_the_operator(harnesses, model, study, start, tmp_path):
    (outside := tmp_path / "outside.txt").write_text("private")
    backend = {"kind": "pi", "model": "scripted", "url": model.url}
    session = start("pi", backend=backend, permissions={"ask": "participant", "deny": ["shell"]})
    turn = session.send(f'[[tool read {{"path": "{outside}"}}]]')
    request = turn.wait_permission(90)
    with pytest.raises(OzError, match="only about what is isolated"):
        request.pass_on()
    request.deny()
    turn.wait_reply(60)
    assert request.decider == "operator" and study.turns().cards[0] is None


@pytest.mark.full
def test_the_participants_time_does_not_count_against_the_deadline(harnesses, model, study, start):
    turn = start("pi", deadline_s=4, permissions={"ask": "participant", "wait_s": 6}).send("[[shell ls]]")
    assert turn.wait_permission(90).wait(30) is False
    assert "denied" in turn.wait_reply(30)
    assert study.permissions().outcome.tolist() == ["no answer"] and study.permissions().decision_s.isna().all()


@pytest.mark.parametrize("kind", ["api", "function"])
def test_a_backend_that_is_no_harness_has_the_same_plan_and_cards(model, study, folder, kind):
    def function(text, tools):
        tools["update_plan"](**plan(0))
        tools["read_file"](path="cart.py")
        tools["edit_file"](**EDITS["api"])
        tools["update_plan"](**plan(2))
        return "It is fixed."

    write(folder, {"shop/cart.py": "total = 1\n"})
    model.script = script("api", command=None)
    backend = function if kind == "function" else {"kind": "openai", "model": "scripted", "url": model.url}
    session = study.session("P01", backend=backend, project="shop", activity="full", level="review")
    turn = session.send("Fix it")
    turn.wait_draft(60)
    assert study.turns().cards[0] is None
    turn.approve()
    until(lambda: study.turns().cards[0])
    row = study.turns().iloc[0]
    assert [(card["kind"], card["subject"]) for card in row.cards] == [("read", "cart.py"), ("edit", "cart.py")]
    assert row.plan == [{"text": text, "done": True} for text in STEPS] and row.decision == "approved"


def test_the_replay_and_the_method_section_tell_of_the_work(study, folder):
    session = study.session("P01", activity="full", permissions={"ask": "participant"})
    turn = session.send("Fix it")
    turn.show_plan(["Look <here>"], done=1)
    turn.ask_permission("rm -r build").deny()
    turn.show_card("command", "pytest", "3 passed")
    turn.redirect("Just explain")
    session.reply("It is so.")
    front = session.replay(2).children[1].value.partition("Backstage")[0]
    assert all(words in front for words in ("☑", "Look &lt;here&gt;", "command · denied", "3 passed"))
    method = study.report(folder / "report.html").method.read_text()
    assert "Participants saw the assistant's plan and a card for each of its actions" in method
    assert "they allowed 0, denied 1 and left 0 unanswered. 1 turn was interrupted" in method
