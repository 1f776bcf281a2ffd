"""The experiments of Gao et al. (2018), one call each, on any set with turned and frontal faces.

Each returns a row per method and face, for `summarise`. Where `methods` is None, the paper's run,
with the controls. `n_folds=1` runs the first fold only.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fhlib.damage import Band, Impulses
from fhlib.datasets.faceset import FaceSet
from fhlib.experiments.evaluation import Methods, Trial, evaluate, named, run_trials
from fhlib.experiments.papers import first_folds, methods_named
from fhlib.experiments.protocols import frontal_task, pose_task, recipe_for
from fhlib.experiments.recognition import recognise
from fhlib.experiments.sweeps import evaluate_tuned, sweep
from fhlib.experiments.task import Pairs
from fhlib.imaging.degradation import Degradation
from fhlib.methods.n2sopr import N2SOPR
from fhlib.methods.rivals.lcr import LcR
from fhlib.penalties import PENALTIES

RIVALS = ("lsr", "sr", "lcr", "srcnn", "ssr")
CONTROLS = ("bicubic", "mean-face", "blend")
WITHOUT_Q = "N2SOPR, Q = I"
DECADES = (1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0)
YAW_EDGES = (0, 10, 20, 90)


def line_up(*rivals: str) -> dict:
    """Some rivals by their registered names, then N2SOPR, then the controls."""
    return {
        **methods_named(*rivals, "n2sopr"),
        WITHOUT_Q: N2SOPR(side="none"),
        **methods_named(*CONTROLS),
    }


def comparison(
    faces: FaceSet,
    methods: Methods | None = None,
    *,
    tuned: bool = False,
    n_folds: int | None = None,
) -> pd.DataFrame:
    """Table 1: turned probes, scored against the frontal photo. `tuned` tunes in each fold."""
    run = evaluate_tuned if tuned else evaluate
    return run(methods or line_up(*RIVALS), first_folds(pose_task, faces, n_folds))


def lambda_sweep(
    faces: FaceSet, values: Sequence[float] = DECADES, *, n_folds: int | None = None
) -> pd.DataFrame:
    """Fig. 3: the weight of the low-rank term, from 1e-7 to 10."""
    return sweep(N2SOPR(), first_folds(pose_task, faces, n_folds), {"lam": values})


def eta_sweep(
    faces: FaceSet, values: Sequence[float] = DECADES, *, n_folds: int | None = None
) -> pd.DataFrame:
    """Fig. 5: the weight of the locality term, from 1e-7 to 10."""
    return sweep(N2SOPR(), first_folds(pose_task, faces, n_folds), {"eta": values})


def ablation(faces: FaceSet, *, n_folds: int | None = None) -> pd.DataFrame:
    """N2SOPR with one idea at a time taken out or changed."""
    variants = {
        "N2SOPR": N2SOPR(),
        WITHOUT_Q: N2SOPR(side="none"),
        "Q on the left": N2SOPR(side="left"),
        "No low-rank term": N2SOPR(lam=0.0),
        "No locality term": N2SOPR(eta=0.0),
    }
    return comparison(faces, variants, n_folds=n_folds)


def norms(
    faces: FaceSet, patches: Sequence[int] = (3, 10), *, n_folds: int | None = None
) -> pd.DataFrame:
    """Eq. 8 chooses the nuclear norm for the residual. This tries three, with lambda tuned.

    The errors are a turn, and a band and impulses on frontal faces, where Q = I. Patches of 3
    overlap as in the paper, and larger ones do not. The controls are tuned too.
    """
    aligned = {"degradation": Degradation.box(4), "shape": (80, 80)}
    frontal = first_folds(frontal_task, faces, n_folds, **aligned)
    errors = {
        "turn": first_folds(pose_task, faces, n_folds),
        "band": [task.with_damage(Band()) for task in frontal],
        "impulses": [task.with_damage(Impulses()) for task in frontal],
    }
    tables = []
    for error, tasks in errors.items():
        methods = methods_named("blend")
        for size in patches:
            tiling: dict[str, Any] = {"patch_size": size, "overlap": int(size == 3)}
            for norm in PENALTIES:
                method = N2SOPR(error=norm, side="right" if error == "turn" else "none", **tiling)
                methods[f"{norm}, patch {size}"] = method
            methods[f"LcR, patch {size}"] = LcR(**tiling)
        tables.append(evaluate_tuned(methods, tasks).assign(error=error))
    table = pd.concat(tables, ignore_index=True)
    table.attrs["by"] = ["error"]
    return table


def by_yaw(
    faces: FaceSet, methods: Methods | None = None, *, n_folds: int | None = None
) -> pd.DataFrame:
    """Every turned photo of the test subjects, in bands of yaw."""
    tasks = first_folds(pose_task, faces, n_folds, probes=len(faces))
    return sweep(methods or line_up("lcr"), tasks, yaw=YAW_EDGES)


def frontal_inputs(
    faces: FaceSet, methods: Methods | None = None, *, n_folds: int | None = None
) -> pd.DataFrame:
    """The same training, but each probe is the frontal target itself, reduced."""
    tasks = []
    for task in first_folds(pose_task, faces, n_folds):
        subjects, first = np.unique(task.test_subjects, return_index=True)
        hr = task.test_hr[first]
        test = Pairs(task.degradation(hr), hr, subjects, np.zeros(len(hr)))
        tasks.append(replace(task, name=f"{task.name}, frontal input", test=test))
    return evaluate(methods or line_up("lcr"), tasks)


def head_turn(
    faces: FaceSet, methods: Methods | None = None, *, n_folds: int | None = None
) -> pd.DataFrame:
    """Section 4.3 says that results come out frontal. This scores each against two targets:
    the frontal photo, and the sharp version of the turned photo that went in.
    """
    tasks = first_folds(pose_task, faces, n_folds)
    undegraded = first_folds(pose_task, faces, n_folds, degradation=Degradation.box(1))
    trials = []
    for name, method in named(methods or methods_named("lcr", "n2sopr")):
        for task, sharp in zip(tasks, undegraded, strict=True):
            turned = replace(task, test=replace(task.test, hr=sharp.test_lr))
            trials.append(Trial(name, method, task, {"target": "frontal"}))
            trials.append(Trial(name, method, turned, {"target": "turned"}))
    table = run_trials(trials)
    table.attrs["by"] = ["target"]
    return table


def recognition(
    faces: FaceSet, methods: Methods | None = None, *, sizes: tuple[int, ...] = (40, 20)
) -> pd.DataFrame:
    """Table 2: SRC on the hallucinated probes, trained without the probe's subject."""
    recipe, tables = recipe_for(faces), []
    for name, method in named(methods or line_up(*RIVALS)):
        n_folds = recipe.n_folds if getattr(method, "slow_to_train", False) else None
        table = recognise(
            {name: method}, faces, sizes=sizes, n_folds=n_folds, probes=recipe.pose_probes
        )
        if n_folds:
            table["note"] = (table["note"] + f"; trained in {n_folds} folds").str.removeprefix("; ")
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def cost(faces: FaceSet, methods: Methods | None = None) -> pd.DataFrame:
    """Section 3.4: seconds per face, as the training set doubles three times."""
    task = pose_task(faces)
    sizes = sorted({max(len(task.train) // part, 1) for part in (8, 4, 2, 1)})
    methods = methods or methods_named("lcr", "n2sopr")
    return sweep(methods, task, training_size=sizes, cache=False)
