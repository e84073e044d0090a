"""The project as a real folder in the participant's own Jupyter, which is not the study's server."""

import json
from contextlib import closing

import pytest
from playwright.sync_api import expect

import oz_jupyter as oz
from tests.browser.folders import Window
from tests.browser.notebook import eventually, write_notebook
from tests.browser.projects import change_card, fix_by_hand
from tests.browser.relay import Relay
from tests.features.project.projects import APP, FIX, FIX_BY_SHELL, PNG, STARTER, edited, write, write_shop_study
from tests.processes import until

WIDE = {"viewport": {"width": 1400, "height": 900}}


@pytest.fixture
def join(shared_lab, new_page):
    """Opens a window on a link. An error in the extension's scripts fails the test."""
    errors = []

    def join(link, lab=shared_lab):
        page = new_page(**WIDE)
        page.on("pageerror", lambda error: errors.append(error.stack or ""))
        return Window(page, lab, link)

    yield join
    assert [error for error in errors if "extensions/oz-jupyter/" in error or "/oz/static/" in error] == []


@pytest.fixture
def session(folder, study):
    write(folder / "app", STARTER)
    return study.session("P01", project="app", edits="apply")


def has(session, path, content):
    eventually(lambda: session.files().get(path), content.encode() if isinstance(content, str) else content)


def accept_and_hand_in(window, study):
    folder = window.find_folder()
    window.press("Accept all")
    window.press("Open shop/cart.py")
    window.shows("shop/cart.py", FIX["shop/cart.py"])
    assert {path: (folder / path).read_text() for path in FIX} == FIX
    window.submit()
    window.shows("shop/cart.py", None)
    study.grade()
    assert study.blocks().success.tolist() == [True]


@pytest.mark.parametrize("kind", ["pi", "claude", "codex"])
def test_a_harness_takes_a_three_file_change_to_passing_hidden_tests(harnesses, folder, visit, join, kind):
    write_shop_study(folder)
    backend = {"kind": kind, "model": "rehearsal", "runs_in": "sandbox"}
    with oz.Study(folder) as study:
        session = study.session("P01", backend=backend, level="review", permissions={"allow": ["shell"]})
        window, operator = join(session.link()), visit(session.link("operator"), **WIDE)
        window.press("Start")
        window.side.say(FIX_BY_SHELL)
        expect(operator.draft).to_contain_text("3 files", timeout=90_000)
        assert not (window.find_folder() / "shop/receipt.py").exists()
        operator.button("Approve").click()
        accept_and_hand_in(window, study)


@pytest.mark.isolation
@pytest.mark.full
def test_a_wizard_alone_does_the_same(folder, visit, join):
    write_shop_study(folder)
    with oz.Study(folder) as study:
        session = study.session("P01")
        window, operator = join(session.link()), visit(session.link("operator"), **WIDE)
        window.press("Start")
        window.press("Test")
        expect(window.side.root.get_by_role("status", name="Output")).to_contain_text("1 failed", timeout=60_000)
        window.side.say("Add the tax")
        expect(operator.prompts).to_have_count(1)
        fix_by_hand(operator)
        expect(change_card(window.side)).to_contain_text("3 files")
        assert window.side.violations() == []
        accept_and_hand_in(window, study)


def test_the_folder_and_its_editors_keep_in_step_until_a_withdrawal_deletes_them(session, join, tmp_path):
    window = join(session.link())
    folder = window.find_folder()
    assert {path: (folder / path).read_bytes() for path in STARTER} == STARTER
    expect(window.page.locator(".jp-DirListing-item", has_text="logo.png")).to_be_visible()

    window.type("app.py", "# mine")
    window.side.say("one")
    window.side.say("two")
    eventually(lambda: session.turns().prompt.tolist(), ["one", "two"])
    assert session.files(turn=0)["app.py"].decode() == APP + "# mine"

    window.type("app.py", " too")
    session.reply("Done.", files={"app.py": edited(l2="theirs") + "# mine", "src/pkg/util.py": None})
    window.shows("app.py", edited(l2="theirs") + "# mine too")
    window.page.keyboard.type("!")
    write(folder, {"app.py": edited(l2="theirs", l9="terminal") + "# mine"})
    window.page.keyboard.press("Control+s")
    has(session, "app.py", edited(l2="theirs", l9="terminal") + "# mine too!")
    expect(window.dialog).to_have_count(0)
    assert not (folder / "src").exists()

    (folder / "logo.png").rename(folder / "tests/icon.png")
    write(folder, {"run.log": "ignored", "big.csv": "x" * 2_100_000})
    has(session, "tests/icon.png", PNG)
    window.side.shows("big.csv has 2.1 MB")
    files = session.files()
    assert sorted(files) == [".gitignore", "app.py", "tests/icon.png", "tests/test_util.py"]

    # JupyterLab's file browser says so, if it looks while the folder is gone.
    window.page.add_locator_handler(
        window.dialog.filter(has_text="Directory not found"), lambda dialog: dialog.get_by_role("button").last.click()
    )
    # All at once, as into the bin. A file that goes while its folder is still there is the participant's edit.
    folder.rename(tmp_path / "bin")
    for path, content in files.items():
        window.has(path, content)
    assert session.files() == files

    window.type("app.py", "unsaved")
    session.withdraw()
    until(lambda: not folder.exists())
    window.shows("app.py", None)
    assert folder.name not in window.page.evaluate("JSON.stringify(sessionStorage)")


@pytest.mark.full
def test_an_open_notebook_takes_a_change_and_keeps_its_outputs_and_typing(folder, study, join):
    (folder / "app").mkdir(parents=True)
    write_notebook(folder / "app/work.ipynb", "print(6 * 7)", "b = 1", "c = 1")
    starter = (folder / "app/work.ipynb").read_text()
    session = study.session("P01", project="app", edits="apply")
    window = join(session.link())
    window.find_folder()
    window.open("work.ipynb")
    # JupyterLab 4.4 can show a new kernel as busy until it has run something.
    until(lambda: window.document("work.ipynb", "context.sessionContext.kernelDisplayStatus") in ("idle", "busy"))
    editors, output = window.page.locator(".jp-Cell .cm-content"), window.page.locator(".jp-OutputArea-output")
    editors.first.click()
    window.page.keyboard.press("Control+Enter")
    expect(output).to_have_text("42")
    window.side.say("Change b")
    session.wait_turn(30)
    assert session.files()["work.ipynb"].decode() == starter

    editors.last.click()
    window.page.keyboard.press("End")
    window.page.keyboard.type("0")
    changed = json.loads(starter.replace("b = 1", "b = 2"))
    changed["cells"].insert(2, changed["cells"][1] | {"id": "new", "source": "new = 1"})
    session.reply("Done.", files={"work.ipynb": json.dumps(changed)})
    sources = ["print(6 * 7)", "b = 2", "new = 1", "c = 10"]
    expect(editors).to_have_text(sources)
    expect(output).to_have_text("42")
    eventually(lambda: study.code_events().query("by == 'file'").text.str.contains("2").any(), True)
    window.page.keyboard.press("Control+s")
    eventually(
        lambda: ["".join(cell["source"]) for cell in json.loads(session.files()["work.ipynb"])["cells"]], sources
    )
    expect(window.dialog).to_have_count(0)
    session.end()
    window.shows("work.ipynb", None)
    eventually(lambda: window.page.evaluate("[...jupyterapp.serviceManager.sessions.running()].length"), 0)


@pytest.mark.parametrize("ending", ["submit", pytest.param("time", marks=pytest.mark.full)])
def test_an_unsaved_fix_to_a_tasks_listed_file_is_handed_in(folder, join, shared_lab, ending):
    minutes = "minutes = 0.6\n" if ending == "time" else ""
    task = f'[tasks.fix]\nprompt = "Fix it."\nfiles = ["util.py"]\ntests = "hidden.py"\n{minutes}'
    hidden = "import extra, util\n\nassert (util.N, extra.M) == (12, 3)\n"
    write(folder, {"study.toml": task, "util.py": "N = 1", "hidden.py": hidden})
    with oz.Study(folder) as study:
        session, before = study.session("P01"), set(shared_lab.root.iterdir())
        window = join(session.link())
        window.press("Start")
        window.side.shows("Working in task.ipynb")
        (window.folder,) = set(shared_lab.root.iterdir()) - before
        write(window.folder, {"extra.py": "M = 3", "notes.txt": "private"})
        window.type("util.py", "2")
        if ending == "submit":
            window.submit()
        expect(window.side.box).to_have_count(0, timeout=60_000)
        has(session, "util.py", "N = 12")
        assert sorted(session.files()) == ["extra.py", "util.py"]
        study.grade()
        assert study.blocks().success.tolist() == [True]


@pytest.mark.full
def test_nothing_is_lost_or_doubled_with_two_tabs_a_second_device_a_cut_and_a_reload(session, join, jupyterlab):
    with closing(Relay(session.link())) as relay:
        first, second = join(relay.through(session.link())), join(relay.through(session.link()))
        device = join(session.link(), jupyterlab())
        for window in (first, second, device):
            window.find_folder()
        second.type("app.py", "# second tab")
        relay.cut()
        first.side.shows("Reconnecting")
        for text in ("offline", "offline again"):
            write(first.folder, {"app.py": edited(l3=text)})
            second.shows("app.py", edited(l3=text) + "# second tab")
            first.side.say(text)
            first.side.shows("Waiting to send")
        write(device.folder, {"app.py": edited(l9="device")})
        has(session, "app.py", edited(l9="device"))
        first.page.reload()
        relay.mend()
        eventually(lambda: session.turns().prompt.tolist(), ["offline", "offline again"])
        merged = edited(l3="offline again", l9="device") + "# second tab"
        second.shows("app.py", merged)
        second.side.say("Save")
        has(session, "app.py", merged)
        for window in (first, device):
            window.has("app.py", merged)
            expect(window.dialog).to_have_count(0)


@pytest.mark.full
def test_notebook_7_has_the_folder_and_an_editor_in_another_tab_keeps_in_step(session, jupyterlab, new_page):
    window = Window(new_page(**WIDE), jupyterlab(app="notebook"), session.link(), "tree")
    folder = window.find_folder()
    window.side.say("Change it")
    session.wait_turn(30)
    session.reply("Done.", files={"app.py": edited(l2="first")})
    with window.page.context.expect_page() as opened:
        window.press("Open app.py")
    editor = opened.value.locator(".jp-FileEditor .cm-content")
    expect(editor).to_contain_text("first", timeout=60_000)
    editor.click()
    opened.value.keyboard.press("Control+End")
    opened.value.keyboard.type("# mine")
    session.edit({"app.py": edited(l2="second")})
    expect(editor).to_contain_text("second")
    opened.value.keyboard.press("Control+s")
    has(session, "app.py", edited(l2="second") + "# mine")
    assert (folder / "logo.png").read_bytes() == PNG


@pytest.mark.full
def test_ctrl_z_in_an_editor_counts_as_undoing_the_change(study, session, join):
    window = join(session.link())
    window.find_folder()
    window.type("app.py", "")
    window.side.say("Change it")
    session.wait_turn(30)
    session.reply("Done.", files={"app.py": edited(l2="theirs")})
    window.shows("app.py", edited(l2="theirs"))
    for keys, text, status in [("Control+z", APP, "undone"), ("Control+Shift+z", edited(l2="theirs"), "applied")]:
        window.type("app.py", "")
        window.page.keyboard.press(keys)
        window.shows("app.py", text)
        window.page.keyboard.press("Control+s")
        has(session, "app.py", text)
        assert study.file_changes().status.tolist() == [status]


@pytest.mark.isolation
@pytest.mark.full
def test_a_failure_is_unknown_if_a_tasks_file_has_grown_too_large_to_hand_in(folder, join):
    design = '[tasks.one]\ncode = "pass"\nfiles = ["big.csv"]\ntests = "hidden.py"\n'
    write(folder, {"study.toml": design, "hidden.py": "assert open('big.csv').read(1) == 'y'\n", "big.csv": "x"})
    with oz.Study(folder) as study:
        window = join(study.session("P01").link())
        before = set(window.lab.root.glob("task-1-*/big.csv"))
        window.press("Start")
        [file] = until(lambda: set(window.lab.root.glob("task-1-*/big.csv")) - before, 60)
        expect(window.page.locator(".jp-Notebook:visible")).to_be_visible(timeout=60_000)
        file.write_text("y" * 2_100_000)
        window.submit()
        study.grade()
        [block] = study.blocks().itertuples()
        assert study.blocks().success.isna().all() and "big.csv" in block.test_output
