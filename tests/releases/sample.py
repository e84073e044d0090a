"""Writes this version's pins: the manual's names, and a model-written study with every kind of event."""

import json
import os
import secrets
import shutil
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from unittest.mock import patch

import oz_jupyter as oz
from oz_jupyter.conformance.rig import scripted_model
from oz_jupyter.features.registry import FEATURES
from tests.designs import write
from tests.features.attachments.files import picture
from tests.features.endpoint.products import Chat, OpenRequest, body_of, post
from tests.features.speech.audio import WEBM, Talker, audio_api
from tests.features.training.trainee import Trainee, board_link
from tests.harness_fixtures import INSTALLED
from tests.processes import until
from tests.releases.frames import FRAMES, rows
from tests.releases.surface import shown_in_manual
from tests.wire import Wire

FILES = {
    "study.toml": """seed = 7

[assistant]
backend = "rehearsal"
context = "notebook"
record = true
completions = true
tools = "tools.py"

[conditions.reviewed]
level = "review"

[tasks.double]
prompt = "Write double(x)."
code = "def double(x): ..."
tests = "test_double.py"

[forms.trust]
points = 7
items.rely = "I could rely on it."
scales.trust = {items = ["rely"]}
items.check = {text = "Choose 2.", right = 2, required = false}
retries = 1
if_wrong = "fail"

[design]
within = ["reviewed"]
consent = "May we record this session?"
after_block = ["trust"]
debrief = "A person checked the replies."
""",
    "test_double.py": "def test_two():\n    assert double(2) == 4\n",
    "tools.py": 'def stock(item: str) -> int:\n    """How many there are."""\n    return 3\n',
    "drills/short.toml": '[[turns]]\nsay = "Are you open today?"\nreference = "Until five."\n',
    "talk.csv": (
        "session,task,speaker,text\n007,way,user,Où est la gare ?\n007,way,note,A pause.\n"
        "007,way,assistant,À gauche 👈\n"
    ),
    "canned.csv": "name,reply\nhello,Hello there.\n",
    "drills/code.toml": """[[turns]]
say = "Write double(x)."
faulty = "```python\\ndef double(x): return x\\n```"
why = "It returns x."
check = "def test_two(): assert double(2) == 4"
""",
    "app/main.py": 'print("Hello")\n',
    "changes/greet/main.py": 'print("Hello, world")\n',
    "ui.js": "export default { render() {} };\n",
}
TELEMETRY = [
    {"type": "snapshot", "cells": [{"id": "c1", "source": "x = 1"}]},
    {"type": "edit", "cell": "c1", "start": 4, "end": 5, "text": "2", "by": "typing"},
    {"type": "cells", "by": "typing", "order": ["c1", "c2"], "added": [{"id": "c2", "source": "y"}]},
    {"type": "select", "cell": "c2"},
    {"type": "run", "by": "typing", "cell": "c2", "source": "y"},
    {"type": "fail", "cell": "c2", "error": "NameError"},
    {"type": "run", "by": "typing", "cell": "c1", "source": "x = 2"},
    {"type": "finish", "cell": "c1"},
    {"type": "copy", "place": "notebook", "text": "x"},
    {"type": "paste", "place": "chat", "text": "x"},
    {"type": "focus", "place": "away"},
    {"type": "idle", "idle": True},
]
SEEN = {"client_time": "2026-01-01T12:00:00Z", "view": "a1"}


def ask(wire, type, **fields):
    answer = wire.ask(type, **fields)
    assert answer["type"] == "ack", answer


def tell(wire, type, **fields):
    wire.socket.send(json.dumps({"type": type, **fields}))


def logged(study, kind):
    """Wait for an event of this kind, and return the first one's data."""
    return until(
        lambda: study.events(include=["practice"]).query("kind == @kind", local_dict={"kind": kind}).data.tolist()
    )[0]


def begin(study, name):
    session = study.session(name)
    session.proceed()
    return session


def whole_procedure(session):
    with Wire.of(session.link()) as page:
        ask(page, "proceed", page=None, action="start")
        ask(page, "track", items=[each | SEEN for each in TELEMETRY])
        ask(page, "tell", text="May I take a break?")
        session.direct("pause", reason="A break.")
        session.direct("resume")
        session.set(level="auto")
        ask(page, "complete", cell="c1", prefix="[[say 2 * x]]", suffix="")
        page.until(lambda frame: frame.get("completion"))
    session.set(level="review")
    turn = session.send('[[tool stock {"item": "pens"}]]')
    turn.wait_permission(30).allow()
    turn.wait_draft(30)
    turn.approve("Three pens.")
    turn = session.send("[[say Use a loop.]]")
    for decide in (lambda: turn.reject("Shorter."), turn.approve):
        turn.wait_draft(30)
        decide()
    session.set(level="auto")
    session.send("[[say Multiply by two.]]", {"slider": 0.5}).wait_reply(30)
    session.send("[[slow 3]]").wait_reply(30)
    session.set(stages=[{"backend": "rehearsal"}, {"backend": "rehearsal", "role": "review"}], pacing={"wait_s": 0.1})
    session.send("[[say Checked twice.]]").wait_reply(30)
    session.set(stages=[], pacing=None, rules=[{"kind": "odd", "pattern": "fail", "level": "auto"}])
    with suppress(oz.OzError):
        session.send("[[fail 400]]").wait_draft(30)
    session.reply("Let me see.")
    session.set(level="manual", rules=[])
    for text in ("Thanks.", "=1+1"):
        session.send(text)
    session.reply("You are welcome.", {"cards": [1, 2]}, merge=True)
    session.log("note", mood="calm")
    session.proceed(code="def double(x): return 2 * x")
    session.proceed({"rely": 6, "check": 1})
    session.proceed({"rely": 6, "check": 2})
    session.proceed()
    careless = session._study.session("P19")
    for answers in ({}, {}, {"check": 1}, {"check": 3}):
        careless.proceed(answers)


def operating(study):
    session = begin(study, "P04")
    session.set(canned="canned.csv", undo_s=60, features=["steps"])
    with Wire.of(session.link("operator")) as operator:
        session.send("[[say Try a list.]]").wait_draft(30)
        ask(operator, "assign", turn=1, to="operator")
        ask(operator, "notify", turn=1, text="Reading your code", percent=50)
        ask(operator, "approve", turn=1)
        ask(operator, "undo", turn=1)
        ask(operator, "expand", turn=1, text="[[say Try a tuple.]]")
        ask(operator, "stop", turn=1)
        ask(operator, "save", text="One moment.")
        ask(operator, "remark", text="They seem lost.", tag="confusion")
        for on in (True, False):
            ask(operator, "pause", on=on)
    session.set(undo_s=0, leak_check=True, level="auto")
    session.send("[[say I am Claude Code.]]")
    logged(study, "draft.flagged")
    session.reply("I am an assistant.")
    session.reply("Anything else?")
    session.set(leak_check=False, stages=[{"backend": "rehearsal", "hold": True}])
    turn = session.send("[[say Held.]]")
    logged(study, "stage.held")
    session.set(backend="rehearsal")
    session.set(stages=[])
    turn.wait_reply(30)
    session.send("[[hang]]")
    session.reply("By hand.")
    session.set(level="auto", faults=[{"kind": "bug", "rate": 1.0, "check": {"command": "false"}}])
    session.send("[[say ```python\nx = 1 / 0\n```]]").wait_reply(30)
    logged(study, "fault.tested")
    session.set(faults=[{"kind": "delay", "rate": 1.0, "seconds": 0.1}])
    session.send("[[say Late.]]").wait_reply(30)
    session.reset()
    session.exclude("A trial of the controls.")
    session.end("abandoned")


def notebook(study):
    session = begin(study, "P05")
    session.set(edits="apply", ui="ui.js", features=["ratings"], permissions={"allow": ["run_cell"]})
    context = {"type": "context", "cells": TELEMETRY[0]["cells"], "active": "c1"}
    with Wire.of(session.link()) as page, Wire.of(session.link("operator")) as operator:
        ask(page, "proceed", page=None, action="start")
        tell(page, "claim", host="panel")
        ask(page, "track", items=[TELEMETRY[0] | SEEN])
        ask(page, "send", text='[[tool edit_cell {"source": "x = 2"}]]', context=context)
        until(lambda: "draft.ready" in study.events().query("session == 'P05'").kind.tolist())
        ask(operator, "approve", turn=1)
        session.set(level="auto")
        ask(page, "send", text='[[tool edit_cell {"source": "x = 3"}]]', context=context)
        [edit] = logged(study, "reply.extended")["parts"]
        ask(page, "track", items=[{"type": "settle", "edit": edit["id"], "status": "applied"} | SEEN])
        until(lambda: session.turns().status.tolist() == ["answered"] * 2)
        ask(operator, "run cell", cell="c1", source="x = 3")
        ask(page, "complete", id="k1", cell="c1", prefix="[[say + 1]]", suffix="")
        page.until(lambda frame: frame.get("completion"))
        shown = [message for frame in page.frames for message in frame.get("messages", ())]
        reply = next(message["id"] for message in shown if message["author"] == "assistant")
        reports = [
            {"type": "display", "message": reply, "whole": True},
            {"type": "rate", "message": reply, "rating": "up"},
            {"type": "completion", "ref": "k1", "status": "accepted"},
            {"type": "fault", "message": "TypeError: x is undefined"},
        ]
        ask(page, "track", items=[report | SEEN for report in reports])
    session.end("abandoned")


def terminal(study):
    session = begin(study, "P06")
    session.set(backend={"kind": "pi", "model": "rehearsal"}, permissions={"operator_links_run_code": True})
    session.send("[[say From a harness.]]").wait_draft(120)
    session.reply("From a harness.")
    with Wire.of(session.link("operator")) as operator:
        tell(operator, "look", session="P06")
        operator.until(lambda frame: frame["type"] == "screen")
        tell(operator, "hold", on=True)
        tell(operator, "press", keys="[[say Backstage.]]")
        tell(operator, "press", keys="\r")
        logged(study, "terminal.answered")
        tell(operator, "press", keys="\x04")
        logged(study, "agent.failed")
    session.end("abandoned")


def project(study):
    session = begin(study, "P10")
    session.set(project="app", prepared="changes", level="manual", activity="full", permissions={"ask": "participant"})
    logged(study, "prepared.loaded")
    session.edit({"notes.md": "My notes"})
    turn = session.send("Greet the world.")
    turn.show_plan(["Read the code", "Change it"])
    turn.show_card("read", "main.py")
    turn.ask_permission("python main.py").allow()
    with Wire.of(session.link()) as page, Wire.of(session.link("operator")) as operator:
        ask(operator, "choose prepared", name="greet")
        session.reply("Done.", files={"main.py": 'print("Hello, world")\n'})
        turn.accept()
        ask(page, "run project", button="run")
    session.set(pacing={"wait_s": 60})
    (turn := session.send("Add a test.")).show_plan(["Write a test"])
    turn.redirect("Add a comment instead.").stop()
    session.set(pacing=None, leak_check=True, level="auto")
    session.set(backend={"kind": "pi", "model": "rehearsal", "runs_in": "sandbox"})
    session.send("[[shell echo I am Claude]]").wait_permission(120)
    logged(study, "permission.flagged")
    session.end("abandoned")


def web_page(study):
    session, site = begin(study, "P12"), "https://my-app.example"
    session.set(embed=site, record="page")
    tool = {"name": "move", "description": "Moves a card.", "schema_text": '{"type": "object"}', "read_only": False}
    with Wire.of(session.link(), embedder=site) as page:
        ask(page, "proceed", page=None, action="start")
        tell(page, "offer page", view="a1", page=None, tools=[tool])
        tell(page, "page state", state={"cards": 3})
        ask(page, "track", items=[{"type": "record page", "take": "a1", "piece": 0, "rrweb": "{}\n"} | SEEN])
        with patch("oz_jupyter.features.telemetry.commands.LONGEST_RECORDING", 3):
            ask(page, "track", items=[{"type": "record page", "take": "a1", "piece": 1, "rrweb": "{}\n"} | SEEN])
        session.send("[[say Three cards.]]").wait_draft(30)
        ask(page, "send", text="And now?", state={"cards": 4})
        session.set(level="auto", pacing={"wait_s": 3600})
        session.reply("Four.", merge=True)
        session.send("[[tool move {}]]")
        logged(study, "page.call_held")
    session.end("abandoned")


def own_product(study):
    session = begin(study, "P13")
    session.set(level="manual")
    endpoint, waiting = session.endpoint(), body_of("Hello", stream=True)
    post(endpoint, body_of("A title, please", model="background"))
    OpenRequest(endpoint, waiting).until("assistant").hang_up()
    until(lambda: study.events().kind.eq("product.left").any())
    retry = OpenRequest(endpoint, waiting).until("assistant")
    session.reply("Hello.")
    retry.rest()
    product = Chat(endpoint).say("Is it warm in Oslo?")
    session.wait_turn(30).call_tool("weather", {"city": "Oslo"})
    product.hear()
    product.give("3 degrees")
    session.wait_turn(30)
    session.reply("No.")
    product.hear()
    session.end("abandoned")


def models(study):
    session = begin(study, "P11")
    with scripted_model() as model:
        session.set(backend={"kind": "openai", "model": "o3", "url": model.url, "options": {"temperature": 0}})
        session.send("[[say From an API.]]").wait_draft(60)
    logged(study, "options.dropped")
    session.end("abandoned")


def examples_and_promotion(study):
    gone, kept = begin(study, "P02"), begin(study, "P07")
    for session in (gone, kept):
        session.set(examples="study", promote={"threshold": 0.3}, rules=[{"kind": "greeting", "pattern": "Hello"}])
    gone.send("Erase this.").wait_draft(30)
    gone.reply("It will be erased.")
    for _ in range(2):
        (turn := kept.send("[[say Hello.]]")).wait_draft(30)
        turn.approve()
    study.promote("greeting")
    gone.withdraw()
    kept.end("abandoned")


def training(study):
    trainee = Trainee(study.drill("T01", "short", speed=10_000))
    trainee.play(lambda prompt, draft: "Until five.")
    ask(trainee.page, "dispute", session=trainee.session, turn=1, text="I was in time.")
    with closing(Trainee(study.drill("T06", "code", speed=10_000))) as coder:
        coder.play(lambda prompt, draft: "```python\ndef double(x): return x + x\n```")
    logged(study, "mark.checked")
    classroom = study.classroom(["T01", "T02", "T03", "T04"], agents=1)
    with Wire.of(board_link(study), board=True) as board:
        ask(board, "regrade", session=trainee.session, turn=1, right=True, note="Agreed.")
        study.drill("T05", "short")
        ask(board, "manage", action="reset", text="T05")
        classroom.next_round("Ask the way.", backend={"kind": "pi", "model": "rehearsal"}, level="review")
        for link in classroom.seats().query("role == 'participant'").link:
            with closing(Trainee(link)) as student, student.open_part() as chat:
                ask(chat, "send", text="[[hang]]")
        logged(study, "agent.waiting")
        classroom.next_round("Ask the time.")
        for action in ("pause", "resume"):
            ask(board, "manage", action=action)
        ask(board, "manage", action="broadcast", text="Five more minutes.")
    trainee.close()


def attachments(study):
    (session := begin(study, "P20")).set(features=["attachments"], level="auto")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "plot.png").write_bytes(picture())
        asked = '[[tool attach_file {"name": "rows.csv", "text": "a,b"}]]'
        session.send(asked, attachments=[Path(scratch, "plot.png")]).wait_reply(30)


def speech(study):
    with audio_api() as server:
        voice = {"voice": {"url": server.url, "model": "tts-1", "name": "alloy"}}
        session = begin(study, "P21")
        session.set(features=["voice"], speech=server.transcriber | voice, record={"audio": True}, level="auto")
        with Talker.of(session.link()) as page:
            ask(page, "proceed", page=None, action="start")
            ask(page, "device", source="audio", state="on")
            page.speak(WEBM + b"[[say Seven minutes.]]")
            session.turn(1).wait_reply(30)
            reply = page.messages()[-1]["id"]
            ask(page, "get speech", message=reply, piece=0)
            ask(page, "playback", message=reply, playback="started")
            page.record("a", 0, WEBM + b"I wonder how long.", 2, page=page.first["profile"]["step"], last=True)
            session.end("abandoned")
            page.keep_unsent(WEBM + b"And for a", page.first["profile"]["step"])
        coding = study.coding("model", ["plan", "doubt"], study.transcribe(), scheme="talk")
        coding._answer({"view": 1, "at": 0, "label": "doubt"})


def before_restart(study, folder):
    whole_procedure(first := begin(study, "P01"))
    study.grade()
    first.label(1, "stock", coder="model")
    study.rerun("rehearsal", first.turns().iloc[1:2])
    study.import_log(folder / "talk.csv", "transcript")
    for part in (
        operating,
        notebook,
        terminal,
        project,
        web_page,
        own_product,
        attachments,
        speech,
        models,
        examples_and_promotion,
        training,
    ):
        part(study)
    (unfinished := begin(study, "P03")).send("[[say Still waiting.]]").wait_draft(30)
    unfinished.link()
    (vetoed := begin(study, "P08")).set(level="veto", veto_s=600)
    vetoed.send("[[say Unless you object.]]").wait_draft(30)
    study.session("P09")


def after_restart(study, folder):
    with Wire.of(study.session("P08").link("operator")) as operator:
        ask(operator, "halt", turn=1)
    write(folder, {"study.toml": FILES["study.toml"] + "days = {count = 2, hours_apart = 0.0001}\n"})
    returning = begin(study, "P22")
    returning.proceed()
    returning.proceed({"rely": 6, "check": 2})
    logged(study, "day.opened")
    write(folder, {"study.toml": FILES["study.toml"] + "waiting_room = 0.01\n"})
    study.session("P09")
    with Wire.of(link := study.link()) as visitor:
        visitor.ask("count visit", act="looked")
        seat = visitor.ask("enrol", visit=secrets.token_hex(16), ref=visitor.first["ref"])["text"]
    with Wire.of(link.partition("#")[0] + "#" + seat):
        logged(study, "wait.overran")


def main():
    kept = Path(__file__).parent / oz.__version__
    if kept.exists():  # What a release wrote is never written again.
        print(f"{kept} exists. Pins are written once, after the version is raised for a release.")
        return
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["OZ_HOME"], folder = scratch, Path(scratch, "study")
        Path(scratch, "harnesses").symlink_to(INSTALLED)
        write(folder, FILES)
        for part in (before_restart, after_restart):
            with oz.Study(folder) as study:
                part(study, folder)
        shutil.copytree(folder, kept / "study", ignore=shutil.ignore_patterns(".lock", "__pycache__", "rows.cache"))
        [seats] = Path(scratch).glob("studies/*/seats.json")
        shutil.copy(seats, kept)
        tables = (f'"{name}": [\n' + ",\n".join(map(json.dumps, rows(study, name))) + "\n]" for name in FRAMES)
        (kept / "frames.json").write_text("{\n" + ",\n".join(tables) + "\n}\n")
    for name, lines in (("kinds.txt", FEATURES.bodies), ("names.txt", shown_in_manual())):
        (kept / name).write_text("".join(f"{line}\n" for line in sorted(lines)))


if __name__ == "__main__":
    main()
