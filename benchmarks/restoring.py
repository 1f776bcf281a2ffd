"""The time and memory that the default takes for a user's faces."""

import functools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

import fhlib
from benchmarks.timing import print_table, seconds
from fhlib.checks import Array
from fhlib.damage import Blur
from fhlib.methods.beyond.restorer import UNSEEN, area_mean

THIS_CHECKOUT = Path(__file__).parents[1]


def write(images: Iterable[Array], folder: Path) -> list[Path]:
    """Save images as numbered 8-bit PNG files."""
    folder.mkdir()
    paths = []
    for number, image in enumerate(images):
        paths.append(folder / f"{number:04}.png")
        Image.fromarray(np.rint(255 * image.clip(0, 1)).astype(np.uint8)).save(paths[-1])
    return paths


def hallucinate(*arguments: str | Path, checkout: Path = THIS_CHECKOUT) -> tuple[float, ...]:
    """Run a checkout's command, and give its seconds, CPU seconds and peak megabytes."""
    command, start = [sys.executable, "-m", "fhlib", "hallucinate", *arguments], time.perf_counter()
    # `python -m` looks in the working directory first.
    with subprocess.Popen(command, cwd=checkout, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes


def main() -> None:
    orl, random = fhlib.load_faces("orl"), np.random.default_rng(0)
    faces = orl.faces(photos=[photo for photo in orl.photos if photo.subject in UNSEEN])
    batches, rows = {"20 pixels": [20] * 200, "8 to 48 pixels": random.integers(8, 49, 200)}, []
    for name, sides in batches.items():
        with tempfile.TemporaryDirectory() as scratch:
            crops, out = Path(scratch, "crops"), Path(scratch, "out")
            write((area_mean(random.choice(faces), (side, side)) for side in sides), crops)
            costs = hallucinate(crops, "--aligned", "--out", out)
        rows.append([name, *(f"{cost:.1f}" for cost in costs)])
    print_table(["the command, on 200 crops of", "seconds", "CPU seconds", "peak MB"], rows)

    studio, rows = fhlib.Studio(), []
    tiny = [area_mean(faces[0], (side, side)) for side in (12, 20, 48)]
    for face in (*tiny, Blur(3)(faces[0]), faces[0]):
        restore = functools.partial(studio.hallucinate, np.dstack(3 * [face]), None)
        rows.append([restore().describe(), f"{1000 * seconds(restore):.1f}"])
    print_table(["one colour face", "ms"], rows)


if __name__ == "__main__":
    main()
