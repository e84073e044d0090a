"""Pacing hides who wrote a reply."""

import pytest

from tests.wire import Wire


def test_under_one_profile_a_human_and_a_harness_give_the_participant_the_same_frames(harnesses, model, study):
    reply = "Sort it like this:\n\n```python\ndf.sort_values('date')\n```\n\nThat keeps the index."
    model.script = lambda request: reply
    pacing = {"wait_s": 1, "speed": 60}

    def frames(participant, **settings):
        session = study.session(participant, pacing=pacing, **settings)
        with Wire.of(session.link()) as wire:
            wire.ask("send", text="How?", id="the same")
            if not settings:
                session.reply(reply)
            wire.until(lambda frame: frame.get("messages") and not frame["working"])
            return wire.frames

    by_hand = frames("P01")
    assert by_hand == frames("P02", backend={"kind": "pi", "model": "scripted", "url": model.url})
    assert len(by_hand) > 8
    turns = study.turns()
    assert turns.source.tolist() == ["human", "pi"] and turns.target_s.tolist() == [1, 1]
    real = turns.latency_s - turns.added_s
    assert turns.missed_s.tolist() == pytest.approx((real - 1).clip(lower=0).tolist(), abs=1e-3)
