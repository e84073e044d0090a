"""A static app's address: what it serves, to whom, and for how long."""

import pytest

import oz_jupyter as oz
from oz_jupyter.core.seats import UNAVAILABLE
from tests.designs import write as write_design
from tests.features.preview.apps import COUNTER, NODE, Viewer
from tests.features.project.projects import coder, write, writing
from tests.processes import until

PAGE = {"Sec_Fetch_Mode": "navigate", "Sec_Fetch_Dest": "iframe"}


@pytest.fixture
def session(folder, study):
    write(folder / "app", COUNTER)
    return study.session("P01", project="app", preview=True)


@pytest.fixture
def panel(session):
    with Viewer.of(session.link()) as panel:
        panel.show()
        yield panel


def test_files_have_their_types_and_folders_their_index(session, panel):
    session.edit({"a b/é.svg": "<svg/>", "m.wasm": b"\0asm", "f.woff2": b"\0", "notes": "x", "page.html": "Page"})
    types = {
        "js/step.mjs": "text/javascript; charset=utf-8",
        "data.json?v=2": "application/json",
        "a%20b/%C3%A9.svg": "image/svg+xml",
        "m.wasm": "application/wasm",
        "f.woff2": "font/woff2",
        "notes": "text/plain; charset=utf-8",
        "page": "text/html; charset=utf-8",
    }
    assert {path: panel.get(path).getheader("Content-Type") for path in types} == types
    assert panel.get("about?q=1").getheader("Location") == f"/preview/{panel.status['key']}/about/?q=1"
    assert [panel.get(path).status for path in ("none", "../../chat/", "%2e%2e/study.toml", "%ff")] == [404] * 4
    assert panel.get("page.html").text == "Page"
    assert panel.get("data.json", "POST", "{}").status == 405


def test_only_a_page_in_a_frame_may_run_and_only_in_a_sandbox(session, panel):
    session.edit({"a.svg": "<svg><script/></svg>"})
    page = panel.get(**PAGE).getheader("Content-Security-Policy")
    assert page.startswith("sandbox allow-scripts") and "allow-same-origin" not in page and "'self'" not in page
    for other in (panel.get(), panel.get("a.svg", **PAGE), tab := panel.get(Sec_Fetch_Dest="document")):
        assert other.getheader("Content-Security-Policy").startswith("sandbox; default-src 'none'")
    assert tab.status == 403
    assert panel.show(base="https://a/; script-src *")["type"] == "refused"


def test_a_page_keeps_its_lines_its_own_imports_and_its_bytes(session, panel):
    imports = '<script type="importmap">{"imports": {"step": "/js/step.mjs"}}</script>'
    session.edit(
        {"index.html": f'<!-- a --><!DOCTYPE html>{imports}\n<img\n src=/a.png>\nsrc="/b" '.encode() + b"\xe9"}
    )
    answer, root = panel.get(**PAGE), f"/preview/{panel.status['key']}/"
    first, *rest = answer.text.split("\n")
    assert first.startswith('<!-- a --><!DOCTYPE html><script type="importmap">') and f'"{root}js/step.mjs"' in first
    assert rest == [f'<img src="{root}a.png" crossorigin', ">", 'src="/b" \ufffd']
    assert answer.getheader("Content-Type") == "text/html"


def test_an_address_opens_no_seat_and_ends_with_its_panel_its_link_or_a_withdrawal(session, study, panel):
    page, _, token = session.link().partition("#")
    assert panel.status["key"] != token and "oz" not in panel.get(**PAGE).text.lower()
    with Viewer.of(f"{page}#{panel.status['key']}") as impostor:
        assert impostor.first["type"] == "denied"
    with Viewer.of(session.link()) as second:
        second.show("2")
        assert second.get().status == 200
    until(lambda: second.get().status == 404)
    with Viewer.of(link := session.link("observer")) as observer:
        observer.show()
        assert observer.get().status == 200
        link.revoke()
        assert observer.get().status == 404
    session.withdraw()
    assert panel.get().status == 404


def test_the_backstage_sees_a_draft_that_the_participant_cannot_reach(session, study, panel):
    session.set(backend=coder, level="review")
    session.send(writing(data__json="Draft")).wait_draft(30)
    panel.ask("keep storage", project=1, stored={"count": "7"})
    with Viewer.of(session.link("operator")) as console, Viewer.of(session.link("observer")) as observer:
        change = console.ask("compose change", files={"data.json": {"text": "Draft"}, "logo.png": None})["change"]
        for backstage in (console, observer):
            assert "storage" not in backstage.show(change=change)
            assert (backstage.get("data.json").text, backstage.get("logo.png").status) == ("Draft", 404)
            assert backstage.ask("keep storage", project=1, stored={"count": "0"})["type"] == "refused"
        assert panel.get("data.json").text == COUNTER["data.json"]
        assert console.status["key"] not in "".join(panel.raw)
    assert panel.show(change=change)["message"] == UNAVAILABLE
    study.session("P02", project="app", preview=True)
    assert panel.show(session="P02")["message"] == UNAVAILABLE
    assert panel.show()["storage"] == {"count": "7"}


def test_storage_outlasts_a_restart_is_apart_for_each_project_and_is_erased(folder, oz_home):
    write(folder, {"app/index.html": "", "other/index.html": ""})
    with oz.Study(folder) as study, Viewer.of(study.session("P01", project="app", preview=True).link()) as panel:
        panel.ask("keep storage", project=1, stored={"note": "quokka", "gone": "x"})
        panel.ask("keep storage", project=1, stored={"gone": None})
        assert "1,000,000" in panel.ask("keep storage", project=1, stored={"big": "x" * 10**6})["message"]
    with oz.Study(folder) as study, Viewer.of((session := study.session("P01")).link()) as panel:
        assert panel.show()["storage"] == {"note": "quokka"}
        session.set(project="other")
        session.files()
        assert panel.get().status == 404 and panel.show(project=2)["storage"] == {}
        session.withdraw()
        assert panel.ask("keep storage", project=1, stored={"note": "quokka"})["type"] == "refused"
    files = [path for root in (folder, oz_home) for path in root.rglob("*") if path.is_file()]
    assert [path for path in files if b"quokka" in path.read_bytes()] == []


def test_errors_reach_the_backend_and_the_log_beside_the_words_until_a_withdrawal(session, study, panel):
    prompts = []

    def backend(text, project):
        prompts.append((text, project))
        return "Seen"

    session.set(backend=backend, level="auto")
    panel.ask("send", text="Fix it", errors=["TypeError: wombat"])
    session.turn(1).wait_reply(30)
    assert prompts[0] == ("Fix it", {"preview_errors": ["TypeError: wombat"]})
    assert study.turns().prompt.tolist() == ["Fix it"] and "wombat" in str(study.events().data.tolist())
    session.withdraw()
    assert "wombat" not in str(study.events(include="withdrawn").data.tolist())


def test_a_task_has_its_own_preview(folder):
    design = '[tasks.one]\nproject = "app"\npreview = true\nprompt = "Try it."'
    write_design(folder, {"app/index.html": "Hello", "study.toml": design})
    with oz.Study(folder) as study, Viewer.of(study.session("P01").link()) as panel:
        assert panel.show()["type"] == "refused"
        panel.ask("proceed", page=panel.first["surround"]["page"]["id"], action="start")
        until(lambda: panel.show()["type"] == "ack")
        assert panel.get().text == "Hello"
        study.session("P01").proceed()
        assert panel.get().status == 404


@pytest.mark.parametrize(
    ("preview", "cause"),
    [
        ("index.html", "Write true for the project's index.html"),
        ({"command": "node a.js"}, "port"),
        (NODE | {"prot": 1}, "prot"),
        (NODE | {"runs_in": "local"}, "needs a network of its own"),
        (NODE | {"runs_in": {"kind": "ssh", "host": "lab", "isolates": True}}, "needs a network of its own"),
        (NODE | {"dependencies": "../log.sqlite"}, "not a path in the project"),
    ],
)
def test_a_mistake_in_the_setting_is_named(session, preview, cause):
    with pytest.raises(oz.OzError, match=cause):
        session.set(preview=preview)
