"""Generic super-resolution by sparsity in local PCA bases. It knows nothing about faces."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from fhlib.checks import Array, require_choice, require_count, require_switch
from fhlib.imaging.degradation import Degradation
from fhlib.kernels.asds import GREY, SIZE, descend, shrink_patches, similar_patches
from fhlib.methods.base import Hallucinator
from fhlib.methods.rivals.asds_dictionary import Dictionary, windows
from fhlib.threads import map_threads


class Settings(NamedTuple):
    """The constants of the authors' code; the last two are in grey levels."""

    delta: float  # step on the data term
    gamma: float  # weight of the autoregressive term
    eta: float  # weight of the non-local term
    threshold: float
    adaptive: float  # c, in the late threshold c / (sigma + 0.35)


SETTINGS = {  # by variant, and whether the input is noisy
    ("plain", False): Settings(5.5, 0, 0, 0.08, 0.7),
    ("ar", False): Settings(5.5, 0.008, 0, 0.08, 0.7),
    ("ar-nl", False): Settings(5.5, 0.008, 0.04, 0.08, 0.7),
    ("plain", True): Settings(0.8, 0, 0, 0.70, 3.8),
    ("ar", True): Settings(0.8, 0.06, 0, 0.68, 3.6),
    ("ar-nl", True): Settings(0.8, 0.06, 0.25, 0.66, 3.4),
}
VARIANTS = ("plain", "ar", "ar-nl")
DATA_STEPS = 5


class ASDS(Hallucinator):
    """Adaptive sparse domain selection (Dong et al., 2011), in our reading.

    From the bicubic enlargement, iterated shrinkage lowers

        |y - Dx|^2 + gamma |(I - A) x|^2 + eta |(I - W) x|^2 + sum over patches of |T P (p - mu)|_1.

    A predicts a pixel from its 8 neighbours, and W from the pixels with the most similar
    surroundings. P is the PCA basis of the patch's cluster, and mu the mean of similar patches.
    `variant` "ar" drops W, and "plain" A too. `noisy` takes the constants for noisy input.
    Fewer `iterations` compress the whole schedule, which is quicker and less converged.

    The loop follows the authors' code. Their dictionaries are not available, so ours are trained
    on the HR training faces, by our reading of the paper.
    """

    label = "ASDS (our reading)"
    needs_degradation = True
    tuning_grid: ClassVar = {"variant": VARIANTS, "noisy": (False, True)}
    live_parameters = ("variant", "noisy", "iterations")
    trusts_degradation = True
    slow_to_train = True

    def __init__(
        self,
        variant: str = "ar-nl",
        noisy: bool = False,
        iterations: int = 999,
        clusters: int = 200,
    ) -> None:
        self.variant = variant
        self.noisy = noisy
        self.iterations = iterations
        self.clusters = clusters

    def _check_parameters(self) -> None:
        require_count("clusters", self.clusters)
        require_choice("variant", self.variant, VARIANTS)
        require_count("iterations", self.iterations)
        require_switch("noisy", self.noisy)

    def _fit(self, lr: Array, hr: Array) -> None:
        if min(hr.shape[1:]) < SIZE:
            raise ValueError(f"hr faces have shape {hr.shape[1:]}; ASDS needs 7x7 pixels or more")
        with threadpool_limits(1):  # threads round differently, which can move a cluster
            self.dictionary_ = Dictionary(hr, self.clusters)

    def _predict(self, lr: Array) -> Array:
        # Every iteration alternates between NumPy's BLAS and SciPy's, whose threads would fight.
        with threadpool_limits(1):
            return np.array(map_threads(self._restore, lr))

    def _restore(self, lr: Array) -> Array:
        settings = SETTINGS[self.variant, self.noisy]
        x = self.degradation_.enlarge(lr).astype(np.float32)
        data_steps = _data_steps(lr, self.degradation_, settings.delta)
        shrinkage = Shrinkage(self.dictionary_, x)
        stage = -1
        for t in range(1, self.iterations + 1):
            clock = 1000 * t // (self.iterations + 1)  # t, in the paper's run of 999 iterations
            if clock // 150 > stage:  # time to adapt to the current estimate
                stage = clock // 150
                if t == 1 or stage in (2, 4):
                    priors = self._priors(x, settings)
                if t > 1 and stage in (2, 4) and settings.eta:
                    shrinkage.find_similar(x)
                shrinkage.select_bases(x, settings, adaptive=stage >= 5)
            v = data_steps(x)
            for prior in priors:
                descend(v.ravel(), x.ravel(), *prior)
            x, previous = shrinkage(v), x
            if clock >= 800 and t % 40 == 0 and np.mean((x - previous) ** 2) < 2e-6 * GREY**2:
                break
        return x.astype(np.float64)

    def _priors(self, x: NDArray, settings: Settings) -> list[tuple[np.float32, NDArray, NDArray]]:
        """The weight and the sparse rows of A and of W, if the variant has them."""
        priors = []
        if settings.gamma:
            priors.append((settings.gamma, *self.dictionary_.autoregression(x.astype(np.float64))))
        if settings.eta:
            tops, lefts = map(np.arange, x.shape)
            rows, columns, weights = similar_patches(np.pad(x, 2, "symmetric"), 5, tops, lefts, 65)
            priors.append((settings.eta, rows * x.shape[1] + columns, weights))
        return [
            (np.float32(rate), neighbours.astype(np.uint32), taps.astype(np.float32))
            for rate, neighbours, taps in priors
        ]


def _data_steps(lr: Array, degradation: Degradation, delta: float) -> Callable[[NDArray], NDArray]:
    """Five steps of x <- x + delta D'(y - Dx), carried out on the small LR residual."""
    target = lr.astype(np.float32)
    left, right = (degradation.matrix(n * degradation.scale).astype(np.float32) for n in lr.shape)
    left_gram, right_gram = left @ left.T, right @ right.T
    # The steps diverge past delta |D|^2 = 2, which a narrow blur reaches with the paper's delta.
    delta = min(delta, 1 / float(np.linalg.norm(left_gram, 2) * np.linalg.norm(right_gram, 2)))

    def steps(x: NDArray) -> NDArray:
        total = residual = target - left @ x @ right.T
        for _ in range(DATA_STEPS - 1):
            residual = residual - delta * (left_gram @ residual @ right_gram)
            total = total + residual
        return x + left.T @ (delta * total @ right)

    return steps


class Shrinkage:
    """Replaces each patch p of a face by mu + P' soft(P (p - mu), T), and averages the overlaps."""

    def __init__(self, dictionary: Dictionary, face: NDArray) -> None:
        self.dictionary = dictionary
        # Every third start, and then each one up to the border.
        self.tops, self.lefts = (
            np.r_[0 : last - last % 3 : 3, last - last % 3 : last + 1]
            for last in np.subtract(face.shape, SIZE)
        )
        covered = (np.convolve(np.bincount(s), np.ones(SIZE)) for s in (self.tops, self.lefts))
        self.coverage = np.outer(*covered).astype(np.float32)
        self.find_similar(face)

    def find_similar(self, face: NDArray) -> None:
        """Choose the patches whose weighted mean is mu."""
        self.similar = similar_patches(face, SIZE, self.tops, self.lefts, 70)

    def select_bases(self, face: NDArray, settings: Settings, adaptive: bool) -> None:
        """Choose each patch's basis P and its thresholds T."""
        bases = self.dictionary.bases
        labels = self.dictionary.select(face.astype(np.float64), self.tops, self.lefts)
        order = labels.argsort(kind="stable")
        bounds = np.searchsorted(labels[order], np.arange(len(bases) + 1))
        rows, columns, weights = (table[order] for table in self.similar)
        smooth = slice(bounds[-2], None)
        weights[smooth] = 0  # their mu is 0
        thresholds = np.full((len(order), SIZE**2), settings.threshold * GREY, np.float32)
        if adaptive:
            # A coefficient that varies among the similar patches is signal, and is shrunk less.
            patches = windows(face)[rows, columns].reshape(*rows.shape, -1)
            patches[smooth] = patches[smooth, :1]
            patches -= weights[:, None] @ patches
            groups = zip(np.split(patches, bounds[1:-1]), bases, strict=True)
            sigma = np.vstack([np.sqrt(np.mean((g @ P.T) ** 2, axis=1)) for g, P in groups])
            thresholds[:] = settings.adaptive * GREY / (sigma / GREY + 0.35)
        self.tables = columns * len(face) + rows, weights, thresholds, bases, bounds

    def __call__(self, face: NDArray) -> NDArray:
        return face - shrink_patches(face, *self.tables) / self.coverage
