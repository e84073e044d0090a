"""A model that is rate-limited, broken or silent, as a session meets it."""

import re

import pytest

from oz_jupyter.backends.rehearsal.script import Answer
from tests.processes import until
from tests.wire import Wire


@pytest.mark.parametrize("kind", ["openai", "anthropic", "pi", "claude", "codex"])
@pytest.mark.usually("openai", "anthropic")
def test_the_fallback_or_the_operator_gets_the_turn_and_the_participant_no_error(harnesses, study, folder, model, kind):
    def script(request):
        if request.message in statuses:
            return Answer(status=statuses[request.message], headers={"retry-after-ms": "1"})
        return Answer(hang=True) if request.message == "Silent" else "Working again."

    def rescue(turn):
        """Answers once the operator is asked to, and returns why the draft failed."""
        operator.until(lambda frame: frame.get("sessions") and frame["sessions"][0]["need"] == "rescue")
        reason = failures()[-1]
        session.reply("By hand.")
        assert turn.wait_reply(60) == "By hand."
        operator.catch_up()
        return reason

    def failures():
        return [each["reason"] for each in study.events().query("kind == 'draft.failed'").data]

    statuses, model.script = {"Limited": 429, "Broken": 500}, script
    (folder / "sorry.toml").write_text('default = "Ask me later."')
    session = study.session("P01", backend={"kind": kind, "url": model.url, "model": "m"}, level="auto")
    with Wire.of(session.link()) as participant, Wire.of(session.link("operator")) as operator:
        assert re.search("(?s)500.*another draft", rescue(session.send("Broken")))

        silent = session.send("Silent")
        until(lambda: model.requests[-1].message == "Silent")
        session.set(deadline_s=0.1)
        assert "within 0.1 s" in rescue(silent)

        session.set(deadline_s=60, fallback={"kind": "script", "file": "sorry.toml"})
        assert session.send("Limited").wait_reply(60) == "Ask me later."
        assert re.search("(?s)429.*usage limit", failures()[-1])

        assert session.send("Well").wait_reply(60) == "Working again."
        replies = [text for author, text in participant.transcript() if author != "you"]
        assert replies == ["By hand.", "By hand.", "Ask me later.", "Working again."]
        assert not re.search(r"(?i)fail|no answer|usage limit|within 0|status \d", "".join(participant.raw))
