"""Fit methods on a task and score every test face."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from fhlib.checks import Array
from fhlib.experiments.cache import Cache, Result
from fhlib.experiments.jobs import run_jobs
from fhlib.experiments.task import Pairs, Task
from fhlib.imaging.degradation import Degradation
from fhlib.imaging.metrics import psnr, ssim
from fhlib.methods.base import Hallucinator

Methods = Hallucinator | Mapping[str, Hallucinator] | Sequence[Hallucinator]
Tasks = Task | Iterable[Task]
Scores = Mapping[str, Callable[[Array, Array], float]]

COLUMNS = frozenset(
    (
        "method",
        "task",
        "face",
        "file",
        "subject",
        "yaw",
        "psnr",
        "ssim",
        "seconds",
        "pose_pairs",
        "note",
    )
)


@dataclass(frozen=True)
class Trial:
    """One method on one task, and any columns that tell its rows from other trials'."""

    name: str
    method: Hallucinator
    task: Task
    labels: Mapping[str, Any] = field(default_factory=dict)


def evaluate(
    methods: Methods, tasks: Tasks, *, scores: Scores | None = None, cache: Cache = True
) -> pd.DataFrame:
    """Fit a copy of each method on one task, or on each of a list of folds, and score it.

    There is a row per method and test face, with the columns

    - method; task, face (its index in `task.test`) and its file, subject and yaw;
    - psnr, ssim, and one for each of `scores`: {name: function of a result and its target};
    - seconds that predicting took per face;
    - pose_pairs: whether the method was trained on turned faces paired with frontal ones;
    - note: a solver's warning on any of the task's faces, or a missing extra (the scores are NaN).

    The results of fhlib's own methods are cached. Anything that holds your code runs afresh,
    unless `cache` names the run so that it can resume. `cache=False` runs everything afresh.

    >>> task = fhlib.pose_task(fhlib.load_faces("orl"))
    >>> table = evaluate([fhlib.LcR(), fhlib.Bicubic()], task)
    >>> table.groupby("method").size().to_dict()
    {'Bicubic': 20, 'LcR': 20}
    """
    tasks = listed(tasks)
    trials = [Trial(name, method, task) for name, method in named(methods) for task in tasks]
    return run_trials(trials, scores=scores, cache=cache)


def run_trials(
    trials: Sequence[Trial], *, scores: Scores | None = None, cache: Cache = True
) -> pd.DataFrame:
    """The table that `evaluate` describes, for any list of trials."""
    scores, jobs, tables = _checked_scores(scores, trials), [], []
    for trial in trials:
        task, train = trial.task, training_pairs(trial.method, trial.task)
        faces = train.lr, train.hr, task.test_lr, task.test_hr
        jobs.append(partial(_score, clone(trial.method), scores, task.degradation, *faces))
    labels = [repr((trial.name, trial.labels, list(scores))) for trial in trials]
    for trial, result in zip(trials, run_jobs(jobs, cache=cache, labels=labels), strict=True):
        task = trial.task
        columns = {
            "method": trial.name,
            **{name: [value] * len(task.test) for name, value in trial.labels.items()},
            "task": task.name,
            "face": np.arange(len(task.test)),
            "file": "" if task.test.files is None else task.test.files,
            "subject": task.test_subjects,
            "yaw": task.test_yaw,
            **{name: result.get(name, np.nan) for name in ("psnr", "ssim")},
            **{name: result.get(f"score {n}", np.nan) for n, name in enumerate(scores)},
            "seconds": result.get("seconds", np.nan),
            "pose_pairs": training_pairs(trial.method, task) is task.pose_pairs,
            "note": str(result["note"]),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def fit_on(method: Hallucinator, task: Task) -> Hallucinator:
    """A fitted copy of `method`, trained on the pairs that it declares it needs."""
    pairs = training_pairs(method, task)
    return clone(method).fit(pairs.lr, pairs.hr, degradation=task.degradation)


def training_pairs(method: Hallucinator, task: Task) -> Pairs:
    """The task's pose pairs, for a method that declares it trains on them; or its training set."""
    return task.pose_pairs if wants_pose_pairs(method) and task.pose_pairs else task.train


def wants_pose_pairs(method: Hallucinator) -> bool:
    """Whether to train it on turned LR faces with frontal targets."""
    return getattr(method, "trains_on_pose_pairs", False)


def named(methods: Methods) -> list[tuple[str, Hallucinator]]:
    """(name, method) pairs, from a dictionary, a list or one method."""
    if isinstance(methods, Mapping):
        pairs = list(methods.items())
    else:
        several = methods if isinstance(methods, list | tuple) else [methods]
        pairs = [(getattr(one, "label", "") or type(one).__name__, one) for one in several]
    for _, method in pairs:
        if isinstance(method, type) or not hasattr(method, "get_params"):
            example = "fhlib.N2SOPR(error=...)" if hasattr(method, "prox") else "fhlib.LcR()"
            raise TypeError(f"{method!r} is not a method; pass an instance, such as {example}")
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


def _checked_scores(scores: Scores | None, trials: Sequence[Trial]) -> Scores:
    scores = {} if scores is None else scores
    if not isinstance(scores, Mapping) or not all(map(callable, scores.values())):
        raise TypeError('pass scores={"name": function}, where each takes a result and its target')
    if taken := scores.keys() & COLUMNS.union(*(trial.labels for trial in trials)):
        raise ValueError(f"the table has a column {min(taken)!r} already; rename that score")
    return dict(scores)


def _score(
    method: Hallucinator,
    scores: Scores,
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
    columns = {"psnr": psnr(result, test_hr), "ssim": ssim(result, test_hr)}
    for n, (name, score) in enumerate(scores.items()):
        pairs = zip(result.copy(), test_hr.copy(), strict=True)
        values = [np.asarray(score(*pair), dtype=float) for pair in pairs]
        if any(value.size != 1 for value in values):
            raise ValueError(f"the score {name!r} must return one number for a face")
        columns[f"score {n}"] = np.ravel(values)
    return {**columns, "seconds": np.full(len(result), seconds)}
