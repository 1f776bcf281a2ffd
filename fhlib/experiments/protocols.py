"""The two papers' protocols: which photos train, which are tested, and how they are degraded."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fhlib.checks import require_count
from fhlib.datasets.faceset import FaceSet, Photo
from fhlib.experiments.task import Pairs, Task, held_out_subjects
from fhlib.imaging.degradation import Degradation

Shape = tuple[int, int]
#: Each input, and the photo that it should become.
PhotoPairs = list[tuple[Photo, Photo]]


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
    #: What to do if it has no frontal and turned photos of the same people.
    pose_advice: str = (
        "add such photos (frontal is within 15°) and a landmark table with a yaw_deg column"
    )


RECIPES = {
    "orl": Recipe(frontal_yaw=90.0, pose_advice='use all of load_faces("orl")'),
    "london": Recipe(
        n_folds=5, pose_training_photos=2, pose_advice="add its neutral front and 3quarter zips"
    ),
    "yaleb": Recipe(pose_advice='all its photos are frontal, so load "orl" or "london" instead'),
    "feret": Recipe(
        n_folds=10,
        pose_training_photos=1,
        pose_probes=1,
        probe_yaw=25,
        frontal_yaw=0,
        pose_advice="add its poses ba (at a yaw of 0) and bd, and their rows in the landmark table",
    ),
}
FRONTAL_TRAINING_PHOTOS = 8
FRONTAL_FOLDS = 4
#: Most methods compare each test face with every training face. With no limit on the latter, a
#: set twice as large would take four times as long. No named set comes near it.
MAX_TRAINING_FACES = 1000


def pose_task(
    faces: FaceSet,
    fold: int = 0,
    *,
    degradation: Degradation | None = None,
    shape: Shape = (80, 80),
    probes: int | None = None,
    max_training_faces: int | None = MAX_TRAINING_FACES,
) -> Task:
    """Gao's task: a turned LR face in, the same person's frontal HR face out.

    Faces are aligned to 80x80 and reduced by a 4x4 block mean. Frontal photos train, and each test
    subject gives its most turned photos as probes: two on ORL and London, or `probes` of them.
    A seeded sample of `max_training_faces` trains, if there are more; None takes them all.

    >>> task = fhlib.pose_task(fhlib.load_faces("orl"))
    >>> task.test_lr.shape, task.test_hr.shape
    ((20, 20, 20), (20, 80, 80))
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
            f"none; {recipe.pose_advice}. Or use frontal_task"
        )
    people = list(dict.fromkeys(photo.subject for photo, _ in turned))
    n_folds = min(recipe.n_folds, len(people))
    tested = set(held_out_subjects(people, fold, n_folds))
    train, note = training_sample(train, tested, max_training_faces)
    trained = {photo.subject for photo, _ in train}
    test = pairs_of(faces, of_subjects(turned, tested), shape, degradation)
    spare = of_subjects(turned, trained)
    return Task(
        f"{faces.name} pose, fold {fold}{note}",
        pairs_of(faces, train, shape, degradation),
        test,
        degradation,
        pairs_of(faces, spare, shape, degradation) if spare else test[:0],
        pairs_of(faces, of_subjects(_with_frontal_targets(faces), trained), shape, degradation),
        n_folds,
    )


def frontal_task(
    faces: FaceSet,
    fold: int = 0,
    *,
    degradation: Degradation | None = None,
    shape: Shape | None = None,
    max_training_faces: int | None = MAX_TRAINING_FACES,
) -> Task:
    """Tang's task: a frontal LR face in, the same photo in HR out.

    The degradation is a 7x7 Gaussian of sigma 1 at scale 4. Subjects are shuffled with a fixed
    seed, and a quarter are tested on their most frontal, most evenly lit photo (10 of Yale B's 38).
    The others train with up to 8 photos: a seeded sample of `max_training_faces`, if that makes
    more (None takes them all). `shape` aligns the faces to a size of your choice.

    >>> task = fhlib.frontal_task(fhlib.load_faces("orl"))
    >>> task.train_lr.shape, task.train_hr.shape
    ((240, 28, 23), (240, 112, 92))
    """
    ranked = _frontal_photos(faces)
    degradation = degradation or Degradation.gaussian(4)
    shape = shape or faces.frontal_shape
    if len(ranked) < 2:
        raise ValueError(f"a task needs frontal photos of two people or more; add to {faces.name}")
    tested, n_folds = shuffled_fold((photos[0].subject for photos in ranked), fold)
    train = [(photo, photo) for photos in ranked for photo in photos]
    train, note = training_sample(train, tested, max_training_faces)
    probes = [(photos[0], photos[0]) for photos in ranked]
    spare = of_subjects(probes, {photo.subject for photo, _ in train})
    training_pairs = pairs_of(faces, train, shape, degradation)
    return Task(
        f"{faces.name} frontal, fold {fold}{note}",
        training_pairs,
        pairs_of(faces, of_subjects(probes, tested), shape, degradation),
        degradation,
        training_pairs if spare == train else pairs_of(faces, spare, shape, degradation),
        n_folds=n_folds,
    )


def folds(protocol: Callable[..., Task], faces: Any, *more: Any, **options: Any) -> list[Task]:
    """Every fold of `pose_task`, `frontal_task` or `paired_task`, which gets the other arguments.

    Between them, the folds test each subject once.

    >>> [len(task.test) for task in fhlib.folds(fhlib.frontal_task, fhlib.load_faces("orl"))]
    [10, 10, 10, 10]
    """
    first = protocol(faces, *more, 0, **options)
    return [first, *(protocol(faces, *more, fold, **options) for fold in range(1, first.n_folds))]


def shuffled_fold(subjects: Iterable[str], fold: int) -> tuple[set[str], int]:
    """One quarter of a seeded shuffle of the subjects, and the number of such folds."""
    shuffled = np.random.default_rng(0).permutation(list(dict.fromkeys(subjects)))
    groups = np.array_split(shuffled[::-1], min(FRONTAL_FOLDS, len(shuffled)))
    if fold not in range(len(groups)):
        raise ValueError(f"fold is {fold}; choose one from 0 to {len(groups) - 1}")
    return set(groups[fold].tolist()), len(groups)


def training_sample(
    photos: PhotoPairs, tested: set[str], most: int | None
) -> tuple[PhotoPairs, str]:
    """Up to `most` pairs of the people not tested, and words for the task's name if any are cut.

    The sample has as many people as it can: everyone's first pair comes before anyone's second.
    """
    others = [pair for pair in photos if pair[0].subject not in tested]
    if not others:
        raise ValueError("a task needs faces to train on and to test on; add more people")
    if most is not None:
        require_count("max_training_faces", most)
    if most is None or len(others) <= most:
        return others, ""
    seen: Counter[str] = Counter()
    turns = []
    for photo, _ in others:
        seen[photo.subject] += 1
        turns.append(seen[photo.subject])
    order = np.lexsort([np.random.default_rng(0).permutation(len(others)), np.array(turns)])
    return [others[i] for i in np.sort(order[:most])], f", trained on {most} of {len(others)} faces"


def of_subjects(photos: PhotoPairs, subjects: set[str]) -> PhotoPairs:
    """The pairs that show one of `subjects`."""
    return [pair for pair in photos if pair[0].subject in subjects]


def frontal_pairs(faces: FaceSet, shape: Shape | None, degradation: Degradation) -> Pairs:
    """Every subject's most frontal photos, up to 8, each in LR and HR."""
    photos = [(photo, photo) for best in _frontal_photos(faces) for photo in best]
    return pairs_of(faces, photos, shape, degradation)


def pose_pairs(faces: FaceSet, shape: Shape, degradation: Degradation) -> Pairs:
    """Every photo in LR, with its subject's most frontal photo in HR."""
    return pairs_of(faces, _with_frontal_targets(faces), shape, degradation)


def _frontal_photos(faces: FaceSet) -> list[list[Photo]]:
    recipe = recipe_for(faces)
    ranked = (most_frontal(photos, recipe) for photos in faces.by_subject().values())
    return [photos[:FRONTAL_TRAINING_PHOTOS] for photos in ranked if photos]


def _with_frontal_targets(faces: FaceSet) -> PhotoPairs:
    pairs = []
    for photos in faces.by_subject().values():
        if frontal := most_frontal(photos, recipe_for(faces)):
            # A smile stays a smile: prefer the frontal photo in the same condition.
            targets = {photo.condition: photo for photo in reversed(frontal)}
            pairs += [(photo, targets.get(photo.condition, frontal[0])) for photo in photos]
    return pairs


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
    faces: FaceSet, photos: PhotoPairs, shape: Shape | None, degradation: Degradation
) -> Pairs:
    """Each (input, target) pair of photos as an LR and an HR face, trimmed to fit the scale."""
    if not photos:
        raise ValueError(
            f"{faces.name} has no frontal photo; add some, or check its yaw_deg column"
        )
    inputs, targets = zip(*photos, strict=True)
    hr = faces.faces(shape, targets)
    sharp = hr if inputs == targets else faces.faces(shape, inputs)
    height, width = (length - length % degradation.scale for length in hr.shape[1:])
    return Pairs(
        lr=degradation(sharp[:, :height, :width]),
        hr=np.ascontiguousarray(hr[:, :height, :width]),
        subjects=np.array([photo.subject for photo in inputs]),
        yaw=np.array([photo.yaw for photo in inputs]),
        files=np.array([photo.name for photo in inputs]),
    )
