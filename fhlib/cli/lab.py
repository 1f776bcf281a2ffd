"""`fhlib lab`: make a working copy of the course, and open it in JupyterLab."""

import argparse
import os
import shutil
from pathlib import Path

from fhlib.storage import bundled, cache_folder, is_writable, written_whole

FIRST_NOTEBOOK = "00_start_here.ipynb"


def add_commands(commands: argparse._SubParsersAction) -> None:
    """Describe the command's arguments."""
    parser = commands.add_parser("lab", help="copy the course to a folder and open it")
    parser.add_argument("folder", nargs="?", type=Path, default="fhlib-course", metavar="DIR")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")
    parser.add_argument("--port", type=int, default=8888, help="the first port to try")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """Copy, then serve until interrupted."""
    folder = args.folder.expanduser().resolve()
    copied, kept = copy_course(folder)
    print(f"The course is in {folder}: {copied} files copied, {kept} of yours kept.", flush=True)
    if kept:
        print("For a fresh copy of a notebook, rename yours and run this again.", flush=True)
    if not args.copy_only:
        _serve(folder, args.port, open_browser=not args.no_browser)
    return 0


def copy_course(folder: Path) -> tuple[int, int]:
    """Copy the files that `folder` lacks, never the instructor's. Returns (copied, kept)."""
    course = bundled("notebooks").resolve()
    if folder.is_relative_to(course):
        raise ValueError(f"{folder} is inside the installed course; choose another folder")
    copied = kept = 0
    for source in sorted(course.rglob("*")):
        relative = source.relative_to(course)
        is_private = any(part.startswith((".", "__", "instructor")) for part in relative.parts)
        if is_private or not source.is_file():
            continue
        target = folder / relative
        if os.path.lexists(target):
            kept += 1
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(target) as scratch:
            shutil.copyfile(source, scratch)
        copied += 1
    return copied, kept


def _serve(folder: Path, port: int, *, open_browser: bool) -> None:
    # Use this environment's kernel, even if the user has another one named python3.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    if not is_writable(Path.home()):
        for variable in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR", "MPLCONFIGDIR"):
            os.environ.setdefault(variable, str(cache_folder(variable.lower())))

    from jupyterlab.labapp import LabApp

    os.chdir(folder)
    LabApp.launch_instance(
        [
            "--ServerApp.ip=127.0.0.1",
            "--ServerApp.root_dir=.",
            "--ServerApp.allow_root=True",
            f"--ServerApp.port={port}",
            f"--LabApp.default_url=/lab/tree/{FIRST_NOTEBOOK}",
            *([] if open_browser else ["--no-browser"]),
        ]
    )
