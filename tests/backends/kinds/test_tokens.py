"""Tokens and cost are the provider's figures or missing, and the budget holds either way."""

import pandas as pd
import pytest

from tests.backends.kinds import vendors
from tests.backends.kinds.test_api import failure

FIGURES = ["input_tokens", "output_tokens", "cached_tokens", "reasoning_tokens", "cost_usd"]


@pytest.mark.parametrize("kind", ["openai", "codex"])
def test_openais_cached_and_reasoning_tokens_are_logged_and_priced(harnesses, study, vendor, kind):
    vendor(lambda path, body: vendors.openai(path, body and {**body, "tools": []}), everywhere=True)
    backend = {"kind": kind, "model": "gpt-5-mini", "key_env": "MY_KEY", "url": "https://api.openai.com/v1"}
    study.session("P01", backend=backend).send("Hi").wait_reply(60)
    # Dollars for a million: 0.25 read, 0.025 cached and 2 written.
    expected = [1000, 100, 800, 60, pytest.approx((200 * 0.25 + 800 * 0.025 + 100 * 2) / 1e6)]
    for frame in (study.turns(), study.drafts()):
        assert frame[FIGURES].iloc[0].tolist() == expected
    assert study.rerun(backend).cost_usd[0] == expected[-1]


def test_anthropics_cache_is_priced_for_reading_and_for_writing(study, vendor):
    vendor(lambda path, body: vendors.anthropic_events("claude-sonnet-4-5"), everywhere=True)
    session = study.session("P01", backend={"kind": "anthropic", "model": "claude-sonnet-4-5", "key_env": "MY_KEY"})
    assert session.send("Hi").wait_reply(30) == "Hello"
    row = session.turns().iloc[0]
    assert (row.input_tokens, row.output_tokens, row.cached_tokens) == (1000, 100, 800)
    assert row.cost_usd == pytest.approx((100 * 3 + 800 * 0.3 + 100 * 3.75 + 100 * 15) / 1e6)
    assert row.reasoning_tokens is pd.NA


def test_an_open_model_on_ones_own_server_has_counts_and_no_price(study, vendor):
    usage = {"prompt_tokens": 7, "completion_tokens": 2}
    server = vendor(lambda path, body: vendors.chunks({"content": "Hello"}, usage=usage, model="mistral-small"))
    study.session("P01", backend={"kind": "openai", "url": server.url, "model": "m"}).send("Hi").wait_reply(30)
    row = study.turns()[FIGURES].iloc[0]
    assert (row.dropna().tolist(), row.isna().tolist()) == ([7, 2], [False, False, True, True, True])


@pytest.mark.parametrize(
    ("kind", "usage"), [("openai", None), ("openai", {"prompt_tokens": 0, "completion_tokens": 0}), ("pi", None)]
)
def test_a_server_that_counts_nothing_gives_missing_counts_and_still_spends_the_budget(
    harnesses, study, vendor, kind, usage
):
    server = vendor(lambda path, body: body and vendors.chunks({"content": "word " * 100}, usage=usage, model="gpt-4o"))
    session = study.session("P01", backend={"kind": kind, "url": server.url, "model": "m"}, token_budget=100)
    session.send("Hi").wait_reply(60)
    session.send("More")
    assert "an estimated" in failure(study)
    for frame in (study.turns(), study.drafts(), study.blocks()):
        assert frame[FIGURES].isna().all(axis=None)
    (logged,) = study.events().query("kind == 'tokens.used'").data
    assert (logged["input_tokens"], logged["output_tokens"]) == (None, None)


def test_a_total_is_missing_if_one_of_its_calls_went_uncounted(study, vendor, tmp_path):
    usages = [{"prompt_tokens": 7, "completion_tokens": 2}] * 2 + [None]
    server = vendor(lambda path, body: vendors.chunks({"content": "Hello"}, usage=usages.pop(0)))
    session = study.session("P01", backend={"kind": "openai", "url": server.url, "model": "m"})
    session.send("One").wait_reply(30)
    session.set(level="review")
    turn = session.send("Two")
    turn.wait_draft(30)
    turn.reject("Again")
    turn.wait_draft(30)
    turn.approve()
    assert study.drafts().input_tokens.tolist() == [7, 7, pd.NA]
    assert study.turns().input_tokens.tolist() == [7, pd.NA]
    assert study.blocks().input_tokens.tolist() == [pd.NA]
    assert "7 input and 2 output tokens, apart from 1 turn" in study.report(tmp_path / "r.html").method.read_text()
