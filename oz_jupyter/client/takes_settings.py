"""Shows each setting as a keyword of a call, for Tab, Shift+Tab and `help()`."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from oz_jupyter.client.setting_keywords import SettingKeywords
from oz_jupyter.features.registry import FEATURES

P = ParamSpec("P")
R = TypeVar("R")


class _Shown(str):
    """Text that a signature shows with no quotes."""

    def __repr__(self) -> str:
        return str(self)


def takes_settings(call: Callable[P, R]) -> Callable[P, R]:
    """Put every setting in the signature and docstring of a call that ends in `**settings`."""

    @wraps(call)
    def described(*args: P.args, **kwargs: P.kwargs) -> R:
        return call(*args, **kwargs)

    settings, signature = FEATURES.settings_type, inspect.signature(call)
    *own, _ = signature.parameters.values()
    types = {key: _Shown(written.__forward_arg__) for key, written in SettingKeywords.__annotations__.items()}
    # No default is shown, since a setting that is left out keeps the value that the study or session has.
    keywords = [
        inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=_Shown("..."), annotation=types.get(key, object))
        for key in settings.model_fields
    ]
    described.__signature__ = signature.replace(parameters=[*own, *keywords])  # type: ignore[attr-defined]
    listing = "".join(f"    {key}: {settings.summary(key)}\n" for key in settings.model_fields)
    more = 'In Python, a table such as {wait_s = 8} is a dict: {"wait_s": 8}. For every key, run `oz docs settings`.'
    described.__doc__ = f"{inspect.getdoc(call)}\n\nSettings:\n{listing}\n{more}"
    return described
