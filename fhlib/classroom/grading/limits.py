"""Run a command under limits on time and memory, and leave none of its processes behind.

`run_limited` starts this file as a supervisor, which starts the command. The supervisor cleans up
when its standard input closes, so it does so even if the program that started it is killed.
"""

import contextlib
import ctypes
import os
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

POLL_SECONDS = 0.1
PR_SET_CHILD_SUBREAPER = 36
OUT_OF_TIME, OUT_OF_MEMORY, CANCELLED = 3, 4, 5


@dataclass(frozen=True)
class Limits:
    """What one submission may use: time by the clock, and the memory of all its processes."""

    seconds: float
    megabytes: float

    def __post_init__(self) -> None:
        from fhlib.checks import require_number  # here, so that the supervisor needs no NumPy

        require_number("the time limit", self.seconds, positive=True)
        require_number("the memory limit", self.megabytes, positive=True)


def run_limited(
    command: list[str], folder: Path, env: dict[str, str], limits: Limits, cancel: threading.Event
) -> str:
    """Run `command` in `folder`. Returns why it was stopped, or "" if it ended by itself."""
    supervisor = subprocess.Popen(
        [sys.executable, "-m", __name__, str(limits.seconds), str(limits.megabytes), *command],
        cwd=folder,
        env=env,
        stdin=subprocess.PIPE,
        start_new_session=True,  # Ctrl-C must not kill the supervisor before it has cleaned up
    )
    try:
        while supervisor.poll() is None and not cancel.wait(POLL_SECONDS):
            pass
    finally:
        supervisor.communicate()  # closes its input, and waits
    return {
        OUT_OF_TIME: f"stopped at the time limit of {limits.seconds:g} s: an endless loop?",
        OUT_OF_MEMORY: f"stopped at the memory limit of {limits.megabytes:g} MB",
        CANCELLED: "grading was interrupted",
    }.get(supervisor.returncode, "")


def _supervise(command: list[str], seconds: float, megabytes: float) -> int:
    if sys.platform == "linux":
        # A process that detaches itself now becomes our child instead of init's.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    cancelled = threading.Thread(target=os.read, args=(0, 1), daemon=True)
    cancelled.start()
    deadline, quiet = time.monotonic() + seconds, subprocess.DEVNULL
    child = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
    family: set[psutil.Process] = set()
    try:
        while child.poll() is None:
            family = _with_descendants(family)
            if sum(map(_resident_bytes, family)) > megabytes * 2**20:
                return OUT_OF_MEMORY
            if time.monotonic() > deadline:
                return OUT_OF_TIME
            cancelled.join(POLL_SECONDS)
            if not cancelled.is_alive():
                return CANCELLED
        return 0
    finally:
        while family := _with_descendants(family):  # again, in case one forked as it was killed
            for process in family:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
            psutil.wait_procs(family, timeout=POLL_SECONDS)


def _with_descendants(known: set[psutil.Process]) -> set[psutil.Process]:
    """Remembering those seen before finds the orphans on systems other than Linux."""
    return {p for p in known if p.is_running()} | set(psutil.Process().children(recursive=True))


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


if __name__ == "__main__":
    sys.exit(_supervise(sys.argv[3:], float(sys.argv[1]), float(sys.argv[2])))
