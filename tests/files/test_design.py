import pytest

from oz_jupyter import OzError
from oz_jupyter.files.design import read_design

CLEAN = '[assistant]\nname = "Zoé"\npersona = """\nIt’s brief.\nAlways."""\n\n[backends.coder]\nkind = "pi"\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "study.toml").write_bytes(CLEAN.replace("\n", newline).encode(encoding))
    design = read_design(tmp_path)
    assert design.assistant == {"name": "Zoé", "persona": "It’s brief.\nAlways."}
    assert design.backends["coder"].kind == "pi"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[assistant]\nname = Ada\n", "line 2"),
        ("[assistant]\nname = “Ada”\n", "straight quotes"),
        ("seed =\u00a07\n", "non-breaking"),
        ("[asistant]\n", "Did you mean 'assistant'"),
        ('assistant = "x"\n', "must be a table"),
        ('[assistant]\nbackend = "codr"\n[backends.coder]\nkind = "pi"\n', "Did you mean 'coder'"),
        ("[assistant]\nname = 2030-01-01\n", "name"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, text, message):
    (tmp_path / "study.toml").write_text(text, encoding="utf-8")
    with pytest.raises(OzError, match=f"study.toml.*{message}"):
        read_design(tmp_path)


def test_an_extension_added_by_an_editor_is_pointed_out(tmp_path):
    (tmp_path / "study.toml.txt").write_text(CLEAN, encoding="utf-8")
    with pytest.raises(OzError, match="Rename it"):
        read_design(tmp_path)
