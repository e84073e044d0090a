"""The `ui` and `avatar` settings."""

import re
from typing import Annotated

from pydantic import Field

from oz_jupyter.core.errors import wrong
from oz_jupyter.core.settings.settings import FileName, Settings

_LONGEST_EMOJI = 10
_PICTURE = re.compile(r".\.(a?png|jpe?g|gif|webp|svg|avif|bmp|heic|ico|pdf|tiff?)\Z", re.IGNORECASE)


class UiSettings(Settings):
    """Names the assistant's avatar, and the module that replaces the chat."""

    avatar: Annotated[str, Field(min_length=1, max_length=1000)] | None = None
    """An emoji, a letter or two, or an image file."""
    ui: FileName | None = None
    """A JavaScript module that takes the place of the chat."""

    @property
    def avatar_file(self) -> str | None:
        """The avatar, if it names an image file."""
        return self.avatar if _PICTURE.search(self.avatar or "") else None

    @property
    def files(self) -> list[str]:
        return [*super().files, *filter(None, [self.ui, self.avatar_file])]

    def check(self) -> None:
        super().check()
        if self.avatar and not self.avatar_file and len(self.avatar) > _LONGEST_EMOJI:
            raise wrong("avatar", 'An avatar is an emoji, a letter or two, or an image file such as "avatar.png".')
