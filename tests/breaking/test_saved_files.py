"""Every file that Lattices reads means the same however an editor saved it."""

import codecs

import pytest
from rig.formats import FORMATS, read_as

from lattices import LatticesError

SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "a mark": lambda text: text.encode("utf-8-sig"),
    "Notepad": lambda text: text.replace("\n", "\r\n").rstrip().encode("utf-8-sig"),
    "no last line end": lambda text: text.rstrip().encode(),
    "blank lines after": lambda text: f"{text}\n  \n\n".encode(),
    "spaces at line ends": lambda text: text.replace("\n", "  \n").replace("\\  \n", "\\\n").encode(),
    "UTF-16": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
}


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("LATTICES_HOME", str(tmp_path / "home"))


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_means_the_same_however_it_was_saved(name, tmp_path):
    def meaning(content):
        try:
            return read_as(name, content, tmp_path)
        except LatticesError as error:
            return error.message

    sample, ways = FORMATS[name].sample, [each for each in SAVED if each != "UTF-16" or FORMATS[name].utf16]
    meant = read_as(name, sample.encode(), tmp_path)
    assert meant
    assert {way: found for way in ways if (found := meaning(SAVED[way](sample))) != meant} == {}
