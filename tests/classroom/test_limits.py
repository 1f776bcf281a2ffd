import os
import subprocess
import sys
import threading
import time

import psutil
import pytest

from fhlib.classroom.grading.limits import Limits, run_limited

# The grandchild has a new session, no environment and, at once, no parent.
DETACH = """
import subprocess, sys
child = subprocess.Popen(
    [sys.executable, "-c", "import time; time.sleep(300)"], start_new_session=True, env={}
)
open("pid.part", "w").write(str(child.pid))
__import__("os").rename("pid.part", "pid")
"""
SLEEP = "\nimport time; time.sleep(300)"


def run(code, folder, seconds=60, megabytes=1000):
    command, limits = [sys.executable, "-c", code], Limits(seconds, megabytes)
    return run_limited(command, folder, dict(os.environ), limits, threading.Event())


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def test_the_time_limit(tmp_path):
    assert "time limit of 0.2 s" in run(SLEEP, tmp_path, seconds=0.2)


def test_the_memory_limit_counts_all_processes_together(tmp_path):
    hog = "block = b'x' * 60_000_000" + SLEEP
    code = f"import subprocess, sys; subprocess.Popen([sys.executable, '-c', {hog!r}])\n{hog}"
    assert "memory limit of 100 MB" in run(code, tmp_path, megabytes=100)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands over orphans")
def test_a_detached_process_is_ended(tmp_path):
    assert run(DETACH, tmp_path) == ""
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


def test_nothing_outlives_a_grader_that_is_killed(tmp_path):
    grader = (
        "import os, sys, threading; from fhlib.classroom.grading.limits import *\n"
        f"command = [sys.executable, '-c', {DETACH + SLEEP!r}]\n"
        "run_limited(command, '.', dict(os.environ), Limits(300, 1000), threading.Event())"
    )
    with subprocess.Popen([sys.executable, "-c", grader], cwd=tmp_path) as process:
        started = eventually((tmp_path / "pid").exists)
        process.kill()
    assert started
    assert eventually(lambda: not psutil.pid_exists(int((tmp_path / "pid").read_text())))


@pytest.mark.parametrize("limits", [(0, 100), (10, -1), (float("nan"), 100)])
def test_impossible_limits_are_refused(limits):
    with pytest.raises(ValueError, match="limit is"):
        Limits(*limits)
