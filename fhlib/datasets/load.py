"""Load a face set by its name or its folder."""

import os
from pathlib import Path

import platformdirs

from fhlib.datasets.faceset import FaceSet
from fhlib.datasets.feret import load_feret
from fhlib.datasets.folder import load_folder
from fhlib.datasets.london import load_london
from fhlib.datasets.orl import load_orl
from fhlib.datasets.yaleb import load_yaleb

NAMES = ("orl", "london", "yaleb", "feret")


def load_faces(
    source: str | os.PathLike[str] = "orl", landmarks: str | os.PathLike[str] | None = None
) -> FaceSet:
    """Load "orl", "london", "yaleb", "feret", or a folder with a subfolder for each person.

    ORL is installed with fhlib. The other named sets are subfolders of `data_folder()`.
    `landmarks` is a table of eyes and mouths, for FERET or a folder.
    """
    table = None if landmarks is None else Path(landmarks).expanduser()
    name = source.lower() if isinstance(source, str) else None
    if name == "feret":
        return load_feret(data_folder() / name, table)
    if name in NAMES and table is not None:
        raise ValueError(f"{name} needs no landmark table; leave out landmarks=")
    if name == "orl":
        return load_orl()
    if name == "london":
        return load_london(data_folder() / name)
    if name == "yaleb":
        return load_yaleb(data_folder() / name)
    folder = Path(source).expanduser()
    if not source or not folder.is_dir():
        raise FileNotFoundError(
            f"{os.fspath(source)!r} is neither a folder nor one of {', '.join(NAMES)}"
        )
    return load_folder(folder, table)


def data_folder() -> Path:
    """Where face sets live: FHLIB_DATA, or fhlib's place in your user data folder."""
    return Path(os.environ.get("FHLIB_DATA") or platformdirs.user_data_dir("fhlib")).expanduser()
