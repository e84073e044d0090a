"""Answers and code are safe on a touch screen, on a second device, and under the browser's page translation."""

import pytest
from playwright.sync_api import expect

from tests.browser.notebook import eventually, write_notebook
from tests.browser.relay import Relay
from tests.browser.test_steps import FILES, FORM, TASKS, heading, press, seconds_left, submit, write_code
from tests.designs import write
from tests.processes import until

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
SLIDERS = """
[forms.own]
type = "slider"
items.five = {text = "One to five", min = 1, max = 5, required = true}
items.binary = {text = "Nought or one", min = 0, max = 1}
[design]
before = ["own", "tlx"]
"""
OLD, NEW = "def f(x): return x", "def f(x): return 2 * x"
FAST_CLOCK = """Date = class extends Date {
    constructor(...given) { super(...(given.length ? given : [Date.now() + 36e5])) }
}"""
# As Chrome's does: each text gives way to two nested <font> elements, and so does any text that comes later.
TRANSLATE = """() => {
    const translate = () => {
        const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), texts = [];
        while (walker.nextNode()) texts.push(walker.currentNode);
        for (const text of texts) {
            const {parentElement: parent} = text;
            if (!text.data.trim() || !parent.translate || parent.closest("font, textarea")) continue;
            const font = document.createElement("font");
            font.append(Object.assign(document.createElement("font"), {textContent: text.data.replace(/e/g, "é")}));
            text.replaceWith(font);
        }
    };
    translate();
    setInterval(translate, 30);
}"""


def swipe(page, start, end):
    tools = page.context.new_cdp_session(page)
    path = [
        {"x": start[0] + (end[0] - start[0]) * n / 8, "y": start[1] + (end[1] - start[1]) * n / 8} for n in range(9)
    ]
    for kind, points in [("touchStart", path[:1]), *(("touchMove", [each]) for each in path), ("touchEnd", [])]:
        tools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def test_a_slider_takes_a_tap_a_drag_and_any_key_but_not_a_scroll(study, folder, visit):
    write(folder, {"study.toml": SLIDERS})
    chat = visit(study.session("P01").link(), **PHONE)
    sliders, shown = chat.root.get_by_role("slider"), chat.root.locator(".cx-ends b")
    sliders.first.tap()
    sliders.last.press("End")
    expect(shown).to_have_text(["3", "1"])
    press(chat, "Continue")
    expect(sliders).to_have_count(6)

    def at(number, share):
        sliders.nth(number).scroll_into_view_if_needed()
        box = sliders.nth(number).bounding_box()
        return box["x"] + 10 + (box["width"] - 20) * share, box["y"] + box["height"] / 2

    chat.page.touchscreen.tap(*at(0, 0.1))
    swipe(chat.page, at(1, 0.2), at(1, 0.6))
    expect(shown.nth(1)).to_have_text("60")
    for number in (0, 2):
        x, y = at(number, 0.8)
        swipe(chat.page, (x, y), (x - 5, y - 120))
    assert chat.root.locator(".cx-sheet").evaluate("sheet => sheet.scrollTop") > 0
    expect(sliders.first).to_have_value("10")
    for number in range(2, 6):
        expect(sliders.nth(number)).to_have_attribute("aria-valuetext", "Not answered")
        sliders.nth(number).fill("0")
    press(chat, "Continue")
    eventually(lambda: study.answers().value.tolist(), [3, 1, 10, 60, 0, 0, 0, 0])


def on_two_devices(study, folder, visit, design=TASKS, minutes=10):
    """The first has old work, and a clock that is an hour fast. Its connection can be cut."""
    write(folder, FILES | {"study.toml": f'{design}[design]\norder = "fixed"\nminutes = {minutes}'})
    session = study.session("P01")
    network = Relay(session.link())
    first = visit(network.through(session.link()), lambda page: page.add_init_script(FAST_CLOCK))
    press(first, "Start")
    write_code(first, OLD)
    second = visit(session.link())
    until(lambda: seconds_left(second) <= minutes * 60 - 2)
    return session, network, first, second


def graded(study):
    study.grade()
    return study.blocks()[["code", "success"]].to_numpy().tolist()[0]


def test_the_first_device_takes_up_the_seconds_work_while_open_and_after_a_reload(study, folder, visit, logged):
    _, network, first, second = on_two_devices(study, folder, visit)
    write_code(second, "between = 1")
    expect(first.root.locator(".cm-content")).to_have_text("between = 1")
    network.cut()
    write_code(second, NEW)
    eventually(lambda: study.cells().source.tolist(), [NEW])
    edits = len(logged("cell.edited"))
    network.mend()
    first.page.reload()
    expect(first.root.locator(".cm-content")).to_have_text(NEW)
    submit(first)
    heading(first, "Task 2 of 2")
    assert graded(study) == [NEW, True] and len(logged("cell.edited")) == edits


def test_an_old_copy_that_is_handed_in_gives_way_to_later_work(study, folder, visit):
    _, network, first, second = on_two_devices(study, folder, visit)
    network.cut()
    write_code(second, NEW)
    eventually(lambda: study.cells().source.tolist(), [NEW])
    second.page.close()
    submit(first)
    network.mend()
    heading(first, "Task 2 of 2")
    assert graded(study) == [NEW, True]


@pytest.mark.full
def test_running_an_old_copy_in_jupyterlab_does_not_make_it_the_latest_work(study, folder, visit, open_notebook):
    write(folder, FILES | {"study.toml": f'{TASKS}[design]\norder = "fixed"\nminutes = 10'})
    session = study.session("P01")
    page = visit(session.link())
    press(page, "Start")
    notebook = open_notebook("other = 1")
    notebook.command("oz-jupyter:assistant")
    notebook.side.join(session.link())
    notebook.reads("def f(x): ...")
    notebook.wait_until_idle()
    write_code(page, NEW)
    eventually(lambda: study.cells().source.tolist(), [NEW])
    notebook.enter(0)
    notebook.page.keyboard.press("Shift+Enter")
    notebook.reads("def f(x): ...", "")
    submit(notebook.side)
    heading(page, "Task 2 of 2")
    assert graded(study) == [NEW, True]


@pytest.mark.parametrize("later", [0, 1])
@pytest.mark.usually("1")
def test_with_nothing_recorded_the_later_of_two_open_copies_counts(study, folder, visit, later):
    _, _, *devices = on_two_devices(study, folder, visit, TASKS.replace('context = "notebook"', "record = []"))
    write_code(devices[1 - later], f"{OLD} # older")
    left = seconds_left(devices[0])
    until(lambda: seconds_left(devices[0]) <= left - 2)
    write_code(devices[later], NEW)
    submit(devices[1 - later])
    eventually(lambda: graded(study), [NEW, True])


@pytest.mark.full
def test_a_second_jupyter_opens_the_task_with_the_work_so_far(study, folder, visit, open_notebook):
    write(folder, FILES | {"study.toml": f'{TASKS}[design]\norder = "fixed"'})
    link = study.session("P01").link()
    first = visit(link)
    press(first, "Start")
    write_code(first, NEW)
    eventually(lambda: study.cells().source.tolist(), [NEW])
    notebook = open_notebook("")
    notebook.command("oz-jupyter:assistant")
    notebook.side.join(link)
    notebook.page.wait_for_function("jupyterapp.shell.currentWidget?.context?.path.startsWith('task-')")
    notebook.reads(NEW)


def test_a_translated_page_goes_on_working_and_leaves_code_alone(study, folder, visit):
    design = '[design]\nbefore = ["all"]\ntasks = ["other"]\nminutes = 5\ncode = "BEEF-cafe"'
    write(folder, FILES | {"study.toml": FORM + TASKS + design})
    session = study.session("P01")
    chat = visit(session.link())
    heading(chat, "<b>Every kind</b>")
    chat.page.evaluate(TRANSLATE)
    chat.root.get_by_role("radio").first.check()
    for value in ("20", "70"):
        chat.root.get_by_role("slider").first.fill(value)
        expect(chat.root.locator(".cx-ends b").first).to_have_text(value)
    chat.button("Move cost up").click()
    expect(chat.root.locator(".cx-ranking li")).to_have_text(["1spééd", "2cost", "3clarity"])
    chat.button("Continué").click()
    chat.shows("You havé léft out 2 quéstions.")
    chat.root.get_by_role("radio", name="vim").check()
    chat.shows("You havé léft out 1 quéstion.")
    press(chat, "Continué without answéring")

    press(chat, "Start")
    left = seconds_left(chat)
    until(lambda: seconds_left(chat) < left - 1)
    session.reply("Then `len`:\n\n```python\nsecond = len(rows)\n```")
    expect(chat.replies).to_contain_text("Thén len:")
    expect(chat.replies.locator("pre")).to_have_text("second = len(rows)")
    expect(chat.root.locator(".cm-content")).to_have_text("second = 2")
    submit(chat)
    chat.shows("Your complétion codé BEEF-cafe")


def test_on_a_phone_the_code_tab_has_the_whole_starter_the_clock_and_the_researcher(study, folder, visit):
    design = '[assistant.editor]\nruns_in = "sandbox"\n[tasks.t]\nprompt = "Do it."\nnotebook = "t.ipynb"\nminutes = 5'
    write(folder, {"study.toml": design})
    last = "import asyncio\nawait asyncio.sleep(0)\ndisplay(total)\ntotal + 1"
    write_notebook(folder / "t.ipynb", "%matplotlib inline\ntotal = 41", "## Step two\nAdd one.", last)
    session = study.session("P01")
    chat = visit(session.link(), **PHONE)
    press(chat, "Start")
    press(chat, "Code")
    expect(chat.root.locator(".cm-content")).to_contain_text("total = 41# ## Step two# Add one.import asyncio")
    press(chat, "Run")
    expect(chat.root.get_by_role("status", name="Output")).to_have_text("41\n42")
    session.tell("Five more minutes.")
    needed = [chat.root.get_by_role("timer"), chat.button("Submit"), chat.root.get_by_text("Five more minutes.")]
    for each in [*needed, chat.root.locator(".cm-line").first]:
        expect(each).to_be_in_viewport()
    expect(chat.box).to_be_hidden()
    assert chat.violations() == []
