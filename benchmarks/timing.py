"""What the benchmarks share: a timer, a table, and as many distinct faces as one asks for."""

import itertools
import statistics
import time
from collections.abc import Callable, Iterable, Sequence

import numpy as np

import fhlib
from fhlib.checks import Array


def seconds(work: Callable[[], object], budget: float = 0.5) -> float:
    """The median time of as many calls as fit in `budget` seconds, and at least one."""
    times: list[float] = []
    while sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, a row as soon as it is measured."""
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()


def training_and_test(n_train: int, n_test: int, shape: tuple[int, int]) -> tuple[Array, Array]:
    """HR faces of different ORL subjects. Past the photos there are, shifted copies fill up."""
    orl = fhlib.load_faces("orl")
    faces, tested = orl.faces(shape), np.isin(orl.subjects, ["s4", "s8", "s12", "s16"])

    def take(stack: Array, count: int) -> Array:
        copies = [np.roll(stack, shift, axis=2) for shift in range(-(-count // len(stack)))]
        return np.concatenate(copies)[:count]

    return take(faces[~tested], n_train), take(faces[tested], n_test)
