"""What grading needs of a notebook, whichever program saved it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import nbformat
import nbformat.reader

PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


@dataclass(frozen=True)
class Cell:
    """A cell of kind "code", "markdown" or "raw"."""

    kind: str
    source: str
    tags: tuple[str, ...] = ()
    #: Pasted or drawn pictures, as data: addresses.
    pictures: tuple[str, ...] = ()

    @classmethod
    def of(cls, cell: nbformat.NotebookNode) -> "Cell":
        """From nbformat's cell."""
        drawn = [output.get("data", {}) for output in cell.get("outputs") or []]
        pictures = [
            f"data:{kind};base64,{''.join(bundle[kind])}"
            for bundle in (*(cell.get("attachments") or {}).values(), *drawn)
            for kind in PICTURE_TYPES
            if kind in bundle
        ]
        source = cell.source.replace("\r\n", "\n").encode(errors="replace").decode()
        return cls(cell.cell_type, source, tuple(cell.metadata.get("tags") or ()), tuple(pictures))

    @property
    def lines(self) -> list[str]:
        """The lines that are not empty, without their indentation."""
        return [line.strip() for line in self.source.splitlines() if line.strip()]


@dataclass(frozen=True)
class Notebook:
    """A master's copy, or a hand-in."""

    #: The assignment that it was handed out for; None if that is lost, as it is in Colab.
    made_for: str | None
    cells: tuple[Cell, ...]
    digest: str


def read_notebook(path: Path) -> Notebook:
    """Without validation: editors break the format's rules in harmless ways."""
    content = path.read_bytes()
    try:
        notebook = nbformat.convert(nbformat.reader.reads(content), 4)
        made_for = notebook.metadata.get("otter", {}).get("assignment_name")
        cells = tuple(map(Cell.of, notebook.cells))
    except Exception:  # nbformat has no one error for a file that is not a notebook
        raise ValueError(
            "not a notebook: the file is empty, cut short or of another kind"
        ) from None
    return Notebook(made_for, cells, hashlib.sha256(content).hexdigest())
