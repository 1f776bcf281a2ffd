"""The k smallest of many values."""

import numpy as np
from numpy.typing import NDArray

from fhlib.compiled import kernel


@kernel(fastmath={"nnan", "nsz"})
def smallest(values: NDArray, k: int, tie: float) -> NDArray[np.uint64]:
    """Where the k smallest values are, in rising order of place. k may not exceed their number.

    Of values within `tie` of each other, the first win. Bisecting on a bound is ten times faster
    than sorting. The places are unsigned, which spares Numba a test for negative ones.
    """
    low = high = values[0]
    for m in range(len(values)):
        low, high = min(low, values[m]), max(high, values[m])
    while high - low > tie:
        middle = values.dtype.type((low + high) / 2)
        if not low < middle < high:
            break
        count = _count_below(values, middle)
        low, high = middle if count <= k else low, middle if count >= k else high
    low, high = values.dtype.type(low - tie), values.dtype.type(high + tie)
    chosen, n, spare = np.empty(k, np.uint64), 0, k - _count_below(values, low)
    for m in range(len(values)):
        if values[m] <= high and (values[m] < low or spare > 0):
            spare -= values[m] >= low
            chosen[n] = m
            n += 1
    return chosen


@kernel(inline="always")
def _count_below(values: NDArray, bound: float) -> np.int32:
    count = np.int32(0)  # 32 bits, so that twice as many fit in a SIMD register
    for m in range(len(values)):
        count = np.int32(count + np.int32(values[m] < bound))
    return count
