"""Name the person in a face, by the sparsest mix of gallery photos that rebuilds it."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from fhlib.checks import Array, require_number
from fhlib.methods.rivals.sr import basis_pursuit


class SRC(ClassifierMixin, BaseEstimator):
    """The sparse representation classifier (Wright et al., 2009).

    With unit-norm gallery faces as the columns of D and a unit-norm probe y, it finds the x of
    least |x|_1 with |y - Dx| <= tolerance, and names the person whose own entries of x leave the
    smallest residual. A face has far more pixels than a gallery has photos, so most probes lie
    further than `tolerance` from every Dx. Our reading applies it to y's part in the span of D.
    """

    def __init__(self, tolerance: float = 0.05) -> None:
        self.tolerance = tolerance

    def fit(self, faces: ArrayLike, subjects: ArrayLike) -> Self:
        """Take the gallery: a stack of faces (or a row of features each), and who is in each."""
        require_number("tolerance", self.tolerance)
        gallery = _unit_rows(faces)
        self.classes_, self.person_ = np.unique(np.asarray(subjects), return_inverse=True)
        if self.person_.shape != (len(gallery),):
            raise ValueError(f"there are {len(gallery)} faces; give one subject for each")
        self.basis_, coordinates = np.linalg.qr(gallery.T)
        self.atoms_ = np.ascontiguousarray(coordinates.T)
        return self

    def coefficients(self, faces: ArrayLike) -> Array:
        """Each probe's x: (probes, gallery photos)."""
        return basis_pursuit(self.atoms_, self._coordinates(faces), self.tolerance**2)

    def residuals(self, faces: ArrayLike) -> Array:
        """What each person's own photos leave unexplained, in the span of D: (probes, people)."""
        own = self.person_ == np.arange(len(self.classes_))[:, None]
        pairs = zip(self._coordinates(faces), self.coefficients(faces), strict=True)
        return np.array([np.linalg.norm(y - (own * x) @ self.atoms_, axis=1) for y, x in pairs])

    def predict(self, faces: ArrayLike) -> NDArray:
        """Who each face of a stack shows."""
        check_is_fitted(self)
        return self.classes_[self.residuals(faces).argmin(axis=1)]

    def _coordinates(self, faces: ArrayLike) -> Array:
        probes = _unit_rows(faces)
        if probes.shape[1] != len(self.basis_):
            raise ValueError(
                f"the probes have {probes.shape[1]} values each and the gallery's faces "
                f"{len(self.basis_)}; pass a stack of faces of the gallery's size"
            )
        return probes @ self.basis_


def _unit_rows(faces: ArrayLike) -> Array:
    rows = np.asarray(faces, dtype=np.float64)
    if rows.ndim < 2 or not rows.size or not np.isfinite(rows).all():
        raise ValueError("pass a stack of one face or more, with finite values")
    rows = rows.reshape(len(rows), -1)
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)
