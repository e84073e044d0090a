"""A study's analysis, with the widgets that need only its log."""

from os import PathLike
from typing import TYPE_CHECKING

from oz_jupyter.analysis.reader import Analysis
from oz_jupyter.features.procedure.inclusion import Include
from oz_jupyter.files.design import folder_path
from oz_jupyter.log.checks import checked_reader
from oz_jupyter.progress import progress

if TYPE_CHECKING:
    from ipywidgets import DOMWidget


class Reader(Analysis):
    """A study's frames, analysis, replay and dashboard. `oz.read` returns it."""

    @progress("Reading the session")
    def replay(self, row: object, turn: int | None = None) -> "DOMWidget":
        """Return a widget that replays a session.

        Args:
            row: A session's id, or a row of any frame to open at.
            turn: The turn to open at.

        Example:
            study.replay("P01", turn=1)
        """
        from oz_jupyter.analysis.display.replay import Replay
        from oz_jupyter.client.replay import ReplayWidget, fields_of, opening_moment, opening_second

        fields = fields_of(row)
        fields = fields if turn is None else {"session": fields["session"], "turn": turn}
        with self._follower.now() as state:
            session = self._session(state, fields["session"])
            replay = Replay(self._follower.source, session.id)
            return ReplayWidget(replay, opening_moment(replay, session, fields), opening_second(replay, fields))

    @progress("Drawing")
    def dashboard(self, *, include: Include = ()) -> "DOMWidget":
        """Return a widget with the sessions and charts, which updates as turns arrive.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.dashboard()
        """
        from oz_jupyter.client.dashboard import dashboard

        return dashboard(self._follower.source, include)


@progress("Opening the study")
def read(folder: str | PathLike[str]) -> Reader:
    """Open a study only to read its frames and analyse them. It starts nothing, and works on a read-only folder.

    Args:
        folder: The study's folder.

    Example:
        oz.read("pilot").turns()
    """
    return Reader(checked_reader(folder_path(folder)))
