import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fhlib
from fhlib.experiments.summary import bootstrap


def scores(method, psnr, per_subject=2):
    face = np.arange(len(psnr))
    return pd.DataFrame(
        {"method": method, "face": face, "subject": face // per_subject, "psnr": psnr}
    )


def test_the_interval_is_scipys_on_subject_means(rng):
    values = rng.normal(size=(30, 2))
    ours = bootstrap(values.ravel(), np.arange(60) // 2)
    theirs = stats.bootstrap([values.mean(axis=1)], np.mean, method="percentile", random_state=rng)
    assert ours.mean == pytest.approx(values.mean())
    assert ours[1:] == pytest.approx(theirs.confidence_interval, abs=0.015)


def test_copies_of_a_face_add_no_certainty(rng):
    values = rng.normal(size=12)
    copied = bootstrap(np.repeat(values, 9), np.repeat(np.arange(12), 9))
    assert copied == pytest.approx(bootstrap(values, np.arange(12)))


def test_pairing_removes_what_faces_share_in_any_row_order(rng):
    hard = rng.normal(25, 3, 40)
    table = pd.concat([scores("a", hard), scores("b", hard + 0.1)]).sample(frac=1, random_state=0)
    row = fhlib.summarise(table, baseline="a").loc["b"]
    assert (row.psnr_gain_low, row.psnr_gain_high) == pytest.approx((0.1, 0.1))
    alone = fhlib.summarise(table).loc["b"]
    assert alone.psnr_high - alone.psnr_low > 1


def test_a_method_on_fewer_faces_is_compared_on_those():
    table = pd.concat([scores("a", [10, 10, 20, 20, 90, 90]), scores("b", [11, 11, 21, 21])])
    summary = fhlib.summarise(table, baseline="a")
    assert summary.psnr_gain["b"] == 1
    assert list(summary.faces) == [6, 4]


def test_one_subject_or_a_perfect_face_gives_no_interval():
    assert np.isnan(fhlib.summarise(scores("a", [1.0, 2.0])).psnr_low["a"])
    row = fhlib.summarise(scores("a", [1.0, 2.0, np.inf])).loc["a"]
    assert row.psnr == np.inf
    assert np.isnan(row.psnr_low)


def test_settings_are_never_pooled_by_accident():
    table = pd.concat([scores("a", [1.0, 2.0]).assign(k=k) for k in (1, 2)])
    with pytest.raises(ValueError, match="by="):
        fhlib.summarise(table)
    assert list(fhlib.summarise(table, by="k").index) == [("a", 1), ("a", 2)]
    with pytest.raises(ValueError, match="choose from 'a'"):
        fhlib.summarise(table, baseline="b", by="k")
    with pytest.raises(ValueError, match="no column 'q'"):
        fhlib.summarise(table, by="q")
