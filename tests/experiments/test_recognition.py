import cvxpy as cp
import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

import fhlib
from fhlib.experiments.recognition import gallery_and_probes

NEAREST = KNeighborsClassifier(1)


class PoseMean(fhlib.MeanFace):
    trains_on_pose_pairs = True


@pytest.mark.parametrize("pixels", [10, 60])
def test_src_equals_a_convex_solver(rng, pixels):
    gallery, probes = rng.random((24, pixels)), rng.random((3, pixels))
    subjects = np.arange(24) // 2
    model = fhlib.SRC().fit(gallery, subjects)
    D = gallery.T / np.linalg.norm(gallery, axis=1)
    for probe, ours, name in zip(
        probes, model.coefficients(probes), model.predict(probes), strict=True
    ):
        y, x = probe / np.linalg.norm(probe), cp.Variable(24)
        in_span = D @ np.linalg.lstsq(D, y)[0]
        cp.Problem(cp.Minimize(cp.norm1(x)), [cp.norm2(in_span - D @ x) <= 0.05]).solve()
        np.testing.assert_allclose(ours, x.value, atol=1e-3)
        residuals = [np.linalg.norm(y - D @ (x.value * (subjects == s))) for s in range(12)]
        assert name == np.argmin(residuals)


def test_src_finds_a_planted_person_at_any_brightness(rng):
    gallery = rng.random((20, 8, 8))
    model = fhlib.SRC().fit(gallery, np.repeat(list("abcdefghij"), 2))
    assert list(model.predict([0.1 * (gallery[6] + gallery[7]), gallery[19]])) == ["d", "j"]
    assert np.isfinite(model.residuals(np.zeros((1, 8, 8)))).all()
    with pytest.raises(ValueError, match="gallery's size"):
        model.predict(gallery[0])


@pytest.mark.parametrize("probes", [1, 10])
def test_no_probe_is_a_gallery_photo(orl, probes):
    gallery, turned = gallery_and_probes(orl, probes)
    assert len(gallery) == 80
    assert len({photo.subject for photo in turned}) == 40
    assert not set(gallery) & set(turned)


@pytest.mark.parametrize("method", [fhlib.MeanFace(), PoseMean()])
@pytest.mark.parametrize("n_folds", [None, 2])
def test_no_photo_of_the_probes_subject_trains(orl, runs, method, n_folds):
    faces = fhlib.FaceSet("orl", orl.photos[:40])
    table = fhlib.recognise(method, faces, sizes=[20], n_folds=n_folds, classifier=NEAREST)
    who = {face.tobytes(): s for face, s in zip(faces.faces(), faces.subjects, strict=True)}
    small = fhlib.Degradation.box(4)(faces.faces())
    who |= {face.tobytes(): s for face, s in zip(small, faces.subjects, strict=True)}
    assert len(runs) == (n_folds or 4)
    for job in runs:
        *_, hr, others, probes = job.args
        trained, tested = (
            {who[face.tobytes()] for face in stack} for stack in (hr[others], probes)
        )
        assert trained == set(faces.subjects) - tested
    assert set(table.pose_pairs) == {method.trains_on_pose_pairs}


def test_rates_are_those_of_the_classifier_on_the_hallucinated_faces(orl):
    table = fhlib.recognise(fhlib.Bicubic(), orl, n_folds=2).sort_values("face")
    gallery, probes = gallery_and_probes(orl)
    judge = fhlib.SRC().fit(orl.faces(photos=gallery), [photo.subject for photo in gallery])
    for size in (40, 20):
        box = fhlib.Degradation.box(80 // size)
        names = judge.predict(box.enlarge(box(orl.faces(photos=probes))).clip(0, 1))
        assert list(table.predicted[table["size"] == size]) == list(names)
        rate = 100 * np.mean(names == [photo.subject for photo in probes])
        assert fhlib.summarise(table).rank1["Bicubic", size] == pytest.approx(rate)


def test_an_unseen_gallery_holds_only_the_fold(orl):
    options = {"sizes": [20], "n_folds": 4, "classifier": NEAREST}
    # The mean face ignores its input, so it names one person a fold.
    table = fhlib.recognise(fhlib.MeanFace(), orl, unseen_gallery=True, **options)
    assert table.rank1.mean() == 10


def test_bad_arguments_get_advice(orl):
    with pytest.raises(ValueError, match="divides 80"):
        fhlib.recognise(fhlib.LcR(), orl, sizes=[30])
    with pytest.raises(ValueError, match="n_folds"):
        fhlib.recognise(fhlib.LcR(), orl, unseen_gallery=True)
    with pytest.raises(ValueError, match="two people"):
        fhlib.recognise(fhlib.LcR(), fhlib.FaceSet("orl", orl.photos[:10]))
