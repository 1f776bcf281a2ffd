"""Any methods side by side on one face, with their errors."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import itemgetter

import numpy as np
from scipy import ndimage

from fhlib.checks import Array, require_choice
from fhlib.experiments.evaluation import fit_on, named, training_pairs
from fhlib.experiments.task import Task
from fhlib.explore.widgets import faces, inputs
from fhlib.explore.widgets.explorer import GAP, WIDTH, Explorer, Rows
from fhlib.explore.widgets.panels import Picture, SignedMap
from fhlib.methods.base import Hallucinator
from fhlib.methods.registry import METHODS

Method = str | Hallucinator
ERROR_LIMITS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1)


class Comparison(Explorer):
    """Compare methods on a test face, with blur and noise that they were not trained for.

    `methods` holds names from `METHODS` or instances, in a list or under titles in a dictionary.
    Each gets a column, whose list offers every other method too. A method is fitted when it is
    first shown. `model` and `result` map each shown method's name to its fitted copy and HR face,
    and `lr` is their input.
    """

    def __init__(
        self,
        task: Task,
        methods: Sequence[Method] | Mapping[str, Method] = ("bicubic", "blend", "lcr", "n2sopr"),
        face: int | None = None,
    ) -> None:
        self.task = task
        shown = _by_name(methods)
        self._methods = {name: kind() for name, kind in METHODS.items()} | shown
        self._fitted = lru_cache(maxsize=2 * len(shown) + 4)(self._fit)
        self._predicted = lru_cache(maxsize=256)(self._predict)
        self._columns = {
            f"method_{column}": inputs.choice(f"method {column}", name, list(self._methods))
            for column, name in enumerate(shown, 1)
        }
        super().__init__(
            {
                "face": faces.face_choice(task, face),
                "blur": inputs.slider("blur, LR px", 0, 0, 2, 0.1),
                "noise": inputs.slider("noise σ", 0, 0, 0.2, 0.01),
                **self._columns,
                "limit": inputs.ladder("error scale", 0.3, ERROR_LIMITS),
            }
        )

    def draw(self) -> Rows:
        face, blur, noise, limit = itemgetter("face", "blur", "noise", "limit")(self.values)
        names = [column.value for column in self._columns.values()]
        self.lr, target = self._input(face, blur, noise), self.task.test_hr[face]
        self.model = {name: self._fitted(name) for name in names}
        self.result = {name: self._predicted(name, face, blur, noise) for name in names}
        size = min(160, (WIDTH + GAP) // (len(names) + 1) - GAP)
        results = [Picture(self.lr, "Input", size=size)]
        errors = [Picture(target, "Target", size=size)]
        for name in names:
            result, caption = self.result[name], faces.scores(self.result[name], target)
            if training_pairs(self.model[name], self.task) is not self.task.train:
                caption += "\ntrained on turned faces"
            results.append(Picture(result, name, caption, size=size))
            errors.append(SignedMap(result - target, "minus the target", size=size, limit=limit))
        return [results, errors]

    def _input(self, face: int, blur: float, noise: float) -> Array:
        lr = ndimage.gaussian_filter(self.task.test_lr[face], blur)
        # One seed for a face, so that the slider scales the noise and does not reshuffle it.
        return (lr + np.random.default_rng(face).normal(0, noise, lr.shape)).clip(0, 1)

    def _fit(self, name: str) -> Hallucinator:
        return fit_on(self._methods[name], self.task)

    def _predict(self, name: str, face: int, blur: float, noise: float) -> Array:
        return self._fitted(name).predict(self._input(face, blur, noise))


def _by_name(methods: Sequence[Method] | Mapping[str, Method]) -> dict[str, Hallucinator]:
    """An instance without a title is named by its repr, which shows its changed parameters."""
    if not isinstance(methods, Mapping):
        several = [methods] if isinstance(methods, str | Hallucinator | type) else methods
        methods = {" ".join(str(method).split()): method for method in several}
    for method in methods.values():
        if isinstance(method, str):
            require_choice("a method", method, tuple(METHODS))
    return dict(named({n: METHODS[m]() if isinstance(m, str) else m for n, m in methods.items()}))
