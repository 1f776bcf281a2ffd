"""Find the files that were handed in, and choose the one that counts for each student."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from fhlib.classroom.grading.masters import Assignment
from fhlib.classroom.grading.notebook import Notebook, read_notebook
from fhlib.classroom.grading.students import Origin
from fhlib.classroom.grading.submission import printable
from fhlib.datasets.files import LITTER

ARCHIVES = (".zip", ".rar", ".7z", ".tar", ".gz")
#: What Canvas and browsers add to a name that is taken: procrustes-1, procrustes (2).
COPY_NUMBER = re.compile(r"(?:-| ?\()(\d{1,3})\)?(?=(?:-\d+)?\.)")
#: Files whose times are closer than this were probably unzipped or copied together.
SECONDS_APART = 60


@dataclass(frozen=True)
class File:
    """Something in a folder of hand-ins."""

    path: Path
    #: Its path inside that folder.
    name: str
    modified: float
    #: "graded" if it can be, "failed" for a notebook that cannot, "skipped" for anything else.
    status: str
    problem: str = ""
    notebook: Notebook | None = None

    @property
    def digest(self) -> str:
        """A hash of a notebook that can be graded; "" for any other file."""
        return self.notebook.digest if self.notebook else ""

    @property
    def copy_number(self) -> int:
        """0 for the first file of a name."""
        return sum(map(int, COPY_NUMBER.findall(self.path.name)))


def find_files(folder: Path, assignment: Assignment, but: Path) -> Iterator[File]:
    """Everything under `folder`, except the folder `but` and what systems and Jupyter leave."""
    for path, problem in _walk(folder, but):
        # macOS stores an accent apart from its letter.
        name = unicodedata.normalize("NFC", printable(path.relative_to(folder).as_posix()))
        modified = path.lstat().st_mtime
        if problem:
            yield File(path, name, modified, "skipped", problem)
            continue
        try:
            notebook = read_notebook(path)
            _require_made_for(assignment, notebook)
        except (OSError, ValueError) as error:
            yield File(path, name, modified, "failed", printable(str(error)))
        else:
            yield File(path, name, modified, "graded", "", notebook)


def _walk(folder: Path, but: Path) -> Iterator[tuple[Path, str]]:
    """Each path with the reason to skip it; "" for a notebook."""
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        yield folder, f"cannot open the folder: {error.strerror}"
        return
    if not entries:
        yield folder, "an empty folder: nothing was handed in"
    for path in entries:
        if path == but or path.name.startswith(".") or path.name.lower() in LITTER:
            continue
        if path.is_symlink():
            yield path, "a link: put the file itself here"
        elif path.is_dir():
            yield from _walk(path, but)
        elif path.suffix.lower() in ARCHIVES:
            if not path.with_suffix("").is_dir():  # else it has been unzipped
                yield path, "an archive: unzip it into a folder of its name, and grade again"
        elif path.is_file() and re.search(r"[._]ipynb(?!.*\.(pdf|html|py)$)", path.name.lower()):
            yield path, ""  # browsers append .json or .txt
        else:
            yield path, "not a notebook (.ipynb)"


def _require_made_for(assignment: Assignment, notebook: Notebook) -> None:
    if assignment.name and notebook.made_for not in (assignment.name, None):
        raise ValueError(
            f"this notebook is for the assignment {notebook.made_for}, not {assignment.name}"
        )
    # Without its label, it must have one of the assignment's functions or its opening line.
    functions = [name for question in assignment.questions for name in question.functions]
    text = "\n".join(cell.source for cell in notebook.cells)
    title = [line for cell in assignment.student_copy.cells for line in cell.lines][:1]
    signs = [*(rf"^\s*(def +{name}\b|{name} *=)" for name in functions), *map(re.escape, title)]
    if notebook.made_for is None and functions and not re.search("|".join(signs), text, re.M):
        raise ValueError("this notebook has none of the assignment's functions: is it another one?")


def oldest_first(files: list[File], origins: dict[str, Origin]) -> list[File]:
    """One student's files: by Canvas's numbers, or else by download, and in one by copy number."""

    def age(file: File) -> tuple:
        download = max(other.modified for other in files if other.path.parent == file.path.parent)
        upload = origins[file.name].upload
        return upload, download, file.path.parent, file.copy_number, file.modified

    return sorted(files, key=age)


def is_surely_later(file: File, other: File, origins: dict[str, Origin]) -> bool:
    """Whether the names say so. The times of files say when they were saved or copied."""
    if origins[file.name].upload and origins[other.name].upload:
        return origins[file.name].upload > origins[other.name].upload
    return file.path.parent == other.path.parent and file.copy_number > other.copy_number
