"""Whose file is this? From the names that Canvas and Moodle give, or from a roster."""

import collections
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from fhlib.classroom.grading.tables import plain, read_table

#: name_LATE_user_upload_file.ipynb. Anonymous marking has no name; typed text has no upload.
CANVAS = re.compile(
    r"(?:(?P<name>.+?)_)??(?P<late>(?:LATE|late)_)?(?P<id>\d+|anon_[^\W_]+)_"
    r"(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
#: Name_participant_assignsubmission_file, as a folder or in front of the file's name.
MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_+assignsubmission_")
FULL_NAMES = ("student", "name", "fullname", "studentname")
FIRST_NAMES, LAST_NAMES = ("firstname", "givenname"), ("lastname", "surname", "familyname")
IDENTIFIER = re.compile(r"(id|identifier|number|email|emailaddress|login|username)$")
#: Rows of a Canvas gradebook that are nobody.
NOBODY = ("Points Possible", "Student, Test", "Test Student")
SHORTEST_IDENTIFIER = 3


@dataclass(frozen=True)
class Origin:
    """What a file's name says."""

    #: Tells this student from all others: "Name (number)", or the path of a file with no owner.
    student: str
    name: str = ""
    number: str = ""
    late: bool = False
    #: Canvas numbers uploads in the order in which they came.
    upload: int = 0
    doubt: str = ""


@dataclass(frozen=True)
class Person:
    """One row of a roster."""

    student: str
    #: Its name's words run together, in each of the usual orders.
    spellings: list[str]
    identifiers: list[str]
    late: bool


def identify(files: Iterable[str], roster: list[Person], title: str = "") -> dict[str, Origin]:
    """The origin of each relative path. `title` is the assignment's name, which is nobody's."""
    origins = {file: _from_name(file, title) for file in files}
    # An upload is one notebook, so hw_1_2_ann.ipynb and hw_1_2_bob.ipynb are not from Canvas.
    notebooks = collections.defaultdict(set)
    for file, origin in origins.items():
        if origin.upload and "ipynb" in file:
            own_name = file.partition(f"_{origin.upload}_")[2]
            notebooks[origin].add(re.sub(r" ?\(\d+\)", "", own_name))
    origins |= {file: Origin(file) for file in origins if len(notebooks[origins[file]]) > 1}
    return _on_roster(origins, roster) if roster else origins


def _from_name(file: str, title: str) -> Origin:
    parts = file.split("/")
    for found in filter(None, map(MOODLE.match, parts)):
        return Origin(_label(found["name"], found["id"]), found["name"], found["id"] or "")
    for found in filter(None, map(CANVAS.fullmatch, reversed(parts))):
        name, number, upload = found["name"] or "", found["id"], int(found["upload"] or 0)
        is_date = re.fullmatch(r"20\d\d", number) and 1 <= upload <= 31
        is_named = title not in name.lower().split("_") if name else number.startswith("anon")
        if is_named and not is_date:
            return Origin(_label(name, number), name, number, bool(found["late"]), upload)
    return Origin(file)


def _label(name: str, number: str | None) -> str:
    return f"{name} ({number})" if name and number else name or number or ""


def read_roster(path: Path) -> list[Person]:
    """A list of names or identifiers, a Canvas gradebook, or Moodle's participants or worksheet."""

    def is_header(names: set[str]) -> bool:
        numbered = any(IDENTIFIER.fullmatch(name.removeprefix("student")) for name in names)
        return numbered or not names.isdisjoint(FULL_NAMES + LAST_NAMES)

    people = []
    for cells in read_table(path, is_header, "a column 'name', 'last name', 'id' or 'email'"):
        row = {plain(column): cell for column, cell in cells.items() if cell}
        parts = [row[column] for column in FIRST_NAMES + LAST_NAMES if column in row]
        full = next((row[column] for column in FULL_NAMES if column in row), "")
        name = " ".join(parts) if len(parts) > 1 else " ".join(filter(None, [full, *parts]))
        numbers = [row[c].removeprefix("Participant ") for c in row if IDENTIFIER.search(c)]
        if (name or numbers) and name not in NOBODY:
            words = _words(name)
            spellings = ["".join(words[turn:] + words[:turn]) for turn in range(len(words))]
            identifiers = ["".join(_words(number.partition("@")[0])) for number in numbers]
            is_late = "late" in _words(row.get("status", ""))
            student = _label(name, numbers[0] if numbers else "")
            people.append(Person(student, spellings, identifiers, is_late))
    students = [person.student for person in people]
    if twice := [student for student in students if students.count(student) > 1]:
        raise ValueError(f"{path} lists {twice[0]} twice; remove a row, or add a column 'id'")
    if not people:
        raise ValueError(f"{path} lists nobody; add a row for each student")
    return people


def _on_roster(origins: dict[str, Origin], roster: list[Person]) -> dict[str, Origin]:
    fits = {file: _fitting(file, origin, roster) for file, origin in origins.items()}
    numbers = collections.defaultdict(set)
    for file, people in fits.items():
        if len(people) == 1 and origins[file].number:
            numbers[people[0].student].add(origins[file].number)
    placed = {}
    for file, origin in origins.items():
        people, number = fits[file], "".join(_words(origin.number))
        if len(people) != 1:
            doubt = "fits several people on the roster" if people else "fits nobody on the roster"
        elif len(numbers[people[0].student]) > 1 and number not in ["", *people[0].identifiers]:
            doubt = "shares its name with another student's, and the roster has only one of them"
        else:
            late = origin.late or people[0].late
            placed[file] = replace(origin, student=people[0].student, late=late)
            continue
        placed[file] = replace(origin, doubt=f"the file {doubt}")
    return placed


def _fitting(file: str, origin: Origin, roster: list[Person]) -> list[Person]:
    if origin.name or origin.number:
        names, numbers = {"".join(_words(origin.name))}, {"".join(_words(origin.number))}
    else:
        words = _words(file)
        names = {"".join(words[a:b]) for b in range(len(words) + 1) for a in range(b)}
        numbers = {run for run in names if len(run) >= SHORTEST_IDENTIFIER}
    named = [(run, person) for person in roster for run in names.intersection(person.spellings)]
    # "Ann Lee Smith" is not also "Ann Lee".
    whole = [p for run, p in named if not any(run != other and run in other for other, _ in named)]
    numbered = [person for person in roster if numbers.intersection(person.identifiers)]
    both = [person for person in numbered if person in whole]
    return both or [person for person in roster if person in (whole or numbered)]


def _words(text: str) -> list[str]:
    """Without case, accents, or the leading zeros that spreadsheets drop."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return [word.lstrip("0") or "0" for word in re.findall(r"[^\W_]+", "".join(letters).casefold())]
