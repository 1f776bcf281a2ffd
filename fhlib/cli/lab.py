"""`fhlib lab`: make a working copy of the course, and open it in JupyterLab."""

import argparse
import os
import sysconfig
from contextlib import closing
from pathlib import Path

from fhlib.advice import command
from fhlib.cli.course import RECORD, Copy
from fhlib.storage import cache_folder, is_writable

FIRST_NOTEBOOK = "00_start_here.ipynb"
#: Defaults for JupyterLab, below the user's own settings: no pop-up about news, and every cell
#: drawn at once, so that the page does not jump while explorers load.
SETTINGS = Path(__file__).with_name("jupyter")
WELCOME_BACK = (
    "To go on with a notebook, click the cell where you stopped, and choose\n"
    "Kernel > Restart Kernel and Run up to Selected Cell."
)


def add_commands(commands: argparse._SubParsersAction) -> None:
    """Describe the command's arguments."""
    parser = commands.add_parser("lab", help="copy the course to a folder and open it")
    parser.add_argument("folder", nargs="?", type=Path, default="fhlib-course", metavar="DIR")
    parser.add_argument(
        "--update", action="store_true", help="fetch newer notebooks, and keep yours beside them"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")
    parser.add_argument("--port", type=int, default=8888, help="the first port to try")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """Copy, then serve until interrupted."""
    if not is_writable(Path.home()):
        for variable in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR", "MPLCONFIGDIR"):
            os.environ.setdefault(variable, str(cache_folder(variable.lower())))
    copy = Copy(args.folder.expanduser().resolve())
    print(f"The course is in {copy.folder}. Files copied now: {len(copy.fill())}.")
    if args.update:
        for name in copy.outdated():
            print(f"  {name}: {copy.update(name)}")
        print("The course is up to date.")
    elif outdated := copy.outdated():
        print("These have a newer version:", *outdated, sep="\n  ")
        print("To fetch them and keep your own work, run:")
        print(f"  {command('lab', str(copy.folder), '--update')}")
    print("For a fresh copy of a notebook, rename yours and run this again.")
    _trust([copy.folder / name for name in copy.pristine() if name.endswith(".ipynb")])
    if not args.copy_only:
        _serve(copy.folder, args.port, open_browser=not args.no_browser)
    return 0


def _trust(notebooks: list[Path]) -> None:
    """As `jupyter trust` does. Otherwise a partly run lesson shows no explorer after a reload."""
    import nbformat
    from nbformat.sign import NotebookNotary

    notary = NotebookNotary()
    with closing(notary.store):
        for path in notebooks:
            notary.sign(nbformat.read(path, as_version=4))


def _serve(folder: Path, port: int, *, open_browser: bool) -> None:
    # Use this environment's kernel, even if the user has another one named python3.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    # With the first, `fhlib` and `pip` are this environment's in JupyterLab's terminal.
    for variable, first in (
        ("PATH", sysconfig.get_path("scripts")),
        ("JUPYTER_CONFIG_PATH", SETTINGS),
    ):
        os.environ[variable] = os.pathsep.join(filter(None, [str(first), os.getenv(variable)]))

    from jupyterlab.labapp import LabApp

    # JupyterLab stores the open tabs here, and brings them back on the next visit.
    layout = folder / RECORD.with_name("layout")
    is_return = any(layout.glob("*"))
    os.chdir(folder)
    server = LabApp.initialize_server(
        [
            "--ServerApp.ip=127.0.0.1",
            "--ServerApp.root_dir=.",
            "--ServerApp.allow_root=True",
            f"--ServerApp.port={port}",
            f"--LabApp.default_url={'/lab' if is_return else f'/lab/tree/{FIRST_NOTEBOOK}'}",
            f"--LabApp.workspaces_dir={layout}",
            "--LabApp.extension_manager=readonly",
            # Jupyter's chatter would push our messages off the terminal.
            "--Application.log_level=ERROR",
            *([] if open_browser else ["--no-browser"]),
        ]
    )
    if is_return:
        print(WELCOME_BACK)
    print(f"JupyterLab is at {server.public_url}\nTo stop it, press Ctrl+C twice here.", flush=True)
    server.start()
