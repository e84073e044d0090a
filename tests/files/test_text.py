import pytest

from oz_jupyter import OzError
from oz_jupyter.files.text import read_text
from tests.wire import Wire

CONSENT = {
    "cp1251": "Согласие на участие в исследовании",
    "cp1250": "Souhlas s účastí ve výzkumu, děkujeme",
    "cp1252": "J\u2019accepte de participer à l\u2019étude, pour 10 €.",
    "cp1253": "Συναίνεση για συμμετοχή",
    "cp1255": "הסכמה להשתתפות במחקר",
    "cp932": "研究への参加に同意します",
    "gbk": "我同意参加这项研究",
    "cp949": "연구 참여에 동의합니다",
    "utf-16": "Согласие",
}


@pytest.mark.parametrize("encoding", CONSENT)
def test_a_text_reads_as_its_editor_saved_it(tmp_path, encoding):
    (tmp_path / "t.md").write_bytes(CONSENT[encoding].encode(encoding))
    assert read_text(tmp_path / "t.md") == CONSENT[encoding]


def test_a_visitor_sees_russian_consent_from_windows(study, folder):
    (folder / "consent.md").write_bytes(CONSENT["cp1251"].encode("cp1251"))
    (folder / "study.toml").write_text('[design]\nconsent = {file = "consent.md"}')
    with Wire.of(study.link()) as visitor:
        assert CONSENT["cp1251"] in str(visitor.first)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("text", CONSENT.values(), ids=list(CONSENT))
def test_a_stray_byte_in_utf_8_is_refused_by_its_line(tmp_path, text, encoding):
    (tmp_path / "t.md").write_bytes(text.encode(encoding) + b"\nIt\x92s free.")
    with pytest.raises(OzError, match=r"Line 2 .* not UTF-8"):
        read_text(tmp_path / "t.md")


@pytest.mark.parametrize("text", ["", "name\n\x1a", "a" * 300_000 + "é", "# coding: latin-1\né"], ids=lambda t: t[:9])
def test_utf_8_is_never_taken_for_anything_else(tmp_path, text):
    (tmp_path / "t.md").write_bytes(text.encode())
    assert read_text(tmp_path / "t.md") == text


@pytest.mark.parametrize(
    ("name", "encoding"), [("Søren Kjær,1\nInês Simões", "cp1252"), ("¿Cómo?", "cp1252"), ("Věra Černá", "cp1250")]
)
def test_a_few_accents_are_read_right_or_refused(tmp_path, name, encoding):
    text = (
        f"name,id\n{name},0\nAda Lovelace,1\nAlan Turing,2\nWei Chen,3\nPriya Patel,4\nJohn Smith,5\nGrace Hopper,6\n"
    )
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    try:
        assert read_text(tmp_path / "t.csv") == text
    except OzError as error:
        assert "could be in" in str(error)
