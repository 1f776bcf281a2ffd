"""Train the face finder anew on ORL: python -m tools.train_finder [SHARE OF THE STEPS]."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fhlib.imaging.finding import CHECKER_SIDE, SCANNER_SIDE, STRIDE, WEIGHTS
from fhlib.progress import progress
from tools.finder_examples import Examples, draw_scenes, photographed

FACES, MISSES, MISTAKES = 56, 24, 48  # in a batch
MISTAKES_KEPT = 20_000
# Where the processor has 16-bit products, they halve the time.
IS_FAST_IN_16_BITS = torch.ops.mkldnn._is_mkldnn_bf16_supported()


@dataclass(frozen=True)
class Recipe:
    #: Each layer's channels, kernel and stride. Together they reduce a window to one position.
    layers: tuple[tuple[int, int, int], ...]
    side: int
    steps: int
    #: How far a face may be from its place in the window, and how much it may be reduced.
    slack: float
    least_detail: float


RECIPES = {
    "scanner": Recipe(
        ((16, 4, 2), (16, 3, 2), (32, 3, 1), (32, 3, 1), (32, 1, 1)), SCANNER_SIDE, 14_000, 1, 0.6
    ),
    "checker": Recipe(
        ((32, 4, 2), (32, 3, 1), (48, 3, 2), (64, 3, 1), (64, 3, 1), (96, 4, 1)),
        CHECKER_SIDE,
        20_000,
        0.7,
        0.42,
    ),
}


class Network(nn.Module):
    """What `finding.run` computes, with batch normalisation to speed the training.

    No layer pads, so a whole photo gives just what its windows would give one at a time.
    """

    def __init__(self, layers: tuple[tuple[int, int, int], ...]) -> None:
        super().__init__()
        self.body, before = nn.Sequential(), 1
        for channels, kernel, stride in layers:
            convolution = nn.Conv2d(before, channels, kernel, stride, bias=False)
            self.body.extend([convolution, nn.BatchNorm2d(channels), nn.ReLU()])
            before = channels
        self.head = nn.Conv2d(before, 7, 1)
        self.units = torch.tensor([1] + 6 * [1 / 8])  # landmarks are small numbers

    def forward(self, greys: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=IS_FAST_IN_16_BITS):
            features = self.body(torch.log(greys[:, None] + 0.08) + 1)
        return self.head(features.float()).movedim(1, -1) * self.units

    def arrays(self) -> Iterator[np.ndarray]:
        """Each layer's filters, bias and stride, with the normalisation folded in."""
        pairs = zip(self.eval().body[::3], self.body[1::3], strict=True)
        for layer in [*(nn.utils.fuse_conv_bn_eval(*pair) for pair in pairs), self.head]:
            units = self.units if layer is self.head else 1
            yield (layer.weight.permute(2, 3, 1, 0) * units).detach().half().numpy()
            yield (layer.bias * units).detach().numpy()
            yield np.array(layer.stride[0])


def mistakes(network: Network, examples: Examples, recipe: Recipe) -> Tensor:
    """The windows of some new clutter that the network takes most for faces."""
    scenes = photographed(examples.clutter(12, 160), recipe.least_detail)
    with torch.no_grad():
        odds = network.eval()(scenes)[..., 0]
    odds[odds < functional.max_pool2d(odds, 3, 1, 1)] = -torch.inf
    windows = scenes.unfold(1, recipe.side, STRIDE).unfold(2, recipe.side, STRIDE)
    return windows[torch.unravel_index(odds.flatten().topk(64).indices, odds.shape)]


def batches(network: Network, recipe: Recipe, scenes: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """Windows, faces first, and those faces' landmarks. Drawing is slow, so each serves twice."""
    examples = Examples(recipe.side, scenes)
    hard = photographed(examples.clutter(256, recipe.side), recipe.least_detail)
    while True:
        hard = torch.cat([mistakes(network, examples, recipe), hard[:MISTAKES_KEPT]])
        faces, landmarks = examples.faces(4 * FACES, recipe.slack)
        drawn = torch.cat([faces, examples.near_misses(4 * MISSES)])
        for is_mirrored in (False, True):
            shots = photographed(drawn, recipe.least_detail)
            for part in range(4):
                mostly_recent = (len(hard) * torch.rand(MISTAKES) ** 2).long()
                windows, points = (
                    torch.cat([shots[part::4], hard[mostly_recent]]),
                    landmarks[part::4],
                )
                if is_mirrored:
                    windows, points = windows.flip(2), points[:, [1, 0, 2]] * torch.tensor([-1, 1])
                yield windows, points


def train(name: str, scenes: Tensor, share: float = 1) -> Network:
    recipe = RECIPES[name]
    steps = round(share * recipe.steps)
    network = Network(recipe.layers).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, steps, pct_start=0.1)
    is_face = (torch.arange(FACES + MISSES + MISTAKES) < FACES).float()
    source = batches(network, recipe, scenes)
    for _ in progress(range(steps), description=f"Training the {name}"):
        windows, landmarks = next(source)
        output = network.train()(windows).flatten(1)
        doubt = functional.binary_cross_entropy_with_logits(output[:, 0], is_face)
        error = (output[:FACES, 1:] - landmarks.flatten(1)).abs().mean()
        optimiser.zero_grad()
        (doubt + 20 * error).backward()
        optimiser.step()
        schedule.step()
    return network


def main(share: float = 1) -> None:
    torch.set_num_threads(1)  # so that the seed decides the result
    torch.manual_seed(0)
    scenes = draw_scenes(48, np.random.default_rng(0))
    networks = {name: train(name, scenes, share) for name in RECIPES}
    for name, network in networks.items():
        np.savez_compressed(WEIGHTS[name], *network.arrays())
        print(f"wrote {WEIGHTS[name]}: {WEIGHTS[name].stat().st_size:,} bytes")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
