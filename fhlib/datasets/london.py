"""The Face Research Lab London Set: 102 people, neutral and smiling, frontal and turned.

Credit: DeBruine and Jones (2017), doi:10.6084/m9.figshare.5047666.v5, CC BY 4.0.
"""

import functools
import io
import zipfile
from collections.abc import Callable
from pathlib import Path

from fhlib.datasets.faceset import FaceSet, Photo
from fhlib.datasets.files import list_files
from fhlib.datasets.landmarks import read_landmarks
from fhlib.imaging.reading import Pixels, read_pixels
from fhlib.progress import progress
from fhlib.storage import bundled, cache_folder

# The article's own record lists ten files at most, and those of its latest version.
LISTING = "https://api.figshare.com/v2/articles/5047666/versions/5/files?page_size=1000"
VIEWS = [
    f"{expression}_{pose}"
    for expression in ("neutral", "smiling")
    for pose in ("front", "left_3quarter", "right_3quarter")
]


def load_london(folder: Path) -> FaceSet:
    """The photos in `folder`, a subfolder or a zip for each view; downloaded if there is none."""
    files, skipped = list_files(folder if folder.is_dir() else _download(folder))
    readers: dict[str, Callable[[], Pixels]] = {}
    for path in (file.absolute() for file in files):
        if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                for member in archive.namelist():
                    name = "/".join(member.split("/")[-2:])
                    readers[name] = functools.partial(_read_zipped, path, member)
        else:
            readers[f"{path.parent.name}/{path.name}"] = functools.partial(read_pixels, path)
    photos = []
    for mark in read_landmarks(bundled("data") / "london-landmarks.csv"):
        if read := readers.pop(mark.file, None):
            subject = Path(mark.file).name[:3]
            condition = "smiling" if mark.file.startswith("smiling") else ""
            photos.append(Photo(mark.file, subject, read, mark.points, mark.yaw or 0.0, condition))
        else:
            skipped.append(f"{mark.file}: missing")
    if not photos:
        raise FileNotFoundError(f"no London photos in {folder}. {_advice(folder)}")
    skipped += [f"{name}: not a photo that we have landmarks for" for name in readers]
    return FaceSet("london", photos, skipped)


def _read_zipped(path: Path, member: str) -> Pixels:
    with zipfile.ZipFile(path) as archive:
        return read_pixels(io.BytesIO(archive.read(member)), name=f"{member} in {path}")


def _download(own_folder: Path) -> Path:
    """Fetch the zips that the cache lacks. Each gets its name only once its MD5 is right."""
    import pooch
    import requests

    cache = cache_folder("london")
    missing = [f"{view}.zip" for view in VIEWS if not (cache / f"{view}.zip").exists()]
    if not missing:
        return cache
    try:
        listing = requests.get(LISTING, timeout=30)
        listing.raise_for_status()
        files = {file["name"]: file for file in listing.json()}
        for name in missing:
            if name not in files:
                raise ValueError(f"figshare lists no {name}")
            url, md5 = files[name]["download_url"], files[name]["computed_md5"]
            bar = progress(total=files[name]["size"], description=name, unit="B", unit_scale=True)
            with bar:
                pooch.retrieve(url, f"md5:{md5}", fname=name, path=cache, progressbar=bar)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise FileNotFoundError(
            f"could not download the London Set ({error}). Try again, or: {_advice(own_folder)}"
        ) from None
    return cache


def _advice(folder: Path) -> str:
    return (
        "Get the front and 3quarter zips from https://doi.org/10.6084/m9.figshare.5047666.v5 "
        f"and put them in {folder}"
    )
