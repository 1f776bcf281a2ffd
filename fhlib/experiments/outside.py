"""Score a rival that runs elsewhere: write its inputs to a folder, and read its results back."""

import os
import re
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from fhlib.checks import Array
from fhlib.datasets.files import list_files
from fhlib.experiments.evaluation import Tasks, listed
from fhlib.experiments.task import Pairs
from fhlib.imaging.reading import read_image
from fhlib.methods.base import Hallucinator
from fhlib.storage import written_whole

Folder = str | os.PathLike[str]


def write_inputs(tasks: Tasks, folder: Folder) -> None:
    """Save each LR probe of a task or a list of folds as an 8-bit PNG named after its photo.

    >>> task = fhlib.pose_task(fhlib.load_faces("orl"))
    >>> write_inputs(task, "inputs")
    >>> len(list(Path("inputs").glob("*.png")))
    20
    """
    folder, faces, seen = Path(folder).expanduser(), {}, Counter[str]()
    for task in listed(tasks):
        for stem, face in zip(_stems(task.test), task.test_lr, strict=True):
            seen[stem.casefold()] += 1
            number = f"({seen[stem.casefold()]})" * (seen[stem.casefold()] > 1)
            faces[folder / f"{stem}{number}.png"] = _bytes(face)
    for path, face in faces.items():
        if path.exists() and not np.array_equal(_bytes(read_image(path)), face):
            raise FileExistsError(f"{path} holds another picture; choose a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    for path, face in faces.items():
        with written_whole(path) as scratch:
            Image.fromarray(face).save(scratch)


class OutsideResults(Hallucinator):
    """A method that looks its answers up in the folder `results`, made from the folder `inputs`.

    A result has its input's name, in any image format, perhaps with a suffix such as `_out`.
    A probe finds its input by its pixels, so results of other or undamaged inputs are refused.
    """

    label = "Outside results"
    reads_files = True  # so its scores are never cached

    def __init__(self, results: Folder, inputs: Folder) -> None:
        self.results = results
        self.inputs = inputs

    def _fit(self, lr: Array, hr: Array) -> None:
        inputs = _pictures(self.inputs)
        self.inputs_ = {_bytes(read_image(path)).tobytes(): path for path in inputs}
        self.results_: dict[str, list[Path]] = {path.stem.casefold(): [] for path in inputs}
        for path in _pictures(self.results):
            name = path.name.casefold()
            stems = [name[: end.start()] for end in re.finditer(r"[-_. ]", name)]
            if known := [stem for stem in stems if stem in self.results_]:
                self.results_[known[-1]].append(path)

    def _predict(self, lr: Array) -> Array:
        return np.stack([self._look_up(face) for face in lr])

    def _look_up(self, face: Array) -> Array:
        source = self.inputs_.get(_bytes(face).tobytes())
        if source is None:
            raise ValueError(
                f"this probe is not among those in {self.inputs}; results count only for the very "
                "task and damage that write_inputs saved; the order is (results, inputs)"
            )
        found = self.results_[source.stem.casefold()]
        if len(found) != 1:
            have = " and ".join(path.name for path in found) or "no result"
            unmatched = sum(len(paths) != 1 for paths in self.results_.values())
            raise ValueError(
                f"{self.results} has {have} for {source.name}; it needs exactly one, "
                f"and {unmatched} of the {len(self.results_)} inputs lack that"
            )
        if found[0].samefile(source):
            raise ValueError(f"{found[0]} is the input itself; keep the results in another folder")
        result, (height, width) = read_image(found[0]), np.multiply(face.shape, self.scale_)
        if result.shape != (height, width):
            raise ValueError(
                f"{found[0]} is {result.shape[1]} wide and {result.shape[0]} high; "
                f"this task's results are {width} wide and {height} high"
            )
        return result


def _stems(probes: Pairs) -> list[str]:
    """s4/10.pgm becomes s4_10, since most programs read one flat folder."""
    files = map(str, probes.subjects) if probes.files is None else probes.files
    return [re.sub(r"[^\w-]+", "_", re.sub(r"\.\w+$", "", file)) for file in files]


def _pictures(folder: Folder) -> list[Path]:
    folder = Path(folder).expanduser()
    if not folder.is_dir():
        raise FileNotFoundError(f"{folder} is not a folder")
    endings = Image.registered_extensions()
    return [path for path in list_files(folder)[0] if path.suffix.lower() in endings]


def _bytes(face: Array) -> NDArray[np.uint8]:
    return np.rint(255 * face.clip(0, 1)).astype(np.uint8)
