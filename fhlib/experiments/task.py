"""A task: faces to train on, and other people's faces to be tested on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fhlib.checks import Array, require_count
from fhlib.damage import Damage, Noise, spoil
from fhlib.imaging.degradation import Degradation

VALIDATION_FOLDS = 4


@dataclass(frozen=True, eq=False)
class Pairs:
    """LR inputs, the HR face that each should become, who it shows, the input's yaw and file.

    >>> task = fhlib.pose_task(fhlib.load_faces("orl"))
    >>> len(task.train), len(task.train.only(["s1", "s2"]))
    (180, 12)
    """

    lr: Array
    hr: Array
    subjects: NDArray[np.str_]
    yaw: Array
    files: NDArray[np.str_] | None = None

    def __len__(self) -> int:
        return len(self.lr)

    def __getitem__(self, index: slice | NDArray) -> "Pairs":
        files = None if self.files is None else self.files[index]
        return Pairs(self.lr[index], self.hr[index], self.subjects[index], self.yaw[index], files)

    def only(self, subjects: Iterable[str]) -> "Pairs":
        """The pairs that show one of `subjects`."""
        return self[np.isin(self.subjects, list(subjects))]


@dataclass(frozen=True, eq=False, repr=False)
class Task:
    """Training pairs and test pairs that share no subject.

    >>> task = fhlib.pose_task(fhlib.load_faces("orl"))
    >>> [len(set(each.train_subjects)) for each in (task, task.validation())]
    [30, 23]
    """

    name: str
    train: Pairs
    test: Pairs
    degradation: Degradation
    #: The probes that training subjects would be tested on: validation tasks draw on them.
    train_probes: Pairs | None = None
    #: Training subjects' LR faces in any pose, each with its frontal HR face.
    pose_pairs: Pairs | None = None
    #: How many folds its protocol has on these faces.
    n_folds: int = 4

    def __post_init__(self) -> None:
        if not len(self.train) or not len(self.test):
            raise ValueError("a task needs faces to train on and to test on; add more people")
        for pairs in (self.train, self.train_probes, self.pose_pairs):
            if pairs is not None and (shared := set(pairs.subjects) & set(self.test.subjects)):
                raise ValueError(
                    f"{', '.join(sorted(map(str, shared)))} would be in both training and test; "
                    "keep each subject on one side"
                )

    def __repr__(self) -> str:
        return (
            f"Task({self.name!r}: {len(self.train)} training and {len(self.test)} test faces, "
            f"{self.train_lr.shape[1:]} to {self.train_hr.shape[1:]}, {self.degradation})"
        )

    @property
    def train_lr(self) -> Array:
        return self.train.lr

    @property
    def train_hr(self) -> Array:
        return self.train.hr

    @property
    def train_subjects(self) -> NDArray[np.str_]:
        return self.train.subjects

    @property
    def test_lr(self) -> Array:
        return self.test.lr

    @property
    def test_hr(self) -> Array:
        return self.test.hr

    @property
    def test_subjects(self) -> NDArray[np.str_]:
        return self.test.subjects

    @property
    def test_yaw(self) -> Array:
        return self.test.yaw

    def validation(self, fold: int = 0) -> "Task":
        """A task made of the training subjects alone, a quarter of them held out: tune on this."""
        probes = self.train if self.train_probes is None else self.train_probes
        held_out = held_out_subjects(probes.subjects, fold, VALIDATION_FOLDS)
        rest = self.trained_on(set(self.train_subjects) - set(held_out))
        return replace(rest, name=f"{self.name}, validation {fold}", test=probes.only(held_out))

    def trained_on(self, subjects: Iterable[str]) -> "Task":
        """The same test, with only these training subjects."""
        kept = list(subjects)
        return replace(
            self,
            train=self.train.only(kept),
            train_probes=None if self.train_probes is None else self.train_probes.only(kept),
            pose_pairs=None if self.pose_pairs is None else self.pose_pairs.only(kept),
        )

    def with_noise(self, sigma: float, seed: int = 0) -> "Task":
        """The same task with Gaussian noise on its LR probes; sigma is on the 0..1 scale."""
        return self.with_damage(Noise(sigma), seed)

    def with_damage(self, damage: Damage, seed: int = 0) -> "Task":
        """The same task with `damage` to its LR probes, those of `validation` included."""
        random = np.random.default_rng(seed)

        def damaged(pairs: Pairs) -> Pairs:
            faces = [spoil(face, damage, random) for face in pairs.lr]
            return replace(pairs, lr=np.reshape(faces, pairs.lr.shape))

        probes = self.train if self.train_probes is None else self.train_probes
        return replace(self, test=damaged(self.test), train_probes=damaged(probes))


def held_out_subjects(subjects: Iterable[str], fold: int, n_folds: int) -> list[str]:
    """Every n_folds-th subject: fold 0 takes the last of each group, fold 1 the one before."""
    people = list(dict.fromkeys(subjects))
    n_folds = min(n_folds, len(people))
    require_count("fold", fold, least=0)
    if fold >= n_folds:
        raise ValueError(f"fold is {fold}; choose one from 0 to {n_folds - 1}")
    return people[n_folds - 1 - fold :: n_folds]
