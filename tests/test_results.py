"""The results pages follow from the stored figures, and the figures from the experiments."""

import shutil

import numpy as np
import pandas as pd
import pytest

import fhlib
from fhlib.experiments import cache
from fhlib.experiments.export import to_csv
from fhlib.experiments.papers import methods_named
from tools import make_results
from tools.results import claims, plan
from tools.results.figures import SETS, Figures, read_figures
from tools.results.page import PAGES

STORED = make_results.DOCS / "results"


@pytest.fixture
def docs(tmp_path, monkeypatch):
    monkeypatch.setenv("FHLIB_DATA", str(tmp_path / "no faces"))
    monkeypatch.setattr(cache, "cache_folder", lambda name: tmp_path)
    shutil.copytree(STORED, tmp_path / "results")
    shutil.copy(make_results.LESSON, tmp_path / "lesson.ipynb")
    return tmp_path


def test_the_pages_and_the_lessons_table_are_what_the_stored_figures_give(docs):
    lesson, stored = docs / "lesson.ipynb", make_results.LESSON.read_text("utf-8")
    assert "| no mirroring | 2" in stored
    lesson.write_text(stored.replace("| no mirroring | 2", "| no mirroring | 9"), "utf-8")
    make_results.main(["--sets"], docs, lesson)
    assert lesson.read_text("utf-8") == stored
    for name in PAGES:
        assert (docs / name).read_text("utf-8") == (make_results.DOCS / name).read_text("utf-8")


@pytest.mark.parametrize("name", SETS)
def test_every_method_has_a_row_on_every_set(name):
    rows = pd.concat(Figures(STORED).rows(name, each) for each in ("frontal", "frontal_first_fold"))
    assert set(methods_named(*fhlib.METHODS)) <= set(rows.index)


def test_a_run_remeasures_one_experiment_and_keeps_the_rest(docs, capsys):
    path = docs / "results" / "orl.csv"
    stored = read_figures(path)
    to_csv(stored.assign(rmse=stored["rmse"] + 50), path)
    make_results.main(["--only", "neighbours"], docs, docs / "lesson.ipynb")
    pd.testing.assert_frame_equal(read_figures(path), stored, atol=0.05, check_like=True)
    for name in ("london.csv", "yaleb.csv"):
        assert (docs / "results" / name).read_bytes() == (STORED / name).read_bytes()
    assert "london: not in" in capsys.readouterr().out
    assert "Yale B PSNR" in (docs / "tables.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("gains", "verdict"),
    [
        ({"orl": 1, "london": 1}, "**Yes**"),
        ({"orl": 1, "london": -1}, "**Yes on ORL only**"),
        ({"orl": 0.01, "london": -1}, "**No**"),
    ],
)
def test_a_verdict_follows_the_numbers(tmp_path, monkeypatch, gains, verdict):
    noise = np.resize([0.5, -0.5], 20)
    for name, gain in gains.items():
        scores = {"ours": 20 + gain + noise, "close": 20, "far": 10, "missing": np.nan}
        rows = ({"method": key, "subject": range(20), "psnr": psnr} for key, psnr in scores.items())
        table = pd.concat(map(pd.DataFrame, rows))
        experiment = plan.Experiment(lambda faces, table=table: table, ("ours",), (name,))
        monkeypatch.setitem(plan.EXPERIMENTS, "made up", experiment)
        to_csv(plan.measure("made up", None), tmp_path / f"{name}.csv")
    claim = claims.Claim("", "made up", claims.beats("ours", None))
    _, found, evidence = claim.row(Figures(tmp_path), "Yes", "No")
    assert found == verdict
    assert f"ORL: {gains['orl']:+.2f} [" in evidence
    assert evidence.count("against close") == 2
