"""docs/results.md, from the measured figures."""

from collections.abc import Iterable, Sequence

import pandas as pd

from fhlib.experiments import gao, tang
from fhlib.experiments.papers import published
from tools.results import claims
from tools.results.figures import SETS, Figures, markdown, number, signed

HEADINGS = {"psnr": "PSNR", "ssim": "SSIM", "rank1": "rank-1 %", "rmse": "RMSE"}


class Tables:
    """The page's tables. Each ends with the faces that it covers."""

    def __init__(self, figures: Figures) -> None:
        self.figures = figures

    def verdicts(
        self, chosen: Iterable[claims.Claim], untested: Iterable[tuple[str, str]] | None = None
    ) -> str:
        """A paper's claims have `untested` ones too; our own statements are just true or not."""
        words = ("Yes", "No") if untested is None else ("Reproduces", "Does not reproduce")
        rows = [claim.row(self.figures, *words) for claim in chosen]
        rows += [[text, "**Cannot be tested here**", why] for text, why in untested or ()]
        return markdown(["Claim", "Verdict", "Evidence"], rows)

    def compare(
        self,
        experiment: str,
        baseline: str,
        methods: Sequence[str] | None = None,
        *,
        scores: Sequence[str] = ("psnr", "ssim"),
        setting: str = "",
        paper: pd.DataFrame | None = None,
        heading: str = "Method",
    ) -> str:
        """A row per method: each set's scores, and the first score's gain over the baseline."""
        names = self.figures.sets(experiment)
        found = {name: self.figures.rows(name, experiment, setting) for name in names}
        methods = methods or list(dict.fromkeys(m for rows in found.values() for m in rows.index))
        found = {name: rows for name, rows in found.items() if rows.index.isin(methods).any()}
        header = [heading] + ["Paper"] * (paper is not None)
        for name in found:
            header += [f"{SETS[name]} {' / '.join(HEADINGS[s] for s in scores)}", f"vs {baseline}"]
        body, notes = [], {}
        for method in methods:
            cells = [method]
            if paper is not None:
                cells.append(_scores(paper.loc[method], scores) if method in paper.index else "")
            for name, rows in found.items():
                if method not in rows.index:
                    cells += ["not run", ""]
                    continue
                row = rows.loc[method]
                gain = self.figures.lead(name, experiment, method, baseline, scores[0], setting)
                fewer = f" ({row.faces} faces)" if row.faces < rows["faces"].max() else ""
                cells += [_scores(row, scores) + fewer]
                cells += ["" if method == baseline else signed(gain, scores[0])]
                if row.note:
                    notes.setdefault(method, {}).setdefault(row.note, []).append(SETS[name])
            body.append(cells)
        if notes:
            header.append("Note")
            for cells in body:
                cells.append(_note(notes.get(cells[0], {})))
        return f"{markdown(header, body)}\n\n{_coverage(found)}"

    def across(self, experiment: str, heading: str, unit: str = "") -> str:
        """PSNR, with a row per set and method and a column per setting."""
        body, header, found = [], [], {}
        for name in self.figures.sets(experiment):
            header = self.figures.settings(name, experiment)
            columns = [self.figures.rows(name, experiment, setting) for setting in header]
            for method in columns[0].index:
                body.append(
                    [SETS[name], method, *(number(c.psnr[method], "psnr") for c in columns)]
                )
            if len({rows["faces"].max() for rows in columns}) == 1:
                found[name] = columns[0]
            else:
                counts = (f"{rows.faces.max()}, {rows.subjects.max()}" for rows in columns)
                body.append([SETS[name], "*faces, people*", *counts])
        table = markdown(["Set", heading, *(setting + unit for setting in header)], body)
        return f"{table}\n\n{_coverage(found)}" if found else table


def _scores(row: pd.Series, scores: Sequence[str]) -> str:
    return " / ".join(number(row[score], score) for score in scores if score in row)


def _note(sets_by_note: dict[str, list[str]]) -> str:
    if len(sets_by_note) == 1:
        return next(iter(sets_by_note))
    return "<br>".join(f"{', '.join(sets)}: {note}" for note, sets in sets_by_note.items())


def _coverage(found: dict[str, pd.DataFrame]) -> str:
    parts = [
        f"{SETS[name]}, {rows.faces.max()} faces of {rows.subjects.max()} people"
        for name, rows in found.items()
    ]
    return f"*Tested on: {'; '.join(parts)}.*"


def page(figures: Figures) -> str:
    """The whole page."""
    t = Tables(figures)
    gaos, tangs = published("gao-2018"), published("tang-2015")
    table_1 = [*gaos.index, gao.WITHOUT_Q, *claims.POSE_CONTROLS, "Eigentransform", "Frontalizer"]
    readings = [*tang.READINGS, *tang.VARIANT, *tang.CONTROLS]

    def others(experiment: str, shown: Sequence[str]) -> list[str]:
        return [method for method in figures.rows("orl", experiment).index if method not in shown]

    return f"""\
# Results

What the two papers claim, and what we measure on ORL, the London set and Extended Yale B.
`make results` writes this page, and derives each verdict from the figures in [results/](results/).

A figure such as +0.90 [+0.61, +1.20] is a mean difference on the same faces, with its 95% interval
from resampling people. "Beats" means that the whole interval is above zero, for every rival; the
evidence names the closest. "Does not reproduce" is about these faces and our code: Gao et al. used
FERET, which we do not have, and we have neither paper's code.

## Verdicts

### Gao et al. (2018): N2SOPR

{t.verdicts(claims.GAO, claims.GAO_UNTESTED)}

### Tang et al. (2015): SVU+HOG

{t.verdicts(claims.TANG, claims.TANG_UNTESTED)}

### Controls that the papers leave out

{t.verdicts(claims.CONTROLS)}

### Our two methods

These use every fold; see also the figures on [untouched people](#our-methods-on-untouched-people).

{t.verdicts(claims.OURS)}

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

The first row is the method as written; those down to the detail variant are other readings of its
text, except that smaller patches depart from the 16 LR pixels that it states.
Smooth back-projection spreads the residual by bicubic interpolation, and not by the
transposed degradation that the paper's formula has. The detail variant is ours: the neighbours
supply only what spline interpolation misses.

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

Our two methods were designed on the first fold's training people, by trying 80 to 90 settings
each: far more than any rival's six. Those people are tested in the other folds, which may flatter
the figures above. The first fold's test people played no part in any choice:

{t.compare("pose_first_fold", "Frontalizer")}

{t.compare("frontal_first_fold", "Detail regression")}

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

From cold, the experiments on all three sets add up to about 45 core-minutes (AMD EPYC).
Without the extra `deep`, SRCNN's rows say that they are missing. A set that is not on your machine
keeps its figures; [Data](data.md) says how to get London and Yale B. A stopped run resumes, and
after an edit only the methods that it touches run again. Notebooks 06 and 08 run these experiments
on any face set.
"""
