"""Your own faces: a folder of photos, who is in each, and perhaps a landmark table."""

import functools
import statistics
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fhlib.datasets.faceset import FaceSet, Photo, in_pixels, map_with_progress
from fhlib.datasets.files import list_files
from fhlib.datasets.framing import are_cropped_alike, with_found_landmarks
from fhlib.datasets.landmarks import Mark, match_marks, read_landmarks
from fhlib.datasets.layout import flat_folder_error, people_by_folder
from fhlib.datasets.leaks import refuse_shared_photos
from fhlib.datasets.people import ONE_EACH, People, identifier, people_table
from fhlib.imaging.alignment import check_landmarks
from fhlib.imaging.copies import Sketch, sketch
from fhlib.imaging.reading import read_pixels
from fhlib.imaging.saving import is_own_result

TABLE_NAME = "landmarks.csv"
LONGEST_SIDE = 256


class Glance(NamedTuple):
    """What one reading of a photo tells."""

    shape: tuple[int, ...]
    sketch: Sketch


def load_folder(
    folder: Path, table: Path | None = None, people: People | None = None, *, is_tested: bool = True
) -> FaceSet:
    """Every readable photo. With no `table`, a landmarks.csv in the folder serves.

    With no table at all, photos that are not cropped alike get the landmarks that are found.
    Photos that are only trained on, and not `is_tested`, cannot leak: they need no people.
    """
    files, skipped = list_files(folder)
    table = table or find_table(files)
    rows = [] if table is None else read_landmarks(table)
    photos, glances = read_folder(folder, files, skipped, people, table, is_tested=is_tested)
    if rows:
        marks = match_marks(rows, glances)
        if not marks:
            raise ValueError(f"no row of {table} names a photo in {folder}; check its file column")
        used = set(marks.values())
        skipped += [f"{row.file}: has landmarks, but no photo" for row in rows if row not in used]
        has_yaw = any(row.yaw is not None for row in rows)
        photos = _with_landmarks(photos, glances, marks, has_yaw, skipped)
    elif not are_cropped_alike(list(photos.values())):
        found = map_with_progress(with_found_landmarks, list(photos.values()), "finding faces")
        skipped += [fault for fault in found if isinstance(fault, str)]
        photos = {path: p for path, p in zip(photos, found, strict=True) if isinstance(p, Photo)}
    if not photos:
        raise ValueError(f"no photo in {folder} can be used; for one, {skipped[-1]}")
    if is_tested:
        sketches = [glances[path].sketch for path in photos]
        refuse_shared_photos(list(photos.values()), sketches, str(folder))
    if skipped:
        first = "; ".join(skipped[:3])
        warnings.warn(f"skipped {len(skipped)} (all are in .skipped): {first}", stacklevel=3)
    faces = FaceSet(f"folder {folder.name}", list(photos.values()), skipped)
    if faces.has_landmarks:
        return faces
    return replace(faces, frontal_shape=_usual_shape(glances[p] for p in photos))


def read_folder(
    folder: Path,
    files: list[Path],
    skipped: list[str],
    people: People | None,
    table: Path | None,
    *,
    is_tested: bool = True,
) -> tuple[dict[Path, Photo], dict[Path, Glance]]:
    """The photos whose person is known, and a glance at every photo. The rest join `skipped`."""
    identify = people_by_folder if people is None else identifier(people, folder)
    if people is None and is_tested and len({path.parent for path in files}) == 1:
        raise flat_folder_error(files[0].parent)  # before the wait for thousands of photos
    for used in filter(None, [table, people_table(people)]):
        files = [path for path in files if not path.samefile(used)]
    outcomes = dict(zip(files, map_with_progress(_glance, files, "Reading photos"), strict=True))
    skipped += [fault for fault in outcomes.values() if isinstance(fault, str)]
    glances = {path: glance for path, glance in outcomes.items() if isinstance(glance, Glance)}
    if not glances:
        raise ValueError("; ".join([f"{folder} holds no readable photo", *skipped[:1]]))
    try:
        subjects = identify(list(glances))
    except ValueError:
        if is_tested:
            raise
        subjects = identifier(ONE_EACH, folder)(list(glances))
    if not subjects:
        example = next(iter(glances)).relative_to(folder)
        raise ValueError(f"people={people!r} fits no photo in {folder}, such as {example}")
    unknown = "not in a person's subfolder" if people is None else "people= does not say who it is"
    photos = {}
    for path in glances:
        name = path.relative_to(folder).as_posix()
        if path in subjects or not is_tested:
            read = functools.partial(read_pixels, path.absolute())
            photos[path] = Photo(name, subjects.get(path, name), read)
        else:
            skipped.append(f"{name}: {unknown}")
    return photos, glances


def find_table(files: list[Path]) -> Path | None:
    """The landmarks.csv among `files`, if there is one."""
    tables = [path for path in files if path.name.lower() == TABLE_NAME]
    if len(tables) > 1:
        raise ValueError(f"both {tables[0]} and {tables[1]} exist; choose one with landmarks=")
    return tables[0] if tables else None


def _glance(path: Path) -> Glance | str:
    try:
        pixels = read_pixels(path)
    except ValueError as error:
        return str(error)
    if is_own_result(path):
        return f"{path}: a result of fhlib's, and not a photo"
    return Glance(pixels.shape[:2], sketch(pixels))


def _with_landmarks(
    photos: dict[Path, Photo],
    glances: dict[Path, Glance],
    marks: dict[Path, Mark],
    has_yaw: bool,
    skipped: list[str],
) -> dict[Path, Photo]:
    """The photos that have a full row, with its values. The rest join `skipped`."""
    marked = {}
    for path, photo in photos.items():
        mark, shape = marks.get(path), glances[path].shape
        if mark is None:
            skipped.append(f"{photo.name}: no landmarks in the table")
        elif has_yaw and mark.yaw is None:
            # Taken as 0, a turned photo would become its person's frontal target.
            skipped.append(f"{photo.name}: its yaw_deg is blank; write 0 if it is frontal")
        else:
            try:
                points = check_landmarks(in_pixels(mark.points, shape), shape)
            except ValueError as error:
                raise ValueError(f"{photo.name}: {error}") from None
            marked[path] = replace(photo, landmarks=points, yaw=mark.yaw or 0.0)
    return marked


def _usual_shape(glances: Iterable[Glance]) -> tuple[int, int]:
    """The commonest size (the smallest, in a tie), shrunk if its longer side is over the limit."""
    height, width = min(statistics.multimode(glance.shape for glance in glances))
    shrink = min(1, LONGEST_SIDE / max(height, width))
    return round(height * shrink), round(width * shrink)
