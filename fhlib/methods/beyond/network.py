"""A small residual network that knows where in the face it is looking.

It cuts an enlarged face into square cells, and predicts the detail that each cell lacks:

    x = first * inputs + positions          (* is a 3x3 convolution over the cells)
    for each block:
        y = relu(inner * x + bias)
        x = x + gate(mean of y) (outer * y)
    detail = last * x

`forward` is written with what NumPy arrays and PyTorch tensors share, so PyTorch trains the very
function that NumPy runs.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from fhlib.checks import Array
from fhlib.methods.training import Tensor, descend
from fhlib.weight_cache import Weights

# These bring inputs and outputs to about unit size, where descent works best.
USUAL_CONTRAST, FINE_GAIN, DETAIL_SIZE = 0.15, 4, 0.1
CELLS_IN_A_BATCH = 6400
#: An error of about one grey level, squared: a face that is this good counts as done.
ERROR_FLOOR = 1e-5
FILTER_RATE, OTHER_RATE, MOMENTUM, DECAY = 0.03, 0.004, 0.9, 0.05


class Example(NamedTuple):
    """A face to learn from: the enlargement of an LR face, that face's shape, and the truth."""

    enlarged: Array
    lr_shape: tuple[int, ...]
    hr: Array


def missing_detail(weights: Weights, enlarged: Array, lr_shape: tuple[int, ...]) -> Array:
    """What the network would add to the enlargement of one LR face."""
    inputs = describe(enlarged, lr_shape, cell=len(enlarged) // len(weights["positions"]))
    return contrast(enlarged) * forward(weights, inputs[None])[0].astype(np.float64)


def contrast(face: Array) -> float:
    """The unit in which the network reads and writes a face."""
    return float(face.std()) + 0.01


def describe(enlarged: Array, lr_shape: tuple[int, ...], cell: int) -> NDArray[np.float32]:
    """The network's inputs: (rows, columns, channels), for cells of `cell` pixels a side."""
    face = (enlarged - enlarged.mean()) / contrast(enlarged)
    zoom = np.divide(face.shape, lr_shape)
    fine = face - ndimage.gaussian_filter(face, 0.7 * zoom, mode="nearest")
    down, across = (
        np.cos(2 * np.pi * (np.arange(length) + 0.5) / period).reshape(-1, cell) / 2
        for length, period in zip(face.shape, zoom, strict=True)
    )
    channels = [
        FINE_GAIN * _in_cells(fine, cell),
        _in_cells(face, cell).mean(axis=-1, keepdims=True),
        # Noise and JPEG matter more in a face of low contrast.
        np.log([contrast(enlarged) / USUAL_CONTRAST]),
        # How large the LR pixels are, and where their centres fall within the cell.
        2 * np.log(zoom[:1] / cell),
        down[:, None],
        across,
    ]
    maps = [np.broadcast_to(part, (len(down), len(across), part.shape[-1])) for part in channels]
    return np.concatenate(maps, axis=-1, dtype=np.float32)


def convolve(x: NDArray, filters: NDArray) -> NDArray:
    """Apply filters (out, 3, 3, in) to maps (n, rows, columns, in), with zeros past the edge."""
    padded = np.pad(x, [(0, 0), (1, 1), (1, 1), (0, 0)])
    windows = np.moveaxis(sliding_window_view(padded, (3, 3), axis=(1, 2)), 3, -1)
    return np.tensordot(windows, filters, axes=([3, 4, 5], [1, 2, 3]))


def forward(weights: Mapping[str, Any], inputs: Any, convolve: Callable = convolve) -> Any:
    """From a stack of inputs to the stack of details, in units of each face's contrast."""
    x = convolve(inputs, weights["first"]) + weights["positions"]
    blocks = (weights[name] for name in ("inner", "bias", "outer", "gate"))
    for inner, bias, outer, gate in zip(*blocks, strict=True):
        y = (convolve(x, inner) + bias).clip(min=0)
        # Only the gate sees the whole face: it can tell how blurred or noisy that is.
        z = y.mean((1, 2))[:, None, None] @ gate
        x = x + (1 + z / (1 + abs(z))) * convolve(y, outer)
    cells = DETAIL_SIZE * convolve(x, weights["last"])
    count, rows, columns, area = cells.shape
    cell = round(area**0.5)
    pixels = cells.reshape(count, rows, columns, cell, cell).swapaxes(2, 3)
    return pixels.reshape(count, rows * cell, columns * cell)


def convolve_tensors(x: Tensor, filters: Tensor) -> Tensor:
    """`convolve`, for PyTorch, which lists the channels before the rows."""
    from torch.nn.functional import conv2d

    return conv2d(x.movedim(3, 1), filters.movedim(3, 1), padding=1).movedim(1, 3)


def train(
    draw: Callable[[Generator], Example],
    *,
    cell: int,
    channels: int,
    blocks: int,
    steps: int,
    seed: int,
) -> Weights:
    """Learn from examples that `draw` makes afresh for each batch.

    The loss is the mean over faces of the logarithm of the squared error, so it is PSNR that rises,
    and a badly damaged face counts no more than a clean one.
    """
    import torch

    random = np.random.default_rng(seed)
    shape = describe(*draw(random)[:2], cell).shape
    batch = max(round(CELLS_IN_A_BATCH / (shape[0] * shape[1])), 1)
    weights = {
        name: torch.tensor(array, dtype=torch.float32, requires_grad=True)
        for name, array in _initial_weights(shape, cell, channels, blocks, random).items()
    }

    def stack(arrays: list) -> Tensor:
        return torch.from_numpy(np.array(arrays, np.float32))

    def loss() -> Tensor:
        examples = [draw(random) for _ in range(batch)]
        inputs = stack([describe(face, lr_shape, cell) for face, lr_shape, _ in examples])
        units = stack([contrast(face) for face, _, _ in examples])[:, None, None]
        wanted = stack([hr - face for face, _, hr in examples])
        errors = units * forward(weights, inputs, convolve_tensors) - wanted
        return (errors.square().mean((1, 2)) + ERROR_FLOOR).log().mean()

    filters = [weights[name] for name in ("first", "inner", "outer")]
    others = [weights[name] for name in ("positions", "bias", "gate", "last")]
    for tensor in filters:
        tensor.register_hook(_orthogonal_momentum(torch.zeros_like(tensor)))
    optimisers = [
        torch.optim.SGD(filters, FILTER_RATE, weight_decay=DECAY),
        torch.optim.AdamW(others, OTHER_RATE, betas=(MOMENTUM, 0.99), weight_decay=DECAY),
    ]
    descend(loss, optimisers, steps, "the network")
    return {name: tensor.detach().numpy() for name, tensor in weights.items()}


def _orthogonal_momentum(mean: Tensor) -> Callable[[Tensor], Tensor]:
    """Replace a layer's gradient by the orthogonal matrix nearest to its running mean G.

    That is Procrustes' U V' = (G G')^(-1/2) G: faint directions are learned as fast as strong
    ones. The idea is that of the Muon optimiser.
    """
    import torch

    def direction(gradient: Tensor) -> Tensor:
        G = gradient.lerp(mean.lerp_(gradient, 1 - MOMENTUM), MOMENTUM).flatten(-3)
        squares, U = torch.linalg.eigh(G @ G.mT)
        floor = 1e-5 * squares[..., -1:] + 1e-20
        return ((U * (squares + floor).rsqrt()[..., None, :]) @ U.mT @ G).reshape(gradient.shape)

    return direction


def _initial_weights(
    input_shape: tuple[int, ...], cell: int, channels: int, blocks: int, random: Generator
) -> dict[str, Array]:
    """The last layer is zero, so training starts from plain interpolation."""
    rows, columns, inputs = input_shape

    def filters(gain: float, *shape: int) -> Array:
        return random.normal(0, gain / np.sqrt(np.prod(shape[-3:])), shape)

    return {
        "first": filters(1.0, channels, 3, 3, inputs),
        "positions": np.zeros((rows, columns, channels)),
        "inner": filters(1.4, blocks, channels, 3, 3, channels),
        "bias": np.zeros((blocks, channels)),
        "outer": filters(0.3, blocks, channels, 3, 3, channels),
        "gate": np.zeros((blocks, channels, channels)),
        "last": np.zeros((cell**2, 3, 3, channels)),
    }


def _in_cells(image: Array, cell: int) -> Array:
    rows, columns = len(image) // cell, image.shape[1] // cell
    return image.reshape(rows, cell, columns, cell).swapaxes(1, 2).reshape(rows, columns, -1)
