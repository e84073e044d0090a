"""The project at each moment of a replay, from the log alone."""

import oz_jupyter as oz
from oz_jupyter.analysis.display.replay import Replay
from oz_jupyter.log.reading import LogReader
from tests.features.project.projects import coder, write, writing


def test_each_moment_has_the_files_as_they_were_and_the_change_that_it_is_about(folder):
    write(folder, {"app/index.html": "Start"})
    with oz.Study(folder) as study:
        session = study.session("P01", project="app", preview=True, backend=coder, level="review")
        (turn := session.send(writing(index__html="Draft"))).wait_draft(30)
        turn.approve()
        turn.accept()
        session.edit({"index.html": "Mine"})
    replay, seen = Replay(LogReader(folder), "P01"), []
    for at in range(len(replay.moments)):
        if moment := replay.project(at):
            assert moment.static_app
            new = moment.change and replay.read(moment.change.files[0].new)
            seen.append((moment.caption, replay.read(moment.files["index.html"]), new))
    assert list(dict.fromkeys(seen)) == [
        ("Nothing has changed yet", b"Start", None),
        ("The draft's change, not sent", b"Start", b"Draft"),
        ("The reply's change", b"Start", b"Draft"),
        ("Last change: #1, accepted", b"Draft", b"Draft"),
        ("Last change: by the participant", b"Mine", b"Mine"),
    ]

    with oz.Study(folder) as study:
        study.session("P01").withdraw()
    replay.catch_up()
    assert replay.read(moment.files["index.html"]) is None
    assert not any(found.files for at in range(len(replay.moments)) if (found := replay.project(at)))
