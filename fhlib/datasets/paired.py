"""Real pairs: a folder of LR photos, and a folder of HR photos with the same names."""

import statistics
import warnings
from dataclasses import replace
from pathlib import Path

from fhlib.datasets.faceset import Photo
from fhlib.datasets.files import list_files
from fhlib.datasets.folder import Glance, find_table, read_folder
from fhlib.datasets.leaks import refuse_shared_photos
from fhlib.datasets.matching import Parts, path_parts
from fhlib.datasets.people import ONE_EACH, People


def load_pairs(
    lr_folder: Path, hr_folder: Path, people: People | None
) -> list[tuple[Photo, Photo]]:
    """Each LR photo with its HR photo, taken as they come. `people` speaks of the HR folder."""
    skipped: list[str] = []
    sharp, hr_glances = _read(hr_folder, people, skipped)
    tiny, lr_glances = _read(lr_folder, ONE_EACH, skipped)
    lr_paths, hr_paths = _by_name(lr_folder, lr_glances), _by_name(hr_folder, hr_glances)
    lone = [path for name, path in lr_paths.items() if name not in hr_paths]
    lone += [path for name, path in hr_paths.items() if name not in lr_paths and path in sharp]
    if lone:
        raise ValueError(
            f"{len(lone)} photos have no readable partner of the same name in the other folder, "
            f"such as {', '.join(map(str, lone[:3]))}; add the partners, or remove these"
        )
    paths = [(lr_paths[name], path) for name, path in hr_paths.items() if path in sharp]
    lr_shape = _one_shape({lr: lr_glances[lr] for lr, _ in paths})
    hr_shape = _one_shape({hr: hr_glances[hr] for _, hr in paths})
    scale = hr_shape[0] // lr_shape[0]
    if scale < 2 or hr_shape != (scale * lr_shape[0], scale * lr_shape[1]):
        raise ValueError(
            f"the LR photos are {_size(lr_shape)} and the HR photos {_size(hr_shape)}; pass the LR "
            "folder first, at its own size, and crop the HR photos to a whole multiple of that"
        )
    pairs = [(replace(tiny[lr], subject=sharp[hr].subject), sharp[hr]) for lr, hr in paths]
    for side, folder, glances in ((1, hr_folder, hr_glances), (0, lr_folder, lr_glances)):
        sketches = [glances[both[side]].sketch for both in paths]
        refuse_shared_photos([pair[side] for pair in pairs], sketches, str(folder))
    if skipped:
        warnings.warn(f"skipped {len(skipped)}, such as: {'; '.join(skipped[:3])}", stacklevel=3)
    return pairs


def _read(
    folder: Path, people: People | None, skipped: list[str]
) -> tuple[dict[Path, Photo], dict[Path, Glance]]:
    if not folder.is_dir():
        raise FileNotFoundError(f"{str(folder)!r} is not a folder")
    files, litter = list_files(folder)
    skipped += litter
    return read_folder(folder, files, skipped, people, find_table(files))


def _by_name(folder: Path, glances: dict[Path, Glance]) -> dict[Parts, Path]:
    """The extension does not count: a.png pairs with a.jpg."""
    paths: dict[Parts, Path] = {}
    for path in glances:
        first = paths.setdefault(path_parts(str(path.relative_to(folder).with_suffix(""))), path)
        if first != path:
            raise ValueError(f"{first} and {path} would have the same partner; remove one")
    return paths


def _one_shape(glances: dict[Path, Glance]) -> tuple[int, ...]:
    usual = statistics.mode(glance.shape for glance in glances.values())
    for path, glance in glances.items():
        if glance.shape != usual:
            raise ValueError(
                f"{path} is {_size(glance.shape)}, and most others are {_size(usual)}; "
                "crop it to that size, or remove the pair"
            )
    return usual


def _size(shape: tuple[int, ...]) -> str:
    return f"{shape[1]} wide by {shape[0]} high"
