"""The two papers' protocols: which photos train, which are tested, and how they are degraded."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fhlib.datasets.faceset import FaceSet, Photo
from fhlib.experiments.task import Pairs, Task, held_out_subjects
from fhlib.imaging.degradation import Degradation

Shape = tuple[int, int]


@dataclass(frozen=True)
class Recipe:
    """What differs between face sets. Counts are per subject; the defaults serve a folder."""

    n_folds: int = 4
    pose_training_photos: int = 6
    pose_probes: int = 2
    #: Probes are the photos nearest this yaw, either way: by default, the most turned.
    probe_yaw: float = 90.0
    #: No photo turned further than this stands in for a frontal one.
    frontal_yaw: float = 15.0


RECIPES = {
    "orl": Recipe(frontal_yaw=90.0),
    "london": Recipe(n_folds=5, pose_training_photos=2),
    "feret": Recipe(n_folds=10, pose_training_photos=1, pose_probes=1, probe_yaw=25, frontal_yaw=0),
}
FRONTAL_TRAINING_PHOTOS = 8
FRONTAL_FOLDS = 4


def pose_task(
    faces: FaceSet,
    fold: int = 0,
    *,
    degradation: Degradation | None = None,
    shape: Shape = (80, 80),
    probes: int | None = None,
) -> Task:
    """Gao's task: a turned LR face in, the same person's frontal HR face out.

    Faces are aligned to 80x80 and reduced by a 4x4 block mean. Frontal photos train, and each test
    subject gives its most turned photos as probes: two on ORL and London, or `probes` of them.
    """
    recipe = recipe_for(faces)
    degradation = degradation or Degradation.box(4)
    train, turned = [], []
    for photos in faces.by_subject().values():
        frontal = most_frontal(photos, recipe)
        if not frontal:
            continue
        train += [(photo, photo) for photo in frontal[: recipe.pose_training_photos]]
        count = recipe.pose_probes if probes is None else probes
        turned += [(photo, frontal[0]) for photo in most_turned(photos, frontal[:1], recipe, count)]
    if not turned:
        raise ValueError(
            f"the pose task needs a frontal and a turned photo of a person, and {faces.name} has "
            "none; give a landmark table with a yaw_deg column, or use frontal_task"
        )
    tested = held_out_subjects((photo.subject for photo, _ in turned), fold, recipe.n_folds)
    return _split(
        f"{faces.name} pose, fold {fold}",
        tested,
        degradation,
        pairs_of(faces, train, shape, degradation),
        pairs_of(faces, turned, shape, degradation),
        pose_pairs(faces, shape, degradation),
    )


def frontal_task(
    faces: FaceSet,
    fold: int = 0,
    *,
    degradation: Degradation | None = None,
    shape: Shape | None = None,
) -> Task:
    """Tang's task: a frontal LR face in, the same photo in HR out.

    The degradation is a 7x7 Gaussian of sigma 1 at scale 4. Subjects are shuffled with a fixed
    seed, and a quarter are tested on their most frontal, most evenly lit photo (10 of Yale B's 38).
    The others train with up to 8 photos. `shape` aligns the faces to a size of your choice.
    """
    recipe = recipe_for(faces)
    degradation = degradation or Degradation.gaussian(4)
    shape = shape or faces.frontal_shape
    ranked = [most_frontal(photos, recipe) for photos in faces.by_subject().values()]
    ranked = [photos for photos in ranked if photos]
    probes = [(photos[0], photos[0]) for photos in ranked]
    if len(ranked) < 2:
        raise ValueError(f"a task needs frontal photos of two people or more; add to {faces.name}")
    shuffled = np.random.default_rng(0).permutation([photos[0].subject for photos in ranked])
    groups = np.array_split(shuffled[::-1], min(FRONTAL_FOLDS, len(shuffled)))
    if fold not in range(len(groups)):
        raise ValueError(f"fold is {fold}; choose one from 0 to {len(groups) - 1}")
    pairs = frontal_pairs(faces, shape, degradation), pairs_of(faces, probes, shape, degradation)
    return _split(f"{faces.name} frontal, fold {fold}", list(groups[fold]), degradation, *pairs)


def folds(protocol: Callable[..., Task], faces: FaceSet, **options: Any) -> list[Task]:
    """Every fold of `pose_task` or `frontal_task`: between them, they test each subject once."""
    first = protocol(faces, 0, **options)
    spare = () if first.train_probes is None else first.train_probes.subjects
    n_folds = FRONTAL_FOLDS if first.pose_pairs is None else recipe_for(faces).n_folds
    n_folds = min(n_folds, len({*spare, *first.test_subjects}))
    return [first, *(protocol(faces, fold, **options) for fold in range(1, n_folds))]


def frontal_pairs(faces: FaceSet, shape: Shape | None, degradation: Degradation) -> Pairs:
    """Every subject's most frontal photos, up to 8, each in LR and HR."""
    ranked = (most_frontal(photos, recipe_for(faces)) for photos in faces.by_subject().values())
    photos = [(photo, photo) for best in ranked for photo in best[:FRONTAL_TRAINING_PHOTOS]]
    return pairs_of(faces, photos, shape, degradation)


def pose_pairs(faces: FaceSet, shape: Shape, degradation: Degradation) -> Pairs:
    """Every photo in LR, with its subject's most frontal photo in HR."""
    pairs = []
    for photos in faces.by_subject().values():
        if frontal := most_frontal(photos, recipe_for(faces)):
            # A smile stays a smile: prefer the frontal photo in the same condition.
            targets = {photo.condition: photo for photo in reversed(frontal)}
            pairs += [(photo, targets.get(photo.condition, frontal[0])) for photo in photos]
    return pairs_of(faces, pairs, shape, degradation)


def recipe_for(faces: FaceSet) -> Recipe:
    """The set's own recipe, or the one for a folder of photos."""
    if not isinstance(faces, FaceSet):
        raise TypeError(f"expected a FaceSet, not {faces!r}; call load_faces first")
    return RECIPES.get(faces.name, Recipe())


def most_frontal(photos: list[Photo], recipe: Recipe) -> list[Photo]:
    """One subject's frontal photos, best first: standard, least turned, then most evenly lit."""
    frontal = [photo for photo in photos if abs(photo.yaw) <= recipe.frontal_yaw]
    return sorted(frontal, key=lambda photo: (bool(photo.condition), abs(photo.yaw), photo.light))


def most_turned(
    photos: list[Photo], frontal: list[Photo], recipe: Recipe, count: int
) -> list[Photo]:
    """Up to `count` probes: none of `frontal`, but in its first's condition and turned further."""
    best = frontal[0]
    others = [p for p in photos if p not in frontal and p.condition == best.condition]
    others.sort(key=lambda photo: abs(abs(photo.yaw) - recipe.probe_yaw))
    return [photo for photo in others[:count] if abs(photo.yaw) > abs(best.yaw)]


def pairs_of(
    faces: FaceSet, photos: list[tuple[Photo, Photo]], shape: Shape | None, degradation: Degradation
) -> Pairs:
    """Each (input, target) pair of photos as an LR and an HR face, trimmed to fit the scale."""
    if not photos:
        raise ValueError(
            f"{faces.name} has no frontal photo; add some, or check its yaw_deg column"
        )
    inputs, targets = zip(*photos, strict=True)
    sharp, hr = faces.faces(shape, inputs), faces.faces(shape, targets)
    height, width = (length - length % degradation.scale for length in hr.shape[1:])
    return Pairs(
        lr=degradation(sharp[:, :height, :width]),
        hr=hr[:, :height, :width],
        subjects=np.array([photo.subject for photo in inputs]),
        yaw=np.array([photo.yaw for photo in inputs]),
        files=np.array([photo.name for photo in inputs]),
    )


def _split(
    name: str,
    tested: list[str],
    degradation: Degradation,
    train: Pairs,
    probes: Pairs,
    any_pose: Pairs | None = None,
) -> Task:
    others = set(train.subjects) - set(tested)
    return Task(
        name,
        train.only(others),
        probes.only(tested),
        degradation,
        probes.only(others),
        None if any_pose is None else any_pose.only(others),
    )
