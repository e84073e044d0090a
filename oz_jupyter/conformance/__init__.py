"""The tests that every backend kind passes, for pytest. See `oz docs own-backend`."""

import pytest

pytest.register_assert_rewrite("oz_jupyter.conformance.suite")

from oz_jupyter.conformance.suite import Conformance  # noqa: E402

__all__ = ["Conformance"]
