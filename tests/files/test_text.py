"""Text files read the same however they were saved."""

import pytest

from cutcard import CutcardError
from cutcard.files import MAX_TEXT_BYTES, read_text, read_toml

TEXT = "hand,2\ncaf\u00e9 \u2013 5\u20ac,H\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings_and_line_ends(tmp_path, encoding, line_end):
    (tmp_path / "file").write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    assert read_text(tmp_path / "file") == TEXT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1251"])
def test_cyrillic_text(tmp_path, encoding):
    text = "\u0420\u0443\u043a\u0430;2;3\n16;\u0425;\u0415\n"
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file") == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("sign", "\u2212\u2013\u2713\u2502\u0420\u00dc\U0001f7e5")
def test_a_grid_of_signs_is_not_garbled(tmp_path, sign, encoding):
    text = f"16,S,{sign},{sign}1,Dh,{sign}\n" * 30
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file") == text


def test_joined_files_and_a_dos_end_mark(tmp_path):
    (tmp_path / "file").write_bytes(TEXT.encode("utf-8-sig") * 2 + b"\x1a")
    assert read_text(tmp_path / "file") == TEXT * 2


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"PK\3\4\0\0 packed data", "not a text file"),
        (TEXT.encode("utf-16")[:-1], "damaged"),
        (b" " * (MAX_TEXT_BYTES + 1), "limit is 2 MB"),
    ],
    ids=["binary", "cut short", "large"],
)
def test_what_is_not_text_is_refused(tmp_path, data, message):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(CutcardError, match=message):
        read_text(tmp_path / "file")


@pytest.mark.parametrize("name", ["absent", ".", "nul\0", "x" * 5000], ids=lambda name: name[:6])
def test_a_path_that_cannot_be_read(tmp_path, name):
    with pytest.raises(CutcardError, match="Can't read"):
        read_text(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name = mine", "not valid TOML.*line 1"),
        ("name = \u201cmine\u201d", "straight quotes"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("a = " + "9" * 5000, "not valid TOML"),
        ("a." * 50_000 + "a = 1", "200 dots"),
        ("#\n" * 100_001, "200,000 characters"),
    ],
    ids=["bare word", "curly quotes", "deep list", "long number", "deep key", "long"],
)
def test_bad_toml(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    with pytest.raises(CutcardError, match=rf"mine\.toml.*{message}"):
        read_toml(tmp_path / "mine.toml")


def test_toml_pasted_with_no_break_spaces(tmp_path):
    (tmp_path / "mine.toml").write_text("rounds\u00a0=\u00a05", encoding="utf-8")
    assert read_toml(tmp_path / "mine.toml") == {"rounds": 5}
