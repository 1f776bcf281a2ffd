"""Load a face set by name."""

import functools
import os
import re
from pathlib import Path

import numpy as np

from fhlib.datasets.faceset import FaceSet, Photo
from fhlib.datasets.landmarks import read_landmarks
from fhlib.datasets.orl import load_orl
from fhlib.imaging.reading import read_pixels
from fhlib.storage import bundled


def load_faces(source: str = "orl") -> FaceSet:
    """Load "orl", or "london" or "yaleb" from the folder FHLIB_DATA."""
    if source == "orl":
        return load_orl()
    folder = Path(os.environ["FHLIB_DATA"]) / source
    photos = []
    if source == "london":
        for name, (points, yaw) in read_landmarks(bundled("data") / "london-landmarks.csv").items():
            read = functools.partial(read_pixels, folder / name)
            condition = "smiling" if name.startswith("smiling") else ""
            photos.append(Photo(name, Path(name).name[:3], read, points, yaw, condition))
    for path in sorted(folder.glob("*/*.pgm")):
        if match := re.fullmatch(r"(yaleB\d\d)_P00A(.\d+)E(.\d+)", path.stem):
            cosine = np.prod(np.cos(np.radians([int(match[2]), int(match[3])])))
            light = round(float(np.degrees(np.arccos(cosine))), 6)
            read = functools.partial(read_pixels, path)
            photos.append(Photo(path.name, match[1], read, light=light))
    return FaceSet(source, photos)
