"""Fit methods on a task and score every test face."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from fhlib.checks import Array
from fhlib.experiments.jobs import Result, run_jobs
from fhlib.experiments.task import Pairs, Task
from fhlib.imaging.degradation import Degradation
from fhlib.imaging.metrics import psnr, ssim
from fhlib.methods.base import Hallucinator

Methods = Hallucinator | Mapping[str, Hallucinator] | Sequence[Hallucinator]
Tasks = Task | Iterable[Task]


@dataclass(frozen=True)
class Trial:
    """One method on one task, and any columns that tell its rows from other trials'."""

    name: str
    method: Hallucinator
    task: Task
    labels: Mapping[str, Any] = field(default_factory=dict)


def evaluate(methods: Methods, tasks: Tasks, *, cache: bool = True) -> pd.DataFrame:
    """Fit a copy of each method on one task, or on each of a list of folds, and score it.

    There is a row per method and test face, with the columns

    - method; task and face (its index in `task.test`), subject and yaw;
    - psnr, ssim, and the seconds that predicting took per face;
    - pose_pairs: whether the method was trained on turned faces paired with frontal ones;
    - note: empty, unless the method needs a missing extra. Its scores are then NaN.

    Results are cached by data, parameters and code. `cache=False` runs everything afresh: use it
    for timings, and for a method that reads files or draws unseeded random numbers.
    """
    tasks = listed(tasks)
    trials = [Trial(name, method, task) for name, method in named(methods) for task in tasks]
    return run_trials(trials, cache=cache)


def run_trials(trials: Sequence[Trial], *, cache: bool = True) -> pd.DataFrame:
    """The table that `evaluate` describes, for any list of trials."""
    jobs = []
    for trial in trials:
        task, train = trial.task, training_pairs(trial.method, trial.task)
        faces = train.lr, train.hr, task.test_lr, task.test_hr
        jobs.append(partial(_score, clone(trial.method), task.degradation, *faces))
    tables = []
    for trial, result in zip(trials, run_jobs(jobs, cache=cache), strict=True):
        task = trial.task
        columns = {
            "method": trial.name,
            **{name: [value] * len(task.test) for name, value in trial.labels.items()},
            "task": task.name,
            "face": np.arange(len(task.test)),
            "subject": task.test_subjects,
            "yaw": task.test_yaw,
            **{score: result.get(score, np.nan) for score in ("psnr", "ssim", "seconds")},
            "pose_pairs": training_pairs(trial.method, task) is task.pose_pairs,
            "note": str(result.get("note", "")),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def fit_on(method: Hallucinator, task: Task) -> Hallucinator:
    """A fitted copy of `method`, trained on the pairs that it declares it needs."""
    pairs = training_pairs(method, task)
    return clone(method).fit(pairs.lr, pairs.hr, degradation=task.degradation)


def training_pairs(method: Hallucinator, task: Task) -> Pairs:
    """The task's pose pairs, for a method that declares it trains on them; or its training set."""
    if getattr(method, "trains_on_pose_pairs", False) and task.pose_pairs is not None:
        return task.pose_pairs
    return task.train


def named(methods: Methods) -> list[tuple[str, Hallucinator]]:
    """(name, method) pairs, from a dictionary, a list or one method."""
    if isinstance(methods, Mapping):
        pairs = list(methods.items())
    else:
        several = methods if isinstance(methods, list | tuple) else [methods]
        pairs = [(getattr(one, "label", "") or type(one).__name__, one) for one in several]
    for _, method in pairs:
        if isinstance(method, type) or not hasattr(method, "get_params"):
            raise TypeError(f"{method!r} is not a method; pass an instance, such as fhlib.LcR()")
    if not pairs or len(dict(pairs)) < len(pairs):
        raise ValueError('give each method a name of its own, as in {"LcR": fhlib.LcR()}')
    return pairs


def listed(tasks: Tasks) -> list[Task]:
    """One task or several, as a list."""
    tasks = list(tasks) if isinstance(tasks, Iterable) else [tasks]
    if not tasks or not all(isinstance(task, Task) for task in tasks):
        raise TypeError("pass a task or a list of tasks, from pose_task, frontal_task or folds")
    if len({task.name for task in tasks}) < len(tasks):
        raise ValueError(
            "two tasks have the same name, so their rows could not be told apart; "
            "use sweep, or rename one with dataclasses.replace(task, name=...)"
        )
    return tasks


def _score(
    method: Hallucinator,
    degradation: Degradation,
    train_lr: Array,
    train_hr: Array,
    test_lr: Array,
    test_hr: Array,
) -> Result:
    # Copies, so that a method that writes to its input cannot spoil the task for the next one.
    model = clone(method).fit(train_lr.copy(), train_hr.copy(), degradation=degradation)
    faces = []
    # The first face goes alone, as it may pay for compiling. The others give the time.
    for batch in filter(len, (test_lr[:1], test_lr[1:])):
        start = time.perf_counter()
        faces.append(model.predict(batch.copy()))
        seconds = (time.perf_counter() - start) / len(batch)
    result = np.concatenate(faces)
    return {
        "psnr": psnr(result, test_hr),
        "ssim": ssim(result, test_hr),
        "seconds": np.full(len(result), seconds),
    }
