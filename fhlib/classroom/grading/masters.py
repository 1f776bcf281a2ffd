"""From a master notebook to the student copy and the autograder, through otter."""

import contextlib
import io
from dataclasses import dataclass
from pathlib import Path

import nbformat
import otter.assign
from otter.assign import blocks

from fhlib.storage import bundled

#: Settings under `generate:` with which otter would go online or export PDFs.
ONLINE_SETTINGS = {"pdf", "token", "course_id", "assignment_id"}


@dataclass(frozen=True)
class Assignment:
    """What otter made of a master."""

    name: str | None
    #: The questions' names, in order.
    questions: list[str]
    #: The points of each question that the instructor marks.
    written: dict[str, float]
    student_copy: Path
    solutions: Path
    #: The zip file itself: each submission gets a copy that no earlier one can have changed.
    autograder: bytes


def find_master(assignment: str) -> Path:
    """The master of one of fhlib's assignments, or the notebook at this path."""
    ours = {
        path.stem: path for path in sorted((bundled("notebooks") / "instructor").glob("*.ipynb"))
    }
    master = ours.get(assignment, Path(assignment).expanduser())
    if master.suffix != ".ipynb" or not master.is_file():
        raise ValueError(
            f"there is no assignment {assignment!r}; choose from {', '.join(ours)}, "
            "or give the path of a master notebook"
        )
    return master.resolve()


def generate(master: Path, folder: Path) -> Assignment:
    """Write student/ and autograder/ into `folder`, which must be empty: otter clears both."""
    try:
        notebook = nbformat.read(master, as_version=4)
        cells = blocks.extract_all_fenced_otter_cells(notebook.cells)
        config: dict = {}
        for cell in filter(blocks.is_assignment_config_cell, cells):
            config |= blocks.get_cell_config(cell)
        questions = [
            blocks.get_cell_config(cell)
            for cell in cells
            if blocks.is_block_boundary_cell(cell, blocks.BlockType.QUESTION)
        ]
        if not questions:
            raise ValueError("it has no '# BEGIN QUESTION' cell; is it a student copy?")
        _require_offline(config.get("generate"))
        with contextlib.redirect_stdout(io.StringIO()):
            otter.assign.main(str(master), str(folder.resolve()), no_pdfs=True, no_run_tests=True)
    except Exception as error:  # otter, nbformat and YAML raise many kinds
        raise ValueError(f"cannot use {master} as a master: {_one_line(error)}") from error
    stamped = next((folder / "autograder").glob("*-autograder_*.zip"))
    return Assignment(
        name=config.get("name"),
        questions=[question["name"] for question in questions],
        written={q["name"]: q.get("points") or 0 for q in questions if q.get("manual")},
        student_copy=folder / "student" / master.name,
        solutions=folder / "autograder" / master.name,
        autograder=stamped.rename(stamped.with_name("autograder.zip")).read_bytes(),
    )


def _require_offline(settings: object) -> None:
    if settings is False:
        raise ValueError("it makes no autograder; remove 'generate: false'")
    if isinstance(settings, dict) and (
        online := ONLINE_SETTINGS & {k for k in settings if settings[k]}
    ):
        raise ValueError(f"remove {', '.join(sorted(online))} from 'generate', or run otter itself")


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())
