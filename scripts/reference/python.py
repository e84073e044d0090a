"""Writes the page that describes the Python API, from its docstrings."""

import inspect
from collections.abc import Iterator

from scripts.reference.calls import SECTIONS, Call
from scripts.reference.markdown import page, table

_PREFACE = """This page lists every call. In a notebook, Shift+Tab or `help(study.session)` shows the same text.

The examples follow `import oz_jupyter as oz`. In them, `study` comes from `oz.Study`, `session` from `study.session`,
`turn` from `session.send`, `permission` from `turn.wait_permission`, and `classroom` from `study.classroom`.
The calls under [Data and analysis](#data-and-analysis) also work on what `oz.read` returns.

Every error that you can cause is an `oz.OzError`. A wait that runs out of time is also a `TimeoutError`."""


def python_page() -> str:
    """Return `python.md`."""
    blocks = [_PREFACE]
    for heading, calls in SECTIONS.items():
        blocks += [f"## {heading}", *(block for call in calls for block in _call(call))]
    return page("The Python API", blocks)


def _call(call: Call) -> Iterator[str]:
    docstring = call.docstring
    yield f"### `{call.name}`"
    if not call.is_property:
        bare = [parameter.replace(annotation=parameter.empty) for parameter in call.parameters]
        yield f"`{call.name}{inspect.Signature(bare)}`".replace("'", '"')
    yield from (docstring.short_description or "", docstring.long_description or "")
    more = {"**settings": " See [Settings](./settings.md#settings)."}
    rows = ((f"`{one.arg_name}`", f"{one.description}{more.get(one.arg_name, '')}") for one in docstring.params)
    yield table(("Argument", "Meaning"), rows)
    if call.example:
        yield f"```python\n{call.example}\n```"
