import pytest

from fhlib.storage import cache_folder, written_whole


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), written_whole(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_unwritable_cache_gives_way_to_a_temporary_one(tmp_path, monkeypatch):
    (tmp_path / "file").touch()  # not even root can make a folder inside a file
    monkeypatch.setenv("FHLIB_CACHE", str(tmp_path / "file" / "cache"))
    (cache_folder("results") / "entry").write_text("kept")
    assert (cache_folder("results") / "entry").read_text() == "kept"
