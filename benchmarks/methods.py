"""Every method's fit, time per face and peak memory, at the usual sizes and at larger ones.

python -m benchmarks.methods [lcr tlcr ...] runs only those named.
"""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import fhlib
from benchmarks.timing import print_table, seconds, training_and_test
from fhlib.methods.base import MissingExtraError


@dataclass(frozen=True)
class Case:
    shape: tuple[int, int] = (80, 80)
    n_train: int = 180
    n_test: int = 1
    degradation: fhlib.Degradation = fhlib.Degradation.box(4)  # noqa: RUF009
    patch_growth: int = 0


USUAL = {
    "80x80, 180 faces": Case(),
    "120x100, 360": Case((120, 100), 360, degradation=fhlib.Degradation.matlab(4)),
    "192x168, 224": Case((192, 168), 224, degradation=fhlib.Degradation.gaussian(4)),
}
LARGER = {
    "10x training": Case(n_train=1800),
    "10x test": Case(n_test=10),
    "10x pixels": Case((252, 252)),
    "scale 2": Case((40, 40), degradation=fhlib.Degradation.box(2)),
    "scale 8": Case((160, 160), degradation=fhlib.Degradation.box(8)),
    "patch + 3": Case(patch_growth=3),
}
# A network's training time is set by its number of steps, whatever the data.
SHORTENED = {"srcnn": {"steps": 20}, "residual-net": {"steps": 20}}


def measure(name: str, cases: list[Case]) -> list[tuple[float, float, float] | None]:
    """Seconds to fit, seconds a face, and the process's peak GB so far, for each case."""
    results: list[tuple[float, float, float] | None] = []
    for case in cases:
        model = fhlib.METHODS[name](**SHORTENED.get(name, {}))
        settings = model.get_params()
        if case.patch_growth and "patch_size" not in settings:
            results.append(None)
            continue
        for key in {"patch_size", "overlap"} & settings.keys():
            if settings[key] is not None:  # such an overlap follows the patch size
                model.set_params(**{key: settings[key] + case.patch_growth})
        hr, test = training_and_test(case.n_train, case.n_test, case.shape)
        lr, probes = case.degradation(hr), case.degradation(test)
        start = time.perf_counter()
        try:
            model.fit(lr, hr, case.degradation)
        except MissingExtraError:
            results.append(None)
            continue
        fit = time.perf_counter() - start
        predict = seconds(lambda: model.predict(probes), 0.3) / len(probes)  # noqa: B023
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        results.append((fit, predict, peak / (1e9 if sys.platform == "darwin" else 1e6)))
    return results


def rows(name: str) -> tuple[list[str], list[str]]:
    # A process for each method, so that its peak memory is its own. The first case warms it up.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        cases = [Case(n_train=20), *USUAL.values(), *LARGER.values()]
        results = pool.submit(measure, name, cases).result()[1:]
    usual, larger = [r for r in results[: len(USUAL)] if r], results[len(USUAL) :]
    if not usual:
        return [name, "needs an extra"], [name, "needs an extra"]
    base_fit, base_predict, _ = usual[0]
    times = [f"{fit:.2f} s, {1e3 * predict:.1f} ms" for fit, predict, _ in usual]
    ratios = [
        "-" if r is None else f"{r[0] / base_fit:.1f}, {r[1] / base_predict:.1f}" for r in larger
    ]
    peak = max(r[2] for r in larger if r)
    return [name, *times, f"{usual[-1][2]:.1f}"], [name, *ratios, f"{peak:.1f}"]


def main() -> None:
    usual, larger = zip(*map(rows, sys.argv[1:] or fhlib.METHODS), strict=True)
    print("Time to fit, and time for one face.\n")
    print_table(["method", *USUAL, "peak GB"], usual)
    print("The same two, as multiples of those at 80x80 with 180 faces.\n")
    print_table(["method", *LARGER, "peak GB"], larger)


if __name__ == "__main__":
    main()
