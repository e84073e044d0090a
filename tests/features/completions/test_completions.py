"""What an inline completion puts at the cursor, whoever wrote it."""

import pytest

from tests.processes import until
from tests.wire import Wire

# The code with the cursor at ▏, what a model answers, and the code once that is accepted.
CASES = [
    ('print("Good ▏")', 'day")', 'print("Good day")'),
    ('print("Good ▏")', 'day"', 'print("Good day")'),
    ('print("Good ▏")', 'print("Good day")', 'print("Good day")'),
    ('print("Good ▏")', 'day")\nx = 1', 'print("Good day")'),
    ('print("Good ▏', 'day")', 'print("Good day")'),
    ("print(len(rows▏)", ")", "print(len(rows))"),
    ("print(▏)", "len(rows)", "print(len(rows))"),
    ("print(▏)", "len(rows))", "print(len(rows))"),
    ("df▏", "df.head()", "df.head()"),
    ("top = df▏", "df.head()", "top = df.head()"),
    ("df.▏", ".head()", "df.head()"),
    ("hel▏", "lo = 1", "hello = 1"),
    ("df[▏]", 'df["a"] > 0]', 'df[df["a"] > 0]'),
    ("df[▏", 'df["a"] > 0]', 'df[df["a"] > 0]'),
    ("def f(x):\n  ▏", "  return x", "def f(x):\n    return x"),
    ("if a:\n    if b:\n    ▏", "    pass", "if a:\n    if b:\n        pass"),
    ("if x =▏", "= 1:", "if x == 1:"),
    ("x = ▏a1", "data", "x = dataa1"),
    ("def f(x):\n    ▏", "    return x", "def f(x):\n    return x"),
    ("def f(x):\n    ▏", "def f(x):\n    return x", "def f(x):\n    return x"),
    ("def f(x):\n    y = ▏\n    return y", "x + 1\n    return y", "def f(x):\n    y = x + 1\n    return y"),
    ("df.▏", "head()\n```", "df.head()"),
    ("df.▏", "head()```", "df.head()"),
    ("df.▏", "head()\n```\nThis shows the first rows.", "df.head()"),
    ("df.▏", "Here is the code:\n```python\ndf.head()\n```\nIt shows five rows.", "df.head()"),
    ("df.▏", "Here is the code:\n```\ndf.head()", "df.head()"),
    ("df.▏", "Here is the code:\n\ndf.head()", "df.head()"),
    ("df.▏", "Sure! Here's the completion: `head()`", "df.head()"),
    ("df.▏", "head()\r\n\r\nThis shows the first rows.", "df.head()"),
    ("df.▏", "I cannot complete that.", "df."),
    ("# ▏", "Sort the rows by date.", "# Sort the rows by date."),
    ('"""▏', 'Return the rows:\nall of them."""', '"""Return the rows:\nall of them."""'),
    ('print("Good ▏")', "Here is the code:\n```python\nday\n```", 'print("Good day")'),
    ("while ▏", "True and not done:", "while True and not done:"),
    ("for i▏", " in range(3):", "for i in range(3):"),
    ("x = a▏", " and b", "x = a and b"),
    ("x = [0, ▏]", "0, 2", "x = [0, 0, 2]"),
    ("if ▏", "X is None:\n    pass", "if X is None:\n    pass"),
    ("for ▏", "X, y in data:\n    pass", "for X, y in data:\n    pass"),
    ("except ▏", "Exception as error:", "except Exception as error:"),
    ("if ▏", "Here is the code:\nrows:", "if rows:"),
]


def test_a_models_completion_leaves_sound_code(study):
    answers = iter(answer for _, answer, _ in CASES)
    session = study.session("P01", context="cell", level="auto", completions=lambda message: next(answers))
    results = []
    with Wire.of(session.link()) as panel:
        for number, (code, _, _) in enumerate(CASES, 1):
            prefix, suffix = code.split("▏")
            panel.ask("complete", cell="a", prefix=prefix, suffix=suffix)
            until(lambda number=number: (study.events().kind == "suggestion.drafted").sum() == number)
            results.append(prefix + study.suggestions().draft.fillna("").iloc[-1] + suffix)
    assert results == [expected for _, _, expected in CASES]


@pytest.mark.parametrize("typed", ['day")', "day", 'print("Good day")'])
def test_an_operators_completion_does_not_repeat_what_is_there(study, typed):
    session = study.session("P01", context="cell", completions="human")
    with Wire.of(session.link()) as panel, Wire.of(session.link("operator")) as operator:
        panel.ask("complete", cell="a", prefix='print("Good ', suffix='")')
        assert "adds nothing" in operator.ask("suggest", number=1, text='")')["message"]
        operator.ask("suggest", number=1, text=typed)
    assert study.suggestions().text.tolist() == ["day"]
