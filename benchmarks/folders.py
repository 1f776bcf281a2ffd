"""A flat folder of up to 10,000 faces, and how well the same-photo test tells copies."""

import io
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

import fhlib
from benchmarks.timing import print_table
from fhlib.datasets.load import data_folder
from fhlib.imaging.copies import is_same_photo, look_alikes, sketch

SIZES = 2_500, 5_000, 10_000

Change = Callable[[Image.Image], Image.Image]


def add_faces(folder: Path, numbers: range) -> None:
    """Made-up people as 112x92 JPEGs: each is a blend of three ORL photos, smoothly warped."""
    orl = fhlib.load_faces("orl").faces(None)
    for number in numbers:
        random = np.random.default_rng(number)
        blend = orl[random.choice(len(orl), 3, replace=False)].mean(axis=0)
        shift = ndimage.zoom(random.normal(0, 2, (2, 4, 4)), (1, 28, 23), order=1)
        face = ndimage.map_coordinates(blend, np.indices(blend.shape) + shift, mode="nearest")
        Image.fromarray(np.uint8(255 * face.clip(0, 1))).save(folder / f"{number}.jpg", quality=95)


def experiment(folder: Path) -> list[object]:
    """One fold, from the files to the summary. It runs in a fresh process, to measure its peak."""
    fhlib.LcR().fit(np.ones((2, 4, 4)), np.ones((2, 8, 8))).predict(np.ones((4, 4)))  # compile
    clock = [time.process_time()]
    faces = fhlib.load_faces(folder, people="one-photo-each")
    clock.append(time.process_time())
    task = fhlib.frontal_task(faces)
    clock.append(time.process_time())
    fhlib.summarise(fhlib.evaluate(fhlib.LcR(), task, cache=False))
    clock.append(time.process_time())
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
    times = (f"{seconds:.1f}" for seconds in np.diff(clock))
    return [len(faces), len(task.train), len(task.test), *times, f"{peak:.2f}"]


def growth() -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as name:
        for start, size in zip((0, *SIZES), SIZES, strict=False):
            add_faces(Path(name), range(start, size))
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                yield fresh.submit(experiment, Path(name)).result()


def high(image: Image.Image, height: int, kernel: int = Image.Resampling.BICUBIC) -> Image.Image:
    return image.resize((round(image.width * height / image.height), height), kernel)


def jpeg(image: Image.Image, quality: int) -> Image.Image:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality)
    return Image.open(file)


def tang(image: Image.Image) -> Image.Image:
    grey = np.asarray(image.convert("L"))[: image.height // 4 * 4, : image.width // 4 * 4]
    return Image.fromarray(np.uint8(np.rint(255 * fhlib.Degradation.gaussian(4)(grey))))


def dark(image: Image.Image) -> Image.Image:
    return image.point(lambda level: round(0.04 * level))


COPIES: dict[str, Change] = {
    "JPEG 75": lambda image: jpeg(image, 75),
    "JPEG 30": lambda image: jpeg(image, 30),
    "grey, halved, JPEG 75": lambda image: jpeg(high(image.convert("L"), image.height // 2), 75),
    "halved by nearest pixel": lambda image: high(image, image.height // 2, 0),
    "squashed to 64x64": lambda image: image.resize((64, 64)),
    "gamma 0.8": lambda image: image.point(lambda level: round(255 * (level / 255) ** 0.8)),
    "32 high, JPEG 75": lambda image: jpeg(high(image, 32), 75),
    "20 high": lambda image: high(image, 20),
    "20 high, JPEG 75": lambda image: jpeg(high(image, 20), 75),
    "the frontal task's LR input": tang,
    "12 high": lambda image: high(image, 12),
    "quartered, enlarged again": lambda image: high(image, image.height // 4).resize(image.size),
}
STRANGERS: dict[str, Change] = {
    "as they are": lambda image: image,
    **{f"{n} high": lambda image, n=n: high(image, n) for n in (32, 20, 12, 8)},
    "4% of the light": dark,
    "4% of the light, 16 high": lambda image: high(dark(image), 16),
}


def refused(photos: list[np.ndarray], owners: np.ndarray) -> set[tuple[int, int]]:
    """The pairs that loading these as a folder would name."""
    pairs = look_alikes(np.array([sketch(photo) for photo in photos]), owners)
    return {(i, j) for i, j in pairs if is_same_photo(photos[i], photos[j])}


def share_found(images: list[Image.Image], change: Change) -> str:
    """Every fourth photo gets a copy, filed under someone else."""
    copies = [change(image) for image in images[::4]]
    owners = np.arange(len(images) + len(copies)) >= len(images)
    found = refused([np.asarray(image) for image in images + copies], owners)
    return f"{np.mean([(4 * n, len(images) + n) in found for n in range(len(copies))]):.0%}"


def false_alarms(images: list[Image.Image], subjects: np.ndarray, change: Change) -> int:
    return len(refused([np.asarray(change(image)) for image in images], subjects))


def main() -> None:
    header = ["photos", "trained", "tested", "load, CPU s", "task, CPU s", "LcR, CPU s", "peak, GB"]
    print_table(header, growth())
    names = ["orl", *(name for name in ("london", "yaleb") if (data_folder() / name).is_dir())]
    sets = {}
    for faces in map(fhlib.load_faces, names):
        sets[faces.name] = [Image.fromarray(photo.read()) for photo in faces.photos], faces.subjects
        if faces.has_landmarks:
            aligned = [Image.fromarray(np.uint8(255 * face)) for face in faces.faces((80, 80))]
            sets[f"{faces.name}, aligned"] = aligned, faces.subjects
    print_table(
        ["copies found", *sets],
        ([kind, *(share_found(s[0], COPIES[kind]) for s in sets.values())] for kind in COPIES),
    )
    print_table(
        ["false alarms", *sets],
        ([kind, *(false_alarms(*s, STRANGERS[kind]) for s in sets.values())] for kind in STRANGERS),
    )


if __name__ == "__main__":
    main()
