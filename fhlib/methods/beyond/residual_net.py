"""A small residual network, trained on a task's faces. Training needs the extra `deep`."""

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from fhlib.checks import Array, require_count, require_number, require_switch
from fhlib.imaging.degradation import Degradation
from fhlib.methods.back_projection import back_project
from fhlib.methods.base import Hallucinator
from fhlib.methods.beyond import network
from fhlib.methods.beyond.detail_regression import ERROR_VARIANCE, DetailRegression
from fhlib.methods.beyond.noise_level import ROUNDING
from fhlib.methods.beyond.variations import moved, scrambled, shifted, toned
from fhlib.methods.training import descend, torch_on_one_thread
from fhlib.weight_cache import Weights, trained_once

# A few faces would be learned by heart: they train for less time, and are often scrambled.
STEPS_PER_FACE, FEW_FACES = 50, 16


class ResidualNet(Hallucinator):
    """A residual network with a learned map of position, and detail regression as its partner.

    The network has `blocks` blocks of `channels` channels, and adds detail to the bicubic
    enlargement. It trains for `steps` batches, or 50 a face if that is fewer, on moved, mixed and
    toned copies of the HR faces, degraded again with whatever noise the given pairs show. With N
    its answer, averaged with that for the face's `mirror` image and then back-projected, and R
    detail regression's, the result is

        (1 - partner) N + partner R.

    The partner's share grows towards 1 for an input that is noisier than the training pairs.
    Only `fit` needs PyTorch, and it keeps the weights on disk.
    """

    label = "Residual network"
    needs_degradation = True
    live_parameters = ("mirror", "partner")
    trusts_degradation = True
    slow_to_train = True

    def __init__(
        self,
        steps: int = 2500,
        channels: int = 48,
        blocks: int = 5,
        mirror: bool = True,
        partner: float = 0.25,
        seed: int = 0,
    ) -> None:
        self.steps = steps
        self.channels = channels
        self.blocks = blocks
        self.mirror = mirror
        self.partner = partner
        self.seed = seed

    def _check_parameters(self) -> None:
        for name in ("steps", "channels", "blocks"):
            require_count(name, getattr(self, name))
        require_switch("mirror", self.mirror)
        require_number("partner", self.partner, most=1)
        require_count("seed", self.seed, least=0)

    def _fit(self, lr: Array, hr: Array) -> None:
        with torch_on_one_thread("ResidualNet"):
            pairs = (np.ascontiguousarray(faces, np.float32) for faces in (lr, hr))
            steps = min(self.steps, STEPS_PER_FACE * len(hr))
            settings = map(int, (self.channels, self.blocks, steps, self.seed))
            self.weights_ = _train(*pairs, self.degradation_, *settings)
        self.partner_ = DetailRegression().fit(lr, hr, self.degradation_)

    def _predict(self, lr: Array) -> Array:
        return np.stack([self._hallucinate(face) for face in lr])

    def _hallucinate(self, face: Array) -> Array:
        variance = self.partner_.noise_level(face) ** 2
        c = variance / ERROR_VARIANCE
        result = back_project(self._network(face).clip(0, 1), face, self.degradation_, c)
        if not self.partner:
            return result
        unfamiliar = variance - self.partner_.misfit_**2
        doubt = unfamiliar / (unfamiliar + self.partner_.clean_roughness_**2 + ROUNDING**2)
        share = self.partner + (1 - self.partner) * doubt
        return (1 - share) * result + share * self.partner_.predict(face)

    def _network(self, face: Array) -> Array:
        enlarge = self.degradation_.enlarge
        detail = network.missing_detail(self.weights_, enlarge(face), face.shape)
        if self.mirror:
            mirrored = network.missing_detail(self.weights_, enlarge(face[:, ::-1]), face.shape)
            # A sampling grid that is off the centre of its blocks moves when it is mirrored.
            move = 2 * self.degradation_.offset - (self.scale_ - 1)
            detail = (detail + ndimage.shift(mirrored[:, ::-1], (0, move), mode="nearest")) / 2
        return enlarge(face) + detail


@trained_once(network, moved, descend, Degradation)
def _train(
    lr: Array,
    hr: Array,
    degradation: Degradation,
    channels: int,
    blocks: int,
    steps: int,
    seed: int,
) -> Weights:
    noise = lr - degradation.apply(hr)

    def any_face(random: Generator) -> Array:
        face = random.choice(hr)
        if random.random() < 1 / (1 + (len(hr) / FEW_FACES) ** 2):
            face = scrambled(face, random)
        return moved(face, random, face.shape) if random.random() < 0.8 else shifted(face, random)

    def draw(random: Generator) -> network.Example:
        face = any_face(random)
        if random.random() < 0.3:
            face = face + random.uniform(0, 0.5) * (any_face(random) - face)
        face = toned(face, random)
        small = degradation.apply(face) + random.choice(noise)
        return network.Example(degradation.enlarge(small), small.shape, face)

    cell = degradation.scale
    return network.train(draw, cell=cell, channels=channels, blocks=blocks, steps=steps, seed=seed)
