import os
import shlex
import subprocess
import sys

import nbformat
import pytest
from nbformat.sign import NotebookNotary

from fhlib.cli import course, main
from fhlib.storage import bundled
from tests.first_release import first_release


@pytest.fixture(autouse=True)
def own_signatures(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))


@pytest.fixture
def lab(tmp_path, capsys):
    """Runs the command on the folder "my course", and returns what it printed."""

    def run(*options):
        assert main(["lab", str(tmp_path / "my course"), "--copy-only", *options]) == 0
        return capsys.readouterr().out

    return run


def contents(folder):
    paths = (path for path in folder.rglob("*.*") if ".fhlib" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_the_copy_keeps_edits_restores_what_is_missing_and_has_no_masters(lab, tmp_path):
    lab()
    lessons = sorted((tmp_path / "my course").glob("*.ipynb"))
    installed = sorted(bundled("notebooks").glob("*.ipynb"))
    assert [path.name for path in lessons] == [path.name for path in installed]
    lessons[0].write_text("my work")
    lessons[1].unlink()
    assert "newer" not in lab()
    lab("--update")
    assert lessons[0].read_text() == "my work"
    assert lessons[1].exists()
    notebooks = list((tmp_path / "my course").rglob("*.ipynb"))
    assert any(path.parent.name == "assignments" for path in notebooks)
    assert not any(b"BEGIN SOLUTION" in path.read_bytes() for path in notebooks)


def test_only_our_own_notebooks_are_trusted(lab, tmp_path):
    lab()
    first, second, *_ = sorted((tmp_path / "my course").glob("*.ipynb"))
    second.write_bytes(second.read_bytes().replace(b"import fhlib", b"import other"))
    lab()
    notary = NotebookNotary()
    assert notary.check_signature(nbformat.read(first, 4))
    assert not notary.check_signature(nbformat.read(second, 4))


def test_each_update_keeps_what_the_student_changed_under_a_new_name(lab, tmp_path, monkeypatch):
    installed, copy = tmp_path / "installed", tmp_path / "my course"
    (installed / "assignments").mkdir(parents=True)
    monkeypatch.setattr(course, "bundled", lambda _: installed)
    names = ["changed.md", "untouched.md", "assignments/task.md"]
    for version in "123":
        for name in names:
            (installed / name).write_text(f"version {version}")
        lab("--update")
        for name in names[::2]:
            (copy / name).write_text(f"work {version}")
    assert contents(copy) == {
        "changed.md": b"work 3",
        "changed-yours.md": b"work 1",
        "changed-yours-2.md": b"work 2",
        "untouched.md": b"version 3",
        "assignments/task.md": b"work 3",
        "assignments/task-new.md": b"version 2",
        "assignments/task-new-2.md": b"version 3",
    }

    (copy / course.RECORD).write_text("{cut off")
    lab("--update")
    assert (copy / "changed-yours-3.md").read_text() == "work 3"


def test_a_copy_made_by_the_first_release_is_told_of_updates_and_loses_nothing(lab, tmp_path):
    release, copy = first_release(tmp_path / "release"), tmp_path / "my course"
    old_lab = [sys.executable, "-m", "fhlib", "lab", copy, "--copy-only"]
    subprocess.run(old_lab, cwd=release, env=os.environ | {"PYTHONPATH": str(release)}, check=True)
    lesson, assignment = "07_svu_hog_step_by_step.ipynb", "assignments/svt.ipynb"
    for name in (lesson, assignment):
        notebook = nbformat.read(copy / name, 4)
        notebook.cells.append(nbformat.v4.new_markdown_cell("my note"))
        nbformat.write(notebook, copy / name)
    before, newest = contents(copy), contents(bundled("notebooks"))
    old = contents(release / "notebooks")
    changed = {name for name in before if newest.get(name, old[name]) != old[name]}
    assert "05_n2sopr_step_by_step.ipynb" in changed

    told = lab()
    assert {name for name in before if name in told} == changed
    assert before.items() <= contents(copy).items()

    (advice,) = (line for line in told.splitlines() if line.endswith("--update"))
    subprocess.run([*shlex.split(advice), "--copy-only"], check=True)
    after = contents(copy)
    assert after[assignment] == before[assignment]
    assert before[lesson] == after[lesson.replace(".", "-yours.") if lesson in changed else lesson]
    assert all(after[name] == newest[name] for name in changed - {assignment})
    assert sum("-yours" in name or "-new" in name for name in after) == len(
        changed & {lesson, assignment}
    )
    assert "newer" not in lab()
