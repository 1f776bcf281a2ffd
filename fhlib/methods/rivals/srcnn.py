"""A three-layer convolutional network. It needs PyTorch, the optional extra `deep`."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fhlib.checks import Array, require_count, require_number
from fhlib.methods.base import Hallucinator
from fhlib.methods.training import Tensor, descend, torch_on_one_thread
from fhlib.weight_cache import Weights, trained_once

MARGIN = 6  # pixels that the 9x9 and 5x5 filters take off each side
CROP, BATCH = 33, 8
# The detail to be learned is about this large, so the last layer's steps are scaled to it.
DETAIL_SIZE = 0.01
# Whitening does not amplify directions with less variance than this.
VARIANCE_FLOOR = 1e-5


class SRCNN(Hallucinator):
    """Super-resolution convolutional network (Dong et al., 2014), in our reading.

    The bicubic enlargement passes through 64 filters of 9x9, ReLU, 32 of 1x1, ReLU, and one of
    5x5. Training minimises the squared error on 33x33 crops of the training faces.

    The network is the paper's; the training is not. The paper runs SGD for days on a GPU, and this
    takes seconds on a CPU: `steps` batches of 8 crops, with Adam, from a network that starts as the
    identity, with the first layer learned in whitened coordinates. More steps score a bit higher.
    """

    label = "SRCNN (our reading)"
    needs_degradation = True
    slow_to_train = True

    def __init__(self, steps: int = 3000, learning_rate: float = 0.01, seed: int = 0) -> None:
        self.steps = steps
        self.learning_rate = learning_rate
        self.seed = seed

    def _check_parameters(self) -> None:
        require_count("steps", self.steps)
        require_number("learning_rate", self.learning_rate, positive=True)
        require_count("seed", self.seed, least=0)

    def _fit(self, lr: Array, hr: Array) -> None:
        with torch_on_one_thread("SRCNN"):
            settings = int(self.steps), float(self.learning_rate), int(self.seed)
            layers = _train(self._inputs(lr), hr.astype(np.float32), *settings)
        self.layers_ = list(layers.values())

    def _predict(self, lr: Array) -> Array:
        with torch_on_one_thread("SRCNN") as torch:
            layers = [torch.tensor(layer) for layer in self.layers_]
            faces = (torch.tensor(self._inputs(face[None])) for face in lr)
            return np.concatenate([_forward(layers, face).numpy() for face in faces])

    def _inputs(self, lr: Array) -> Array:
        """Enlargements, with their edges repeated so that the output has the HR size."""
        enlarged = self.degradation_.enlarge(lr).astype(np.float32)
        return np.pad(enlarged, [(0, 0), (MARGIN, MARGIN), (MARGIN, MARGIN)], mode="edge")


def _forward(layers: list[Tensor], images: Tensor) -> Tensor:
    """The three convolutions, as matrix products: on a CPU they run faster this way."""
    from torch.nn.functional import fold, linear

    w1, b1, w2, b2, w3, b3 = layers
    windows = images.unfold(1, 9, 1).unfold(2, 9, 1)
    features = linear(linear(windows.reshape(-1, 81), w1, b1).relu_(), w2, b2).relu_()
    # Each position adds a 5x5 patch to the output.
    count, height, width = windows.shape[:3]
    patches = (w3 @ features.T).reshape(25, count, -1).transpose(0, 1)
    return fold(patches, (height - 4, width - 4), kernel_size=5, padding=4)[:, 0] + b3


@trained_once(descend)
def _train(inputs: Array, hr: Array, steps: int, learning_rate: float, seed: int) -> Weights:
    import torch

    random = np.random.default_rng(seed)
    side = min(CROP, *inputs.shape[1:])
    input_crops = sliding_window_view(inputs, (side, side), axis=(1, 2))
    hr_crops = sliding_window_view(hr, (side - 2 * MARGIN,) * 2, axis=(1, 2))
    mean, whitening = (torch.tensor(a, dtype=torch.float32) for a in _whitening(inputs, random))

    # The first filter of two layers is fixed: it hands the input's centre pixel on to the output.
    spreads = {(63, 81): 0.2, (63,): 0, (31, 64): 0.15, (31,): 0, (25, 32): 0, (1,): 0}
    learned = [
        torch.tensor(random.normal(0, spread, shape), dtype=torch.float32, requires_grad=True)
        for shape, spread in spreads.items()
    ]
    centre, first, zero = torch.eye(81)[40:41], torch.eye(64)[:1], torch.zeros(1)
    pass_through = torch.outer(torch.eye(25)[12], torch.eye(32)[0])

    def layers() -> list[Tensor]:
        w1, b1, w2, b2, w3, b3 = learned
        w1 = w1 @ whitening
        return [
            *(torch.cat([centre, w1]), torch.cat([zero, b1 - w1 @ mean])),
            *(torch.cat([first, w2]), torch.cat([zero, b2])),
            *(pass_through + DETAIL_SIZE * w3, DETAIL_SIZE * b3),
        ]

    def loss() -> Tensor:
        where = tuple(random.integers(input_crops.shape[:3], size=(BATCH, 3)).T)
        outputs = _forward(layers(), torch.tensor(input_crops[where]))
        return torch.nn.functional.mse_loss(outputs, torch.tensor(hr_crops[where]))

    descend(loss, [torch.optim.Adam(learned, learning_rate, eps=1e-12, fused=True)], steps, "SRCNN")
    names = "w1", "b1", "w2", "b2", "w3", "b3"
    return {name: layer.detach().numpy() for name, layer in zip(names, layers(), strict=True)}


def _whitening(images: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """The mean 9x9 window, and the map that decorrelates windows.

    Nearly all of a blurred window's variance is its brightness, which makes plain descent crawl.
    """
    windows = sliding_window_view(images, (9, 9), axis=(1, 2))
    where = tuple(random.integers(windows.shape[:3], size=(10_000, 3)).T)
    sample = windows[where].reshape(-1, 81)
    variances, axes = np.linalg.eigh(np.cov(sample, rowvar=False))
    return sample.mean(axis=0), (axes / np.sqrt(variances + VARIANCE_FLOOR)) @ axes.T
