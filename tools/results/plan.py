"""Which methods run on which faces. Folds are spent where a verdict rests on them."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

import fhlib
from fhlib.experiments import gao, tang
from fhlib.experiments.papers import methods_named
from fhlib.experiments.protocols import recipe_for

POSE_SETS, ALL_SETS = ("orl", "london"), ("orl", "london", "yaleb")
#: On the frontal task, these run only on the first faces of the first fold.
SLOW_OR_BESIDE_THE_POINT = ("sr", "ssr", "srcnn", "tlcr", "n2sopr", "frontalizer")
#: The network trains for minutes, so it runs on the first frontal fold alone.
ALL_BUT_THE_NETWORK = [name for name in fhlib.METHODS if name != "residual-net"]
STALL = r"ADMM .*"
FEW_FACES = 10
FRONTAL_BASELINES = ("SVU+HOG", "Detail variant", "Detail regression")


class Experiment(NamedTuple):
    run: Callable[[fhlib.FaceSet], pd.DataFrame]
    #: The rows that every other is compared with, face by face.
    baselines: tuple[str, ...]
    sets: tuple[str, ...]


def pose(faces: fhlib.FaceSet) -> pd.DataFrame:
    methods = gao.line_up(*gao.RIVALS) | methods_named("frontalizer", "eigentransform")
    if faces.name == "orl":
        methods |= methods_named(*ALL_BUT_THE_NETWORK)
    return gao.comparison(faces, methods)


def pose_tuned(faces: fhlib.FaceSet) -> pd.DataFrame:
    methods = methods_named(*gao.RIVALS, "n2sopr", *gao.CONTROLS, "eigentransform")
    untuned = {gao.WITHOUT_Q: fhlib.N2SOPR(side="none"), **methods_named("frontalizer")}
    tables = gao.comparison(faces, methods, tuned=True), gao.comparison(faces, untuned)
    return settings_as_notes(pd.concat(tables, ignore_index=True))


def with_frontalizer(experiment: Callable[..., pd.DataFrame]) -> Callable[..., pd.DataFrame]:
    return lambda faces: experiment(faces, gao.line_up("lcr") | methods_named("frontalizer"))


def head_turn(faces: fhlib.FaceSet) -> pd.DataFrame:
    table = gao.head_turn(faces, methods_named("lcr", "n2sopr", "frontalizer"))
    return table.assign(method=table["target"], target=table["method"])


def recognition(faces: fhlib.FaceSet) -> pd.DataFrame:
    methods = methods_named(*gao.RIVALS, "n2sopr", *gao.CONTROLS, "frontalizer")
    at_40 = gao.recognition(faces, methods, sizes=(40,))
    del methods[fhlib.SRCNN.label]  # it would train again in every fold
    return pd.concat([at_40, gao.recognition(faces, methods, sizes=(20,))], ignore_index=True)


def unseen_gallery(faces: fhlib.FaceSet) -> pd.DataFrame:
    methods = methods_named("lcr", "n2sopr", "bicubic", "mean-face", "frontalizer")
    n_folds = recipe_for(faces).n_folds
    return fhlib.recognise(
        methods, faces, sizes=[20], n_folds=n_folds, probes=2, unseen_gallery=True
    )


def frontal(faces: fhlib.FaceSet) -> pd.DataFrame:
    methods = methods_named(*ALL_BUT_THE_NETWORK) | tang.READINGS | tang.VARIANT | tang.CONTROLS
    slow = list(methods_named(*SLOW_OR_BESIDE_THE_POINT))
    if faces.name == "london":  # 102 large faces
        slow += [*methods_named("asds", "slps"), *(name for name in methods if "HR pixels" in name)]
    first = fhlib.frontal_task(faces)
    few = replace(first, test=first.test[:FEW_FACES])
    briefly = fhlib.evaluate({name: methods.pop(name) for name in slow}, few)
    return pd.concat([tang.comparison(faces, methods), briefly], ignore_index=True)


def frontal_tuned(faces: fhlib.FaceSet) -> pd.DataFrame:
    slow = ("asds", "slps") if faces.name == "yaleb" else ()
    methods = methods_named("ne", *slow, "svu-hog") | tang.VARIANT
    methods["Spline, back-projected"] = tang.CONTROLS["Spline, back-projected"]
    return settings_as_notes(tang.comparison(faces, methods, tuned=True, n_folds=1))


def pose_first_fold(faces: fhlib.FaceSet) -> pd.DataFrame:
    methods = methods_named("frontalizer", "n2sopr", *gao.CONTROLS)
    return gao.comparison(faces, methods, n_folds=1)


def frontalizer_ablation(faces: fhlib.FaceSet) -> pd.DataFrame:
    """Lesson 09's table."""
    ideas = {
        "no mirroring": "mirror",
        "no shape": "shape",
        "no rows": "rows",
        "one region": "local",
        "equal weights w": "robust",
        "always turn": "keep_frontal",
    }
    left_out = {"Frontalizer": [], **{name: [idea] for name, idea in ideas.items()}}
    left_out["none of the six"] = list(ideas.values())
    methods = {n: fhlib.Frontalizer(**dict.fromkeys(off, False)) for n, off in left_out.items()}
    return gao.comparison(faces, methods).assign(note="")  # all train on pose pairs


def norms(faces: fhlib.FaceSet) -> pd.DataFrame:
    """The first fold, whose test people had no say in the patch sizes."""
    table = gao.norms(faces, n_folds=1)
    return table.assign(
        note=(
            table["setting"] + "; " + table["note"].str.replace(STALL, "stalls", regex=True)
        ).str.strip("; ")
    )


def frontal_first_fold(faces: fhlib.FaceSet) -> pd.DataFrame:
    methods = methods_named("residual-net", "detail-regression", "tlcr-rl", "svu-hog")
    if faces.name != "london":  # detail regression's patches are dense, so let the rival's be
        methods["TLcR-RL, overlap 2"] = fhlib.TLcRRL(overlap=2)
    return tang.comparison(faces, methods, n_folds=1)


def back_projection(faces: fhlib.FaceSet) -> pd.DataFrame:
    table = briefer_on_london(tang.ablation)(faces)
    return table.assign(method=table["back_projection"], back_projection=table["method"])


def briefer_on_london(experiment: Callable[..., pd.DataFrame]) -> Callable[..., pd.DataFrame]:
    """Two of London's folds hold as many people as all of another set's."""
    return lambda faces: experiment(faces, n_folds=2 if faces.name == "london" else None)


def settings_as_notes(table: pd.DataFrame) -> pd.DataFrame:
    """Note each method's most frequent choice, and in how many folds it won."""
    for _, rows in table[table["setting"].fillna("") != ""].groupby("method"):
        wins = rows.groupby("setting")["task"].nunique()
        share = "" if wins.sum() == 1 else f" ({wins.max()} of {wins.sum()} folds)"
        table.loc[rows.index, "note"] = wins.idxmax() + share
    return table


def by_value(experiment: Callable[..., pd.DataFrame]) -> Callable[..., pd.DataFrame]:
    """Name a sweep's rows by the value swept, so that values can be compared with each other."""

    def run(faces: fhlib.FaceSet) -> pd.DataFrame:
        table = briefer_on_london(experiment)(faces)
        (parameter,) = table.attrs.pop("by")
        return table.assign(method=table[parameter].map("{:g}".format))

    return run


EXPERIMENTS = {
    "pose": Experiment(pose, ("N2SOPR", "Frontalizer"), POSE_SETS),
    "pose_tuned": Experiment(pose_tuned, ("N2SOPR", "Frontalizer"), POSE_SETS),
    "lambda": Experiment(by_value(gao.lambda_sweep), ("1",), POSE_SETS),
    "eta": Experiment(by_value(gao.eta_sweep), ("0.0001",), POSE_SETS),
    "pose_ablation": Experiment(gao.ablation, ("N2SOPR",), POSE_SETS),
    "norms": Experiment(norms, ("nuclear, patch 3", "nuclear, patch 10"), POSE_SETS),
    "frontalizer_ablation": Experiment(frontalizer_ablation, ("Frontalizer",), ("london",)),
    "yaw": Experiment(with_frontalizer(gao.by_yaw), ("N2SOPR",), ("orl",)),
    "frontal_inputs": Experiment(with_frontalizer(gao.frontal_inputs), ("N2SOPR",), POSE_SETS),
    "head_turn": Experiment(head_turn, ("turned",), POSE_SETS),
    "recognition": Experiment(recognition, ("N2SOPR",), POSE_SETS),
    "unseen_gallery": Experiment(unseen_gallery, ("N2SOPR",), POSE_SETS),
    "cost": Experiment(gao.cost, (), ("orl",)),
    "frontal": Experiment(frontal, FRONTAL_BASELINES, ALL_SETS),
    "frontal_tuned": Experiment(frontal_tuned, ("SVU+HOG",), ALL_SETS),
    "features": Experiment(briefer_on_london(tang.ablation), ("coupled",), ALL_SETS),
    "back_projection": Experiment(back_projection, ("none",), ALL_SETS),
    "neighbours": Experiment(briefer_on_london(tang.neighbour_error), ("pixels",), ALL_SETS),
    "patch_size": Experiment(
        by_value(tang.patch_sweep), tuple(map(str, tang.PATCH_SIZES)), ALL_SETS
    ),
    "overlap": Experiment(by_value(tang.overlap_sweep), tuple(map(str, tang.OVERLAPS)), ALL_SETS),
    "noise": Experiment(lambda faces: tang.noise_sweep(faces, n_folds=1), ("coupled",), ALL_SETS),
    "pose_first_fold": Experiment(pose_first_fold, ("Frontalizer",), POSE_SETS),
    "frontal_first_fold": Experiment(frontal_first_fold, ("Detail regression",), ALL_SETS),
}


def measure(name: str, faces: fhlib.FaceSet) -> pd.DataFrame:
    """One experiment's summaries: alone (an empty baseline), then against each baseline."""
    experiment = EXPERIMENTS[name]
    table, parts = experiment.run(faces), []
    for baseline in ("", *experiment.baselines):
        summary = fhlib.summarise(table, baseline or None)
        split = summary.index.nlevels > 1
        labels = {
            "experiment": name,
            "method": summary.index.get_level_values(0),
            "setting": summary.index.get_level_values(1).astype(str) if split else "",
            "baseline": baseline,
        }
        # Times depend on the machine and its load; only the cost experiment is about them.
        summary = summary.drop(columns=[] if name == "cost" else "seconds", errors="ignore")
        parts.append(pd.concat([pd.DataFrame(labels), summary.reset_index(drop=True)], axis=1))
    return pd.concat(parts, ignore_index=True).round(5)
