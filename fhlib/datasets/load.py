"""Load a face set by its name or its folder."""

import os
from pathlib import Path

import platformdirs

from fhlib.datasets.faceset import FaceSet
from fhlib.datasets.feret import load_feret
from fhlib.datasets.folder import load_folder
from fhlib.datasets.london import load_london
from fhlib.datasets.orl import load_orl
from fhlib.datasets.people import People
from fhlib.datasets.yaleb import load_yaleb

NAMES = ("orl", "london", "yaleb", "feret")


def load_faces(
    source: str | os.PathLike[str] = "orl",
    landmarks: str | os.PathLike[str] | None = None,
    *,
    people: People | None = None,
) -> FaceSet:
    r"""Load "orl", "london", "yaleb", "feret", or a folder of your own.

    ORL is installed with fhlib. The other named sets are subfolders of `data_folder()`.
    `landmarks` is a table of eyes and mouths, for FERET or a folder.

    A folder has a subfolder for each person, unless `people` says who is who. It is
    "one-photo-each", or a pattern whose group takes the person from the file name, such as
    r"^(\d+)" for 12-03.jpg, or the path of a table of files and people.

    >>> load_faces("orl")
    FaceSet('orl': 398 photos of 40 people, 2 files skipped)
    """
    table = None if landmarks is None else Path(landmarks).expanduser()
    name = source.lower() if isinstance(source, str) else None
    if name in NAMES and people is not None:
        raise ValueError(f"{name} knows its people; leave out people=, or pass a folder's path")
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
    return load_folder(_folder(source), table, people)


def load_training_faces(source: str | os.PathLike[str]) -> FaceSet:
    """Faces that nothing is tested on, so any folder will do. Do not build a task from them.

    Where the subfolders do not show who is who, each photo counts as a person.
    """
    if isinstance(source, str) and source.lower() in NAMES:
        return load_faces(source)
    return load_folder(_folder(source), is_tested=False)


def _folder(source: str | os.PathLike[str]) -> Path:
    folder = Path(source).expanduser()
    if not source or not folder.is_dir():
        raise FileNotFoundError(
            f"{os.fspath(source)!r} is neither a folder nor one of {', '.join(NAMES)}"
        )
    return folder


def data_folder() -> Path:
    """Where face sets live: FHLIB_DATA, or fhlib's place in your user data folder."""
    return Path(os.environ.get("FHLIB_DATA") or platformdirs.user_data_dir("fhlib")).expanduser()
