"""A task on real pairs, whose LR faces came from a camera or from someone else's program."""

import os
from pathlib import Path

import numpy as np

from fhlib.datasets.faceset import FaceSet
from fhlib.datasets.paired import load_pairs
from fhlib.datasets.people import People
from fhlib.experiments.protocols import (
    MAX_TRAINING_FACES,
    PhotoPairs,
    of_subjects,
    shuffled_fold,
    training_sample,
)
from fhlib.experiments.task import Pairs, Task
from fhlib.imaging.degradation import Degradation, scale_between


def paired_task(
    lr_folder: str | os.PathLike[str],
    hr_folder: str | os.PathLike[str],
    fold: int = 0,
    *,
    people: People | None = None,
    degradation: Degradation | None = None,
    max_training_faces: int | None = MAX_TRAINING_FACES,
) -> Task:
    """Each photo of `lr_folder` in, the photo of the same name in `hr_folder` out.

    `people` says who is in the HR photos, as for `load_faces`. A quarter of a seeded shuffle of
    them are tested, on all their pairs. The others train: a seeded sample of `max_training_faces`
    pairs, if there are more. With no `degradation`, it is estimated from the training pairs alone.
    """
    lr_folder, hr_folder = Path(lr_folder).expanduser(), Path(hr_folder).expanduser()
    photos = load_pairs(lr_folder, hr_folder, people)
    tested, n_folds = shuffled_fold((photo.subject for photo, _ in photos), fold)
    training_photos, note = training_sample(photos, tested, max_training_faces)
    train, test = _read(training_photos), _read(of_subjects(photos, tested))
    scale = scale_between(train.lr, train.hr)
    if degradation is None:
        degradation = Degradation.estimate(train.lr, train.hr)
    elif getattr(degradation, "scale", None) != scale:
        raise ValueError(f"degradation is {degradation!r}; pass a Degradation of scale {scale}")
    name = f"{lr_folder.name} to {hr_folder.name}, fold {fold}{note}"
    return Task(name, train, test, degradation, n_folds=n_folds)


def _read(photos: PhotoPairs) -> Pairs:
    inputs, targets = (FaceSet("", side) for side in zip(*photos, strict=True))
    files = np.array([photo.name for photo in inputs.photos])
    return Pairs(inputs.faces(None), targets.faces(None), inputs.subjects, inputs.yaw, files)
