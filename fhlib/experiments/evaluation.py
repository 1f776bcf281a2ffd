"""Fit methods on a task and score every test face."""

import time
from collections.abc import Mapping

import pandas as pd
from sklearn.base import clone

from fhlib.experiments.task import Task
from fhlib.imaging.metrics import psnr, ssim
from fhlib.methods.base import Hallucinator


def fit_on(method: Hallucinator, task: Task) -> Hallucinator:
    """A fitted copy of `method`, trained on the pairs that it declares it needs."""
    pairs = task.train
    if method.trains_on_pose_pairs and task.pose_pairs is not None:
        pairs = task.pose_pairs
    return clone(method).fit(pairs.lr, pairs.hr, degradation=task.degradation)


def evaluate(methods: Mapping[str, Hallucinator], task: Task) -> pd.DataFrame:
    """One row per method and test face: method, subject, yaw, psnr, ssim, seconds."""
    tables = []
    for name, method in methods.items():
        model = fit_on(method, task)
        start = time.perf_counter()
        faces = model.predict(task.test_lr)
        seconds = (time.perf_counter() - start) / len(faces)
        scores = {"psnr": psnr(faces, task.test_hr), "ssim": ssim(faces, task.test_hr)}
        who = {"method": name, "subject": task.test_subjects, "yaw": task.test_yaw}
        tables.append(pd.DataFrame({**who, **scores, "seconds": seconds}))
    return pd.concat(tables, ignore_index=True)
