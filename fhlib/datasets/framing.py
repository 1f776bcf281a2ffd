"""Tell a folder of face crops from one of photos, and find the person in each of those."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fhlib.checks import Array
from fhlib.datasets.faceset import Photo
from fhlib.imaging.alignment import crop_axes, crop_height
from fhlib.imaging.finding import search
from fhlib.threads import map_threads

SAMPLE = 24
#: Kinds of crop: the least share of the shorter side that the face spans, and how far it may
#: stray, in its own heights. Tight ones may be cut by hand (ORL's faces span 0.75 and stray 0.13);
#: wide ones count only if a program aligned them (CelebA's faces span about 0.45).
CROPS = ((0.6, 0.25), (0.39, 0.15))
#: A photo shows one person if the largest face is this many times as high as the next.
DOMINANT = 1.5


def are_cropped_alike(photos: Sequence[Photo]) -> bool:
    """Whether, in a sample of the photos, three faces in four fill the frame, in the same place."""
    chosen = np.random.default_rng(0).permutation(len(photos))[:SAMPLE]
    frames = map_threads(lambda index: _framing(photos[index]), chosen)
    found = np.array([frame for frame in frames if frame is not None])
    if len(found) < len(chosen) / 4:
        warnings.warn(
            "no face was found in most of the photos, so they are not aligned; "
            "unless they are cropped alike already, add a table of landmarks",
            stacklevel=4,
        )
        return True
    usual = np.median(found, axis=0)
    stray = np.quantile(np.linalg.norm(found - usual, axis=1), 3 / 4) / usual[2]
    return any(usual[2] >= share and stray <= furthest for share, furthest in CROPS)


def with_found_landmarks(photo: Photo) -> Photo | str:
    """The photo with its person's landmarks, or why it is of no use."""
    faces = search(photo.read())
    if not len(faces):
        return f"{photo.name}: no face found"
    if len(faces) > 1 and crop_height(faces[0]) < DOMINANT * crop_height(faces[1]):
        return f"{photo.name}: {len(faces)} faces, and no telling which is the person's"
    return replace(photo, landmarks=faces[0])


def _framing(photo: Photo) -> Array | None:
    """The largest face's x and y from the photo's centre, and its height, in shorter sides."""
    pixels = photo.read()
    faces, size = search(pixels), np.array(pixels.shape[1::-1])
    if not len(faces):
        return None
    return np.append(crop_axes(faces[0])[0] - (size - 1) / 2, crop_height(faces[0])) / size.min()
