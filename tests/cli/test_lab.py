from fhlib.cli import main


def test_the_copy_keeps_edits_restores_what_is_missing_and_has_no_masters(tmp_path):
    command = ["lab", str(tmp_path / "my course"), "--copy-only"]
    assert main(command) == 0
    lessons = sorted((tmp_path / "my course").glob("*.ipynb"))
    assert [path.name[:2] for path in lessons] == [f"{n:02}" for n in range(11)]
    lessons[0].write_text("my work")
    lessons[1].unlink()
    assert main(command) == 0
    assert lessons[0].read_text() == "my work"
    assert lessons[1].exists()
    notebooks = list((tmp_path / "my course").rglob("*.ipynb"))
    assert any(path.parent.name == "assignments" for path in notebooks)
    assert not any(b"BEGIN SOLUTION" in path.read_bytes() for path in notebooks)
