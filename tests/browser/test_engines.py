"""The participant's main path in the engines other than Chromium."""

import pytest

from tests.browser.engines import firefox, webkit
from tests.designs import write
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
