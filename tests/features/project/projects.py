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


SHOP = {
    "README.md": "A shop.\n",
    "shop/prices.py": "TAX = 0.1\n",
    "shop/cart.py": "from shop.prices import TAX\n\n\ndef total(prices):\n    return sum(prices)\n",
    "tests/test_cart.py": "from shop.cart import total\n\n\ndef test_tax():\n    assert total([10]) == 12\n",
}
FIX = {
    "shop/prices.py": "TAX = 0.2\n",
    "shop/cart.py": SHOP["shop/cart.py"].replace("sum(prices)", "sum(prices) * (1 + TAX)"),
    "shop/receipt.py": "HEADING = 'Receipt'\n",
}
FIX_BY_SHELL = (
    "[[shell sed -i s/0.1/0.2/ shop/prices.py; sed -i 's/sum(prices)/& * (1 + TAX)/' shop/cart.py; "
    "echo \"HEADING = 'Receipt'\" > shop/receipt.py]]"
)
HIDDEN = "from shop import cart, receipt\n\nassert (cart.total([20]), receipt.HEADING) == (24, 'Receipt')\n"


def write_shop_study(folder):
    """A task that takes a change to three files."""
    write(folder / "shop", SHOP)
    design = '[tasks.tax]\nprompt = "Add the tax."\nproject = "shop"\ntests = "hidden.py"\n'
    write(folder, {"study.toml": design, "hidden.py": HIDDEN})
