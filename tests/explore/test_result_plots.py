import numpy as np
import pandas as pd
import pytest

from fhlib.explore import result_plots

ODD_NAME = r"my $\method$"


@pytest.fixture
def table():
    rows = [
        {"method": name, "task": "t", "face": face, "subject": face, "psnr": 25 - face + gain}
        for name, gain in ((ODD_NAME, 0.0), ("b", 1.5))
        for face in range(4)
    ]
    return pd.DataFrame(rows)


def test_a_report_puts_gains_and_the_paper_beside_the_scores(table):
    paper = pd.DataFrame({"psnr": [31.9976]}, index=["b"])
    short = result_plots.report(table, baseline=ODD_NAME, paper=paper)
    assert list(short.loc["b"]) == [25.0, "+1.50 [+1.50, +1.50]", "32.00"]
    assert short["paper's psnr"][ODD_NAME] == ""


def test_gains_are_drawn_where_they_lie(table, shown):
    result_plots.show_gains(table, baseline=ODD_NAME)
    assert list(shown[0].axes[0].lines[0].get_xdata()) == [1.5, 1.5]


def test_a_sweep_draws_each_methods_means(table, shown):
    result_plots.show_sweeps((table.assign(k=table.face // 2), "k", "psnr"))
    assert [list(line.get_ydata()) for line in shown[0].axes[0].lines] == [[24.5, 22.5], [26, 24]]


def test_faces_are_sorted_by_the_first_method(table, shown):
    result_plots.show_each_face(table, [ODD_NAME, "b"])
    assert list(shown[0].axes[0].lines[1].get_ydata()) == [23.5, 24.5, 25.5, 26.5]


def test_resamples_are_marked_with_their_middle_95_percent(shown):
    result_plots.show_resamples({ODD_NAME: np.linspace(0, 100, 201)})
    assert shown[0].axes[0].lines[0].get_xdata() == pytest.approx([2.5, 97.5])
