import pytest

import oz_jupyter as oz
from oz_jupyter.core.settings.reply_schema import find_data, split_json
from tests.processes import until

CARDS = {
    "type": "object",
    "properties": {"cards": {"type": "array", "items": {"type": "string"}, "minItems": 2}},
    "required": ["cards"],
}
GOOD = {"cards": ["a", "b"]}


@pytest.mark.parametrize(
    ("draft", "words", "data"),
    [
        ('{"a": 1}', "", {"a": 1}),
        ('Here:\n```json\n{\n  "a": [\n[1]]\n}\n```\nEnjoy!', "Here:\n\nEnjoy!", {"a": [[1]]}),
        ('```python\n[1]\n```\nSo:\n```\n{"a": "```"}', "```python\n[1]\n```\nSo:", {"a": "```"}),
        ('Words\n{"a": 1}\n', "Words", {"a": 1}),
        ("[a link](x) and {braces}", "[a link](x) and {braces}", None),
        ('```json\n{"a": NaN}\n```', '```json\n{"a": NaN}\n```', None),
    ],
)
def test_the_data_is_the_json_that_a_draft_ends_in(draft, words, data):
    assert split_json(draft) == (words, data)


@pytest.mark.parametrize("kind", ["anthropic", "claude"])
@pytest.mark.usually("anthropic")
def test_a_backend_is_told_the_shape_and_gets_one_more_try(study, model, harnesses, kind):
    answers = iter(['```json\n{"cards": ["a"]}\n```', 'Two:\n```json\n{"cards": ["a", "b"]}\n```', "No", "Still no"])
    model.script = lambda request: next(answers)
    session = study.session("P01", backend={"kind": kind, "url": model.url}, reply_schema=CARDS)
    assert session.send("", data={"budget": 3}).wait_reply(60) == "Two:"
    assert '"minItems": 2' in model.requests[0].system
    assert "too short" in model.requests[1].texts[-1]
    assert (session.turns().prompt_data[0], session.turns().reply_data[0]) == ({"budget": 3}, GOOD)
    session.send("More")
    failed = until(lambda: study.events().query("kind == 'draft.failed'").data.tolist())
    assert "does not fit reply_schema" in failed[0]["reason"]
    assert "reply.streamed" not in study.events().kind.tolist()


def test_the_operator_a_function_and_the_rehearsal_model_all_fit_it(study):
    session = study.session("P01", reply_schema=CARDS, level="auto")
    with pytest.raises(oz.OzError, match=r"at \$\.cards\[1\], 2 is not of type 'string'"):
        session.reply("", data={"cards": ["a", 2]})
    session.reply("", data=GOOD)
    session.set(backend=lambda text: ("Words", GOOD))
    assert session.send("Hi").wait_reply(20) == "Words"
    session.set(backend="rehearsal")
    session.send("Hi").wait_reply(20)
    assert [len(each["cards"]) for each in session.turns().reply_data] == [2, 2, 2]


@pytest.mark.parametrize("form", ["Here: {}", "{}\nHere:", "Here: ```jsonc\n{}\n```", "```json\n{}\n```\nHere:"])
def test_data_that_fits_is_found_wherever_a_model_puts_it(study, form):
    draft = form.format('{"cards": ["a", "b"]}')
    assert find_data(CARDS, draft) == ("Here:", GOOD)
    session = study.session("P01", backend=lambda text: draft, reply_schema=CARDS)
    assert (session.send("Hi").wait_reply(20), session.turns().draft[0]) == ("Here:", draft)
