"""What a user waits for around the methods: imports, loaders, photos and commands."""

import functools
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

import fhlib
from benchmarks.timing import print_table, seconds
from fhlib.datasets.landmarks import POINTS
from fhlib.datasets.load import data_folder


def python(*arguments: object) -> float:
    command = [sys.executable, *map(str, arguments)]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def write_people(folder: Path, n_photos: int, zoom: float) -> Path:
    """ORL photos as colour JPEGs, in a folder such as a user would have."""
    photos, rows = fhlib.load_faces("orl").photos, [f"file,{','.join(POINTS)}"]
    for number, photo in enumerate(photos[:n_photos]):
        name = f"{photo.subject}/{number}.jpg"
        (folder / photo.subject).mkdir(parents=True, exist_ok=True)
        image = Image.fromarray(photo.read()).resize((round(92 * zoom), round(112 * zoom)))
        image.convert("RGB").save(folder / name)
        rows.append(",".join([name, *map(str, np.ravel(photo.landmarks))]))
    (folder / "landmarks.csv").write_text("\n".join(rows))
    return folder


def timings(scratch: Path) -> Iterator[tuple[str, float]]:
    yield "`import fhlib`, with Python's own start", python("-c", "import fhlib")
    yield "`fhlib --help`", python("-m", "fhlib", "--help")
    yield "`fhlib lab --copy-only`", python("-m", "fhlib", "lab", scratch / "lab", "--copy-only")
    for name, protocol in (("orl", "pose"), ("london", "pose"), ("yaleb", "frontal")):
        if name == "orl" or (data_folder() / name).is_dir():
            program = f"import fhlib; fhlib.{protocol}_task(fhlib.load_faces('{name}'))"
            yield f"a new Python builds {name}'s {protocol} task", python("-c", program)

    def load(folder: Path) -> None:
        fhlib.load_faces(folder).faces()

    for n_photos, zoom in ((30, 5), (300, 5), (30, 16)):
        folder = write_people(scratch / f"{n_photos}-{zoom}", n_photos, zoom)
        size = f"{n_photos} photos of {92 * zoom}x{112 * zoom}"
        yield f"load and align a folder, {size}", seconds(functools.partial(load, folder))
        options = ["--landmarks", folder / "landmarks.csv", "--out", scratch / "out" / folder.name]
        yield f"`fhlib hallucinate`, {size}", python("-m", "fhlib", "hallucinate", folder, *options)
    (folder / "landmarks.csv").unlink()
    options = ["--out", scratch / "out" / "found"]
    yield "the same, finding the faces", python("-m", "fhlib", "hallucinate", folder, *options)

    explorer = fhlib.explore.PhotoExplorer()
    for zoom in (34, 100):
        path = write_people(scratch / f"large-{zoom}", 1, zoom) / "s1" / "0.jpg"
        choose = functools.partial(setattr, explorer.controls["file"], "value", str(path))
        size = f"{92 * 112 * zoom**2 / 1e6:.0f} megapixels"
        yield f"the photo explorer opens {size}", seconds(choose, budget=1e-9)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        rows = ((what, f"{time:.2f}") for what, time in timings(Path(scratch)))
        print_table(["what", "seconds"], rows)


if __name__ == "__main__":
    main()
