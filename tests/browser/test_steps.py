"""A study's steps, as a participant and an operator go through them."""

import re

import pytest
from playwright.sync_api import expect

from oz_jupyter.files.templates import create_study
from tests.browser.notebook import eventually
from tests.designs import write

FORM = """
[forms.all]
title = "<b>Every kind</b>"
items.easy = {text = "It was easy.", required = true}
items.sure = {type = "slider", text = "How sure?"}
items.tool = {type = "choice", text = "Which tool?", options = ["vim", "<i>emacs</i>"]}
items.uses = {type = "choice", text = "For what?", options = ["work", "play"], multiple = true}
items.order = {type = "ranking", text = "Rank these.", options = ["speed", "clarity", "cost"]}
items.why = {type = "text", text = "Why?"}
items.left = {type = "slider", text = "Left alone?"}
"""
TASKS = """
[assistant]
context = "notebook"
[tasks.double]
prompt = "Make it **double**."
code = "def f(x): ..."
tests = "test_double.py"
files = ["data"]
[tasks.other]
prompt = "Something else."
code = "second = 2"
"""
FILES = {"test_double.py": "assert f(2) == 4", "data/in/é #1.csv": "a,b\n" * 200_000}


def heading(chat, title):
    expect(chat.root.get_by_role("heading", level=2).first).to_have_text(title)


def press(chat, name):
    chat.root.get_by_role("button", name=name, exact=True).click()


def write_code(chat, code):
    chat.root.locator(".cm-content").fill(code)


def submit(chat):
    press(chat, "Submit")
    press(chat, "Submit now")


def seconds_left(chat):
    minutes, seconds = chat.root.get_by_role("timer").inner_text().split(":")
    return int(minutes) * 60 + int(seconds)


@pytest.mark.full
def test_one_person_goes_from_consent_to_completion_code_with_a_reload_at_every_step(study, folder, visit):
    create_study(folder, "wizard")
    session = study.session("P01")
    chat = visit(session.link())

    def at(title):
        heading(chat, title)
        chat.page.reload()
        heading(chat, title)
        assert chat.violations() == []

    def work(title, code):
        at(title)
        press(chat, "Start")
        expect(chat.prompts).to_have_count(0)
        write_code(chat, code)
        chat.say(f"Help with {title}")
        expect(chat.prompts).to_have_text([f"Help with {title}"])
        chat.page.reload()
        expect(chat.prompts).to_have_text([f"Help with {title}"])
        expect(chat.root.locator(".cm-content")).to_contain_text(code.splitlines()[0])
        assert 540 < seconds_left(chat) <= 600 and chat.violations() == []
        submit(chat)

    def answer(title):
        heading(chat, title)
        for slider in chat.root.get_by_role("slider").all():
            slider.fill("30")
        for group in chat.root.get_by_role("group").filter(has=chat.page.get_by_role("radio")).all():
            group.get_by_role("radio").nth(1).check()
        at(title)
        press(chat, "Continue")

    at("Before you begin")
    assert study.events().query("actor == 'participant'").kind.tolist() == ["participant.arrived"]
    press(chat, "I agree to take part")
    at("Please wait a moment")
    desk = visit(session.link("operator"))
    work("Practice", "def greet(name): pass")
    forms = {name: form.title or "A few questions" for name, form in study._design().forms.items()}
    for block, task in enumerate(study.plan(1).task, 1):
        desk.shows(f"block {block}")
        work(f"Task {block} of 3", (folder / f"tasks/solution_{task}.py").read_text() if block < 3 else "x = 1")
        answer(forms["tlx"])
        answer(forms["trust"])
    answer(forms["sus"])
    chat.root.get_by_role("textbox").first.wait_for()
    for form in ("suspicion_open", "suspicion_direct"):
        eventually(lambda: study.sessions().step[0], form)
        expect(chat.root.get_by_role("group").first).to_contain_text(study._design().forms[form].items[0].text)
        answer(forms[form])
    for title, button in [("About this study", "Continue"), ("Your data", "Yes, keep my data")]:
        at(title)
        press(chat, button)
    at("Thank you")
    row = study.sessions().iloc[0]
    expect(chat.root.get_by_label("Completion code")).to_have_text(row.completion_code)
    study.grade()
    assert row.status == "completed" and study.blocks().success.tolist() == [True, True, False]
    assert study.blocks()[["tlx", "sus"]].values.tolist() == [[30, 50]] * 3


def test_a_form_keeps_what_was_answered_and_nothing_else(study, folder, visit):
    write(folder, {"study.toml": FORM + '[design]\nbefore = ["all"]'})
    chat = visit(study.session("P01").link(), viewport={"width": 320, "height": 640})
    heading(chat, "<b>Every kind</b>")
    press(chat, "Continue")
    chat.shows("Please answer 1 question marked as required.")
    chat.page.keyboard.press("ArrowRight")
    # A click in the very middle changes no value, and is an answer all the same.
    chat.root.get_by_role("slider", name="How sure?").click()
    for name in ("<i>emacs</i>", "play", "work"):
        chat.root.get_by_label(name).check()
    press(chat, "Move cost up")
    chat.page.keyboard.press("Enter")
    chat.root.get_by_role("textbox", name="Why?").fill("=1+1\nsecond line")
    chat.page.reload()
    press(chat, "Continue")
    assert chat.violations() == [] and chat.root.locator(".cx-sheet").evaluate("e => e.scrollWidth <= e.clientWidth")
    press(chat, "Continue without answering")
    expect(chat.root.get_by_role("button", name="Finish").or_(chat.button("Start"))).to_be_visible()
    answers = study.events().query("kind == 'form.answered'").data.item()["answers"]
    assert answers == {
        "easy": 2,
        "sure": 50,
        "tool": "<i>emacs</i>",
        "uses": ["work", "play"],
        "order": ["cost", "speed", "clarity"],
        "why": "=1+1\nsecond line",
    }


def test_a_double_click_goes_through_one_step(study, folder, visit):
    write(folder, {"study.toml": '[design]\ndebrief = "Same"\nreconsent = "Same"'})
    session = study.session("P01")
    session.end()
    chat = visit(session.link())
    chat.button("Continue").hover(position={"x": 10, "y": 10})
    for count in (1, 2):
        chat.page.mouse.down(click_count=count)
        chat.page.mouse.up(click_count=count)
        heading(chat, "Your data")
    chat.page.reload()
    heading(chat, "Your data")


def test_at_a_time_out_the_code_is_handed_in_and_the_next_task_starts_clean(study, folder, visit):
    design = TASKS.replace('context = "notebook"', "record = []") + '[design]\norder = "fixed"\nminutes = 0.12'
    write(folder, FILES | {"study.toml": design})
    chat = visit(study.session("P01").link())
    press(chat, "Start")
    write_code(chat, "def f(x): return 2 * x")
    chat.box.fill("half a thought")
    with chat.page.expect_download() as download:
        press(chat, "data/in/é #1.csv")
    assert download.value.path().read_text() == FILES["data/in/é #1.csv"]
    expect(chat.root).to_contain_text("The time for that task is up.", timeout=20_000)
    study.grade()
    assert study.blocks()[["outcome", "success"]].values.tolist()[0] == ["timed out", True]
    press(chat, "Start")
    expect(chat.root.locator(".cm-content")).to_have_text("second = 2")
    expect(chat.box).to_have_value("")


def test_another_browser_carries_on_from_the_logged_code(study, folder, visit):
    write(folder, FILES | {"study.toml": TASKS + '[design]\norder = "fixed"'})
    link = study.session("P01").link()
    first = visit(link)
    press(first, "Start")
    write_code(first, "def f(x): return 2 * x")
    eventually(lambda: study.cells().source.tolist(), ["def f(x): return 2 * x"])
    first.page.close()
    expect(visit(link).root.locator(".cm-content")).to_have_text("def f(x): return 2 * x")


def test_the_operator_pauses_extends_talks_and_skips(study, folder, both, logged):
    write(folder, FILES | {"study.toml": TASKS + '[design]\norder = "fixed"\nminutes = 5\nbefore = ["sus"]'})
    _, chat, desk = both()
    desk.shows("P01 has no chat at this step")
    desk.button("Steps").click()
    desk.button("Skip").click()
    desk.root.get_by_label("Reason").fill("Done on paper")
    desk.press("Enter")
    press(chat, "Start")
    write_code(chat, "kept = 1")
    desk.shows("Make it double.")
    desk.button("Pause the session").click()
    chat.shows("The researcher has paused the session")
    expect(chat.box.or_(chat.root.locator(".cm-content:visible"))).to_have_count(0)
    desk.button("Add time").click()
    desk.button("Confirm: add time").click()
    desk.shows("3 deviations")
    assert desk.violations() == []

    press(chat, "Ask the researcher")
    chat.page.keyboard.type("What is <going> on?\n")
    desk.shows("Asks the researcher")
    desk.button("Researcher").click()
    desk.shows("What is <going> on?")
    press(chat, "Close")
    desk.page.keyboard.type("A fire drill.\n")
    expect(chat.root.get_by_role("region", name="The researcher")).to_contain_text("Researcher: A fire drill.")
    assert chat.violations() == [] and desk.violations() == [] and study.turns().empty

    desk.button("Steps").click()
    desk.button("Resume the session").click()
    expect(chat.root.locator(".cm-content")).to_have_text("kept = 1")
    assert 540 < seconds_left(chat) <= 600
    deviations = logged("step.deviated")
    assert [(each["action"], each.get("reason")) for each in deviations][:2] == [
        ("skip", "Done on paper"),
        ("pause", None),
    ]


def test_somebody_who_leaves_sees_the_debrief_and_can_erase_everything(study, folder, visit, oz_home):
    write(
        folder,
        FILES | {"study.toml": TASKS + '[design]\nconsent = "May we?"\ndebrief = "A person wrote."\ncode = true'},
    )
    chat = visit(study.session("P01").link())
    press(chat, "I agree to take part")
    press(chat, "Start")
    write_code(chat, "quokka_code = 1")
    chat.say("quokka said")
    chat.box.fill("quokka unsent")
    press(chat, "Ask the researcher")
    chat.page.keyboard.type("quokka asked\nquokka unasked")
    press(chat, "Leave the study")
    press(chat, "Leave now")
    chat.shows("A person wrote.")
    press(chat, "Erase my data")
    press(chat, "Erase it now")
    press(chat, "Continue")
    chat.shows("Your data has been erased.")
    expect(chat.root.get_by_label("Completion code")).to_have_count(0)
    eventually(lambda: "quokka" in chat.page.evaluate("JSON.stringify([localStorage, sessionStorage])"), False)
    files = [each for root in (folder, oz_home) for each in root.rglob("*") if each.is_file()]
    assert [each for each in files if b"quokka" in each.read_bytes()] == []


@pytest.mark.parametrize("address", ["{page}#{seat}?pid=a%26b&STUDY=1", "{page}?PID=a%26b#{seat}"])
@pytest.mark.usually("?PID")
def test_the_open_link_enrols_once_by_the_id_in_its_address(study, folder, visit, address):
    design = (
        '[design]\nconsent = "May we?"\nrecruiter_id = "PID"\ncap = 1\nredirect = "https://r.example/?p={recruiter_id}"'
    )
    write(folder, {"study.toml": design})
    page, seat = study.link().split("#")
    link = address.format(page=page, seat=seat)
    declining = visit(link)
    press(declining, "I do not agree")
    declining.shows("nothing about you was recorded")
    press(declining, "Go back")
    declining.shows("May we?")
    assert study.sessions().empty
    chat = visit(link)
    press(chat, "I agree to take part")
    chat.say("Hello")
    assert chat.page.url == study.session("R001").link()
    chat.page.goto(link)
    expect(chat.prompts).to_have_text(["Hello"])
    press(chat, "Finish")
    press(chat, "Finish now")
    expect(chat.root.get_by_role("link")).to_have_attribute("href", "https://r.example/?p=a%26b")
    heading(visit(link), "This study is closed")


def test_the_next_person_at_the_same_computer_gets_their_own_session(study, folder, visit):
    write(folder, {"study.toml": '[design]\nparticipants = ["007", "008"]\ncode = true'})
    chat = visit(study.link())

    def enrol(given):
        chat.root.get_by_label("Your participant id").fill(given)
        press(chat, "Begin")

    enrol("7")
    chat.shows("That id is not known")
    assert chat.violations() == []
    enrol("007")
    chat.say("I am first")
    chat.page.goto(str(study.link()))
    press(chat, "Carry on")
    expect(chat.prompts).to_have_text(["I am first"])
    chat.page.goto(str(study.link()))
    press(chat, "That was somebody else")
    enrol("008")
    chat.say("I am second")
    expect(chat.prompts).to_have_text(["I am second"])
    eventually(lambda: study.turns().participant.tolist(), ["007", "008"])


@pytest.mark.full
def test_each_task_opens_afresh_in_a_jupyter_that_shares_no_folder(study, folder, open_notebook, shared_lab):
    write(
        folder, FILES | {"study.toml": TASKS + '[design]\norder = "fixed"\nconsent = "May we?"\nrecruiter_id = "PID"'}
    )
    notebook = open_notebook("private = 1")
    page, side, before = notebook.page, notebook.side, set(shared_lab.root.iterdir())
    notebook.command("oz-jupyter:assistant")
    side.join(f"<{study.link()}?PID=abc>")
    press(side, "I agree to take part")

    def start(source):
        press(side, "Start")
        page.wait_for_function("jupyterapp.shell.currentWidget?.context?.path.startsWith('task-')")
        notebook.wait_until_idle()
        notebook.reads(source)
        side.shows("Working in task.ipynb")
        return notebook.evaluate("notebook.parent.sessionContext.session.kernel.id")

    kernel = start("def f(x): ...")
    (first,) = set(shared_lab.root.iterdir()) - before
    assert sorted(each.name for each in first.glob("[!.]*")) == ["data", "task.ipynb"]
    assert (first / "data/in/é #1.csv").read_text() == FILES["data/in/é #1.csv"]
    notebook.evaluate("notebook.model.sharedModel.cells[0].setSource('def f(x): return x')")
    notebook.command("docmanager:save")
    page.reload()
    side.shows("Working in task.ipynb")
    notebook.wait_until_idle()
    notebook.reads("def f(x): return x")
    notebook.evaluate("notebook.model.sharedModel.cells[0].setSource('def f(x): return 2 * x')")
    assert side.violations() == []
    submit(side)
    heading(side, "Task 2 of 2")
    expect(page.locator(".lm-DockPanel-tabBar").get_by_text("task.ipynb", exact=True)).to_have_count(1)
    eventually(lambda: "2 * x" in (first / "task.ipynb").read_text(), True)
    assert start("second = 2") != kernel
    assert kernel not in page.evaluate("[...jupyterapp.serviceManager.sessions.running()].map(s => s.kernel.id)")
    assert re.fullmatch(r"task-2-\w+/task.ipynb", notebook.evaluate("notebook.parent.context.path"))
    study.grade()
    assert study.blocks().success[0] and study.sessions().recruiter_id.tolist() == ["abc"]
    assert "private" not in str(study.events().data.tolist())
    study.session("R001").withdraw()
    eventually(lambda: set(shared_lab.root.glob("[!.]*")) - before, set())
    expect(page.locator(".jp-Dialog")).to_have_text([])


def test_somebody_who_finishes_and_then_erases_still_gets_their_credit(study, folder, visit):
    ending = 'debrief = "A person helped."\nreconsent = true\nredirect = "https://r.example/?code={recruiter_id}"'
    write(folder, {"study.toml": f'[design]\nrecruiter_id = "id"\n{ending}'})
    chat = visit(f"{study.link()}?id=%SURVEY_CODE%")
    chat.root.get_by_label("Your participant id").fill("48213")
    press(chat, "Begin")
    expect(chat.box).to_be_visible()
    study.session("R001").proceed()
    press(chat, "Continue")
    press(chat, "No, erase my data")
    chat.root.get_by_role("button", name="Erase my data", exact=True).last.click()
    chat.shows("Your data has been erased.")
    chat.page.reload()
    expect(chat.root.get_by_role("link")).to_have_attribute("href", "https://r.example/?code=48213")
    visit(study.session("R001").link()).shows("ask the researcher")
