"""The `tools` setting."""

from oz_jupyter.core.settings.settings import FileName, Settings


class ToolSettings(Settings):
    """Names the file of application tools."""

    tools: FileName | None = None
    """A Python file of your application's tools."""

    @property
    def files(self) -> list[str]:
        return [*super().files, *filter(None, [self.tools])]
