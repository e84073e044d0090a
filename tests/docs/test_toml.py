"""Each TOML block is read by the reader of its kind of file."""

import tomllib

from oz_jupyter.backends.script import read_script
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.training.service.scenario_files import read_scenario, scenario_files
from oz_jupyter.files.design import read_design
from tests.designs import write
from tests.docs.manual import each_block, example

BACKEND = '[backends.coder]\nkind = "claude"\n'


@each_block("toml")
def test_the_block_is_a_valid_file(block, folder):
    written = tomllib.loads(block.text)
    part_of_a_backend = block.text.startswith(("runs_in", "[backends.coder.runs_in]"))
    write(folder, {"study.toml": BACKEND * part_of_a_backend + block.text})
    if "turns" in written:
        assert len(read_scenario(folder / "study.toml", FEATURES.design_type()).plant(1)) == 1
    elif written.keys() & {"rules", "replies"}:
        assert len(read_script(folder, "study.toml").rules) == len(written.get("rules", []))
    else:
        design = read_design(folder)
        assert design.version
        assert set(design.procedure.trained) <= scenario_files(folder).keys()


def test_the_study_file_example_is_followed(study, folder):
    (folder / "study.toml").write_text(example("sessions", "toml"))
    assert "coder at review" in repr(study.session("P01"))
