"""Extra scores and damage, from the experiment to the printed table."""

import shutil
import subprocess

import numpy as np
import pytest

import fhlib
from fhlib.damage import Band, Impulses
from fhlib.explore.result_plots import report

METHODS = {"l1": fhlib.Bicubic(), "50%_λ & $x$": fhlib.MeanFace()}


def worst_pixel(result, target):
    return np.abs(result - target).max()


@pytest.fixture
def table(tiny):
    damage = {"clean": None, "band": Band(0.5, 1)}
    return fhlib.sweep(METHODS, tiny, damage=damage, scores={"worst": worst_pixel})


def test_a_users_score_and_damage_reach_the_summary(table, tiny):
    faces = tiny.degradation.enlarge(tiny.with_damage(Band(0.5, 1)).test_lr).clip(0, 1)
    expected = np.mean(list(map(worst_pixel, faces, tiny.test_hr)))
    summary = fhlib.summarise(table, baseline="l1")
    assert summary.loc[("l1", "band"), "worst"] == pytest.approx(expected)
    assert "worst_gain_low" in summary and "worst" in report(table)


def test_clashing_names_and_odd_scores_are_refused(tiny):
    with pytest.raises(ValueError, match="a column 'psnr' already"):
        fhlib.evaluate(METHODS, tiny, scores={"psnr": worst_pixel})
    with pytest.raises(ValueError, match="'map' must return one number"):
        fhlib.evaluate(METHODS, tiny, scores={"map": np.subtract})
    with pytest.raises(ValueError, match="a name of its own"):
        fhlib.sweep(METHODS, tiny, damage=[lambda face: face, lambda face: 0 * face])
    assert set(fhlib.sweep(METHODS, tiny, damage=[Impulses()]).damage) == {"Impulses(share=0.1)"}


def test_the_printed_table_has_gains_even_decimals_and_the_best_in_bold(table):
    lines = fhlib.paper_table(table, "l1", latex={"l1": r"$\ell_1$"}).splitlines()
    head, *rows = (line.removesuffix(r" \\").split(" & ") for line in (lines[2], *lines[4:8]))
    assert head == ["Method", "Damage", "PSNR (dB)", r"Gain over $\ell_1$", "SSIM", "worst"]
    assert [row[:2] for row in rows[::2]] == [[r"$\ell_1$", "clean"], [r"$\ell_1$", "band"]]
    assert rows[1][0] == r"50\%\_$\lambda$ \& \$x\$"
    mean = fhlib.summarise(table, "l1").loc[(list(METHODS)[1], "band")]
    assert rows[3][2] == rf"$\mathbf{{{mean.psnr:.2f}}}$" and "mathbf" not in rows[2][2]
    ends = mean.psnr_gain, mean.psnr_gain_low, mean.psnr_gain_high
    assert rows[3][3] == "${:+.2f}$ [${:+.2f}$, ${:+.2f}$]".format(*ends)
    assert not any("mathbf" in row[5] for row in rows)
    told = fhlib.paper_table(table, best={"worst": min}).splitlines()
    assert "mathbf" in told[7].split("&")[-1] and "mathbf" not in told[6].split("&")[-1]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_printed_table_compiles(table, tmp_path):
    fhlib.paper_table(
        table.assign(note="[a] note"), "l1", tmp_path / "t.tex", latex={"l1": "$x^2$"}
    )
    page = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{t}\end{document}"
    (tmp_path / "page.tex").write_text(page)
    subprocess.run(["pdflatex", "-halt-on-error", "page.tex"], cwd=tmp_path, check=True)
    assert (tmp_path / "page.pdf").read_bytes().startswith(b"%PDF")


def test_a_note_is_a_footnote_to_its_row(table):
    noted = table.assign(note=(table["method"] == "l1").map({True: "50% stalled", False: ""}))
    above, below = fhlib.paper_table(noted).split(r"\bottomrule")
    assert above.count("textsuperscript") == above.count(r"l1\,\textsuperscript{(1)}") > 0
    assert below.count(r"\textsuperscript{(1)}50\% stalled") == 1
