"""The text that quotes the measured figures: two pages of the docs, and a table in lesson 09."""

from collections.abc import Sequence

from fhlib.experiments import gao, tang
from fhlib.experiments.papers import published
from tools.results import claims
from tools.results.figures import Figures
from tools.results.tables import Tables


def verdicts(figures: Figures) -> str:
    """docs/results.md."""
    t = Tables(figures)
    return f"""\
# Results

What the two papers claim, and what we measure on ORL, the London set and Extended Yale B.
`make results` writes this page, and derives each verdict from the figures in [results/](results/).
[Tables](tables.md) has the protocols and every score.

A figure such as +0.90 [+0.61, +1.20] is a mean difference on the same faces, with its 95% interval
from resampling people. "Beats" means that the whole interval is above zero, for every rival; the
evidence names the closest. "Does not reproduce" is about these faces and our code: Gao et al. used
FERET, which we do not have, and we have neither paper's code.

## Gao et al. (2018): N2SOPR

{t.verdicts(claims.GAO, claims.GAO_UNTESTED)}

## Tang et al. (2015): SVU+HOG

Each claim is judged on smooth back-projection, the reading that gives faces like the paper's.
The printed formula leaves a grid of dots.

{t.verdicts(claims.TANG, claims.TANG_UNTESTED)}

## Controls that the papers leave out

{t.verdicts(claims.CONTROLS)}

## Our methods

Unless they say otherwise, these use every fold; see also the figures on
[untouched people](tables.md#our-methods-on-untouched-people).

{t.verdicts(claims.OURS)}

## Limits

- The intervals cover the choice of test people. They leave out the choice of training people,
  whom the folds share, and are not widened for the number of comparisons.
- The rules that turn figures into verdicts were not fixed in advance. Two favour the paper: Tang's
  32.81 dB counts as reached if a likely split of ten people would give it, and a trend fails only
  on a step that clearly goes the other way.
- Methods marked "our reading" follow sparse descriptions, and SRCNN trains for seconds, not days.
  [Departures](departures.md) lists every reading.

## Running it

```
make results EXTRAS=test,deep
make results ARGS="--sets orl --only lambda eta"
```

From cold, the experiments on all three sets take over an hour of one core. Without the extra
`deep`, the networks' rows say that they are missing. A set that is not on your machine keeps its
figures; [Data](data.md) says how to get London and Yale B. A stopped run resumes, unless fhlib has
been edited since. Notebooks 06, 08 and 11 run such experiments for you to change.
"""


def tables(figures: Figures) -> str:
    """docs/tables.md."""
    t = Tables(figures)
    gaos, tangs = published("gao-2018"), published("tang-2015")
    table_1 = [*gaos.index, gao.WITHOUT_Q, *claims.POSE_CONTROLS, "Eigentransform", "Frontalizer"]
    readings = [*tang.READINGS, *tang.VARIANT, *tang.CONTROLS]

    def others(experiment: str, shown: Sequence[str]) -> list[str]:
        return [method for method in figures.rows("orl", experiment).index if method not in shown]

    return f"""\
# Tables

The scores behind the [verdicts](results.md), which also explain the intervals.
`make results` writes this page.

## The pose task

A turned face of 20x20 pixels goes in, and the result is scored against the same person's frontal
photo of 80x80. Folds rotate the test people, four on ORL and five on London; the two sweeps use
only London's first two. Yale B has no turned faces. The paper's figures are for FERET, so compare
the gaps between rows and not the levels. A "vs" column is the gain in the first score.

### Table 1, at default settings

{t.compare("pose", "N2SOPR", table_1, paper=gaos)}

The other registered methods, none of which is meant for turned faces:

{t.compare("pose", "N2SOPR", others("pose", table_1))}

### Table 1, tuned

In each fold, each method tries at most six settings on a quarter of the training people, and keeps
the one with the best PSNR. The note gives the commonest choice. Rows without one are not tuned.

{t.compare("pose_tuned", "N2SOPR", table_1, paper=gaos)}

### Table 2: recognition

SRC identifies each result in a gallery of two frontal photos a person. The gallery is also the
training set, less the probe's own person. From 40x40, as in the paper:

{t.compare("recognition", "N2SOPR", scores=["rank1"], setting="40", paper=gaos)}

From 20x20:

{t.compare("recognition", "N2SOPR", scores=["rank1"], setting="20")}

Under that protocol a result is built from the gallery photos of the wrong people, which counts
against any method that leans on its training set. Below, from 20x20, the gallery holds only the
test fold's people, whom no method has seen. It is smaller, so chance is higher: see the mean face.

{t.compare("unseen_gallery", "N2SOPR", scores=["rank1"], setting="20")}

### The sweeps of λ and η

{t.compare("lambda", "1", heading="λ")}

{t.compare("eta", "0.0001", heading="η")}

### Ablations

{t.compare("pose_ablation", "N2SOPR")}

The frontalizer, without each of its ideas:

{t.compare("frontalizer_ablation", "Frontalizer")}

### Which norm?

The norm of the residual, with λ tuned for each, on the first fold. Patches of 3 overlap by 1, and
patches of 10 do not. LcR and the blend are tuned too. First on turned faces:

{t.compare("norms", "nuclear, patch 3", scores=["psnr"], setting="turn")}

Then on frontal faces with Q = I, under a dark band over the eyes:

{t.compare("norms", "nuclear, patch 10", scores=["psnr"], setting="band")}

And with a tenth of the pixels turned black or white:

{t.compare("norms", "nuclear, patch 3", scores=["psnr"], setting="impulses")}

### By yaw

PSNR on every photo but each person's most frontal. The yaw is model-labelled. London's probes are
all three-quarter views, so they are not split.

{t.across("yaw", "Method", "°")}

### Does the head turn?

The same results, with their PSNR against the frontal photo and against the turned one.

{t.across("head_turn", "Target")}

### Frontal inputs

The same training, but the probe is the frontal photo itself, reduced.

{t.compare("frontal_inputs", "N2SOPR")}

## The frontal task

A frontal face is blurred by a 7x7 Gaussian and reduced four times. Four folds rotate the test
people; the ablations and sweeps use only London's first two. The paper's figures are for one split
of Yale B. A row that gives a number of faces covers only the first ten of the first fold: compare
it by its "vs" column, which is on those same faces.

### Tang's table

{t.compare("frontal", "SVU+HOG", list(tangs.index), paper=tangs)}

Tuned as above, on the first fold:

{t.compare("frontal_tuned", "SVU+HOG", paper=tangs)}

### Other readings, and controls

The rows down to the detail variant are readings of the paper, except that smaller patches depart
from the 16 LR pixels that it states. All but one have smooth back-projection. The detail variant is
ours: the neighbours supply only what spline interpolation misses.

{t.compare("frontal", "SVU+HOG", readings, paper=tangs)}

### Features and back-projection

PSNR by the kind of back-projection. "Random" averages five training patches drawn blindly.

{t.across("features", "Feature")}

The error between the true HR patch and those of its five neighbours, in grey levels of 255:

{t.compare("neighbours", "pixels", scores=["rmse"], heading="Feature")}

### Patch size, overlap and noise

Sizes are in LR pixels. Patch size, at an overlap of {tang.FIXED_OVERLAP}:

{t.compare("patch_size", "16", heading="Patch size")}

Overlap, with patches of 16:

{t.compare("overlap", "13", heading="Overlap")}

PSNR without back-projection on the first fold, by the noise σ added to the LR probe (0..1 scale):

{t.across("noise", "Feature")}

### Every other method, against detail regression

With no turned faces to learn from, the frontalizer is detail regression.

{t.compare("frontal", "Detail regression", others("frontal", [*tangs.index, *readings]))}

## Our methods on untouched people

Detail regression and the frontalizer were designed on the first fold's training people, by trying
80 to 90 settings each: far more than any rival's six. Those people are tested in the other folds,
which may flatter the figures above. The first fold's test people played no part in any choice.
The residual network trains for minutes, and runs on this fold alone.

{t.compare("pose_first_fold", "Frontalizer")}

{t.compare("frontal_first_fold", "Detail regression")}
"""


def london_ablation(figures: Figures) -> str:
    """The cell of lesson 09 with this tag."""
    alone = figures.rows("london", "pose_first_fold").loc["Frontalizer"]
    return (
        f"{Tables(figures).compare('frontalizer_ablation', 'Frontalizer')}\n\n"
        f"The clean fold alone gives {alone.psnr:.2f} dB and {alone.ssim:.3f}."
    )


PAGES = {"results.md": verdicts, "tables.md": tables}
