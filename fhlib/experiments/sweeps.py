"""Vary a method or its task: to draw a curve (`sweep`), or to choose a setting (`tune`)."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from fhlib.checks import require_count
from fhlib.damage import Damage, name_of, named_damage
from fhlib.experiments.cache import Cache
from fhlib.experiments.evaluation import (
    COLUMNS,
    Methods,
    Scores,
    Tasks,
    Trial,
    listed,
    named,
    run_trials,
)
from fhlib.experiments.task import Task
from fhlib.methods.base import Hallucinator
from fhlib.penalties import Penalty

#: {parameter: values} tries every combination; a list of those tries each in turn.
Grid = Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Sequence[Any]]]

#: How many settings each method may try. More tries would buy a method a better score.
BUDGET = 6


def sweep(
    methods: Methods,
    tasks: Tasks,
    grid: Grid | None = None,
    *,
    training_size: Sequence[int] | None = None,
    noise: Sequence[float] | None = None,
    damage: Sequence[Damage] | Mapping[str, Damage] | None = None,
    yaw: Sequence[float] | None = None,
    scores: Scores | None = None,
    cache: Cache = True,
) -> pd.DataFrame:
    """`evaluate` at every combination of the given values, with a column for each thing varied.

    - grid: the methods' own parameters, such as {"lam": [0.1, 1, 10]}.
    - training_size: numbers of training faces. Each set holds the smaller ones.
    - noise: standard deviations of noise on the LR probes, on the 0..1 scale.
    - damage: things done to the LR probes (see `fhlib.damage`), in a list or under names.
    - yaw: edges in degrees, such as [0, 10, 20, 90]. They sort the probes into a column yaw_band.

    A sweep describes the test subjects. To choose a setting, use `tune`, which never sees them.

    >>> task = fhlib.pose_task(fhlib.load_faces("orl"))
    >>> table = sweep(fhlib.LcR(), task, {"tau": [0.04, 10]}, damage=[None, fhlib.damage.Band()])
    >>> len(fhlib.summarise(table))
    4
    """
    damages = {} if damage is None else named_damage(damage)
    given = {"training_size": training_size, "damage": list(damages) or None, "noise": noise}
    conditions = {name: values for name, values in given.items() if values is not None}
    variants = [
        (condition, _task_under(task, damages, **condition))
        for task in listed(tasks)
        for condition in settings(conditions)
    ]
    taken, names, trials = COLUMNS | conditions.keys(), dict[str, int](), []
    for (name, method), setting in itertools.product(named(methods), settings(grid or {})):
        labels = {
            f"param_{key}" if key in taken else key: _label(value, names)
            for key, value in setting.items()
        }
        variant = _with(method, setting)
        trials += [Trial(name, variant, task, labels | condition) for condition, task in variants]
    if yaw is not None:
        _yaw_bands(pd.Series([0.0]), yaw)  # refuse bad edges before the work, not after
    table = run_trials(trials, scores=scores, cache=cache)
    by = list(dict.fromkeys(label for trial in trials for label in trial.labels))
    if yaw is not None:
        table = table.assign(yaw_band=_yaw_bands(table["yaw"], yaw)).dropna(subset="yaw_band")
        table = table.sort_values("yaw_band", kind="stable", ignore_index=True)
        by.append("yaw_band")
    table.attrs["by"] = by
    return table


def tune(
    method: Hallucinator,
    task: Task,
    grid: Grid | None = None,
    *,
    budget: int = BUDGET,
    cache: Cache = True,
) -> Hallucinator:
    """An unfitted copy of `method`, at the setting with the best PSNR on `task.validation()`.

    The grid is the method's `tuning_grid`, unless you give one. The result is for this task only:
    another fold's test subjects are among this one's validation subjects. See `evaluate_tuned`.

    >>> tune(fhlib.LcR(), fhlib.pose_task(fhlib.load_faces("orl")), {"tau": [0.04, 10]})
    LcR(tau=10)
    """
    if not isinstance(task, Task):
        raise TypeError("tune takes one task; for a list of folds, use evaluate_tuned")
    ((_, method),) = named(method)
    (best,) = _best_settings([Trial("", method, task)], grid, budget, cache)
    return _with(method, best)


def evaluate_tuned(
    methods: Methods,
    tasks: Tasks,
    *,
    budget: int = BUDGET,
    scores: Scores | None = None,
    cache: Cache = True,
) -> pd.DataFrame:
    """`evaluate`, with each method tuned afresh in each fold. A column holds the chosen setting.

    >>> task = fhlib.pose_task(fhlib.load_faces("orl"))
    >>> evaluate_tuned(fhlib.LcR(), task)["setting"][0]
    'tau=100.0'
    """
    tasks = listed(tasks)
    trials = [Trial(name, method, task) for name, method in named(methods) for task in tasks]
    tuned = []
    for trial, best in zip(trials, _best_settings(trials, None, budget, cache), strict=True):
        words = ", ".join(f"{name}={value}" for name, value in best.items())
        tuned.append(replace(trial, method=_with(trial.method, best), labels={"setting": words}))
    return run_trials(tuned, scores=scores, cache=cache)


def settings(grid: Grid) -> list[dict[str, Any]]:
    """Every setting of a grid, in order. An empty grid has one: change nothing."""
    if not isinstance(grid, Mapping):
        if not isinstance(grid, list | tuple):
            raise TypeError(f'grid is {grid!r}; pass a dictionary, such as {{"tau": [0.04, 10]}}')
        return [setting for part in grid for setting in settings(part)]
    for name, values in grid.items():
        if not isinstance(values, list | tuple | range | np.ndarray) or len(values) == 0:
            raise ValueError(f"{name} is {values!r}; give a list of one value or more to try")
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


def _best_settings(
    trials: list[Trial], grid: Grid | None, budget: int, cache: Cache
) -> list[dict[str, Any]]:
    require_count("budget", budget)
    validation = {task: task.validation() for task in {trial.task for trial in trials}}
    candidates, tries = [], []
    for index, trial in enumerate(trials):
        options = settings(grid or getattr(trial.method, "tuning_grid", {}))
        if not grid:  # a method's own grid cannot know how small these faces are
            side = min(trial.task.test_lr.shape[1:])
            options = [each for each in options if each.get("patch_size", 1) <= side] or [{}]
        if len(options) > budget:
            raise ValueError(
                f"{type(trial.method).__name__} would try {len(options)} settings, and the budget "
                f"is {budget}; shorten its grid, or raise budget for every method that you compare"
            )
        candidates.append(options)
        for option, setting in enumerate(options if len(options) > 1 else []):
            labels = {"trial": index, "option": option}
            tries.append(
                Trial(trial.name, _with(trial.method, setting), validation[trial.task], labels)
            )
    best = {}
    if tries:
        scores = run_trials(tries, cache=cache).groupby(["trial", "option"])["psnr"].mean()
        best = scores.fillna(-np.inf).unstack().idxmax(axis=1).to_dict()
    return [options[best.get(index, 0)] for index, options in enumerate(candidates)]


def _with(method: Hallucinator, setting: Mapping[str, Any]) -> Hallucinator:
    return clone(method).set_params(**setting)


def _label(value: Any, taken: dict[str, int]) -> Any:
    """A setting as a table's cell. Functions and penalties that share a name are numbered."""
    if not callable(value) and not isinstance(value, Penalty):
        return value
    stem = value.name if isinstance(value, Penalty) else name_of(value)
    names = itertools.chain([stem], (f"{stem} {number}" for number in itertools.count(2)))
    return next(name for name in names if taken.setdefault(name, id(value)) == id(value))


def _task_under(
    task: Task,
    damages: Mapping[str, Damage],
    training_size: int | None = None,
    damage: str | None = None,
    noise: float = 0.0,
) -> Task:
    if training_size is not None:
        require_count("training_size", training_size)
        if training_size > len(task.train):
            raise ValueError(
                f"training_size is {training_size}; {task.name} has only {len(task.train)} faces"
            )
        # Person after person, in a seeded order, as a collection grows.
        people, person = np.unique(task.train_subjects, return_inverse=True)
        turn = np.random.default_rng(0).permutation(len(people))[person]
        train = task.train[np.sort(np.argsort(turn, kind="stable")[:training_size])]
        task = replace(task.trained_on(train.subjects), train=train)
    if damage is not None:
        task = task.with_damage(damages[damage], seed=0)
    # Another seed after damage, or the noise would repeat its random numbers.
    return task.with_noise(noise, seed=int(damage is not None)) if noise else task


def _yaw_bands(yaw: pd.Series, edges: Sequence[float]) -> pd.Series:
    if np.ndim(edges) != 1 or len(edges) < 2 or edges[0] < 0 or (np.diff(edges) <= 0).any():
        raise ValueError(f"yaw is {edges!r}; give rising edges in degrees, such as [0, 10, 20, 90]")
    names = [f"{low:g} to {high:g}" for low, high in itertools.pairwise(edges)]
    return pd.cut(yaw.abs(), list(edges), labels=names, include_lowest=True)
