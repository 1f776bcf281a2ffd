"""Keep a network's trained weights on disk, so that it trains once for each data set."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import joblib

from fhlib.fingerprint import source_digest
from fhlib.storage import cache_folder, written_whole


def trained_once(train: Callable[..., list[Any]], *arguments: Any) -> list[Any]:
    """The tensors `train(*arguments)`: from disk, unless the arguments or the code have changed."""
    import torch

    code = source_digest(Path(inspect.getfile(train)))
    key = joblib.hash((train.__qualname__, code, str(torch.__version__), arguments))
    path = cache_folder("weights") / f"{key}.pt"
    if not path.exists():
        weights = train(*arguments)
        with written_whole(path) as scratch, scratch.open("wb") as file:
            torch.save(weights, file)
    return torch.load(path, weights_only=True)
