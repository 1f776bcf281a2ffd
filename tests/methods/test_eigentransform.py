import numpy as np
import pytest

from fhlib import Eigentransform


def literal(face, train_lr, train_hr, variance):
    L, H = (255 * stack.reshape(len(stack), -1).T for stack in (train_lr, train_hr))
    A, Ah = L - L.mean(axis=1, keepdims=True), H - H.mean(axis=1, keepdims=True)
    eigenvalues, V = np.linalg.eigh(A.T @ A)
    k = next(k for k in range(1, len(V)) if eigenvalues[-k:].sum() > variance * eigenvalues.sum())
    c = (V[:, -k:] / eigenvalues[-k:]) @ V[:, -k:].T @ A.T @ (255 * face.ravel() - L.mean(axis=1))
    return ((H.mean(axis=1) + Ah @ c) / 255).reshape(train_hr.shape[1:]).clip(0, 1)


@pytest.mark.parametrize("variance", [0.0, 0.5, 0.99])
def test_equals_the_literal_method(variance, frontal):
    face, train = frontal.test_lr[0], (frontal.train_lr, frontal.train_hr)
    result = Eigentransform(variance).fit(*train).predict(face)
    np.testing.assert_allclose(result, literal(face, *train, variance), atol=1e-9)


def test_all_the_variance_returns_the_training_faces(frontal):
    lr, hr = frontal.train_lr[:20], frontal.train_hr[:20]
    np.testing.assert_allclose(Eigentransform(1.0).fit(lr, hr).predict(lr), hr, atol=1e-9)


def test_copies_of_one_face_give_that_face(frontal):
    model = Eigentransform().fit(frontal.train_lr[[0, 0, 0]], frontal.train_hr[[0, 0, 0]])
    np.testing.assert_allclose(model.predict(frontal.test_lr[0]), frontal.train_hr[0], atol=1e-12)


def test_variance_is_a_share(frontal):
    with pytest.raises(ValueError, match="1 or less"):
        Eigentransform(99).fit(frontal.train_lr, frontal.train_hr)
