"""How far the command's default is above bicubic on damaged faces. It needs the London set.

Usage: python -m benchmarks.restoring_gain [ANOTHER_CHECKOUT ...]

The people are London's less those whom the network was designed on, who are the test subjects of
`frontal_task(london).validation()`. Each gives a neutral frontal photo.
"""

import itertools
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from PIL import Image

import fhlib
from benchmarks.restoring import THIS_CHECKOUT, hallucinate, write
from benchmarks.timing import print_table
from fhlib.checks import Array
from fhlib.damage import JPEG, Blur, Noise
from fhlib.datasets.faceset import Photo, in_pixels
from fhlib.datasets.landmarks import POINTS
from fhlib.datasets.load import data_folder
from fhlib.imaging.alignment import crop_height, snap_to_pixels
from fhlib.imaging.finding import search
from fhlib.methods.beyond.restorer import area_mean, resized

BOX, TINY, LANCZOS = fhlib.Degradation.box(4), (20, 20), Image.Resampling.LANCZOS
#: From an 80x80 face and a seed to a 20x20 one. Blur is in the large face's pixels.
DAMAGE: dict[str, Callable[[Array, int], Array]] = {
    "block mean": lambda face, seed: BOX(face),
    "Lanczos": lambda face, seed: resized(face, TINY, LANCZOS),
    "blur 2": lambda face, seed: BOX(Blur(2)(face)),
    "blur 4": lambda face, seed: BOX(Blur(4)(face)),
    "noise 0.02": lambda face, seed: Noise(0.02)(BOX(face), seed),
    "JPEG 75": lambda face, seed: JPEG(75)(resized(face, TINY)),
    "JPEG 40": lambda face, seed: JPEG(40)(resized(face, TINY)),
    "blur 2, JPEG 60": lambda face, seed: JPEG(60)(BOX(Blur(2)(face))),
}
CROPS = 12, 32, 48


class Found(NamedTuple):
    """A portrait, its small copy, and the landmarks that were found in that."""

    sharp: np.ndarray
    small: Array
    points: Array
    row: tuple[int, str]

    @property
    def side(self) -> int:
        return round(crop_height(self.points))

    def gain(self, result: Array) -> float:
        if len(result) >= 2 * self.side:  # enlarged from its own pixels
            points = snap_to_pixels(self.points)
            plain = resized(fhlib.align(self.small, points, (self.side,) * 2), result.shape)
        else:
            points, plain = self.points, fhlib.align(self.small, self.points, result.shape)
        in_sharp = (points + 0.5) * len(self.sharp) / len(self.small) - 0.5
        truth = fhlib.align(self.sharp, in_sharp, result.shape)
        return float(fhlib.psnr(result, truth) - fhlib.psnr(plain.clip(0, 1), truth))


def results(paths: list[Path], checkout: Path, *options: str | Path) -> list[Array]:
    """What a checkout's command makes of the files of one folder."""
    with tempfile.TemporaryDirectory() as out:
        hallucinate(paths[0].parent, "--out", out, *options, checkout=checkout)
        return [fhlib.read_image(Path(out, path.name)) for path in paths]


def with_margin(gains: Array) -> str:
    """The mean over people, and the half-width of its 95% interval."""
    return f"{gains.mean():.2f} ± {1.96 * gains.std(ddof=1) / np.sqrt(len(gains)):.2f}"


def through_damage(photos: list[Photo], checkouts: dict[str, Path], folder: Path) -> None:
    faces = np.array([photo.face((80, 80)) for photo in photos])
    paths = write((how(face, n) for how in DAMAGE.values() for n, face in enumerate(faces)), folder)

    def scores(images: list[Array]) -> Array:
        kinds = np.reshape(images, (-1, *faces.shape))
        return np.array([fhlib.psnr(kind, faces) for kind in kinds])

    bicubic = scores([resized(fhlib.read_image(path), (80, 80)).clip(0, 1) for path in paths])
    by_skin = np.argsort(faces[:, 32:48, 16:64].mean(axis=(1, 2)))  # the cheeks and the nose
    third = len(faces) // 3
    groups = {"all": by_skin, "darkest third": by_skin[:third], "lightest third": by_skin[-third:]}

    def rows() -> Iterator[list[str]]:
        for name, checkout in checkouts.items():
            gains = scores(results(paths, checkout, "--aligned")) - bicubic
            for group, people in groups.items():
                means = [f"{mean:.2f}" for mean in gains[:, people].mean(axis=1)]
                yield [f"{name}, {group}", *means, with_margin(gains[:, people].mean(axis=0))]

    print_table([f"dB over bicubic, {len(faces)} people", *DAMAGE, "mean"], rows())


def found_in(photo: Photo) -> Iterator[Found]:
    """Reduce a whole portrait until its crop has each height, and look for the face."""
    sharp = photo.face()
    points, kept = in_pixels(photo.landmarks, sharp.shape), np.rint(255 * sharp).astype(np.uint8)
    for side in CROPS:
        zoom = side / crop_height(points)
        small = area_mean(sharp, [round(zoom * length) for length in sharp.shape])
        for saved, copy in {"PNG": np.rint(255 * small) / 255, "JPEG 75": JPEG(75)(small)}.items():
            for face in search(copy)[:1]:
                yield Found(kept, copy, face.round(2), (side, saved))


def with_found_landmarks(photos: list[Photo], checkouts: dict[str, Path], folder: Path) -> None:
    # In order of size, so that a method that trains for each size does so once.
    cases = sorted(itertools.chain(*map(found_in, photos)), key=lambda case: case.side)
    paths, table = write((case.small for case in cases), folder), folder.with_suffix(".csv")
    marks = [case.points.ravel() for case in cases]
    pd.DataFrame(marks, [path.name for path in paths], POINTS).to_csv(table, index_label="file")

    gains = pd.DataFrame(
        {
            name: list(map(Found.gain, cases, results(paths, checkout, "--landmarks", table)))
            for name, checkout in checkouts.items()
        }
    )
    groups = gains.set_axis(pd.MultiIndex.from_tuples(case.row for case in cases))
    rows = [
        [*row, len(group), *(with_margin(group[name].to_numpy()) for name in checkouts)]
        for row, group in groups.groupby(level=[0, 1])
    ]
    print_table(["found landmarks: crop", "saved as", "faces found", *checkouts], rows)


def main() -> None:
    if not (data_folder() / "london").is_dir():
        print(f"This needs the London faces in {data_folder()}.")
        return
    london = fhlib.load_faces("london")
    others = london.without(fhlib.frontal_task(london).validation().test_subjects)
    photos = [photo for photo in others.photos if not photo.yaw and not photo.condition]
    checkouts = {"this version": THIS_CHECKOUT} | {name: Path(name) for name in sys.argv[1:]}
    with tempfile.TemporaryDirectory() as scratch:
        through_damage(photos, checkouts, Path(scratch, "crops"))
        with_found_landmarks(photos, checkouts, Path(scratch, "portraits"))


if __name__ == "__main__":
    main()
