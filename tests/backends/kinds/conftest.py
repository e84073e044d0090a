from contextlib import ExitStack

import pytest

from tests.backends.kinds.vendors import serving, take_every_call


@pytest.fixture
def vendor(monkeypatch):
    """Starts a stand-in. With `everywhere`, it also gets the calls that name a vendor's address."""
    monkeypatch.setenv("MY_KEY", "sk-test-0123456789")
    with ExitStack() as stack:

        def vendor(answer, *, everywhere=False):
            server = stack.enter_context(serving(answer))
            if everywhere:
                take_every_call(server, monkeypatch)
            return server

        yield vendor
