"""Refuse one photo under two people: a method would be tested on what it was trained on."""

from collections.abc import Sequence

import numpy as np

from fhlib.datasets.faceset import Photo, map_with_progress
from fhlib.imaging.copies import Sketch, is_same_photo, look_alikes


def refuse_shared_photos(photos: Sequence[Photo], sketches: Sequence[Sketch], where: str) -> None:
    """Raise a ValueError that names every such pair of files."""
    subjects = np.array([photo.subject for photo in photos])
    pairs = [(photos[i], photos[j]) for i, j in look_alikes(np.array(sketches), subjects)]
    verdicts = map_with_progress(lambda pair: _is_same_face(*pair), pairs, "Comparing photos")
    shared = [pair for pair, is_same in zip(pairs, verdicts, strict=True) if is_same]
    if shared:
        raise ValueError(
            f"{where} has the same photo under two people, so it could be both trained and tested "
            "on; remove one of each pair, or give both to one person:"
            + "".join(f"\n  {first.name} and {second.name}" for first, second in shared)
        )


def _is_same_face(first: Photo, second: Photo) -> bool:
    pixels = first.read(), second.read()
    if first.landmarks is not None and second.landmarks is not None:
        # A photo of two people may be filed under each, with their own landmarks.
        here = (first.landmarks + 0.5) / pixels[0].shape[1::-1]
        there = (second.landmarks + 0.5) / pixels[1].shape[1::-1]
        if np.linalg.norm((here - there).mean(axis=0)) > np.linalg.norm(here[2] - here[0]):
            return False
    return is_same_photo(*pixels)
