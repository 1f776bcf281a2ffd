"""What grading found, kept beside grades.csv so that a typed mark can be told from fhlib's own."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from fhlib.classroom.grading.students import Person
from fhlib.storage import written_whole

VERSION = 2  # the first had grades.csv alone


@dataclass(frozen=True)
class Part:
    """The code or the written part of a question: one column of marks."""

    question: str
    points: float
    is_written: bool

    @property
    def column(self) -> str:
        """Its heading in grades.csv."""
        return f"{self.question}{' (written)' if self.is_written else ''} /{self.points:g}"

    @property
    def comment(self) -> str:
        """The heading of a written part's comments."""
        return f"{self.question} comment"


@dataclass(frozen=True)
class Entry:
    """One student's result at one grading."""

    student: str
    #: The file that counts: its name in the folder, its full path, and a hash of its content.
    submission: str = ""
    path: str = ""
    digest: str = ""
    #: "graded", "failed", "skipped" or "missing".
    status: str = ""
    late: bool = False
    #: What fhlib wrote into the columns of marks.
    marks: dict[str, float | str] = field(default_factory=dict)
    #: For the student: hints by question, and notes on the notebook as a whole.
    hints: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    #: For the instructor: why a person should look, and what has changed under a typed mark.
    doubts: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    other_files: list[str] = field(default_factory=list)
    #: The written answers, as HTML.
    answers: dict[str, str] = field(default_factory=dict)

    @property
    def id(self) -> str:
        """What its row carries. No spreadsheet takes it for a number or a date."""
        return "r" + hashlib.sha256(json.dumps(asdict(self)).encode()).hexdigest()[:10]

    def is_of_same_file(self, other: "Entry") -> bool:
        """By content; by name for a row that came without a record."""
        return self.digest == other.digest if self.digest else self.submission == other.submission


@dataclass
class Record:
    """All the gradings into one folder."""

    assignment: str = ""
    parts: list[Part] = field(default_factory=list)
    #: Where the hand-ins were, latest first, and the last roster.
    folders: list[str] = field(default_factory=list)
    roster: list[Person] = field(default_factory=list)
    #: By id. Earlier ones stay, since a spreadsheet that was left open saves their rows again.
    entries: dict[str, Entry] = field(default_factory=dict)
    #: The ids of the last grading.
    current: list[str] = field(default_factory=list)

    @property
    def code_total(self) -> str:
        """The heading of the code marks' sum."""
        return f"code total /{self.points(written=False):g}"

    def points(self, *, written: bool | None = None) -> float:
        """What the written parts, the code or, by default, all of them can earn."""
        return sum(part.points for part in self.parts if written in (None, part.is_written))

    def save(self, path: Path) -> None:
        """As JSON."""
        with written_whole(path) as scratch:
            scratch.write_text(json.dumps({"version": VERSION} | asdict(self)))

    @classmethod
    def load(cls, path: Path) -> "Record":
        """From `save`."""
        try:
            saved = json.loads(path.read_bytes())
            if saved.pop("version") != VERSION:
                raise ValueError("another version of fhlib wrote it")
            saved["parts"] = [Part(**part) for part in saved["parts"]]
            saved["roster"] = [Person(**person) for person in saved["roster"]]
            saved["entries"] = {id: Entry(**entry) for id, entry in saved["entries"].items()}
            return cls(**saved)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ValueError(
                f"cannot read {path} ({error}); remove it and grade again: typed marks are kept"
            ) from None
