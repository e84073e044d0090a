"""`study.rerun`: has another backend draft replies to logged messages."""

from collections import defaultdict
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

import pandas as pd

from oz_jupyter.client.connected_study import ConnectedStudy
from oz_jupyter.client.connection import plain
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.settings.backend import FUNCTION
from oz_jupyter.features.procedure.inclusion import ALL_INCLUDED
from oz_jupyter.features.reruns.feature import RunAgain, TurnReruns

_AT_ONCE = 2


def chosen_turns(study: ConnectedStudy, turns: pd.DataFrame | None) -> pd.DataFrame:
    """Return the current rows of `turns()` that a frame names by session and turn."""
    if turns is None:
        return study.turns()
    if not isinstance(turns, pd.DataFrame) or not {"session", "turn"} <= set(turns.columns):
        raise OzError("turns is a frame with the columns session and turn, such as some rows of study.turns().")
    every = study.turns(include=ALL_INCLUDED)
    wanted = set(zip(turns.session.astype(str), turns.turn, strict=True))
    return every[[key in wanted for key in zip(every.session, every.turn, strict=True)]]


def rerun(study: ConnectedStudy, settings: dict[str, object], turns: pd.DataFrame | None) -> pd.DataFrame:
    rows, sessions = chosen_turns(study, turns).dropna(subset="prompt"), defaultdict[str, list[int]](list)
    if rows.empty:
        raise OzError("There is no message to put to the backend.")
    for session, turn in zip(rows.session, rows.turn, strict=True):
        sessions[session].append(turn)
    run = 1 + max(study.reruns(include=ALL_INCLUDED).run.tolist(), default=0)

    def ask(session: str) -> None:
        # A live session may have a function of the same name, or a nameless one. In a list, this one gets another.
        taken = _names_in_use(study, session)
        offered = [settings["backend"]] if FUNCTION in taken else settings["backend"]
        with study._function_host.hosting(session, {"backend": offered}, taken) as named:
            backend = named["backend"][0] if isinstance(named["backend"], list) else named["backend"]
            given = plain(settings | {"backend": backend})
            study._connection.request(RunAgain, session=session, run=run, turns=sessions[session], settings=given)

    pool, told = ThreadPoolExecutor(1 if callable(settings["backend"]) else _AT_ONCE, "oz-rerun"), -1
    try:
        waiting = {pool.submit(ask, session) for session in sessions}
        while waiting:
            done, waiting = wait(waiting, 1, FIRST_EXCEPTION)
            for future in done:
                future.result()
            with study._follower.now() as state:
                drafted = (
                    TurnReruns.of(turn).reruns for name in sessions for turn in state.sessions[name].turns.values()
                )
                count = sum(draft.run == run for reruns in drafted for draft in reruns)
            if count != told:
                print(f"\r{(told := count):,} of {len(rows):,} turns", end="", flush=True)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        print()
    drafts = study.reruns(include=ALL_INCLUDED)
    return drafts[drafts.run == run].reset_index(drop=True)


def _names_in_use(study: ConnectedStudy, session: str) -> set[str]:
    with study._follower.now() as state:
        known = state.sessions[session]
        return {backend.name for backend in known.settings.slots.values()} if known.status == "open" else set()
