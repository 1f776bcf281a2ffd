"""What the two papers' experiments share: methods by name, folds, and the published figures."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from fhlib.checks import require_choice, require_count
from fhlib.datasets.faceset import FaceSet
from fhlib.experiments.evaluation import named
from fhlib.experiments.protocols import folds
from fhlib.experiments.task import Task
from fhlib.methods.base import Hallucinator
from fhlib.methods.registry import METHODS
from fhlib.storage import bundled


def methods_named(*names: str) -> dict[str, Hallucinator]:
    """Registered methods at their papers' settings, under the labels that tables give them."""
    for name in names:
        require_choice("method", name, tuple(METHODS))
    return dict(named([METHODS[name]() for name in dict.fromkeys(names)]))


def first_folds(
    protocol: Callable[..., Task], faces: FaceSet, n_folds: int | None, **options: Any
) -> list[Task]:
    """The first `n_folds` folds of `pose_task` or `frontal_task`; all of them if None."""
    if n_folds is not None:
        require_count("n_folds", n_folds)
    return folds(protocol, faces, **options)[:n_folds]


def published(paper: str) -> pd.DataFrame:
    """The tables of "gao-2018" (on FERET) or "tang-2015" (on Yale B), with a row per method."""
    require_choice("paper", paper, ("gao-2018", "tang-2015"))
    table = pd.read_csv(bundled("data") / f"{paper}.csv")
    return table.assign(method=list(methods_named(*table["method"]))).set_index("method")
