"""From a master notebook to the student copy and the autograder, through otter."""

import contextlib
import io
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

import nbformat
import otter.assign
from otter.assign import blocks
from otter.assign.utils import is_ignore_cell

from fhlib.classroom.grading.notebook import Cell, Notebook, read_notebook
from fhlib.storage import bundled

#: Settings that only otter's own grader follows: it goes online, exports PDFs or runs plugins.
OTTERS_OWN = {"pdf", "token", "course_id", "assignment_id", "plugins"}


@dataclass
class Question:
    """One question of a master."""

    name: str
    #: The points that the instructor gives by hand; None if there are only tests.
    written: float | None
    prompt: list[Cell]
    solution: list[Cell]

    @property
    def functions(self) -> list[str]:
        """The functions that the solution defines."""
        code = "\n".join(cell.source for cell in self.solution if cell.kind == "code")
        return re.findall(r"^def (\w+)", code, re.MULTILINE)


@dataclass(frozen=True)
class Assignment:
    """What otter made of a master."""

    name: str | None
    file_name: str
    questions: list[Question]
    #: The names of those that have tests.
    tested: list[str]
    student_copy: Notebook
    solutions: Notebook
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
        questions = _questions(cells)
        if not questions:
            raise ValueError("it has no '# BEGIN QUESTION' cell; is it a student copy?")
        _require_supported(config)
        with contextlib.redirect_stdout(io.StringIO()):
            otter.assign.main(str(master), str(folder.resolve()), no_pdfs=True, no_run_tests=True)
    except Exception as error:  # otter, nbformat and YAML raise many kinds
        raise ValueError(f"cannot use {master} as a master: {_one_line(error)}") from error
    stamped = next((folder / "autograder").glob("*-autograder_*.zip"))
    autograder = stamped.rename(stamped.with_name("autograder.zip"))
    with zipfile.ZipFile(autograder) as archive:
        tests = set(archive.namelist())
    return Assignment(
        name=config.get("name"),
        file_name=master.name,
        questions=questions,
        tested=[q.name for q in questions if f"tests/{q.name}.py" in tests],
        student_copy=read_notebook(folder / "student" / master.name),
        solutions=read_notebook(folder / "autograder" / master.name),
        autograder=autograder.read_bytes(),
    )


def _questions(cells: list[nbformat.NotebookNode]) -> list[Question]:
    questions: list[Question] = []
    # The cells outside prompts and solutions go to lists that nobody keeps.
    filling: list[Cell] = []
    for cell in cells:
        if blocks.is_block_boundary_cell(cell, blocks.BlockType.QUESTION):
            config = blocks.get_cell_config(cell)
            written = (config.get("points") or 0) if config.get("manual") else None
            questions.append(Question(str(config["name"]), written, [], []))
            filling = questions[-1].prompt
        elif questions and blocks.is_block_boundary_cell(cell, blocks.BlockType.SOLUTION):
            filling = questions[-1].solution
        elif cell.cell_type == "raw":
            filling = []
        elif not is_ignore_cell(cell):
            filling.append(Cell.of(cell))
    return questions


def _require_supported(config: dict) -> None:
    generate = config.get("generate")
    if generate is False:
        raise ValueError("it makes no autograder; remove 'generate: false'")
    settings = config | (generate if isinstance(generate, dict) else {})
    if others := sorted(name for name in OTTERS_OWN if settings.get(name)):
        raise ValueError(f"remove {', '.join(others)} from its first cell, or run otter itself")


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())
