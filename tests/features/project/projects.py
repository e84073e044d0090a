"""A small project, and backends that change it."""

import json

PNG = b"\x89PNG\r\n\x1a\n\x00\x00\xff\xfe"
APP = "".join(f"line {number}\n" for number in range(1, 21))
STARTER = {
    ".gitignore": b"*.log\nbuild/\n",
    "app.py": APP.encode(),
    "logo.png": PNG,
    "src/pkg/util.py": b"def double(x):\n    return x + 2\n",
    "tests/test_util.py": b"from src.pkg.util import double\n\n\ndef test_double():\n    assert double(3) == 6\n",
}


def write(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)


def edited(text=APP, **lines):
    """The text with `l3="x"` in place of its line 3."""
    for name, new in lines.items():
        text = text.replace(f"line {name[1:]}\n", f"{new}\n")
    return text


def coder(text, tools):
    """A function backend whose message is a JSON list of tool calls."""
    return "\n".join(tools[name](**arguments) for name, arguments in json.loads(text)) or "Nothing to do."


def writing(**files):
    """The message that has `coder` write these files, with `__` for a dot."""
    calls = [
        ("delete_file", {"path": path}) if content is None else ("write_file", {"path": path, "content": content})
        for path, content in ((name.replace("__", "."), content) for name, content in files.items())
    ]
    return json.dumps(calls)
