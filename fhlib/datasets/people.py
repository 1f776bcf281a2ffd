"""Who is in each photo, when the user says so: by a table, a pattern, or one photo each."""

import itertools
import os
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from fhlib.datasets.matching import match_files
from fhlib.datasets.tables import (
    FILE_COLUMN,
    Row,
    column_names,
    naming_faults,
    rows_under,
    splittings,
)

People = str | re.Pattern[str] | os.PathLike[str]
#: From photos to the person in each. It leaves out those of whom it cannot tell.
Identify = Callable[[list[Path]], dict[Path, str]]

ONE_EACH = "one-photo-each"
CHOICES = (
    f'people="{ONE_EACH}" if nobody appears twice, a pattern whose group takes the person from the '
    r'file name, such as people=r"^(\d+)", or the path of a table of files and people'
)
SPELLINGS = dict.fromkeys(("person", "personid", "identity", "subject", "subjectid"), "person")
SPELLINGS |= FILE_COLUMN
PHOTO_NAME = re.compile(
    r".+\.(jpe?g|png|p[gp]m|tiff?|bmp|gif|webp|hei[cf]|avif|jp2)", re.IGNORECASE
)
#: What people, programs and spreadsheets write where they do not know.
NOBODY = re.compile(r"[-?]*|#?[nN]/[aA]|NaN|nan|None|NULL|[uU]nknown|#.+[!?]")


def people_table(people: People | None) -> Path | None:
    """The table that `people` is the path of, if it is one."""
    if isinstance(people, os.PathLike):
        return Path(people).expanduser()
    if isinstance(people, str) and re.search(r"(?i)\.(csv|tsv|txt|xlsx?)$", people):
        return Path(people).expanduser()
    return None


def identifier(people: People, folder: Path) -> Identify:
    """What `people` means for the photos in `folder`. A fault shows before any photo is read."""
    if table := people_table(people):
        rows = read_people(table)
        return lambda photos: _one_spelling(
            {photo: rows[file] for photo, file in match_files(rows, photos, table.parent).items()}
        )
    if not isinstance(people, str | re.Pattern):
        raise TypeError(f"people is a {type(people).__name__}; pass {CHOICES}")
    if people == ONE_EACH:
        return lambda photos: {photo: photo.relative_to(folder).as_posix() for photo in photos}
    try:
        pattern = re.compile(people)
    except re.error as error:
        raise ValueError(f"people is {people!r}, a faulty pattern: {error}") from None
    if pattern.groups != 1:
        raise ValueError(f"people is {people!r}, which has {pattern.groups} groups; pass {CHOICES}")
    return lambda photos: _by_pattern(pattern, photos, folder)


def read_people(path: Path) -> dict[str, str]:
    """Each file's person, from a table with columns file and person, or with just those two."""
    people: dict[str, str] = {}
    with naming_faults(f"table of people {path}"):
        for line, row in _rows(path).items():
            file, person = row["file"], row["person"]
            is_note = not person and not PHOTO_NAME.fullmatch(file)
            if not file or is_note or column_names([file], FILE_COLUMN) == ["file"]:
                continue  # an empty row, a note, or the header again
            if NOBODY.fullmatch(person):
                raise ValueError(f"line {line} gives no person for {file}; add one, or delete it")
            if person_key(people.setdefault(file, person)) != person_key(person):
                raise ValueError(f"line {line} gives {file} a second person; keep one row")
        if not people:
            raise ValueError("it has a header but no rows; add one for each photo")
    return people


def person_key(name: str) -> str:
    """The same for all spellings of a name: in case, accents' encoding, spaces, or 7, 007, 7.0."""
    key = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    key = "".join(filter(str.isprintable, key))
    number = re.fullmatch(r"'?0*(\d+)([.,]00?)?", key)
    return number[1] if number else key


def _rows(path: Path) -> dict[int, Row]:
    for lines in splittings(path):
        for _, cells in lines:
            header = column_names(cells, SPELLINGS)
            if {"file", "person"} <= set(header):
                return rows_under(header, lines)
    for lines in splittings(path):
        for line, cells in lines:
            filled = [cell for cell in cells if cell]
            if files := [cell for cell in filled if PHOTO_NAME.fullmatch(cell)]:
                if len(filled) != 2:
                    break
                header = ["file" if cell == files[0] else cell and "person" for cell in cells]
                return rows_under(header, itertools.chain([(line, cells)], lines))
    raise ValueError("save it as CSV, with a header row that names file and person")


def _by_pattern(pattern: re.Pattern[str], photos: list[Path], folder: Path) -> dict[Path, str]:
    people = {}
    for photo in photos:
        name = photo.relative_to(folder).as_posix() if "/" in pattern.pattern else photo.name
        if (match := pattern.search(unicodedata.normalize("NFC", name))) and match[1]:
            people[photo] = match[1]
    people = _one_spelling(people)
    if len(set(people.values())) == len(people) > 1:
        photo, person = next(iter(people.items()))
        raise ValueError(
            f"the pattern finds nobody twice ({photo.name} shows {person!r}); "
            f'correct it, or pass people="{ONE_EACH}" if that is so'
        )
    return people


def _one_spelling(people: dict[Path, str]) -> dict[Path, str]:
    """Ann and ann are one person: as two, she could be both trained and tested on."""
    first: dict[str, str] = {}
    return {
        photo: first.setdefault(person_key(name), name) for photo, name in sorted(people.items())
    }
