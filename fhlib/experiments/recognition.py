"""Does a hallucinated face still show who it is? Gao's recognition experiment (section 4.4)."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone

from fhlib.checks import Array, require_count
from fhlib.datasets.faceset import FaceSet, Photo
from fhlib.experiments.cache import Cache, Result
from fhlib.experiments.classifier import SRC
from fhlib.experiments.evaluation import Methods, named, wants_pose_pairs
from fhlib.experiments.jobs import run_jobs
from fhlib.experiments.protocols import most_frontal, most_turned, pairs_of, pose_pairs, recipe_for
from fhlib.experiments.task import Pairs, held_out_subjects
from fhlib.imaging.degradation import Degradation
from fhlib.methods.base import Hallucinator

HR_SIZE = 80
SHAPE = HR_SIZE, HR_SIZE
GALLERY_PHOTOS = 2


def recognise(
    methods: Methods,
    faces: FaceSet,
    *,
    sizes: Sequence[int] = (40, 20),
    n_folds: int | None = None,
    probes: int = 1,
    unseen_gallery: bool = False,
    classifier: BaseEstimator | None = None,
    cache: Cache = True,
) -> pd.DataFrame:
    """Hallucinate each person's most turned photos from `sizes` to 80x80, and identify them.

    The gallery is each person's two most frontal photos; no probe is among them. It is also the
    training set, less the probe's subject. `n_folds` leaves out a fold of subjects at a time
    instead, for methods that are slow to train. `classifier` is `SRC()`, or any of scikit-learn's.

    So a result is built from the gallery photos of the wrong people, which counts against any
    method that leans on its training set. With `unseen_gallery`, each fold's probes are
    compared only with that fold's people, whom the method has never seen.

    There is a row per method, size and probe; rank1 is 100 if `predicted` is right, else 0.

    >>> table = recognise(fhlib.Bicubic(), fhlib.load_faces("orl"), sizes=[20], n_folds=2)
    >>> len(table), sorted(set(table["rank1"]))
    (40, [0.0, 100.0])
    """
    if n_folds is not None or unseen_gallery:
        require_count("n_folds", n_folds, least=2)
    gallery_photos, probe_photos = gallery_and_probes(faces, probes)
    people = list(dict.fromkeys(photo.subject for photo in probe_photos))
    count = min(n_folds or len(people), len(people))
    groups = [held_out_subjects(people, fold, count) for fold in range(count)]
    classifier = SRC() if classifier is None else classifier
    pairs, jobs, tables = named(methods), [], []
    for size in dict.fromkeys(np.atleast_1d(sizes).tolist()):
        require_count("size", size)
        if HR_SIZE % size:
            raise ValueError(f"size is {size}; choose one that divides {HR_SIZE}, such as 40 or 20")
        degradation = Degradation.box(HR_SIZE // size)
        gallery, tests = (
            pairs_of(faces, [(photo, photo) for photo in each], SHAPE, degradation)
            for each in (gallery_photos, probe_photos)
        )
        if unseen_gallery:
            judges = [_enrol(classifier, gallery.only(group)) for group in groups]
        else:
            judges = [_enrol(classifier, gallery)] * count
        for name, method in pairs:
            sees_poses = wants_pose_pairs(method)
            train = pose_pairs(faces, SHAPE, degradation) if sees_poses else gallery
            for group, judge in zip(groups, judges, strict=True):
                index = np.flatnonzero(np.isin(tests.subjects, group))
                others = ~np.isin(train.subjects, group)
                data = degradation, train.lr, train.hr, others, tests.lr[index]
                jobs.append(partial(_identify, clone(method), judge, *data))
                who = {"face": index, "subject": tests.subjects[index], "yaw": tests.yaw[index]}
                what = {"method": name, "size": size, "task": f"{faces.name} recognition"}
                tables.append(pd.DataFrame({**what, **who, "pose_pairs": sees_poses}))
    results = run_jobs(jobs, cache=cache, labels=[rows["method"][0] for rows in tables])
    for rows, result in zip(tables, results, strict=True):
        rows["predicted"] = result.get("predicted", "")
        rows["rank1"] = (
            100.0 * (rows.predicted == rows.subject) if "predicted" in result else np.nan
        )
        rows["note"] = str(result["note"])
    table = pd.concat(tables, ignore_index=True)
    table.attrs["by"] = ["size"]
    return table


def gallery_and_probes(faces: FaceSet, probes: int = 1) -> tuple[list[Photo], list[Photo]]:
    """Each person's two most frontal photos, and `probes` of their others, most turned first."""
    require_count("probes", probes)
    recipe, gallery, turned = recipe_for(faces), [], []
    for photos in faces.by_subject().values():
        if frontal := most_frontal(photos, recipe)[: min(GALLERY_PHOTOS, max(len(photos) - 1, 1))]:
            gallery += frontal
            turned += most_turned(photos, frontal, recipe, probes)
    if len({photo.subject for photo in turned}) < 2:
        raise ValueError(
            f"recognition needs frontal and turned photos of two people or more, and {faces.name} "
            f"lacks them; {recipe.pose_advice}"
        )
    return gallery, turned


def _enrol(classifier: BaseEstimator, gallery: Pairs) -> BaseEstimator:
    return clone(classifier).fit(gallery.hr.reshape(len(gallery), -1), gallery.subjects)


def _identify(
    method: Hallucinator,
    judge: BaseEstimator,
    degradation: Degradation,
    lr: Array,
    hr: Array,
    others: NDArray[np.bool_],
    probes: Array,
) -> Result:
    faces = clone(method).fit(lr[others], hr[others], degradation=degradation).predict(probes)
    return {"predicted": np.asarray(judge.predict(faces.reshape(len(faces), -1)), dtype=str)}
