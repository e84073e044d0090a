"""Pages and panels of a study that is shared with its own certificate."""

import pytest
from playwright.sync_api import Error, expect

from tests.browser.chromium import LAN_NAME
from tests.designs import write
from tests.processes import until

pytestmark = pytest.mark.usefixtures("network")


def test_the_pages_work_once_the_warning_is_accepted(study, folder, visit):
    write(folder, {"study.toml": '[design]\nconsent = "May we?"\nrecruiter_id = "PID"'})
    study.share()
    with pytest.raises(Error, match="ERR_CERT_AUTHORITY_INVALID"):
        visit(study.link())
    links = (f"{study.link()}?PID=a-1", study.link("operator"))
    chat, desk = (visit(link.replace("127.0.0.1", LAN_NAME), ignore_https_errors=True) for link in links)
    chat.button("I agree to take part").click()
    chat.say("Over TLS?")
    desk.shows("Over TLS?")
    desk.say("Yes.")
    expect(chat.replies).to_have_text(["Yes."])
    assert chat.page.url == study.session("R001").link().replace("127.0.0.1", LAN_NAME)
    assert study.sessions().recruiter_id.tolist() == ["a-1"]
    chat.page.goto("about:blank")
    chat.page.goto(study.session("R001").link().rpartition("-")[0])  # Typed from paper, as far as the dash.
    expect(chat.replies).to_have_text(["Yes."])


@pytest.mark.full
def test_the_side_panel_takes_only_the_links_certificate(study, folder, open_notebook):
    write(folder, {"study.toml": '[design]\nconsent = "May we?"'})
    study.share()
    notebook, link = open_notebook("x = 1"), study.link()
    side = notebook.side
    notebook.command("oz-jupyter:assistant")
    for wrong, why in ((link[:-32] + "0" * 32, "not the one that the link names"), (link[:-33], "cannot prove")):
        side.join(wrong)
        side.shows(why)
        side.button("Leave").click()
    side.join(f"<{link}>.")
    side.button("I agree to take part").click()
    side.say("Pinned?")
    expect(side.prompts).to_have_text(["Pinned?"])
    until(lambda: study.turns().prompt.tolist() == ["Pinned?"])
