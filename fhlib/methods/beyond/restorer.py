"""The residual network, trained on random damage: for a face whose degradation nobody knows."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from PIL import Image

from fhlib.checks import Array, as_image, as_images, require_count
from fhlib.damage import JPEG, Blur, Noise
from fhlib.methods.beyond import network
from fhlib.methods.beyond.variations import before, moved, retouched, toned
from fhlib.methods.training import torch_on_one_thread
from fhlib.storage import bundled
from fhlib.weight_cache import Weights, load_weights

#: The network works on faces enlarged to this height, in cells of this side.
HEIGHT, CELL = 80, 4
#: The heights of the LR faces that it trains on.
SMALLEST_FACE, LARGEST_TRAINED_FACE = 8, 48
#: It still beats bicubic a little past them, and a face of 48 pixels is often found to be 55.
LARGEST_TINY_FACE = 56
SHIPPED_WEIGHTS = bundled("data") / "restorer.npz"
#: The ORL people whom the shipped weights never saw: the photo explorer's sample, and those that
#: fold 0 of the pose task or of the frontal task tests.
UNSEEN = tuple(f"s{n}" for n in (1, 4, 6, 8, 12, 13, 14, 15, 16, 20, 24, 28, 30, 32, 34, 36, 40))


@dataclass(frozen=True, eq=False)
class Restorer:
    """A trained network that enlarges an aligned grey face, through blur, noise and JPEG.

    It has no `fit`, and is not among the methods: an experiment could test it on people it saw.

    >>> face = fhlib.frontal_task(fhlib.load_faces("orl"), shape=(80, 80)).test_lr[0]
    >>> shipped_restorer().predict(face).shape
    (80, 80)
    """

    weights: Weights = field(repr=False)

    def predict(self, lr: ArrayLike, scale: int = 4) -> Array:
        """One face, 8 to 56 pixels high, `scale` times larger and clipped to 0..1."""
        require_count("scale", scale)
        face = as_image(lr, "lr")
        height, width = face.shape
        if not SMALLEST_FACE <= height <= LARGEST_TINY_FACE:
            raise ValueError(
                f"lr is {height} pixels high; pass a face of {SMALLEST_FACE} to "
                f"{LARGEST_TINY_FACE}, or let fhlib.Studio choose its size"
            )
        # A narrower face uses the middle of the map of positions; a wider one repeats its edges.
        positions = self.weights["positions"]
        columns = max(round(len(positions) * width / height), 1)
        under = np.arange(columns) + (len(positions) - columns) // 2
        weights = self.weights | {"positions": positions.take(under, axis=1, mode="clip")}

        enlarged = resized(face, (HEIGHT, CELL * columns))
        detail = network.missing_detail(weights, enlarged, face.shape)
        detail += network.missing_detail(weights, enlarged[:, ::-1], face.shape)[:, ::-1]
        shape = scale * height, scale * width
        result = resized(face, shape) + resized(detail / 2, shape, Image.Resampling.LANCZOS)
        return result.clip(0, 1)


@functools.cache
def shipped_restorer() -> Restorer:
    """The copy that comes with fhlib. It learned from ORL, less the people in `UNSEEN`."""
    return Restorer(load_weights(SHIPPED_WEIGHTS))


def train_restorer(faces: ArrayLike, steps: int, blocks: int = 8, seed: int = 0) -> Restorer:
    """Train on a stack of square, aligned faces: best at 160x160, so that moving blurs nothing."""
    stack = as_images(faces, "faces")
    if stack.ndim != 3 or stack.shape[1] != stack.shape[2]:
        raise ValueError(f"faces has shape {stack.shape}; pass a stack of square, aligned faces")
    require_count("steps", steps)
    require_count("blocks", blocks)
    shape = HEIGHT, HEIGHT

    def draw(random: Generator) -> network.Example:
        face = toned(retouched(moved(random.choice(stack), random, shape), random), random)
        if random.random() < 0.5:
            clutter = resized(random.choice(stack), shape).T - 0.5
            backdrop = random.random() + random.choice([0, random.uniform(-0.5, 0.5)]) * clutter
            face = before(backdrop.clip(0, 1), face, random)
        small = damaged(face, random)
        return network.Example(resized(small, shape), small.shape, face)

    with torch_on_one_thread("Training a network"):
        weights = network.train(draw, cell=CELL, channels=48, blocks=blocks, steps=steps, seed=seed)
    return Restorer(weights)


def damaged(face: Array, random: Generator) -> Array:
    """A square HR face as a photo might show it: blurred, reduced, noisy, compressed, in 8 bits.

    Over a third are only reduced. Guessing a blur that is not there costs more than missing one.
    """
    side = min(max(round(random.lognormal(np.log(22), 0.4)), SMALLEST_FACE), LARGEST_TRAINED_FACE)
    is_spoiled = random.random() < 0.65
    if is_spoiled and random.random() < 0.55:
        # Up to about one LR pixel; a large face may be blurred over several.
        face = Blur(random.uniform(0.2, 1.2) * max(len(face) / side, random.uniform(0, 4)))(face)
    if random.random() < 0.5:
        small = area_mean(face, (side, side))
    else:
        kernel = random.choice([Image.Resampling.BICUBIC, Image.Resampling.LANCZOS])
        small = resized(face, (side, side), kernel)
    if is_spoiled and random.random() < 0.3:
        small = Noise(random.uniform(0, 0.04))(small, random)
    if is_spoiled and random.random() < 0.55:
        # JPEG's 8x8 blocks start at the corner of a saved crop, and anywhere in a larger photo.
        top, left = random.integers(8, size=2) * random.integers(2)
        photo = np.pad(small, [(top, 0), (left, 0)], "symmetric")
        small = JPEG(int(random.integers(25, 96)))(photo)[top:, left:]
    return np.rint(255 * small.clip(0, 1)) / 255


def resized(
    image: Array, shape: Sequence[int], kernel: Image.Resampling = Image.Resampling.BICUBIC
) -> Array:
    """A grey image at another size, by one of Pillow's filters, with no rounding or clipping."""
    picture = Image.fromarray(image.astype(np.float32))
    return np.asarray(picture.resize((shape[1], shape[0]), kernel), np.float64)


def area_mean(image: Array, shape: Sequence[int]) -> Array:
    """Reduce as a sensor does: a new pixel is the mean over the area that it covers."""

    def shares(old: int, new: int) -> Array:
        edges = np.linspace(0, old, new + 1)[:, None]
        return np.diff((edges - np.arange(old)).clip(0, 1), axis=0) * new / old

    return shares(len(image), shape[0]) @ image @ shares(image.shape[1], shape[1]).T
