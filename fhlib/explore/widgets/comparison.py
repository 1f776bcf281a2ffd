"""Any methods side by side on one face, with their errors."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any

from fhlib.checks import Array, require_choice, require_number
from fhlib.damage import (
    JPEG,
    Band,
    Block,
    Blur,
    Damage,
    Impulses,
    Noise,
    Shift,
    named_damage,
    spoil,
)
from fhlib.experiments.evaluation import fit_on, named, training_pairs
from fhlib.experiments.task import Task
from fhlib.explore.widgets import faces, inputs
from fhlib.explore.widgets.explorer import GAP, WIDTH, Explorer, Rows
from fhlib.explore.widgets.panels import Picture, SignedMap
from fhlib.methods.base import Hallucinator
from fhlib.methods.registry import METHODS

Method = str | Hallucinator
ERROR_LIMITS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1)
DAMAGES = {
    "none": None,
    "band": Band(),
    "block": Block(),
    "impulses": Impulses(),
    "shift": Shift(),
    "JPEG": JPEG(),
}


class Comparison(Explorer):
    """Compare methods on a test face, with damage, blur and noise that they were not trained for.

    `methods` holds names from `METHODS` or instances, in a list or under titles in a dictionary.
    `damage` adds to the list of things that may be done to the input, and starts on its first.
    Each method gets a column, whose list offers every other too, and is fitted when it is first
    shown. `model` and `result` map each shown method's name to its fitted copy and HR face, and
    `lr` is their input.
    """

    def __init__(
        self,
        task: Task,
        methods: Sequence[Method] | Mapping[str, Method] = ("bicubic", "blend", "lcr", "n2sopr"),
        face: int | None = None,
        damage: Sequence[Damage] | Mapping[str, Damage] = (),
    ) -> None:
        self.task = task
        self._damages = named_damage(damage)
        self._damages |= {name: kind for name, kind in DAMAGES.items() if name not in self._damages}
        # As `sweep` does it, so that each face here is the one that the tables score.
        self._damaged = lru_cache(lambda name: task.with_damage(self._damages[name]).test_lr)
        shown = _by_name(methods)
        self._methods = {name: kind() for name, kind in METHODS.items()} | shown
        self._fitted = lru_cache(maxsize=2 * len(shown) + 4)(self._fit)
        self._predicted = lru_cache(maxsize=256)(self._predict)
        menu = {name + inputs.CAUTIONS.get(name, ""): name for name in self._methods}
        self._columns = {
            f"method_{column}": inputs.choice(f"method {column}", name, menu)
            for column, name in enumerate(shown, 1)
        }
        super().__init__(
            {
                "face": faces.face_choice(task, face),
                "blur": inputs.slider("blur, LR px", 0, 0, 2, 0.1),
                "noise": inputs.slider("noise σ", 0, 0, 0.2, 0.01),
                **self._columns,
                "damage": inputs.choice("damage", next(iter(self._damages)), list(self._damages)),
                "limit": inputs.Ladder("error scale", 0.3, ERROR_LIMITS),
            }
        )

    def draw(self) -> Rows:
        probe = itemgetter("face", "damage", "blur", "noise")(self.values)
        names, limit = [column.value for column in self._columns.values()], self.values["limit"]
        require_number("the error scale", limit, positive=True)
        self.lr, target = self._input(*probe), self.task.test_hr[self.values["face"]]
        self.model = {name: self._fitted(name) for name in names}
        self.result = {name: self._predicted(name, *probe) for name in names}
        size = min(160, (WIDTH + GAP) // (len(names) + 1) - GAP)
        results = [Picture(self.lr, "Input", size=size)]
        errors = [Picture(target, "Target", size=size)]
        for name in names:
            result, caption = self.result[name], faces.scores(self.result[name], target)
            if training_pairs(self.model[name], self.task) is self.task.pose_pairs:
                caption += "\ntrained on turned faces"
            results.append(Picture(result, name, caption, size=size))
            errors.append(SignedMap(result - target, "minus the target", size=size, limit=limit))
        return [results, errors]

    def _input(self, face: int, damage: str, blur: float, noise: float) -> Array:
        # One seed for a face, so that the slider scales the noise and does not reshuffle it.
        return spoil(self._damaged(damage)[face], [Blur(blur), Noise(noise)], random=face)

    def _fit(self, name: str) -> Hallucinator:
        return fit_on(self._methods[name], self.task)

    def _predict(self, name: str, *probe: Any) -> Array:
        return self._fitted(name).predict(self._input(*probe))


def _by_name(methods: Sequence[Method] | Mapping[str, Method]) -> dict[str, Hallucinator]:
    """An instance without a title is named by its repr, which shows its changed parameters."""
    if not isinstance(methods, Mapping):
        several = [methods] if isinstance(methods, str | Hallucinator | type) else methods
        methods = {" ".join(str(method).split()): method for method in several}
    for method in methods.values():
        if isinstance(method, str):
            require_choice("a method", method, tuple(METHODS))
    return dict(named({n: METHODS[m]() if isinstance(m, str) else m for n, m in methods.items()}))
