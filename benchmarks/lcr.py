"""LcR against a literal N x N solve for each patch, at 120x100."""

from threadpoolctl import threadpool_limits

import fhlib
from benchmarks.timing import print_table, seconds, training_and_test
from tests.oracles.position_patch import literal_lcr


def row(n_train: int) -> list[object]:
    degradation = fhlib.Degradation.matlab(4)
    hr, test = training_and_test(n_train, 1, (120, 100))
    lr, face = degradation(hr), degradation(test[0])
    model = fhlib.LcR().fit(lr, hr)
    ours = seconds(lambda: model.predict(face))
    times = []
    for threads in (1, None):  # the literal version gets whichever suits it
        with threadpool_limits(threads):
            times.append(seconds(lambda: literal_lcr(lr, hr, face)))
    return [n_train, f"{1e3 * min(times):.0f}", f"{1e3 * ours:.1f}", f"{min(times) / ours:.0f}x"]


def main() -> None:
    print_table(["training faces", "literal, ms", "LcR, ms", "ratio"], map(row, (180, 360, 720)))


if __name__ == "__main__":
    main()
