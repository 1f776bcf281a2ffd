"""How often `find_faces` is right, and how long a group photo takes."""

import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from skimage import data
from sklearn.datasets import load_sample_image

import fhlib
from benchmarks.interfaces import python
from benchmarks.timing import print_table, seconds
from fhlib.checks import Array
from fhlib.datasets.faceset import Photo, in_pixels
from fhlib.datasets.landmarks import POINTS
from fhlib.datasets.load import data_folder
from fhlib.imaging.alignment import crop_height
from fhlib.imaging.finding import search

#: Each crop's height and JPEG quality.
SETTINGS = ((12, 95), (16, 95), (24, 95), (32, 95), (48, 95), (100, 95), (24, 40))


def is_same_face(found: Array, truth: Array) -> bool:
    return np.linalg.norm(found - truth, axis=1).mean() < crop_height(truth) / 4


def portrait_scores(photo: Photo, crop: int, quality: int) -> tuple[bool, float, int]:
    """Whether it is found, the share of its points within 0.1 eye distances, and false faces."""
    pixels, file = photo.read(), io.BytesIO()
    side = round(len(pixels) * crop / crop_height(in_pixels(photo.landmarks, pixels.shape)))
    Image.fromarray(pixels).resize((side, side)).save(file, "JPEG", quality=quality)
    truth = in_pixels(photo.landmarks, (side, side))
    faces = search(np.asarray(Image.open(file)))
    right = [face for face in faces if is_same_face(face, truth)]
    errors = np.linalg.norm(right[0] - truth, axis=1) if right else np.inf
    close = errors < 0.1 * np.linalg.norm(truth[1] - truth[0])
    return bool(right), float(np.mean(close)), len(faces) - bool(right)


def london() -> Iterator[list[object]]:
    """Every third person was looked at while the finder was designed. These are the others."""
    people = list(fhlib.load_faces("london").by_subject().values())
    people = [photos for number, photos in enumerate(people) if number % 3]
    people.sort(key=lambda photos: np.median(photos[0].face((80, 80))[30:55, 15:65]))
    photos = [photo for photos in people for photo in photos]
    is_turned = np.array([abs(photo.yaw) > 15 for photo in photos])
    is_dark = np.arange(len(photos)) < len(photos) / 3
    for crop, quality in SETTINGS:
        scores = np.array([portrait_scores(photo, crop, quality) for photo in photos])
        groups = ~is_turned, ~is_turned & is_dark, is_turned, is_turned & is_dark
        cells = ["{:.0%}, {:.1%}".format(*scores[group].mean(axis=0)) for group in groups]
        yield [crop, quality, *cells, int(scores[:, 2].sum())]


def groups() -> Iterator[list[object]]:
    folder = data_folder() / "groups"
    for file, rows in pd.read_csv(folder / "faces.csv").groupby("file"):
        truths = rows[list(POINTS)].to_numpy().reshape(-1, 3, 2)
        faces = search(fhlib.read_pixels(folder / str(file)))
        found = sum(any(is_same_face(face, truth) for face in faces) for truth in truths)
        yield [file, len(truths), found, len(faces) - found]


def group_photo(path: Path, n_faces: int = 20) -> Path:
    """12 megapixels of fine detail, which is the most work, with faces 30 to 150 pixels high."""
    photo = Image.fromarray(np.tile(load_sample_image("china.jpg"), (8, 7, 1))[:3000, :4000])
    head = Image.fromarray(data.astronaut()[20:220, 125:325])
    for number, crop in enumerate(np.geomspace(30, 150, n_faces)):
        side = round(crop * 200 / 85)
        photo.paste(head.resize((side, side)), (200 + number % 5 * 750, 200 + number // 5 * 700))
    photo.save(path, quality=90)
    return path


def main() -> None:
    if (data_folder() / "london").is_dir():
        print("London: faces found, and landmarks within 0.1 eye distances\n")
        views = [view + who for view in ("frontal", "turned") for who in ("", ", darkest third")]
        print_table(["crop", "JPEG", *views, "false"], london())
    if (data_folder() / "groups").is_dir():
        print_table(["photo", "faces", "found", "false"], groups())
    with tempfile.TemporaryDirectory() as scratch:
        path, out = group_photo(Path(scratch, "group.jpg")), Path(scratch, "out")
        studio = fhlib.Studio()

        def find_and_restore() -> None:
            photo = fhlib.read_pixels(path)
            for face in fhlib.find_faces(photo):
                studio.hallucinate(photo, face)

        times = {
            "`find_faces`": seconds(lambda: fhlib.find_faces(path)),
            "and `Studio.hallucinate`": seconds(find_and_restore),
            "`fhlib hallucinate`": python("-m", "fhlib", "hallucinate", path, "--out", out),
        }
        faces = len(list(out.glob("*.png")))
        rows = ([what, faces, f"{time:.1f}"] for what, time in times.items())
        print_table(["a 12-megapixel photo of 20 faces", "found", "seconds"], rows)


if __name__ == "__main__":
    main()
