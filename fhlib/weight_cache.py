"""Keep a network's trained weights on disk, so that it trains once for each data set."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from numpy.typing import NDArray

from fhlib.storage import cache_folder, written_whole

Weights = dict[str, NDArray[np.float32]]
Trainer = Callable[..., Weights]


def trained_once(*helpers: Any) -> Callable[[Trainer], Trainer]:
    """Decorate a training function, so that a repeated call reads its weights from disk.

    It trains again after a change to its arguments, PyTorch, its own file or those of `helpers`.
    """

    def decorate(train: Trainer) -> Trainer:
        # Read now: a file that is edited later is not the code that runs.
        code = [Path(inspect.getfile(part)).read_bytes() for part in (train, *helpers)]

        @functools.wraps(train)
        def load_or_train(*arguments: Any) -> Weights:
            import torch

            key = joblib.hash((train.__qualname__, code, str(torch.__version__), arguments))
            path = cache_folder("weights") / f"{key}.npz"
            if not path.exists():
                save_weights(train(*arguments), path)
            return load_weights(path)

        return load_or_train

    return decorate


def save_weights(weights: dict[str, Any], path: Path) -> None:
    """Write named arrays as an .npz file."""
    with written_whole(path) as scratch:
        np.savez(scratch, **weights)


def load_weights(path: Path) -> Weights:
    """Read them back."""
    with np.load(path) as file:
        return {name: array.astype(np.float32) for name, array in file.items()}
