"""A session's address and key for the participant's own product, kept out of saved notebooks."""

from collections.abc import Callable


class PrivateText(str):
    """Text that a notebook masks. `print` shows it all."""

    def __repr__(self) -> str:
        return "<private: print() it to see it>"

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


class ProductEndpoint:
    """An address and a key, which `session.endpoint` returns. A notebook masks them; `print` shows them."""

    def __init__(self, url: str, key: str, revoke: Callable[[str], object]) -> None:
        self._url = PrivateText(url)
        self._key = PrivateText(key)
        self._revoke = revoke

    def __repr__(self) -> str:
        return "<private endpoint: print() its .url and .key to see them>"

    def __str__(self) -> str:
        return f"Base URL: {self._url}\nKey: {self._key}"

    @property
    def url(self) -> str:
        """The base URL, which ends in `/v1`."""
        return self._url

    @property
    def key(self) -> str:
        """The API key, which opens this session's endpoint and nothing else."""
        return self._key

    def revoke(self) -> None:
        """Make the key stop working, and cut off whatever is using it. Asking for the endpoint again gives a new one.

        Example:
            session.endpoint().revoke()
        """
        self._revoke(str(self._key))
