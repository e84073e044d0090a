"""The participant's main path in the engines other than Chromium."""

import pytest

from tests.browser.engines import firefox, webkit
from tests.browser.web_apps import WebApp
from tests.designs import write
from tests.docs.manual import example
from tests.features.embedding.pages import WebPage
from tests.processes import until

STUDY = """
[assistant]
context = "cell"
editor = {runs_in = "sandbox"}
[tasks.double]
prompt = "Define `f`, so that $f(x) = 2x$."
code = "# Here"
tests = "test_double.py"
minutes = 10
[forms.own]
items.easy = {text = "It looks easy.", required = true}
items.sure = {type = "slider", text = "How sure?", min = 1, max = 5, required = true}
items.why = {type = "text", text = "Why?"}
[design]
consent = "Please read **this**."
before = ["own"]
code = "DONE42"
"""


@pytest.mark.full
@pytest.mark.parametrize("engine", [firefox, webkit])
def test_from_consent_through_a_form_the_chat_and_the_editor_to_the_end(study, folder, tmp_path, engine):
    write(folder, {"study.toml": STUDY, "test_double.py": "assert f(2) == 4"})
    with engine(tmp_path) as page:

        def press(name):
            page.click(f"//button[normalize-space()='{name}']")

        def shows(selector, text):
            until(
                lambda: text in page.evaluate(f"[...document.querySelectorAll('{selector}')].map(e => e.textContent)")
            )

        page.open(str(study.link()))
        shows("strong", "this")
        press("I agree to take part")
        page.click("//label[normalize-space()='4']")
        page.click("//input[@type='range']")
        page.type("//textarea[@aria-label='Why?']", "No reason")
        press("Continue")
        press("Start")
        shows(".katex annotation", "f(x) = 2x")

        session = study.session("R001")
        page.type("//textarea[@aria-label='Message']", "How do I start?\n")
        until(lambda: session.turns().prompt.tolist() == ["How do I start?"])
        session.reply("Like so:\n\n```python\ndef f(x): return 2 * x\n```")
        press("Replace")
        page.type("//*[@aria-label='Code']", "\nprint(f(21))")
        page.reload()
        shows(".cm-line", "print(f(21))")
        press("Run")
        shows(".cx-output", "42\n")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        press("Submit")
        press("Submit now")
        shows("output", "DONE42")

    study.grade()
    assert study.answers()[["value", "text"]].fillna({"value": 0, "text": ""}).to_numpy().tolist() == [
        [4, ""],
        [3, ""],
        [0, "No reason"],
    ]
    assert study.blocks().success.tolist() == [True] and study.sessions().status.tolist() == ["completed"]


@pytest.mark.full
@pytest.mark.parametrize("engine", [firefox, webkit])
def test_a_page_on_another_site_runs_a_tool_and_is_shown_to_the_operator(study, tmp_path, engine):
    with engine(tmp_path) as page, WebApp(study.embed_url()) as app:
        site, heading = f"http://localhost:{app.server_port}", "querySelector('h1')?.textContent"
        session = study.session("P01", embed=site, context="page", record="page", backend="rehearsal")
        app.pages["/"] = example("embedding", "html", "switch_lamp")
        page.open(str(session.link(app=site)))
        page.reload()
        until(lambda: "page.recorded" in study.events().kind.tolist())
        page.evaluate("""assistant.send('[[tool switch_lamp {"to": "on"}]]') ?? null""")
        assert "It is on." in until(lambda: len(session.turns()) and session.turn(1)).wait_reply(30)
        assert page.evaluate(f"document.{heading}") == "The lamp is on"
        until(lambda: "The lamp is on" in str(study.events().data.tolist()))

        # The one tab goes on to the operator's panel, so a socket sends its recording again in its place.
        pieces = study.events().query("kind == 'page.recorded'").data.tolist()
        with WebPage.of(session.link(), embedder=site) as stand_in:
            stand_in.offer()
            for piece in (piece for piece in pieces if piece["take"] == pieces[-1]["take"]):
                stand_in.report("record page", take=piece["take"], piece=piece["piece"], rrweb=piece["rrweb"])
            page.open(str(session.link("operator")))
            page.click("//button[normalize-space()='Page']")
            inner = "querySelector('iframe')?.contentDocument"
            until(lambda: page.evaluate(f"document.{inner}?.{inner}?.{heading} ?? null") == "The lamp is on")
