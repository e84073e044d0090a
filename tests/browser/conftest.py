import secrets
import subprocess
import sys
import threading

import pytest

from tests.browser.chromium import chromium
from tests.browser.markup import ImageServer
from tests.browser.notebook import Notebook, own_workspace, write_notebook
from tests.browser.panels import Assistant, Operator
from tests.browser.relay import Relay
from tests.processes import Lab


# Not for the whole run: Playwright keeps an event loop going in this thread, and other tests start their own.
@pytest.fixture(scope="module")
def browser():
    with chromium(light=True) as browser:
        yield browser


@pytest.fixture
def new_page(browser):
    """Each page is a separate person's browser."""
    contexts = []

    def new_page(**options):
        contexts.append(browser.new_context(**{"viewport": {"width": 900, "height": 700}} | options))
        return contexts[-1].new_page()

    yield new_page
    for context in contexts:
        context.close()


@pytest.fixture
def visit(new_page):
    """Opens a link. A script error or a breach of the page's security policy fails the test."""
    errors = []

    def visit(link, before=None, **options):
        page = new_page(**options)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        if before:
            before(page)
        page.goto(str(link))
        return (Assistant if "/chat/" in link else Operator)(page.locator("body"))

    yield visit
    assert errors == []


@pytest.fixture
def round_trip_s():
    """Of the operator's connection. The tests of the keyboard set it."""
    return 0


@pytest.fixture
def far(round_trip_s):
    """The same link, over a connection with that round trip."""
    relays = []

    def far(link):
        relays.append(Relay(link, round_trip_s))
        return relays[-1].through(link)

    yield far if round_trip_s else str
    for relay in relays:
        relay.close()


@pytest.fixture
def both(study, visit, far):
    """Starts a session, and opens its participant's and its operator's page."""

    def both(**settings):
        session = study.session("P01", **settings)
        return session, visit(session.link()), visit(far(session.link("operator")))

    return both


@pytest.fixture
def images():
    with ImageServer() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session", params=["newest", pytest.param("4.4", marks=pytest.mark.full)])
def shared_lab(request, tmp_path_factory):
    """The participant's own Jupyter server: it has its own OZ_HOME, so a study is reached only by a link."""
    scratch = tmp_path_factory.mktemp("lab")
    lab = Lab(scratch / "notebooks", scratch / "jupyter")
    lab.env |= {"OZ_HOME": str(scratch / "oz-home"), "OZ_JUPYTER_LINK": ""}
    if request.param != "newest":
        older, wanted = scratch / "older", f"jupyterlab=={request.param}.*"
        # The newest JupyterLab brings all that the older one needs, but for httpx.
        for packages in (["--no-deps", wanted], ["httpx"]):
            subprocess.run([sys.executable, "-m", "pip", "install", "-q", "-t", older, *packages], check=True)
        lab.env |= {"PYTHONPATH": str(older), "JUPYTERLAB_DIR": str(older / "share" / "jupyter" / "lab")}
    yield lab.start()
    lab.stop()


@pytest.fixture
def open_notebook(shared_lab, new_page, request):
    """Opens a new notebook with those cells. An error in the extension's scripts fails the test."""
    opened, errors = [], []

    def open_notebook(*sources):
        folder = shared_lab.root / secrets.token_hex(4)
        folder.mkdir()
        write_notebook(folder / "task.ipynb", *sources)
        page = new_page(viewport={"width": 1400, "height": 900}, permissions=["clipboard-read", "clipboard-write"])
        page.on("pageerror", lambda error: errors.append(error.stack or ""))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        opened.append(Notebook(page, shared_lab, f"{folder.name}/task.ipynb", own_workspace()))
        version = request.node.callspec.params["shared_lab"]
        assert version == "newest" or page.evaluate("jupyterapp.version").startswith(version)
        return opened[-1]

    yield open_notebook
    for notebook in opened:
        notebook.page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    assert [each for each in errors if "extensions/oz-jupyter/" in each or "/oz/static/" in each] == []


@pytest.fixture
def joined(study, open_notebook):
    """Starts a session, and joins it from the side panel beside a notebook with those cells."""

    def joined(*sources, **settings):
        session = study.session("P01", **settings)
        notebook = open_notebook(*sources)
        notebook.join(session.link())
        return session, notebook

    return joined


@pytest.fixture
def logged(study):
    """One field of each event of a kind, or all its data."""

    def logged(kind, field=None):
        events = study.events()
        return [data[field] if field else data for data in events[events.kind == kind].data]

    return logged
