"""A session's settings, for a researcher to read."""

from collections.abc import Iterator, Mapping

from oz_jupyter.core.errors import unknown
from oz_jupyter.core.settings.settings import Settings


class SettingsView(Mapping[str, object]):
    """The settings as plain values, by key or as attributes. A backend is its name. `session.set` changes them."""

    __slots__ = ("_values",)

    def __init__(self, settings: Settings) -> None:
        backends = {"backend": settings.backend.name, "fallback": settings.fallback.name}
        self._values: dict[str, object] = settings.model_dump(mode="json") | backends

    def __getitem__(self, key: str) -> object:
        return self._values[key]

    def __getattr__(self, key: str) -> object:
        if key.startswith("_") or key not in self._values:
            raise AttributeError(key if key.startswith("_") else unknown("setting", key, self._values))
        return self._values[key]

    def __dir__(self) -> list[str]:
        return [*self._values, *super().__dir__()]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)
