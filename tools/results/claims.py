"""Each claim as a test on the figures. No verdict is written by hand but "cannot be tested"."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fhlib.experiments import gao, tang
from fhlib.experiments.papers import methods_named, published
from tools.results.figures import SETS, Figures, signed

TANG_TESTED = 10
UNITS = {"psnr": " dB", "ssim": " SSIM", "rank1": " points"}

#: Given the figures and a set's name: whether the claim holds there, and the evidence.
Test = Callable[[Figures, str, str], tuple[bool, str]]


class Claim(NamedTuple):
    text: str
    experiment: str
    test: Test
    sets: tuple[str, ...] = tuple(SETS)

    def row(self, figures: Figures, yes: str, no: str) -> list[str]:
        """The claim, its verdict and the evidence."""
        names = [name for name in figures.sets(self.experiment) if name in self.sets]
        found = {SETS[name]: self.test(figures, name, self.experiment) for name in names}
        holds = [name for name in found if found[name][0]]
        verdict = yes if len(holds) == len(found) else no
        if 0 < len(holds) < len(found):
            verdict = f"{yes} on {' and '.join(holds)} only"
        evidence = "<br>".join(f"{name}: {text}" for name, (_, text) in found.items())
        return [self.text, f"**{verdict}**" if found else "Not measured", evidence]


def beats(
    method: str,
    rivals: Iterable[str] | None,
    score: str = "psnr",
    setting: str = "",
    by: float = 0.0,
) -> Test:
    """The lead over every rival (None: every other row) is `by` or more, and clear of zero."""
    chosen = None if rivals is None else list(rivals)

    def test(figures: Figures, name: str, experiment: str) -> tuple[bool, str]:
        present = figures.rows(name, experiment, setting)[score].dropna().index.drop(method)
        others = [other for other in present if chosen is None or other in chosen]
        leads = {o: figures.lead(name, experiment, method, o, score, setting) for o in others}
        failed = [other for other, lead in leads.items() if not (lead.low > 0 and lead.mean >= by)]
        closest = min(failed or leads, key=lambda other: leads[other].mean)
        against = f" against {closest}" if len(leads) > 1 else ""
        return not failed, signed(leads[closest], score) + UNITS[score] + against

    return test


def beats_other_norms(patch: int, error: str) -> Test:
    """The nuclear norm leads both others, each with its own tuned lambda."""
    others = [f"{norm}, patch {patch}" for norm in ("frobenius", "l1")]
    return beats(f"nuclear, patch {patch}", others, setting=error)


def peaks_at(value: str) -> Test:
    """The best PSNR is at this value, and clearly above that at both ends of the sweep."""

    def test(figures: Figures, name: str, experiment: str) -> tuple[bool, str]:
        psnr = figures.rows(name, experiment)["psnr"]
        clear = beats(value, psnr.index[[0, -1]])(figures, name, experiment)[0]
        spread = psnr.max() - psnr.min()
        evidence = f"best at {psnr.idxmax()}; the whole sweep spans {spread:.3f} dB"
        return clear and psnr.idxmax() == value, evidence

    return test


def trend(*, rising: bool) -> Test:
    """One end of the sweep is clearly above the other, and no step clearly goes the other way."""

    def test(figures: Figures, name: str, experiment: str) -> tuple[bool, str]:
        psnr = figures.rows(name, experiment)["psnr"]
        values = list(psnr.index[:: 1 if rising else -1])
        steps = (figures.lead(name, experiment, b, a) for a, b in pairwise(values))
        wrong = sum(step.high < 0 for step in steps)
        whole = figures.lead(name, experiment, values[-1], values[0])
        ends = ", ".join(f"{psnr.iloc[end]:.2f} dB at {psnr.index[end]}" for end in (0, -1))
        return whole.low > 0 and not wrong, ends + f"; steps the other way: {wrong}" * bool(wrong)

    return test


def reaches_tangs_figure(method: str) -> Test:
    """This row could give the paper's PSNR on ten of the same people.

    The mean of k people out of n varies by s^2 (1/k - 1/n), and our interval is that of s^2 / n.
    """

    def test(figures: Figures, name: str, experiment: str) -> tuple[bool, str]:
        row = figures.rows(name, experiment).loc[method]
        margin = (row.psnr_high - row.psnr_low) / 2 * np.sqrt(row.subjects / TANG_TESTED - 1)
        evidence = (
            f"{row.psnr:.2f} dB on all {row.subjects} people; 95% of splits of ten, "
            f"as in the paper, give about {row.psnr - margin:.1f} to {row.psnr + margin:.1f}"
        )
        return row.psnr + margin >= published("tang-2015")["psnr"]["SVU+HOG"], evidence

    return test


def cubic(figures: Figures, name: str, experiment: str) -> tuple[bool, str]:
    sizes = figures.settings(name, experiment)
    seconds = [figures.rows(name, experiment, size)["seconds"]["N2SOPR"] for size in sizes]
    power = np.polyfit(np.log(np.array(sizes, float)), np.log(seconds), 1)[0]
    growth = f"time grows as N^{power:.1f} from N = {sizes[0]} to {sizes[-1]}"
    return power > 2.5, f"{growth}, since Woodbury's identity avoids the N x N solve"


def nearer_neighbours(figures: Figures, name: str, experiment: str) -> tuple[bool, str]:
    rmse = figures.rows(name, experiment)["rmse"]
    excess = figures.lead(name, experiment, "svu", "pixels", "rmse")
    return excess.high < 0, f"RMSE {rmse['svu']:.1f} grey levels, against {rmse['pixels']:.1f}"


def hog_resists_noise(figures: Figures, name: str, experiment: str) -> tuple[bool, str]:
    clean, *_, noisy = figures.settings(name, experiment)
    before, after = (figures.rows(name, experiment, level)["psnr"] for level in (clean, noisy))
    loss = before - after
    evidence = ", ".join(
        f"{feature} {loss[feature]:.2f}" for feature in ("hog", "svu", "gradients")
    )
    return loss["hog"] < min(loss["svu"], loss["gradients"]), f"dB lost at σ = {noisy}: {evidence}"


def frontalizer_level(figures: Figures, name: str, experiment: str) -> tuple[bool, str]:
    row = figures.rows(name, experiment).loc["Frontalizer"]
    evidence = f"{row.psnr:.2f} [{row.psnr_low:.2f}, {row.psnr_high:.2f}] dB, SSIM {row.ssim:.3f}"
    return row.psnr >= 22.5 and row.ssim >= 0.76, evidence


def twice_the_rate(figures: Figures, name: str, experiment: str) -> tuple[bool, str]:
    rate = figures.rows(name, experiment, "20")["rank1"]
    lead = figures.lead(name, experiment, "Frontalizer", "N2SOPR", "rank1", "20")
    rates = f"{rate['Frontalizer']:.1f}% against {rate['N2SOPR']:.1f}%"
    holds = rate["Frontalizer"] >= 2 * rate["N2SOPR"] and lead.low > 0
    return holds, f"{rates}, {signed(lead, 'rank1')} points"


GAO_RIVALS, TANG_RIVALS = methods_named(*gao.RIVALS), methods_named(*tang.RIVALS)
POSE_CONTROLS = methods_named(*gao.CONTROLS)
YALE_B, LONDON = ("yaleb",), ("london",)

# fmt: off
GAO = [
    Claim("N2SOPR has a better PSNR than its five rivals, each at its default settings",
          "pose", beats("N2SOPR", GAO_RIVALS)),
    Claim("… and with all of them tuned, as the paper says they were (Table 1)",
          "pose_tuned", beats("N2SOPR", GAO_RIVALS)),
    Claim("… and a better SSIM (Table 1)", "pose_tuned", beats("N2SOPR", GAO_RIVALS, "ssim")),
    Claim("It has the best recognition rate from 40x40 (Table 2)",
          "recognition", beats("N2SOPR", GAO_RIVALS, "rank1", "40")),
    Claim("Its results are frontal: nearer the frontal photo than the turned one (Fig. 7)",
          "head_turn", beats("frontal", ["turned"], setting="N2SOPR")),
    Claim("PSNR peaks at λ = 1 (Fig. 3)", "lambda", peaks_at("1")),
    Claim("PSNR peaks at η = 0.0001 (Fig. 5)", "eta", peaks_at("0.0001")),
    Claim("The orthogonal matrix Q helps", "pose_ablation", beats("N2SOPR", [gao.WITHOUT_Q])),
    Claim("The low-rank term helps", "pose_ablation", beats("N2SOPR", ["No low-rank term"])),
    Claim("The locality term helps, by 0.01 dB or more",
          "pose_ablation", beats("N2SOPR", ["No locality term"], by=0.01)),
    Claim("The nuclear norm suits the residual (eq. 8): it beats Frobenius and ℓ1 on turned faces",
          "norms", beats_other_norms(3, "turn")),
    Claim("… and under a dark band, with patches larger than the band",
          "norms", beats_other_norms(10, "band")),
    Claim("It needs time cubic in the number N of training faces (section 3.4)", "cost", cubic),
]
TANG = [
    Claim("SVU+HOG reaches 32.81 dB (but see the controls)",
          "frontal", reaches_tangs_figure("SVU+HOG"), YALE_B),
    Claim("… with back-projection as printed",
          "frontal", reaches_tangs_figure(tang.PRINTED), YALE_B),
    Claim("It has a better PSNR than NE, ASDS and SLPS", "frontal", beats("SVU+HOG", TANG_RIVALS)),
    Claim("… with all of them tuned, on one fold",
          "frontal_tuned", beats("SVU+HOG", TANG_RIVALS), YALE_B),
    Claim("It has a better SSIM (Fig. 5)", "frontal", beats("SVU+HOG", TANG_RIVALS, "ssim")),
    Claim("Singular values find truer HR neighbours than pixels do (Fig. 3)",
          "neighbours", nearer_neighbours),
    Claim("The coupled feature beats each of its halves",
          "features", beats("coupled", ["svu", "hog"], setting="smooth")),
    Claim("… with back-projection as printed",
          "features", beats("coupled", ["svu", "hog"], setting="as written")),
    Claim("It beats pixels and gradients",
          "features", beats("coupled", ["pixels", "gradients"], setting="smooth")),
    Claim("HOG suffers less from noise than singular values and gradients",
          "noise", hog_resists_noise),
    Claim("Back-projection helps",
          "back_projection", beats("smooth", ["none"], setting="coupled")),
    Claim("PSNR rises with the overlap", "overlap", trend(rising=True)),
    Claim("PSNR falls as patches grow", "patch_size", trend(rising=False)),
]
CONTROLS = [
    Claim("N2SOPR beats bicubic, the mean face and their even blend",
          "pose", beats("N2SOPR", POSE_CONTROLS)),
    Claim("N2SOPR beats bicubic on a frontal input",
          "frontal_inputs", beats("N2SOPR", ["Bicubic"])),
    Claim("SVU+HOG beats bicubic", "frontal", beats("SVU+HOG", ["Bicubic"])),
    Claim("… or a back-projected spline", "frontal", beats("SVU+HOG", ["Spline, back-projected"])),
    Claim("… or the same method with random neighbours",
          "frontal", beats("SVU+HOG", ["Random neighbours"])),
    Claim("Our detail variant of SVU+HOG beats the detail of random neighbours",
          "frontal", beats("Detail variant", ["Detail of random neighbours"])),
]
OURS = [
    Claim("The frontalizer reaches 22.5 dB and SSIM 0.76", "pose", frontalizer_level, LONDON),
    Claim("It beats N2SOPR", "pose", beats("Frontalizer", ["N2SOPR"])),
    Claim("It beats the mean face", "pose", beats("Frontalizer", ["Mean face"])),
    Claim("It beats every other method and control in its table",
          "pose", beats("Frontalizer", None)),
    Claim("… and those that were tuned", "pose_tuned", beats("Frontalizer", None)),
    Claim("Its results are nearer the frontal photo than the turned one",
          "head_turn", beats("frontal", ["turned"], setting="Frontalizer")),
    Claim("It beats N2SOPR on a frontal input", "frontal_inputs", beats("Frontalizer", ["N2SOPR"])),
    Claim("It doubles N2SOPR's recognition rate from 20x20, under Gao's protocol",
          "recognition", twice_the_rate, LONDON),
    Claim("… and with a gallery of unseen people", "unseen_gallery", twice_the_rate, LONDON),
    Claim("Detail regression is 2 dB above every reading of SVU+HOG, and our variant",
          "frontal", beats("Detail regression", [*tang.READINGS, *tang.VARIANT], by=2.0), YALE_B),
    Claim("It is 0.3 dB above TLcR-RL", "frontal", beats("Detail regression", ["TLcR-RL"], by=0.3)),
    Claim("It is not the best that these faces allow: the residual network beats it (first fold)",
          "frontal_first_fold", beats("Residual network", ["Detail regression"])),
    Claim("… by 0.3 dB or more",
          "frontal_first_fold", beats("Residual network", ["Detail regression"], by=0.3)),
]
# fmt: on
GAO_UNTESTED = [
    ("The figures themselves: 20.73 dB and 32.5% on FERET", "FERET needs an agreement with NIST"),
]
TANG_UNTESTED = [
    ("Results on a real photograph look good (Fig. 6)", "there is no HR original to score against"),
]
