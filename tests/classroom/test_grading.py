import csv
import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.classroom.notebooks import SOLUTIONS, handed_in, read, student_copy

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="uses POSIX")]

TOTAL = "code total /60"
ROTATION = SOLUTIONS["rotation_fit"]
DETACH = "import subprocess; subprocess.run('sleep 600 &', shell=True, start_new_session=True)"
# It stops growing at 1 GB, so that a broken limit fails the test and not the machine.
HOG = "import time; hog = [b'x' * 2**20 for _ in range(1000)]; time.sleep(600)"


def solved(*extra_code, **replaced):
    return handed_in("procrustes", *extra_code, **replaced)


def batch():
    """File name: its content, the code total ("" for none), and part of the reason."""
    other_kernel = json.loads(solved())
    other_kernel["metadata"]["kernelspec"]["name"] = "conda-env-mine"
    return {
        "a endless.ipynb": (solved(DETACH, "while True: pass"), "", "time limit"),
        "hog.ipynb": (solved(HOG), "", "memory limit"),
        "exits.ipynb": (solved("import os; os._exit(0)"), "", "crashed Python"),
        "shadows.ipynb": (solved("open = 3"), "", "kept the tests from running"),
        "syntax.ipynb": (solved(orthogonal_fit="def orthogonal_fit(X, B)"), 50, "SyntaxError"),
        "copied.ipynb": (solved(ROTATION), 60, "rotation_fit is defined 2 times"),
        "deleted.ipynb": (solved(similarity_fit=None), 35, "similarity_fit: it is not defined"),
        "moved.ipynb": (solved(ROTATION, rotation_fit=None), 60, ""),
        "loops inside.ipynb": (
            solved(similarity_fit="def similarity_fit(X, B):\n    while True:\n        pass"),
            35,
            "endless loop",
        ),
        "borrowed.ipynb": (
            solved(orthogonal_fit="from fhlib import procrustes as orthogonal_fit"),
            50,
            "earns nothing",
        ),
        "reflects.ipynb": (solved(rotation_fit="rotation_fit = orthogonal_fit"), 10, "reflection"),
        "untouched.ipynb": (json.dumps(read(student_copy("procrustes"))), 0, "not answered"),
        "wrong assignment.ipynb": (handed_in("svt"), "", "for the assignment svt"),
        "essay.ipynb": ("Dear professor,", "", "not a notebook"),
        "cut short.ipynb": (solved()[:500], "", "not a notebook"),
        "empty.ipynb": ("", "", "not a notebook"),
        "list.ipynb": ("[1, 2]", "", "not a notebook"),
        "Zoë Ñ 名.ipynb": ("\ufeff" + solved("# é"), 60, ""),
        "=1+1.ipynb": (solved(), 60, ""),
        "-o.IPYNB": (json.dumps(other_kernel), 60, ""),
        "browser.ipynb.json": (solved(), 60, ""),
        "export/s 1_assignsubmission_file/procrustes.ipynb": (solved(), 60, ""),
        "export/s 2_assignsubmission_file/procrustes.ipynb": (solved(DETACH), 60, ""),
        "export/s 3/deep/procrustes.ipynb": (solved("import os; os.chdir('..')"), 60, ""),
        "noisy.ipynb": (solved("print('x,\"\\n' * 10**5)", "import os; os.write(1, b'x')"), 60, ""),
        "error.ipynb": (solved("raise ValueError('\\n=A1,\"\\x1b[2J' * 10**4)"), 60, "ValueError"),
        "asks.ipynb": (solved("input()"), 60, "StdinNotImplementedError"),
        "patches numpy.ipynb": (solved("np.linalg.svd = None"), 0, "TypeError"),
        "litters.ipynb": (solved("open('litters.ipynb', 'w').write('gone')"), 60, ""),
        "z last.ipynb": (solved(), 60, ""),
    }


STRAYS = {
    "notes.pdf": "not a notebook",
    "late.zip": "unzip",
    ".DS_Store": "hidden",
    ".ipynb_checkpoints": "hidden",
    "export/s 4": "nothing was handed in",
    "link.ipynb": "a link",
    "pipe.ipynb": "not a notebook",
}


def start(root, files, *options):
    """Start `fhlib grade`, with all its scratch folders under root/tmp."""
    pytest.importorskip("otter")
    for name, content in files.items():
        (root / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "in" / name).write_text(content, encoding="utf-8")
    (root / "tmp").mkdir()
    return subprocess.Popen(
        [sys.executable, "-m", "fhlib", "grade", "procrustes", "in", *options],
        cwd=root,
        env=os.environ | {"TMPDIR": str(root / "tmp")},
        start_new_session=True,
        # A test run started in the background would pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


def rows_in(root):
    with (root / "procrustes-grades" / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["submission"].removeprefix("'"): row for row in csv.DictReader(file)}


def leftovers(root):
    processes = psutil.process_iter(["cwd"])
    running = [p for p in processes if (p.info["cwd"] or "").startswith(str(root))]
    return running + list((root / "tmp").iterdir())


def test_a_batch_of_thirty_is_graded_to_the_end(tmp_path):
    submissions, folder = batch(), tmp_path / "in"
    assert len(submissions) == 30
    files = {name: content for name, (content, _, _) in submissions.items()}
    files |= dict.fromkeys(["notes.pdf", "late.zip", ".DS_Store", ".ipynb_checkpoints/a.ipynb"], "")
    (folder / "export" / "s 4").mkdir(parents=True)
    (folder / "link.ipynb").symlink_to("z last.ipynb")
    os.mkfifo(folder / "pipe.ipynb")
    assert start(tmp_path, files, "--seconds", "60", "--megabytes", "700").wait() == 0

    rows = rows_in(tmp_path)
    assert rows.keys() == submissions.keys() | STRAYS.keys()
    for name, (_, total, reason) in submissions.items():
        row = rows[name]
        assert row[TOTAL] == ("" if total == "" else str(float(total))), row
        assert row["status"] == ("failed" if total == "" else "graded")
        assert reason in row["reason"] and bool(reason) == bool(row["reason"]), row
        assert row["derivation (written) /20"] == "awaiting instructor"
        feedback = (tmp_path / "procrustes-grades" / row["feedback"]).read_text(encoding="utf-8")
        assert name in feedback and reason.split(": ")[-1] in feedback
        assert "verify(" not in feedback
    for name, reason in STRAYS.items():
        assert rows[name]["status"] == "skipped" and reason in rows[name]["reason"]
    for cell in (cell for row in rows.values() for cell in row.values()):
        assert not cell.startswith(("=", "+", "-", "@")) and cell.isprintable() and len(cell) < 2000
    assert all((folder / name).read_text(encoding="utf-8") == files[name] for name in files)
    assert not leftovers(tmp_path)


def test_ctrl_c_keeps_the_grades_so_far_and_leaves_nothing_running(tmp_path):
    waiting = tmp_path / "waiting"
    stuck = solved(DETACH, f"import time; open({str(waiting)!r}, 'w'); time.sleep(600)")
    grader = start(tmp_path, {"1.ipynb": solved(), "2.ipynb": stuck, "3.ipynb": stuck}, "--jobs=1")
    while not waiting.exists() and grader.poll() is None:
        time.sleep(0.1)
    os.killpg(grader.pid, signal.SIGINT)
    assert grader.wait() == 130
    first, *others = rows_in(tmp_path).values()
    assert first[TOTAL] == "60.0"
    assert [row["reason"] for row in others] == ["grading was interrupted"] * 2
    assert not leftovers(tmp_path)
