"""FERET's pose series: 200 people from nine viewpoints. It needs an agreement with NIST."""

import bz2
import functools
import io
import re
from dataclasses import replace
from pathlib import Path

from fhlib.datasets.faceset import FaceSet, Photo
from fhlib.datasets.files import list_files
from fhlib.datasets.folder import TABLE_NAME, find_table
from fhlib.datasets.landmarks import match_marks, read_landmarks
from fhlib.imaging.reading import Pixels, read_pixels

NAME = re.compile(r"(\d{5})(b[a-k])\w*\.\w+(\.bz2)?", re.IGNORECASE)
# We could not confirm the angles of bg, bh and bi; a yaw_deg column in the table overrides all.
YAW = {"ba": 0, "bb": 60, "bc": 40, "bd": 25, "be": 15, "bf": -15, "bg": -25, "bh": -40, "bi": -60}
CONDITION = {"bj": "expression", "bk": "light"}
WHERE = "Request the FERET database from NIST (nist.gov)"


def load_feret(folder: Path, table: Path | None = None) -> FaceSet:
    """The grey photos named like 00029ba010_960521.tif, or .tif.bz2, that have landmarks."""
    files, skipped = list_files(folder)
    table = table or find_table(files)
    codes = {path: match for path in files if (match := NAME.fullmatch(path.name))}
    if not codes:
        raise FileNotFoundError(
            f"no FERET photos in {folder}. {WHERE}; put the grey b-series photos there"
        )
    if table is None:
        raise FileNotFoundError(
            f"FERET needs a landmark table; save it as {folder / TABLE_NAME}, or pass landmarks="
        )
    # A row may name the photo with or without its .bz2.
    rows = [replace(row, file=_unpacked(row.file)) for row in read_landmarks(table)]
    stored = {Path(_unpacked(str(path))): path for path in codes}
    marks = match_marks(rows, stored, lambda path: _read(stored[path]))
    photos: dict[str, Photo] = {}
    for path in sorted(set(files) - {table}, key=lambda path: path.name):
        name, mark = _unpacked(path.name), marks.get(Path(_unpacked(str(path))))
        if path not in codes or name in photos:
            skipped.append(f"{path.name}: a copy, or not of the pose series")
        elif mark is None:
            skipped.append(f"{path.name}: no landmarks in the table")
        else:
            subject, pose = codes[path][1], codes[path][2].lower()
            yaw = YAW.get(pose, 0) if mark.yaw is None else mark.yaw
            read = functools.partial(_read, path.absolute())
            photos[name] = Photo(name, subject, read, mark.points, yaw, CONDITION.get(pose, ""))
    if not photos:
        raise ValueError(f"no row of {table} names a photo in {folder}; check its file column")
    return FaceSet("feret", list(photos.values()), skipped)


def _unpacked(name: str) -> str:
    return re.sub(r"(?i)\.bz2$", "", name)


def _read(path: Path) -> Pixels:
    if path.suffix.lower() != ".bz2":
        return read_pixels(path)
    try:
        return read_pixels(io.BytesIO(bz2.decompress(path.read_bytes())), name=str(path))
    except (OSError, ValueError) as error:
        raise ValueError(f"cannot unpack {path}: {error}") from None
