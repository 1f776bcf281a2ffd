"""Find the photo that each row of a table names."""

import filecmp
import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

ABSOLUTE = re.compile(r"[/\\~]|[a-zA-Z]:[/\\]|file:")

Parts = tuple[str, ...]


def match_files(files: Iterable[str], photos: Iterable[Path], home: Path | None) -> dict[Path, str]:
    """Each photo's entry among `files`, a column of a table that lies in the folder `home`.

    An entry names the photo whose path ends with all of it: `1.jpg`, `ann/1.jpg` and
    `day1\\ann\\1.JPG` name day1/ann/1.jpg, and the last does not name day2/ann/1.jpg.
    Only if no entry names a photo may the folder have been moved or renamed since.
    """
    entries = {file: path_parts(file) for file in files}
    paths = {photo: _whole_path(photo) for photo in photos}
    start = () if home is None else _whole_path(home)
    if start and {start + parts for parts in entries.values()} & set(paths.values()):
        # The table speaks of its own folder, and not of those beside it.
        paths = {photo: parts for photo, parts in paths.items() if parts[: len(start)] == start}
    by_ending: dict[Parts, list[Path]] = {}
    for photo, parts in paths.items():
        for cut in range(len(parts)):
            by_ending.setdefault(parts[cut:], []).append(photo)

    def fits(file: str, cut: int) -> list[Path]:
        ending = entries[file][cut:]
        found = by_ending.get(ending, [])
        if cut == 0 or (ABSOLUTE.match(file) and len(ending) > 1):
            return found
        return [photo for photo in found if paths[photo] == start + ending]  # moved with its table

    matches: dict[Path, str] = {}
    for is_absolute in (False, True):
        alike = [file for file in entries if bool(ABSOLUTE.match(file)) == is_absolute]
        for cut in range(max((len(entries[file]) for file in alike), default=0)):
            named = [(photo, file) for file in alike for photo in fits(file, cut)]
            if cut and any(_names_another(file, photo, home) for photo, file in named):
                break
            if named:
                _add_one_to_one(named, matches)
                break
    return matches


def path_parts(file: str) -> Parts:
    """A path's folders and name. macOS and Windows store accents, case and slashes differently."""
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", file).casefold())
    return tuple(part for part in parts if part not in ("", ".", ".."))


def _whole_path(path: Path) -> Parts:
    return path_parts(os.path.normpath(path.absolute()))


def _names_another(file: str, photo: Path, home: Path | None) -> bool:
    """Whether the file is still where the table says, and is not a copy of this photo."""
    folders = [Path()] if home is None else [Path(), home, home.absolute().parent]
    places = (folder / file.replace("\\", "/") for folder in folders)
    found = (place for place in places if place.is_file() and photo.is_file())
    return any(not filecmp.cmp(place, photo, shallow=False) for place in found)


def _add_one_to_one(named: list[tuple[Path, str]], matches: dict[Path, str]) -> None:
    photo_of: dict[str, Path] = {}
    for photo, file in named:
        if photo_of.setdefault(file, photo) != photo:
            raise ValueError(
                f"the row for {file} fits both {photo_of[file]} and {photo}; "
                "add the folder to the file column"
            )
        if matches.setdefault(photo, file) != file:
            raise ValueError(f"the rows for {matches[photo]} and {file} both fit {photo}; keep one")
