import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.classroom.notebooks import (
    SOLUTIONS,
    handed_in,
    read,
    student_copy,
    text_cell,
    write_files,
)
from tests.classroom.spreadsheet import CODE, rows_in
from tests.classroom.styles import ASKS_FOREVER

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="uses POSIX")]

REVIEW = "needs review"
MESS = "print('x' * 10**6); open('messy.ipynb', 'w'); import os; os.chdir('..'); open = 3"
ERROR = "raise ValueError('\\n=A1,\"\\x1b[2J' * 10**4)"
DETACH = "import subprocess; subprocess.run('sleep 600 &', shell=True, start_new_session=True)"
# It stops growing at 1 GB, so that a broken limit fails the test and not the machine.
HOG = "import time; hog = [b'x' * 2**20 for _ in range(1000)]; time.sleep(600)"
# It shortens its own time for a call, so that a busy machine does not reach the notebook's limit.
LOOP = """from fhlib.classroom.exercises import watching
def similarity_fit(X, B, _=setattr(watching, "SECONDS_PER_CALL", 0.3)):
    while True:
        X = X + 0"""


def solved(*extra_code, **replaced):
    return handed_in("procrustes", *extra_code, **replaced)


def last_is(body, *extra_code):
    """Right but for the last answer, which has this body."""
    return solved(*extra_code, similarity_fit=f"def similarity_fit(X, B):\n    {body}")


def batch():
    """File name: its content, its status, the code total ("" for none), and part of the reason."""
    as_text = json.loads(solved(similarity_fit=None))
    as_text["cells"].append(text_cell(SOLUTIONS["similarity_fit"]))
    other = json.dumps(read(student_copy("project")))
    return {
        "a slow one.ipynb": (
            last_is("...", DETACH, "__import__('time').sleep(600)"),
            REVIEW,
            35,
            "time limit",
        ),
        "hog.ipynb": (last_is(HOG), "failed", "", "memory limit"),
        "exits.ipynb": (last_is("import os; os._exit(0)"), "failed", "", "crashed Python"),
        "syntax.ipynb": (last_is("return (1"), "graded", 35, "SyntaxError"),
        "deleted.ipynb": (solved(similarity_fit=None), "graded", 35, "it is not defined"),
        "loops.ipynb": (solved(similarity_fit=LOOP), "graded", 35, "endless loop"),
        "reflects.ipynb": (
            solved(rotation_fit="rotation_fit = orthogonal_fit"),
            "graded",
            10,
            "reflection",
        ),
        "redefined.ipynb": (solved("def orthogonal_fit(X, B): return X"), REVIEW, 50, "2 times"),
        "lacks.ipynb": (last_is("return mine.fit(X, B)", "import mine"), REVIEW, 35, "No module"),
        "lacks inside.ipynb": (last_is("import mine"), REVIEW, 35, "the grader lacks"),
        "as text.ipynb": (json.dumps(as_text), REVIEW, 35, "not a code cell"),
        "asks.ipynb": (last_is("...", ASKS_FOREVER), REVIEW, 35, "keeps asking for input"),
        "error.ipynb": (last_is("...", ERROR), REVIEW, 35, "ValueError"),
        "messy.ipynb": (last_is("...", DETACH, MESS), "graded", 35, "not answered"),
        "wrong assignment.ipynb": (handed_in("svt"), "failed", "", "for the assignment svt"),
        "other.ipynb": (other, "failed", "", "none of the assignment's functions"),
        "essay.ipynb": ("Dear professor,", "failed", "", "not a notebook"),
        "cut short.ipynb": (solved()[:500], "failed", "", "not a notebook"),
        "empty.ipynb": ("", "failed", "", "not a notebook"),
        "list.ipynb": ("[1, 2]", "failed", "", "not a notebook"),
        "Zoë Ñ 名.ipynb": (solved(), "graded", 60, ""),
        "=1+1.ipynb": (solved(), "graded", 60, ""),
        "-o.IPYNB": (solved(), "graded", 60, ""),
        "browser.ipynb.json": (solved(), "graded", 60, ""),
        "export/s 3/deep/procrustes.ipynb": (solved(), "graded", 60, ""),
    }


STRAYS = {
    "notes.pdf": "not a notebook",
    "late.zip": "unzip",
    "export/s 4": "nothing was handed in",
    "link.ipynb": "a link",
    "pipe.ipynb": "not a notebook",
}


def start(root, files, *options):
    """Start `fhlib grade`, with all its scratch folders under root/tmp."""
    write_files(root / "in", files)
    (root / "tmp").mkdir()
    return subprocess.Popen(
        [sys.executable, "-m", "fhlib", "grade", "procrustes", "in", *options],
        cwd=root,
        env=os.environ | {"TMPDIR": str(root / "tmp")},
        start_new_session=True,
        # A test run started in the background would pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


def leftovers(root):
    processes = psutil.process_iter(["cwd"])
    running = [p for p in processes if (p.info["cwd"] or "").startswith(str(root))]
    return running + list((root / "tmp").iterdir())


def test_a_batch_of_accidents_is_graded_to_the_end(tmp_path):
    submissions, folder = batch(), tmp_path / "in"
    files = {name: content for name, (content, *_) in submissions.items()}
    files |= dict.fromkeys(["notes.pdf", "late.zip", ".DS_Store", ".ipynb_checkpoints/a.ipynb"], "")
    (folder / "export" / "s 4").mkdir(parents=True)
    (folder / "link.ipynb").symlink_to("essay.ipynb")
    os.mkfifo(folder / "pipe.ipynb")
    assert (
        start(tmp_path, files, "--seconds", "30", "--jobs", "3", "--megabytes", "700").wait() == 0
    )

    rows = rows_in(tmp_path / "procrustes-grades" / "grades.csv")
    assert rows.keys() == submissions.keys() | STRAYS.keys()
    for name, (_, status, total, reason) in submissions.items():
        row = rows[name]
        assert (row["status"], row[CODE]) == (status, str(total)), row
        assert reason in row["reason"] and bool(reason) == bool(row["reason"]), row
        feedback = (tmp_path / "procrustes-grades" / row["feedback"]).read_text(encoding="utf-8")
        assert name in feedback and reason in feedback
        assert "verify(" not in feedback
    assert rows["hog.ipynb"]["rotation_fit /25"] == "25"
    for name, reason in STRAYS.items():
        assert rows[name]["status"] == "skipped" and reason in rows[name]["reason"]
    for cell in (cell for row in rows.values() for cell in row.values()):
        assert not cell.startswith(("=", "+", "-", "@")) and cell.isprintable() and len(cell) < 2000
    assert all((folder / name).read_text(encoding="utf-8") == files[name] for name in files)
    assert not leftovers(tmp_path)


def test_ctrl_c_keeps_the_grades_so_far_and_leaves_nothing_running(tmp_path):
    waiting = tmp_path / "waiting"
    stuck = last_is(f"{DETACH}; import time; open({str(waiting)!r}, 'w'); time.sleep(600)")
    grader = start(tmp_path, {"1.ipynb": solved(), "2.ipynb": stuck, "3.ipynb": stuck}, "--jobs=1")
    while not waiting.exists() and grader.poll() is None:
        time.sleep(0.1)
    os.killpg(grader.pid, signal.SIGINT)
    assert grader.wait() == 130
    first, *others = rows_in(tmp_path / "procrustes-grades" / "grades.csv").values()
    assert first[CODE] == "60"
    assert [row["reason"] for row in others] == ["grading was interrupted"] * 2
    assert not leftovers(tmp_path)
