import json
import re
import shlex

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from oz_jupyter.analysis.frames.masking import Masker
from oz_jupyter.backends.envelope import seal, unseal
from oz_jupyter.backends.harness.claude.hooks import Hook
from oz_jupyter.backends.harness.claude.turn import DisplayedText
from oz_jupyter.backends.harness.draft_builder import DraftBuilder
from oz_jupyter.backends.rehearsal.script import RehearsalRequest, default_script
from oz_jupyter.backends.rehearsal.structured import by_instruction
from oz_jupyter.core.parts import Cell, DataPart, parts_of
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.rules.continuing import _open_fence, _spliced, continued
from oz_jupyter.core.settings.reply_schema import find_data, misfit, schema_instruction, split_json
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.written import parse
from oz_jupyter.engine.redaction import Redactor
from oz_jupyter.features.canned.settings import Canned
from oz_jupyter.features.checks.feature import Check
from oz_jupyter.features.leak_check.leaks import find_leak
from oz_jupyter.features.procedure.addresses import filled
from oz_jupyter.features.stages.verdicts import read_verdict
from oz_jupyter.features.terminal.keyboard import is_text, spell
from tests.core.play import Play
from tests.fuzz.inputs import changed, fuzz, mutations, nested, outcome, reloaded, texts, wrong_json

SCHEMA = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "$id": "urn:reply",
    "type": "object",
    "required": ["a"],
    "properties": {"a": {"$ref": "#/$defs/half"}, "b": {"type": "string", "pattern": "x", "maxLength": 9}},
    "$defs": {"half": {"multipleOf": 0.5}},
}
drafts = texts("```", "json", "\n", "{", "}", "[", "]", '"', '"a":', ",", " ", "1e999", "NaN", "\\ud800", "1", "null")
prose = st.text(st.sampled_from("ab .\n"), max_size=8)
values = st.recursive(
    st.integers() | st.booleans() | texts("```", "\n", "]", most=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=4,
)
KEYS = {"FIRST_KEY": "nv-0123456789s", "SECOND_KEY": 'pa"ssé-0123456789'}


def schema_of(written):
    return parse(Settings, {"reply_schema": written}).reply_schema


@fuzz(150)
@given(drafts)
@example("[1e999]")
@example("```\nnull```")
@example('["\\ud800"]')
@example(json.dumps(nested(300)))
def test_a_draft_gives_data_that_the_log_keeps_or_stays_whole(draft):
    for words, data in (split_json(draft), find_data({"type": "array"}, draft)):
        assert reloaded(DataPart(data=data)).data == data
        assert data is not None or words == draft


@fuzz(60)
@given(prose, st.lists(values, max_size=2), st.sampled_from([None, 1]), prose)
def test_a_fenced_value_comes_back_with_the_words_around_it(before, data, indent, after):
    words, found = find_data({"type": "array"}, f"{before}\n```json\n{json.dumps(data, indent=indent)}\n```\n{after}")
    assert (words.split(), found) == ([*before.split(), *after.split()], data)


@fuzz(100)
@given(mutations(SCHEMA, wrong_json), st.sampled_from([1, 1e308, 10**400, "x"]))
@example(SCHEMA, 10**400)
@example(changed(SCHEMA, ("$schema",), "http://["), 1)
@example(changed(SCHEMA, ("properties", "a", "$ref"), "#/type"), 1)
@example(changed(SCHEMA, ("properties", "a", "$ref"), "#/required/x"), 1)
def test_a_schema_that_was_accepted_can_judge_any_data(written, value):
    if (shape := outcome(schema_of, written)) is not None:
        problem = misfit(shape, {"a": value, "b": "x"})
        assert problem is None or problem.strip()
        assert by_instruction(schema_instruction(shape), "Hi").startswith("```json")


def test_the_rehearsal_model_fits_a_schema_whose_counts_have_a_point():
    shape = schema_of({"type": "array", "minItems": 2.0, "items": {"type": "string", "maxLength": 3.0}})
    _, data = split_json(by_instruction(schema_instruction(shape), "Hi"))
    assert misfit(shape, data) is None


@fuzz(100)
@given(texts("VERDICT", ":", " ", "**", "APPROVE", "revise", "REVİSE", "\n", "\r", '{"verdict": "approve"}'), prose)
@example("VERDICT: REVİSE", "")
def test_a_review_that_ends_by_asking_for_changes_never_approves(review, notes):
    assert (read_verdict(f"{review}\nVERDICT: REVISE") or (False,))[0] is False
    assert read_verdict(f"{notes}\n**Verdict:** approved.") == (True, notes.strip())


@fuzz(80)
@given(st.lists(st.tuples(st.text(st.sampled_from("ab .\n\0*(")), st.text("ab{}", min_size=1, max_size=9)), max_size=4))
@example([("a\0", "b")])
def test_a_canned_reply_fits_itself_with_its_slots_filled_and_nothing_else(pieces):
    canned = Canned(text="<" + "".join(f"{fixed}{{slot}}" for fixed, _ in pieces) + ">")
    reply = "<" + "".join(fixed + filling for fixed, filling in pieces) + ">"
    assert canned.fits(reply)
    assert not canned.fits(f"{reply} and more")
    assert "\0" not in reply or not canned.fits(reply.replace("\0", "x"))


@fuzz(60)
@given(
    texts("(", "\\", "\n", "\0", most=4),
    st.sampled_from(["I am Claude", "my name is gpt-4o", "study.toml", "<|im_end|>"]),
)
def test_a_leak_is_found_whatever_surrounds_it_and_whatever_is_ignored(noise, leak):
    session = Play(leak_check={"ignore": [f"zz{noise}"]}).session
    assert find_leak(session, parts_of(f"{noise} {leak} {noise}"), model=noise)


@pytest.fixture
def scrubber(monkeypatch):
    for name, key in KEYS.items():
        monkeypatch.setenv(name, key)
    first, second = ({"kind": "openai", "url": "http://127.0.0.1:1/v1", "key_env": name} for name in KEYS)
    return Redactor(Play(backend=first, fallback=second).session)


@fuzz(80)
@given(texts(*KEYS.values(), "nv-01", "\ud83d", "\ude42", most=5))
@example("\ud83d\ude42")
def test_scrubbed_text_has_no_key_and_its_stream_takes_nothing_back(scrubber, text):
    whole = scrubber.text(text)
    assert not any(key.encode() in whole.encode() for key in KEYS.values())
    assert all(whole.startswith(scrubber.unfinished(text[:end])) for end in range(len(text)))


def test_a_key_that_starts_with_another_is_removed_whole(scrubber, monkeypatch):
    monkeypatch.setenv("SECOND_KEY", longer := KEYS["FIRST_KEY"] + "-and-more")
    assert scrubber.text(longer) == "[SECOND_KEY]"


@fuzz(60)
@given(texts(*KEYS.values(), "\n", "v-0123456789s", "\\", '"', "/#" + "a" * 32, most=5))
@example(KEYS["SECOND_KEY"])
@example("\nv-0123456789s " + KEYS["FIRST_KEY"])
def test_a_cell_keeps_its_length_and_loses_its_keys(scrubber, source):
    masked = scrubber.masked(Cell(id="1", source=source)).source
    assert all(new in (old, "*") for old, new in zip(source, masked, strict=True))
    assert not any(secret in masked for secret in (*KEYS.values(), "/#" + "a" * 32))


@pytest.fixture
def masked(study):
    return lambda value, names: Masker(study, names).frame(pd.DataFrame({"data": [value]}, dtype=object)).data[0]


@fuzz(50)
@given(texts("(", "\\", "@", ".", " ", most=3), st.sampled_from(["ada@example.org", "jose\u0301@example.org"]))
def test_a_listed_name_and_an_address_are_masked_whatever_surrounds_them(masked, noise, address):
    text = masked(f"{noise} Zed{noise} {address} {noise}", [f"Zed{noise}", noise])
    assert "Zed" not in text
    assert "example" not in text


def test_values_under_two_masked_keys_are_both_kept(masked):
    assert sorted(masked({"Ada": 1, "Alan": 2}, ["Ada", "Alan"]).values()) == [1, 2]


@fuzz(80)
@given(texts("\ud800", "\0", "\u2028", '"', "\\", "@", "Background (JSON): {", "} ", "Participant: "), values)
def test_an_envelope_gives_back_any_words_and_data(text, data):
    line = seal(Prompt(text, data=data))
    assert line.isprintable()
    assert unseal(line) == (text, {"data": data})


@fuzz(100)
@given(texts("[[", "]]", "[[say ", "[[slow ", "[[fail ", "[[tool t ", "[[shell ", "{", "[", "1", "500", "\n"), prose)
def test_the_rehearsal_model_answers_anything_and_says_what_it_is_told(message, words):
    answer = default_script(RehearsalRequest(message))
    assert answer.pieces or answer.status >= 400
    assert default_script(RehearsalRequest(f"{words}[[say {words}]]")).text == words


@fuzz(60)
@given(st.lists(st.text(min_size=1, max_size=4), min_size=1, max_size=5), st.randoms(use_true_random=False))
def test_claude_codes_pieces_are_put_in_order_however_they_arrive(deltas, dice):
    pieces = [
        Hook(hook_event_name="MessageDisplay", message_id="m", index=at, delta=each, final=at == len(deltas) - 1)
        for at, each in enumerate(deltas)
    ]
    text = DisplayedText(builder := DraftBuilder(Prompt("Hi"), lambda progress: None))
    for piece in dice.sample(pieces, len(pieces)):
        text.add(piece)
    text.finish("".join(deltas).strip())
    assert builder.message == "".join(deltas)


@fuzz(40)
@given(st.lists(texts("'", '"', "\\", " ", "#", most=3), min_size=1, max_size=3))
def test_a_command_written_as_one_line_keeps_its_words(words):
    assert list(parse(Check, {"command": shlex.join(words)}).command) == words


markdown = texts("```", "~~~", "\n", " ", "a", "py", most=8)


@fuzz(80)
@given(markdown, markdown)
def test_a_reply_that_is_carried_on_keeps_all_that_was_shown(shown, rest):
    assert (_spliced(shown, rest) or shown).startswith(shown)
    assert continued(shown, rest, by_hand=True).startswith(shown)
    assert _open_fence(f"{shown}\n{_open_fence(shown) or ''}") is None


@fuzz(60)
@given(*[texts("\x1b", "[", "O", "A", "~", ";", "1", "\r", "\x7f", "-", most=5)] * 2)
def test_keys_are_spelled_as_text_and_a_typed_secret_is_hidden(before, after):
    spelled = spell(f"{before} {'z9' * 12}{after}")
    assert is_text(spelled)
    assert "z9z9" not in spelled


@fuzz(40)
@given(texts("&", "#", "/", "{code}", " "))
def test_an_id_cannot_change_the_address_that_it_is_put_in(participant):
    address = filled("https://example.org/?id={participant}&c={code}", {"participant": participant, "code": "C7"})
    assert re.fullmatch(r"https://example\.org/\?id=[\w.~%-]*&c=C7", address, re.ASCII)
