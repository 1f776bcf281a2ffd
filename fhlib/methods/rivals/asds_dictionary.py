"""What ASDS learns: for each kind of 7x7 patch, a PCA basis and a predictor of its centre pixel."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import ndimage
from scipy.cluster.vq import kmeans, vq

from fhlib.checks import Array
from fhlib.kernels.asds import GREY, SIZE

CENTRE = SIZE**2 // 2
AROUND_CENTRE = [CENTRE + SIZE * dy + dx for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]
TRAINING_PATCHES = 100_000
LEAST_VARIANCE = 16 * GREY**2  # of a patch worth clustering
LEAST_MEMBERS = 300  # of a cluster worth a basis
SMOOTH = 4.5 * GREY  # the high-pass deviation below which a patch belongs to no cluster
BLENDED_PREDICTORS = 4


class Dictionary:
    """K-means on high-pass training patches, then a basis and a predictor for each cluster.

    `bases` is (clusters + 1, 49, 49), one direction a row; the last one serves smooth patches.
    """

    def __init__(self, hr: Array, clusters: int) -> None:
        patches, details = _sample_patches(hr)
        textured = patches.var(axis=1) > LEAST_VARIANCE
        self.centroids, labels = _cluster(
            details[textured] if textured.any() else details, clusters
        )
        clustered = patches[textured] if textured.any() else patches
        groups = [clustered[labels == label] for label in range(len(self.centroids))]
        self.predictors = np.array([_predictor(group) for group in groups])
        groups.append(patches if textured.all() else patches[~textured])
        self.bases = np.array([np.linalg.eigh(g.T @ g)[1].T for g in groups], dtype=np.float32)

    def select(self, face: Array, tops: NDArray, lefts: NDArray) -> NDArray[np.intp]:
        """The index of the basis for each patch, row by row."""
        details = windows(high_pass(face))[tops[:, None], lefts].reshape(-1, SIZE**2)
        nearest = vq(details, self.centroids)[0].astype(np.intp)
        return np.where(details.std(axis=1) < SMOOTH, len(self.centroids), nearest)

    def autoregression(self, face: Array) -> tuple[NDArray, Array]:
        """The matrix A: each pixel's 8 neighbours, and the taps that predict it from them."""
        taps = np.ones((*face.shape, 8))
        padded = np.pad(high_pass(face), SIZE // 2, mode="symmetric")
        for row, row_windows in enumerate(windows(padded)):
            details = row_windows.reshape(-1, SIZE**2)
            textured = details.std(axis=1) >= SMOOTH
            taps[row, textured] = self._blended_predictors(details[textured])
        pixels = np.pad(np.arange(face.size).reshape(face.shape), SIZE // 2, constant_values=-1)
        neighbours = np.delete(windows(pixels)[..., 2:5, 2:5].reshape(-1, 9), 4, axis=1)
        inside = neighbours >= 0
        taps = taps.reshape(-1, 8) * inside
        # Taps that cancel out cannot be scaled to sum to one: the plain mean takes their place.
        taps = np.where(taps.sum(axis=1, keepdims=True) < 0.25, inside, taps)
        return neighbours * inside, taps / taps.sum(axis=1, keepdims=True)

    def _blended_predictors(self, details: Array) -> Array:
        """Those of the nearest centroids, weighted by inverse squared distance."""
        distances = np.sum(self.centroids**2, axis=1) - 2 * details @ self.centroids.T
        count = min(BLENDED_PREDICTORS, len(self.centroids))
        nearest = distances.argpartition(count - 1, axis=1)[:, :count]
        closeness = 1 / (np.sum((details[:, None] - self.centroids[nearest]) ** 2, axis=2) + 1e-12)
        closeness /= closeness.sum(axis=1, keepdims=True)
        return np.einsum("nc,nct->nt", closeness, self.predictors[nearest])


def windows(image: NDArray) -> NDArray:
    """A view of every 7x7 patch, indexed by its top and left."""
    return sliding_window_view(image, (SIZE, SIZE))


def high_pass(face: Array) -> Array:
    """The face less its 7x7 Gaussian blur."""
    return face - ndimage.gaussian_filter(face, 1.5, mode="constant", radius=SIZE // 2)


def _sample_patches(hr: Array) -> tuple[Array, Array]:
    """An equal share of patches from each face, and their high-pass versions."""
    random, patches, details = np.random.default_rng(0), [], []
    for face in hr:
        grid = windows(face).shape[:2]
        share = min(-(-TRAINING_PATCHES // len(hr)), grid[0] * grid[1])
        where = np.unravel_index(random.choice(grid[0] * grid[1], share, replace=False), grid)
        patches.append(windows(face)[where])
        details.append(windows(high_pass(face))[where])
    return np.reshape(patches, (-1, SIZE**2)), np.reshape(details, (-1, SIZE**2))


def _cluster(details: Array, clusters: int) -> tuple[Array, NDArray]:
    """Centroids, and each patch's label. A small cluster's members move to the next nearest."""
    details = details.astype(np.float32)
    count = max(1, min(clusters, len(details) // LEAST_MEMBERS))
    seeds = np.random.default_rng(0).choice(details, count, replace=False)
    centroids = kmeans(details, seeds, thresh=0.02 * GREY)[0]
    members = np.bincount(vq(details, centroids)[0], minlength=len(centroids))
    centroids = centroids[members >= min(LEAST_MEMBERS, members.max())]
    return centroids.astype(np.float64), vq(details, centroids)[0]


def _predictor(patches: Array) -> NDArray[np.floating]:
    """Least-squares taps from a pixel's 8 neighbours to the pixel."""
    return np.linalg.lstsq(patches[:, AROUND_CENTRE], patches[:, CENTRE], rcond=1e-4)[0]
