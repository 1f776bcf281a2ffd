import os
import tempfile
from types import SimpleNamespace

import pytest

from fhlib.storage import cache_folder, is_writable, written_whole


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


def test_a_folder_that_windows_denies_is_tried_once(tmp_path, monkeypatch):
    assert is_writable(tmp_path)
    assert not list(tmp_path.iterdir())
    attempts = []

    def denied(path, *_, **__):
        attempts.append(path)
        assert len(attempts) < 100, "it keeps trying other names"
        raise PermissionError(13, "Access is denied")

    # As on Windows, os.access does not see the access list, so tempfile blames the name.
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", denied)
        patch.setattr(tempfile, "_os", SimpleNamespace(**{**vars(os), "name": "nt"}))
        answer = is_writable(tmp_path)
    assert (answer, len(attempts)) == (False, 1)
