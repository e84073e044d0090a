import threading

import pytest

from tests.browser.chromium import chromium
from tests.browser.markup import ImageServer
from tests.browser.panels import Assistant, Operator


# Not for the whole run: Playwright keeps an event loop going in this thread, and other tests start their own.
@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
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
def both(study, visit):
    """Starts a session, and opens its participant's and its operator's page."""

    def both(**settings):
        session = study.session("P01", **settings)
        return session, visit(session.link()), visit(session.link("operator"))

    return both


@pytest.fixture
def images():
    with ImageServer() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
