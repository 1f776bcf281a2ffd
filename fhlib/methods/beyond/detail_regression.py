"""Detail regression: our best answer for a frontal face without a neural network."""

import functools
from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from fhlib.checks import Array, require_count, require_number, require_switch
from fhlib.kernels.local_ridge import CORE, Settings, bell, rebuild_row
from fhlib.methods.back_projection import back_project
from fhlib.methods.base import Hallucinator
from fhlib.methods.beyond.noise_level import noise_level, roughness
from fhlib.threads import map_threads, one_blas_thread

PAD = 4  # LR pixels of repeated edge, so that every patch has its context
STRIDE = 2
GRIDS = ((0, 0), (1, 1), (0, 1), (1, 0))  # each pass lays its patches between the last one's
TRUST = 0.7  # the earlier estimate's share in a later pass's distances
MAX_GAIN = 2.0
HEAVY_NOISE = 0.03
BANK_VALUES = 150_000_000  # 600 MB: very large faces get fewer candidates
ERROR_VARIANCE = 1e-3  # of an estimate's pixels; back-projection weighs it against the noise


class DetailRegression(Hallucinator):
    """A ridge regression from LR to HR patches, fitted afresh around each patch of the input.

    Mirrored and shifted copies of the HR training faces, degraded again, make about `candidates`
    examples at each position; the shifts' standard deviation is `shift` times the face's height.
    Each is given the input patch y's mean and, with `match_contrast`, its contrast. The `k`
    nearest, a_m, get weights w_m proportional to d_m^(-2 locality). With a = sum w_m a_m, their
    weighted covariance C and a diagonal ridge R, the HR patch is sum x_m a_m^H, where

        x_m = w_m [1 + (a_m - a)' (C + R + noise^2 I)^-1 (y - a)].

    Later `passes` move the patch grid and, if `guided`, also measure d_m in HR, against the
    estimate so far. Each ends in back-projection, as far as the noise allows. `noise` is a
    standard deviation; None estimates it from each input, and takes at least what the degradation
    leaves unexplained in the training pairs.
    """

    label = "Detail regression"
    needs_degradation = True
    tuning_grid: ClassVar = {"ridge": (0.001, 0.004, 0.016)}
    live_parameters = (
        "k",
        "ridge",
        "locality",
        "match_contrast",
        "passes",
        "guided",
        "back_projection",
        "noise",
    )
    trusts_degradation = True
    slow_to_train = True

    def __init__(
        self,
        k: int = 300,
        ridge: float = 0.004,
        locality: float = 2.25,
        candidates: int = 8000,
        mirror: bool = True,
        shift: float = 0.025,
        match_contrast: bool = True,
        passes: int = 2,
        guided: bool = True,
        back_projection: bool = True,
        noise: float | None = None,
    ) -> None:
        self.k = k
        self.ridge = ridge
        self.locality = locality
        self.candidates = candidates
        self.mirror = mirror
        self.shift = shift
        self.match_contrast = match_contrast
        self.passes = passes
        self.guided = guided
        self.back_projection = back_projection
        self.noise = noise

    def noise_level(self, lr: ArrayLike) -> float:
        """The standard deviation of the noise that `predict` assumes in one LR face."""
        face = self._checked_face(lr)
        if self.noise is not None:
            return self.noise
        return max(noise_level(face, self.clean_roughness_), self.misfit_)

    def _check_parameters(self) -> None:
        for name in ("k", "candidates", "passes"):
            require_count(name, getattr(self, name))
        for name in ("mirror", "match_contrast", "guided", "back_projection"):
            require_switch(name, getattr(self, name))
        require_number("ridge", self.ridge, positive=True)
        require_number("shift", self.shift, most=0.1)
        require_number("locality", self.locality, most=5)
        require_number("noise", 0 if self.noise is None else self.noise, most=1)

    def _fit(self, lr: Array, hr: Array) -> None:
        self.misfit_ = float(np.median(self.degradation_.misfit(lr, hr)))
        self.clean_roughness_ = float(np.quantile(roughness(self.degradation_(hr)), 0.9))

        faces = np.stack([np.rint(255 * face.clip(0, 1)).astype(np.uint8) for face in hr])
        if self.mirror:
            faces = np.concatenate([faces, faces[:, :, ::-1]])
        budget = min(self.candidates, BANK_VALUES // lr[0].size)
        #: A row (face, down, across) for each candidate: that face, read from that offset.
        self.copies_ = draw_copies(len(faces), budget, self.shift * hr.shape[1])
        reach = np.abs(self.copies_[:, 1:]).max()
        margin = reach + PAD * self.scale_
        self.faces_ = np.pad(faces, ((0, 0), (margin, margin), (margin, margin)), "edge")
        self.bank_ = self._degrade_copies(self.copies_ + np.array([0, margin, margin]))
        # Where the core of each candidate's first patch starts: one LR pixel into the padding.
        corners = self.copies_ + np.array([0, 1, 1]) * (reach + self.scale_)
        self.corners_ = np.ravel_multi_index(tuple(corners.T), self.faces_.shape).astype(np.uint64)

    def _degrade_copies(self, corners: NDArray) -> NDArray[np.float32]:
        """The padded LR candidates, (height, width, M): the search runs along the last axis."""
        shape = [self.scale_ * length for length in self.lr_shape_]
        rows, columns = (
            np.pad(self.degradation_.matrix(length), ((PAD, PAD), (0, 0)), "edge").astype("f4")
            for length in shape
        )
        views = sliding_window_view(self.faces_, shape, axis=(1, 2))
        bank = np.empty((len(rows), len(columns), len(corners)), np.float32)

        def fill(start: int) -> None:
            copies = views[tuple(corners[start : start + 32].T)].astype(np.float32)
            bank[..., start : start + 32] = np.moveaxis(rows / 255 @ copies @ columns.T, 0, -1)

        map_threads(fill, range(0, len(corners), 32))
        return bank

    def _predict(self, lr: Array) -> Array:
        with one_blas_thread():
            return np.stack([self._hallucinate(face) for face in lr])

    def _hallucinate(self, face: Array) -> Array:
        scale, variance = self.scale_, float(self.noise_level(face)) ** 2
        # In noise, matching needs more pixels, and a patch's contrast means less.
        doubt = variance / (variance + HEAVY_NOISE**2)
        settings = Settings(
            k=min(int(self.k), len(self.copies_)),
            locality=float(self.locality),
            ridge=float(self.ridge),
            noise=variance,
            max_gain=MAX_GAIN ** (1 - doubt) if self.match_contrast else 1.0,
            trust=0.0,
            focus=bell(CORE, 0.85 + 1.5 * doubt),
            window=bell(CORE * scale, 0.875 * scale),
        )
        data = self.bank_, self.faces_, self.corners_, np.pad(face, PAD, "edge").astype("f4")
        estimate, margin = np.zeros(np.multiply(face.shape, scale)), (PAD - 1) * scale
        sums = np.zeros((2, *np.add(estimate.shape, 2 * margin)))
        for n in range(self.passes):
            tops, lefts = (
                np.arange(1 + start, length + 2, STRIDE)
                for start, length in zip(GRIDS[n % len(GRIDS)], face.shape, strict=True)
            )
            guide = np.pad(estimate, margin, "edge").astype("f4")
            settings = settings._replace(trust=TRUST if n and self.guided else 0.0)
            strips = map_threads(
                functools.partial(rebuild_row, *data, guide, settings, lefts), tops
            )
            for top, strip in zip(scale * tops, strips, strict=True):
                sums[:, top : top + CORE * scale] += strip
            total, weight = sums[:, margin:-margin, margin:-margin]
            estimate = (total / weight).clip(0, 1)
            if self.back_projection:
                c = variance / ERROR_VARIANCE
                estimate = back_project(estimate, face, self.degradation_, c)
        return estimate


def draw_copies(n_faces: int, budget: int, sigma: float) -> NDArray[np.intp]:
    """Rows (face, down, across): each face as it is, and with its share of distinct shifts.

    Shifts are drawn from a Gaussian, so between them the faces cover every small shift.
    """
    reach = int(2.5 * sigma)
    shifts = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
    each = np.clip(budget // n_faces, 1, len(shifts))
    likelihood = np.exp(-0.5 * (shifts**2).sum(axis=1) / max(sigma, 0.1) ** 2)
    random, copies = np.random.default_rng(0), []
    for face in range(n_faces):
        # A race of exponential waiting times draws without replacement. No shift always wins.
        waits = random.exponential(1 / likelihood) * shifts.any(axis=1)
        copies.append(np.c_[np.full(each, face), shifts[np.argsort(waits)[:each]]])
    return np.concatenate(copies)
