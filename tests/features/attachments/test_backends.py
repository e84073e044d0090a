"""A model gets an image as an image, a harness gets the file, and a backend that cannot see says so."""

import json

import pytest

import oz_jupyter as oz
from oz_jupyter.backends.rehearsal.script import Answer, default_script
from tests.features.attachments.files import images_in, picture
from tests.features.project.projects import STARTER, write
from tests.log.files import searchable
from tests.processes import until
from tests.wire import Wire

HARNESSES = ("pi", "claude", "codex")


def backend(kind, model):
    return {"kind": kind, "url": model.url, "model": "some-model"}


def failures(study, count):
    until(lambda: len(study.drafts()) == count and study.drafts().status.iloc[-1] == "failed")
    return study.drafts().note.tolist()


def blind(request):
    return Answer(status=400) if images_in(request) else default_script(request)


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_an_api_gets_images_and_text_also_after_a_switch_and_a_restart(study, session, saved, model, folder, kind):
    files = [
        saved("shot.png", picture()),
        saved("rows.csv", "ville\nBesançon\n".encode("utf-16")),
        saved("a.bin", bytes(9)),
    ]
    session.send("", attachments=files)
    session.reply("I see.")
    study.close()
    with oz.Study(folder) as study:
        (session := study.session("P01")).set(backend=backend(kind, model), level="auto")
        assert (
            session.send("[[say Both.]]", attachments=[saved("b.png", picture(size=(8, 8))), files[2]]).wait_reply(30)
            == "Both."
        )
        assert study.attachments().unseen_by.notna().tolist() == [False, False, False, False, True]
    [request] = model.requests
    assert images_in(request) == [picture(), picture(size=(8, 8))]
    assert "ville\nBesançon" in str(request.body).replace("\\n", "\n")
    assert "a.bin. You cannot open it" in request.texts[-2]


def test_a_model_that_refuses_images_still_answers_and_the_operator_is_told(study, session, saved, model):
    model.script = blind
    session.set(backend=backend("openai", model), level="auto")
    with Wire.of(session.link("operator")) as desk, Wire.of(session.link()) as page:
        assert session.send("[[say Blind.]]", attachments=[saved("a.png", picture())]).wait_reply(30) == "Blind."
        told = desk.until(lambda frame: any(turn["unseen"] for turn in frame.get("turns", ())))
        assert list(told["turns"][0]["unseen"].values()) == [["openai"]]
        page.catch_up()
        assert "unseen" not in "".join(page.raw)
    assert session.send("[[say Still.]]").wait_reply(30) == "Still."
    assert [len(images_in(request)) for request in model.requests] == [1, 0, 0]


def test_a_function_gets_bytes_and_gives_a_file(study, session, saved):
    def echo(text, attachments):
        yield str([(file.name, file.type, file.content == picture()) for file in attachments])
        yield saved("back.png", attachments[0].content)

    def deaf(text):
        return "Yes."

    for function, reply in ((echo, "[('a.png', 'image/png', True)]"), (deaf, "Yes."), ("rehearsal", "Hi.")):
        session.set(backend=function, level="auto")
        assert session.send("[[say Hi.]]", attachments=[saved("a.png", picture())]).wait_reply(30) == reply
    assert study.attachments()[["by", "unseen_by"]].fillna("").values.tolist() == [
        *(["participant", ""], ["backend", ""], ["participant", "deaf"], ["participant", "rehearsal"])
    ]


def test_a_file_in_a_reply_passes_the_leak_check_and_looks_the_same_from_anybody(study, session, saved):
    def attaching(name, text):
        return session.send(f"[[tool attach_file {json.dumps({'name': name, 'text': text})}]]")

    session.set(backend="rehearsal", level="auto")
    with Wire.of(session.link()) as page:
        attaching("notes.txt", "Plain").wait_reply(30)
        session.reply("By hand", attachments=[saved("notes.txt", b"Plain")])
        page.catch_up()
        messages = {message["id"]: message for frame in page.frames for message in frame.get("messages", ())}
        agents, wizards = [part for one in messages.values() for part in one["parts"] if part["type"] == "attachment"]
        assert agents == wizards
    session.set(level="review")
    for name, text in (("study.toml", "Plain"), ("notes.txt", "Plain. " * 10_000 + "See log.sqlite.")):
        (turn := attaching(name, text)).wait_draft(30)
        turn.stop()
    assert study.drafts().leak.tolist()[1:] == [
        "It holds a backstage path: 'study.toml'.",
        "It holds a backstage path: 'log.sqlite'. That is in notes.txt.",
    ]
    assert study.attachments().by.tolist() == ["backend", "operator"]


@pytest.mark.parametrize("kind", HARNESSES)
@pytest.mark.usually("pi")
def test_a_harness_gets_an_image_as_an_image_and_files_beside_the_project(
    harnesses, study, saved, model, folder, oz_home, kind
):
    write(folder / "app", STARTER)
    agent = {"backend": backend(kind, model) | {"runs_in": "sandbox"}, "permissions": {"allow": ["shell"]}}
    session = study.session("P01", features=["attachments"], project="app", level="review", **agent)
    files = [saved("my shot.png", picture()), saved("b.png", picture(size=(8, 8))), saved("AGENTS.md", b"zebra")]
    turn = session.send("[[shell cat .chat-uploads/*/_AGENTS.md; echo quagga > out.log]]", attachments=files)
    assert "zebra" in turn.wait_draft(90) and turn.changes() == {}
    assert images_in(model.requests[0]) == [picture(), picture(size=(8, 8))]
    turn.stop()
    turn = session.send("[[shell cat .chat-uploads/*/_AGENTS.md > out.log]]")
    turn.wait_draft(90)
    turn.approve()
    turn = session.send('[[tool attach_file {"name": "copy.txt", "path": "out.log"}]]')
    turn.wait_draft(90)
    turn.approve()
    assert study.attachment(study.attachments().query("by == 'backend'")) == b"zebra"
    assert study.attachments().unseen_by.isna().all()
    session.withdraw()
    left = searchable(folder) + searchable(oz_home / "studies")
    assert b"zebra" not in left and picture() not in left


@pytest.mark.full
@pytest.mark.parametrize("kind", HARNESSES)
def test_a_harness_keeps_its_images_through_a_restart_and_is_told_those_that_it_missed(
    harnesses, study, session, saved, model, folder, kind
):
    session.send("By hand", attachments=[saved("a.png", picture())])
    session.reply("I see.")
    session.set(backend=backend(kind, model), level="auto")
    assert session.send("[[say One.]]", attachments=[saved("b.png", picture(size=(8, 8)))]).wait_reply(90) == "One."
    study.close()
    with oz.Study(folder) as study:
        assert (
            study.session("P01").send("[[say Two.]]", attachments=[saved("c.jpg", picture("JPEG"))]).wait_reply(90)
            == "Two."
        )
        assert [data["origin"] for data in study.events().query("kind == 'agent.ready'").data] == ["new", "resumed"]
    assert [len(images_in(request)) for request in model.requests] == [2, 3]


@pytest.mark.full
@pytest.mark.parametrize("kind", HARNESSES)
def test_a_harness_whose_model_refuses_an_image_goes_on_without_it(harnesses, study, session, saved, model, kind):
    model.script = blind
    session.set(backend=backend(kind, model), level="review")
    turn = session.send("[[say Blind.]]", attachments=[saved("a.png", picture())])
    assert "refused a message with an image" in failures(study, 1)[0]
    turn.reject()
    assert "Blind." in turn.wait_draft(30)
    assert study.attachments().unseen_by.tolist() == [kind]


@pytest.mark.full
def test_a_harness_gets_images_again_if_they_were_not_why_it_failed(harnesses, study, session, saved, model):
    model.script = lambda request: Answer(status=400)
    session.set(backend=backend("pi", model), level="review")
    turn = session.send("[[say Seen.]]", attachments=[saved("a.png", picture())])
    for count in (1, 2):
        failures(study, count)
        if count == 2:
            model.script = default_script
        turn.reject()
    assert "Seen." in turn.wait_draft(30)
    assert images_in(model.requests[-1])[-1] == picture()
