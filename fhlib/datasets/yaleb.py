"""Extended Yale B, cropped: 38 people under many lights, 192 high by 168 wide.

Credit: Georghiades et al. (2001) and Lee et al. (2005). For research; you bring your own copy.
"""

import functools
import re
from pathlib import Path

import numpy as np

from fhlib.datasets.faceset import FaceSet, Photo
from fhlib.datasets.files import list_files
from fhlib.imaging.reading import read_pixels

SHAPE = (192, 168)
NAME = re.compile(r"yaleB(\d\d)_P00A([+-]\d{3})E([+-]\d\d)\.\w+", re.IGNORECASE)
WHERE = 'Get "Cropped Images" of the Extended Yale Face Database B from vision.ucsd.edu'


def load_yaleb(folder: Path) -> FaceSet:
    """Every sound photo; the ambient shots and those marked .bad are left out."""
    files, skipped = list_files(folder)
    photos: dict[str, Photo] = {}
    for path in sorted(files, key=lambda path: path.name):
        match = NAME.fullmatch(path.name)
        if match is None or path.stem in photos:
            skipped.append(f"{path.name}: {'a copy' if match else 'not a sound, lit photo'}")
            continue
        azimuth, elevation = np.radians([int(match[2]), int(match[3])])
        # Rounded, so that mirror-image lights tie and their file names decide.
        light = round(float(np.degrees(np.arccos(np.cos(azimuth) * np.cos(elevation)))), 6)
        read = functools.partial(read_pixels, path.absolute())
        photos[path.stem] = Photo(path.name, f"yaleB{match[1]}", read, light=light)
    if not photos or next(iter(photos.values())).read().shape[:2] != SHAPE:
        raise FileNotFoundError(f"no cropped Yale B photos in {folder}. {WHERE}; unzip them there")
    return FaceSet("yaleb", list(photos.values()), skipped, frontal_shape=None)
