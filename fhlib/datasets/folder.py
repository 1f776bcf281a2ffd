"""Your own faces: a folder with a subfolder for each person, and perhaps a landmark table."""

import functools
import os
import statistics
import warnings
from dataclasses import replace
from pathlib import Path

from fhlib.datasets.faceset import FaceSet, Photo, in_pixels
from fhlib.datasets.files import list_files
from fhlib.datasets.landmarks import Mark, match_marks, read_landmarks
from fhlib.imaging.alignment import check_landmarks
from fhlib.imaging.reading import read_pixels
from fhlib.threads import map_threads

TABLE_NAME = "landmarks.csv"
LONGEST_SIDE = 256


def load_folder(folder: Path, table: Path | None = None) -> FaceSet:
    """Every readable photo. With no `table`, a landmarks.csv in the folder serves.

    With no landmarks at all, the photos must already be cropped alike.
    """
    files, skipped = list_files(folder)
    table = table or find_table(files)
    files = [path for path in files if table is None or path.resolve() != table.resolve()]
    outcomes = dict(zip(files, map_threads(_shape_or_fault, files), strict=True))
    skipped += [fault for fault in outcomes.values() if isinstance(fault, str)]
    shapes = {path: shape for path, shape in outcomes.items() if not isinstance(shape, str)}
    if not shapes:
        raise ValueError(f"{folder} holds no readable photo; give each person a subfolder of them")
    subjects = _subjects(list(shapes))
    rows = [] if table is None else read_landmarks(table)
    marks = match_marks(rows, shapes)
    if rows and not marks:
        raise ValueError(f"no row of {table} names a photo in {folder}; check its file column")
    used = set(marks.values())
    skipped += [f"{row.file}: has landmarks, but no photo" for row in rows if row not in used]

    photos = []
    for path, shape in shapes.items():
        name = path.relative_to(folder).as_posix()
        if path not in subjects:
            skipped.append(f"{name}: not in a person's subfolder")
        elif rows and path not in marks:
            skipped.append(f"{name}: no landmarks in the table")
        else:
            photos.append(_photo(path, name, subjects[path], shape, marks.get(path)))
    if skipped:
        first = "; ".join(skipped[:3])
        warnings.warn(f"skipped {len(skipped)} (all are in .skipped): {first}", stacklevel=3)
    faces = FaceSet(f"folder {folder.name}", photos, skipped)
    return faces if rows else replace(faces, frontal_shape=_usual_shape(list(shapes.values())))


def _usual_shape(shapes: list[tuple[int, ...]]) -> tuple[int, int]:
    """The commonest size (the smallest, in a tie), shrunk if its longer side is over the limit."""
    height, width = min(statistics.multimode(shapes))
    shrink = min(1, LONGEST_SIDE / max(height, width))
    return round(height * shrink), round(width * shrink)


def find_table(files: list[Path]) -> Path | None:
    """The landmarks.csv among `files`, if there is one."""
    tables = [path for path in files if path.name.lower() == TABLE_NAME]
    if len(tables) > 1:
        raise ValueError(f"both {tables[0]} and {tables[1]} exist; choose one with landmarks=")
    return tables[0] if tables else None


def _shape_or_fault(path: Path) -> tuple[int, ...] | str:
    try:
        return read_pixels(path).shape[:2]
    except ValueError as error:
        return str(error)


def _photo(path: Path, name: str, subject: str, shape: tuple[int, ...], mark: Mark | None) -> Photo:
    read = functools.partial(read_pixels, path.absolute())
    if mark is None:
        return Photo(name, subject, read)
    try:
        points = check_landmarks(in_pixels(mark.points, shape), shape)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    return Photo(name, subject, read, points, mark.yaw or 0.0)


def _subjects(photos: list[Path]) -> dict[Path, str]:
    """Each photo's person: the first folder below any that wrap them all."""
    paths = photos
    while True:
        root = Path(os.path.commonpath([path.parent for path in paths]))
        nested = {path: path.relative_to(root).parts for path in paths if path.parent != root}
        people = {parts[0] for parts in nested.values()}
        if len(people) > 1:
            break
        if not people:
            raise ValueError(
                f"the photos are all in {root}; put each person's in a subfolder of their own, "
                "so that nobody is both trained and tested on"
            )
        paths = list(nested)  # only stray photos lay beside the one wrapping folder
    # In train/ann, train/bob, test/ann, ..., guessing the wrong level would leak test subjects.
    inner = {person: {p[1] for p in nested.values() if p[0] == person} for person in people}
    if all(len(parts) > 2 for parts in nested.values()) and min(map(len, inner.values())) > 1:
        raise ValueError(
            f"{root} has two levels of subfolders, and either could be the people; "
            "put each person's photos directly in one subfolder"
        )
    return {path: parts[0] for path, parts in nested.items()}
