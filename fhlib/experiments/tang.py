"""The experiments of Tang et al. (2015), one call each, on any set of frontal faces.

Each returns a row per method and face, for `summarise`. Where `methods` is None, the paper's run,
with the controls. `n_folds=1` runs the first fold only, which is a split like the paper's.
"""

import numpy as np
import pandas as pd

from fhlib.datasets.faceset import FaceSet
from fhlib.experiments.evaluation import Methods, evaluate, fit_on
from fhlib.experiments.papers import first_folds, methods_named
from fhlib.experiments.protocols import frontal_task
from fhlib.experiments.sweeps import evaluate_tuned, sweep
from fhlib.methods.back_projection import BackProjected
from fhlib.methods.controls import Bicubic
from fhlib.methods.svu_hog import SVUHOG
from fhlib.methods.svu_hog_variants import FEATURES

RIVALS = ("ne", "asds", "slps")
PRINTED = "Back-projection as printed"
#: Ways to read the paper. Those with smaller patches depart from it, to give it every chance.
READINGS = {
    "SVU+HOG": SVUHOG(),
    PRINTED: SVUHOG(back_projection=True),
    "Intensities in 0..255": SVUHOG(hog_weight=1 / 255),
    "Means removed": SVUHOG(remove_mean=True),
    "Means removed, HOG weight 5": SVUHOG(remove_mean=True, hog_weight=5.0),
    "Patches of 8": SVUHOG(patch_size=8),
    "Patches of 16 HR pixels": SVUHOG(patch_size=4),
}
VARIANT = {"Detail variant": SVUHOG(detail=True)}
CONTROLS = {
    "Random neighbours": SVUHOG(features="random"),
    "Detail of random neighbours": SVUHOG(features="random", detail=True),
    "Bicubic": Bicubic(),
    "Bicubic, back-projected": BackProjected(Bicubic()),
    "Spline": Bicubic(spline=True),
    "Spline, back-projected": BackProjected(Bicubic(spline=True)),
}
PATCH_SIZES, FIXED_OVERLAP = (4, 8, 12, 16, 20), 3
OVERLAPS = (0, 4, 8, 13, 14)
NOISE = (0.0, 0.02, 0.05, 0.1)


def line_up(*rivals: str) -> dict:
    """Some rivals by their registered names, then SVU+HOG, our variant of it and the controls."""
    return methods_named(*rivals, "svu-hog") | VARIANT | CONTROLS


def comparison(
    faces: FaceSet,
    methods: Methods | None = None,
    *,
    tuned: bool = False,
    n_folds: int | None = None,
) -> pd.DataFrame:
    """The paper's table (PSNR) and its Fig. 5 (SSIM). `tuned` tunes in each fold."""
    run = evaluate_tuned if tuned else evaluate
    return run(methods or line_up(*RIVALS), first_folds(frontal_task, faces, n_folds))


def readings(faces: FaceSet, *, n_folds: int | None = None) -> pd.DataFrame:
    """Each reading of the paper, our variant and the controls."""
    return comparison(faces, READINGS | VARIANT | CONTROLS, n_folds=n_folds)


def ablation(faces: FaceSet, *, n_folds: int | None = None) -> pd.DataFrame:
    """Each feature (as the method), with no back-projection, the printed, and the smooth one."""
    kinds = {
        "none": SVUHOG(back_projection=False),
        "as written": SVUHOG(back_projection=True),
        "smooth": SVUHOG(),
    }
    table = sweep(kinds, first_folds(frontal_task, faces, n_folds), {"features": FEATURES})
    table = table.rename(columns={"method": "back_projection", "features": "method"})
    table.attrs["by"] = ["back_projection"]
    return table


def neighbour_error(faces: FaceSet, *, n_folds: int | None = None) -> pd.DataFrame:
    """Fig. 3, for every patch: the RMSE between its true HR patch and those of its neighbours.

    The column rmse is a face's mean over patches and neighbours, in grey levels of 255.
    """
    rows = []
    for task in first_folds(frontal_task, faces, n_folds):
        for features in ("pixels", "svu", "coupled"):
            model = fit_on(SVUHOG(features), task)
            assert isinstance(model, SVUHOG)
            for face, (lr, hr) in enumerate(zip(task.test_lr, task.test_hr, strict=True)):
                _, found = model.training_patches(model.embed(lr).neighbours)
                truth = model.grid_.scaled(model.scale_).cut(hr)[:, :, None]
                rmse = 255 * np.sqrt(np.mean((found - truth) ** 2, axis=(-2, -1))).mean()
                rows.append((features, task.name, face, task.test_subjects[face], rmse))
    return pd.DataFrame(rows, columns=["method", "task", "face", "subject", "rmse"])


def patch_sweep(faces: FaceSet, *, n_folds: int | None = None) -> pd.DataFrame:
    """Section 3 says that PSNR falls as patches grow, with the overlap fixed."""
    tasks = first_folds(frontal_task, faces, n_folds)
    sizes = [size for size in PATCH_SIZES if size <= min(tasks[0].test_lr.shape[1:])]
    return sweep(SVUHOG(overlap=FIXED_OVERLAP), tasks, {"patch_size": sizes})


def overlap_sweep(faces: FaceSet, *, n_folds: int | None = None) -> pd.DataFrame:
    """Section 3 says that PSNR rises with the overlap, with the patch size fixed."""
    tasks = first_folds(frontal_task, faces, n_folds)
    size = min(SVUHOG().patch_size, *tasks[0].test_lr.shape[1:])
    overlaps = [overlap for overlap in OVERLAPS if overlap < size]
    return sweep(SVUHOG(patch_size=size), tasks, {"overlap": overlaps})


def noise_sweep(faces: FaceSet, *, n_folds: int | None = None) -> pd.DataFrame:
    """Section 2.2 says that HOG resists noise. Back-projection, which restores it, is off."""
    chosen = ("coupled", "svu", "hog", "pixels", "gradients")
    methods = {features: SVUHOG(features, back_projection=False) for features in chosen}
    return sweep(methods, first_folds(frontal_task, faces, n_folds), noise=NOISE)
