"""The names that people choose never become a path, a tmux target or a shell word."""

import re

import pytest

import oz_jupyter as oz
from tests.backends.kinds.agents import processes, tmux_of

ODD = "-t ../QUEER;#{pid}$(id):0.1"


@pytest.mark.full
def test_odd_names_of_a_participant_and_of_each_stages_backend_stay_text(harnesses, folder, model, tmp_path):
    folder.mkdir()
    backends = (f'[backends."{ODD}{each}"]\nkind = "pi"\nurl = "{model.url}"\n' for each in "ab")
    (folder / "study.toml").write_text("".join(backends))
    with oz.Study(folder) as study:
        session = study.session(ODD, stages=[{"backend": f"{ODD}a"}, {"backend": f"{ODD}b", "role": "review"}])
        assert session.send("[[say hi]]").wait_reply(60) == "hi"
        assert study.turns().participant.tolist() == [ODD]
        tmux = tmux_of(folder)
        assert [bool(re.fullmatch(r"\w{5}-[0-9a-f]{16}", name)) for name in tmux.sessions()] == [True, True]
        running = [each.as_dict(["cmdline", "environ", "cwd"]) for each in processes(folder)]
        assert "QUEER" not in str([running, *tmp_path.rglob("*"), *tmux.folder.rglob("*")])
