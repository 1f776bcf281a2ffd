import csv

import numpy as np
import pandas as pd
import pytest

from fhlib.experiments.export import to_csv, to_latex


def cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@A1", "\t=1", " =1", "\r=1"])
def test_text_never_becomes_a_formula(text, tmp_path):
    table = pd.DataFrame({text: [text], "gain": [-0.5]}, index=pd.Index([text], name="who"))
    to_csv(table, tmp_path / "t.csv")
    safe = "'" + text
    assert cells(tmp_path / "t.csv") == [["who", safe, "gain"], [safe, safe, "-0.5"]]


def test_a_table_reads_back_the_same(tmp_path):
    columns = {"name": ['Zoë, "Z"', "a;b\nc"], "n": [1, 2], "psnr": [1 / 3, np.nan]}
    table = pd.DataFrame({**columns, "seen": [True, False]})
    to_csv(table, tmp_path / "t.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "t.csv"), table)


def test_latex_escapes_cells_headings_and_the_index(tmp_path):
    index = pd.Index([r"[a] 5% \input{x} & $#~^", "b"], name="my_method")
    text = to_latex(pd.DataFrame({"psnr_gain": [-0.12345, np.nan]}, index), tmp_path / "t.tex")
    assert text.splitlines() == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"my\_method & psnr\_gain \\",
        r"\midrule",
        r"{[}a{]} 5\% \textbackslash{}input\{x\} \& \$\#\textasciitilde{}\textasciicircum{}"
        r" & $-$0.1235 \\",
        r"b & -- \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
    assert (tmp_path / "t.tex").read_text() == text
