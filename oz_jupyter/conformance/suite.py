"""The conformance tests. Each drives a real study through the public API, as a researcher would."""

from collections.abc import Callable, Iterator, Mapping, Set
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import pytest

from oz_jupyter.backends.rehearsal.script import Answer
from oz_jupyter.client.study import Study
from oz_jupyter.conformance.cases import MESSAGES
from oz_jupyter.conformance.rig import PATIENCE_S, TOOLS, Rig, scripted_model, until
from oz_jupyter.core.errors import OzError, unknown

F = TypeVar("F", bound=Callable[..., None])
ABILITIES = ("model", "streaming", "tools", "usage", "shell", "process")
_NEEDS: dict[str, set[str]] = {}


def _needs(*abilities: str) -> Callable[[F], F]:
    def note(test: F) -> F:
        _NEEDS[test.__name__] = set(abilities)
        return test

    return note


class Conformance:
    """The conformance tests. Subclass it under a name that starts with `Test`, and define `settings`."""

    abilities: ClassVar[Set[str]] = frozenset({"model", "streaming", "tools", "usage"})

    def __init_subclass__(cls) -> None:
        for ability in set(cls.abilities) - set(ABILITIES):
            raise unknown("ability", ability, ABILITIES)
        for name, needed in _NEEDS.items():
            if not needed <= set(cls.abilities):
                setattr(cls, name, None)

    def settings(self, url: str, folder: Path) -> Mapping[str, Any]:
        """Return settings whose backend calls the scripted model at `url`. `folder` is the study's folder."""
        raise NotImplementedError

    def crash(self, folder: Path) -> None:
        """Kill the agent's program. Needed only with the ability "process"."""
        raise NotImplementedError

    @pytest.fixture
    def oz_home(self, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
        monkeypatch.setenv("OZ_HOME", str(tmp_path / "oz-home"))
        monkeypatch.delenv("OZ_JUPYTER_LINK", raising=False)
        return tmp_path / "oz-home"

    @pytest.fixture
    def rig(self, tmp_path: Path, oz_home: Path) -> Iterator[Rig]:
        folder = tmp_path / "a study"
        with scripted_model() as model, Study(folder) as study:
            (folder / "tools.py").write_text(TOOLS)
            session = study.session("P01", persona="You are a green wizard.", level="auto")
            session.set(**self.settings(model.url, folder))
            yield Rig(folder, study, model, session)

    def test_a_draft_is_reviewed_and_becomes_a_row(self, rig: Rig) -> None:
        rig.session.set(level="review")
        turn = rig.session.send("[[say **Sort** it by `date`.]]")
        assert turn.wait_draft(PATIENCE_S) == "**Sort** it by `date`."
        turn.approve()
        row = rig.session.turns().iloc[0]
        assert (row.status, row.decision, row.reply, row.source) == ("answered", "approved", row.draft, row.backend)

    @_needs("model")
    def test_every_message_reaches_the_model_once_whole_and_as_text(self, rig: Rig) -> None:
        rig.model.script = lambda request: f"Reply {len(rig.model.requests)}"
        for number, message in enumerate(MESSAGES, 1):
            assert rig.ask(message) == f"Reply {number}"
            assert rig.model.requests[-1].message == message
        assert "green wizard" in rig.last_request()
        assert not rig.logged("tool.called")
        assert not list(rig.folder.parent.rglob("acted"))

    @_needs("model", "streaming")
    def test_text_is_shown_as_it_comes_and_can_be_stopped(self, rig: Rig) -> None:
        rig.ask("[[say first]]")  # An unknown model streams once it has written a whole reply.
        turn = rig.session.send("[[slow 600]]")
        rig.await_logged("reply.streamed")
        turn.stop()
        assert rig.ask("[[say next]]") == "next"
        stopped = rig.session.turns().iloc[1]
        assert stopped.status == "stopped"
        assert stopped.reply.startswith("line")
        assert "line 600" not in stopped.reply

    @_needs("model", "usage")
    def test_tokens_and_the_providers_model_id_are_logged(self, rig: Rig) -> None:
        rig.model.script = lambda request: Answer(("word " * 40,), model="dated-0125")
        rig.ask("Hello")
        used = rig.await_logged("tokens.used")
        assert used["output_tokens"] == 51
        assert used["input_tokens"]
        assert used["model"]

    @_needs("tools")
    def test_a_tool_is_called_and_logged_once(self, rig: Rig) -> None:
        rig.session.set(tools="tools.py")
        assert "lamp costs 12 crowns" in rig.ask('[[tool price {"item": "lamp"}]]')
        assert [(event["name"], event["input"]) for event in rig.logged("tool.called")] == [("price", {"item": "lamp"})]
        assert [event["outcome"] for event in rig.logged("tool.finished")] == ["ok"]

    @_needs("tools")
    def test_a_writing_tool_waits_for_the_operator_at_review(self, rig: Rig) -> None:
        rig.session.set(tools="tools.py", level="review")
        denied = rig.session.send('[[tool order {"item": "sofa"}]]')
        denied.wait_permission(PATIENCE_S).deny()
        assert rig.await_logged("tool.finished")["outcome"] == "denied"
        assert not (rig.folder / "ordered").exists()
        denied.stop()
        allowed = rig.session.send('[[tool order {"item": "lamp"}]]')
        request = allowed.wait_permission(PATIENCE_S)
        assert (request.tool, request.input) == ("order", {"item": "lamp"})
        request.allow()
        assert "on its way" in allowed.wait_draft(PATIENCE_S)
        assert (rig.folder / "ordered").read_text() == "lamp"

    @_needs("model", "shell")
    def test_the_shell_runs_only_when_the_operator_allows_it(self, rig: Rig) -> None:
        def ran() -> list[str]:
            return [path.name for path in rig.folder.parent.rglob("ran-*")]

        denied = rig.session.send("[[shell touch ran-denied]]")
        denied.wait_permission(PATIENCE_S).deny()
        denied.wait_reply(PATIENCE_S)
        stopped = rig.session.send("[[shell touch ran-stopped]]")
        late = stopped.wait_permission(PATIENCE_S)
        stopped.stop()
        with pytest.raises(OzError, match="no longer waits"):
            late.allow()
        allowed = rig.session.send("[[shell touch ran-allowed]]")
        request = allowed.wait_permission(PATIENCE_S)
        assert (request.tool, ran()) == ("shell", [])
        request.allow()
        allowed.wait_reply(PATIENCE_S)
        rig.session.set(permissions={"wait_s": 0.2})
        rig.ask("[[shell touch ran-unanswered]]")
        assert ran() == ["ran-allowed"]
        causes = [event["cause"] for event in rig.logged("permission.decided")]
        assert causes == ["operator", "call ended", "operator", "no answer"]

    @_needs("model")
    def test_an_api_error_goes_to_the_operator_and_the_next_message_through(self, rig: Rig) -> None:
        rig.session.send("[[fail 400]]")
        assert "400" in str(rig.await_logged("draft.failed")["reason"])
        rig.session.reply("By hand")
        assert rig.ask("[[say next]]") == "next"

    @_needs("model")
    def test_a_stall_goes_to_the_fallback(self, rig: Rig) -> None:
        (rig.folder / "sorry.txt").write_text("Sorry, ask me again.")
        rig.session.set(fallback={"kind": "script", "file": "sorry.txt"})
        turn = rig.session.send("[[hang]]")
        until(lambda: rig.model.requests)
        rig.session.set(deadline_s=0.1)
        assert turn.wait_reply(PATIENCE_S) == "Sorry, ask me again."
        assert rig.await_logged("draft.failed")["cause"] == "deadline"
        rig.session.set(deadline_s=PATIENCE_S)
        assert rig.ask("[[say next]]") == "next"
        assert "Sorry, ask me again." in rig.last_request()

    @_needs("model")
    def test_it_is_told_what_the_participant_really_saw(self, rig: Rig) -> None:
        rig.session.set(level="manual")
        rig.session.send("My table is called sales.")
        rig.session.reply("Noted, by a person.")
        rig.session.set(level="review")
        turn = rig.session.send("[[say First wording]]")
        turn.wait_draft(PATIENCE_S)
        assert "My table is called sales." in rig.last_request()
        assert "Noted, by a person." in rig.last_request()
        turn.approve("Edited wording")
        rig.session.send("And then?").wait_draft(PATIENCE_S)
        assert "Edited wording" in rig.last_request()

    @_needs("model", "process")
    def test_after_a_crash_it_still_knows_the_conversation(self, rig: Rig) -> None:
        rig.model.script = lambda request: Answer(hang=True) if request.message == "Wait" else "A heron, I see."
        rig.ask("My bird is grey.")
        rig.session.send("Wait")
        until(lambda: rig.model.requests[1:])
        self.crash(rig.folder)
        assert rig.await_logged("draft.failed")["reason"]
        rig.session.reply("By hand")
        assert rig.ask("Which bird?") == "A heron, I see."
        for said in ("My bird is grey.", "A heron, I see.", "By hand", "green wizard"):
            assert said in rig.last_request()
