"""A text reads the same wherever it is drawn: mathematics typeset, arithmetic intact, and tables readable."""

from threading import Semaphore

import pytest
from playwright.sync_api import expect

import oz_jupyter as oz
from tests.browser.notebook import Notebook, write_notebook

TEXT = r"""The mean is \(\bar{x} = \frac{1}{n}\sum_i x_i\), for $12 and $30.
$$
s^2 = \frac{1}{n - 1}
\sum_i (x_i - \bar{x})^2
$$
So 2*3*4 and x**2 + y**2. この列は**「売上」**です。 Not TeX: $\nonsense$

- [x] Load
- [ ] Plot

| Test | When to use it | n |
|---|---|--:|
| Welch | Use it when the two groups are independent and may differ in spread | 30 |
"""


def reads_right(prose):
    expect(prose.locator(".katex")).to_have_count(2)
    expect(prose.locator(".katex-display .mfrac")).to_be_visible()
    for words in ("for $12 and $30.", "So 2*3*4 and x**2 + y**2.", r"$\nonsense$"):
        expect(prose).to_contain_text(words)
    expect(prose.locator("strong")).to_have_text("「売上」")
    expect(prose.get_by_role("img", name="Done")).to_be_visible()
    expect(prose.locator(".katex-html").first).to_have_css("font-family", prose.evaluate(MATH_FONT))
    assert prose.locator("td").nth(1).bounding_box()["width"] > 150


MATH_FONT = """async prose => {
    if (!(await document.fonts.load("1em KaTeX_Main")).length) throw new Error("The font is missing.");
    return getComputedStyle(prose.querySelector(".katex")).fontFamily;
}"""


def test_on_a_phone_in_the_console_and_on_the_consent_page(folder, visit):
    folder.mkdir()
    (folder / "consent.md").write_text(TEXT, encoding="utf-8")
    (folder / "study.toml").write_text('[design]\nconsent = {file = "consent.md"}\n')
    with oz.Study(folder) as study:
        session, fetched = study.session("P01"), []
        desk = visit(session.link("operator"), lambda page: page.on("request", lambda each: fetched.append(each.url)))
        chat = visit(session.link(), viewport={"width": 320, "height": 700})
        reads_right(chat.root.locator(".cx-prose"))
        chat.button("I agree").click()
        chat.say("What is the mean?")
        desk.shows("What is the mean?")
        assert not any("math.js" in url for url in fetched)
        session.reply(TEXT)
        for panel in (chat, desk):
            reads_right(panel.replies)
        assert chat.violations() == []


@pytest.mark.full
def test_in_a_cell_the_replay_and_the_coding_widget(jupyterlab, new_page):
    lab = jupyterlab()
    start = f"import oz_jupyter as oz\nstudy = oz.Study('s')\nsession = study.session('P01')\nsession.reply({TEXT!r})"
    widgets = ["session.assistant()", "session.replay(1)", "study.coding('X', ['good', 'bad'])"]
    write_notebook(lab.root / "n.ipynb", start, *widgets)
    notebook = Notebook(new_page(viewport={"width": 1200, "height": 2400}), lab, "n.ipynb")
    notebook.command("notebook:run-all-cells")
    drawn = notebook.page.locator(".cx-prose")
    expect(drawn).to_have_count(3, timeout=60_000)
    for prose in drawn.all():
        reads_right(prose)
    assert len({prose.inner_html() for prose in drawn.all()}) == 1


def test_a_long_reply_streams_as_only_what_is_new(study, visit):
    rows, go_on, received = [f"| {n} | {'é😀 word ' * 30}|\n" for n in range(40)], Semaphore(0), []

    def writer(message):
        yield "| n | text |\n|---|---|\n" + "".join(rows[:30])
        for row in rows[30:]:
            go_on.acquire(timeout=60)
            yield row

    def listen(page):
        page.on("websocket", lambda wire: wire.on("framereceived", lambda frame: received.append(frame)))

    session = study.session("P01", backend=writer)
    chat, desk = visit(session.link(), listen), visit(session.link("operator"), listen)
    chat.say("Go")
    for count in range(30, 40):
        for panel in (chat, desk):
            expect(panel.replies.locator("tbody tr")).to_have_count(count)
        if count == 32:
            first = chat.replies.locator("td").first.element_handle()
            received.clear()
        go_on.release()
    expect(chat.replies.locator("td:first-child")).to_have_text([str(n) for n in range(40)])
    assert first.evaluate("cell => cell.isConnected")
    # The operator is sent the finished draft once.
    assert 0 < sum("| 35 |" in frame for frame in received) <= 5 and sum("| 0 |" in frame for frame in received) <= 2
