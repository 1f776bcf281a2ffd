"""TLcR's loops over the chosen patches. The faces past the end of `images` are in `extra`."""

import numpy as np

from fhlib.checks import Array, Indices
from fhlib.compiled import kernel

RIDGE = 1e-6
ROUNDING = 1e-24  # a floor under the penalties, for when every neighbour equals the input


@kernel(fastmath=True)
def scaled_differences(
    images: Array,
    extra: Array,
    faces: Indices,
    corners: Indices,
    costs: Array,
    patch: Array,
    tau: float,
) -> tuple[Array, Array]:
    """Rows s_m z_m, and s, where z_m = feature_m - input and s_m^-2 = tau |z_m|^2 + ridge tr(G)."""
    size = len(patch)
    area, target = size * size, patch.ravel()
    Z, s = np.empty((len(faces), area + 2)), np.empty(len(faces))
    for m, face in enumerate(faces):
        image = images[face] if face < len(images) else extra[face - len(images)]
        top, left, z = corners[m, 0], corners[m, 1], Z[m]
        for i in range(size):
            source, row = image[top + i, left:], z[i * size :]
            for j in range(size):
                row[j] = source[j]
        mean = 0.0
        for j in range(area):
            mean += z[j] / area
        z[area], z[area + 1] = costs[m, 0], costs[m, 1]
        squared_distance = z[area] ** 2 + z[area + 1] ** 2
        for j in range(area):
            z[j] -= mean + target[j]
            squared_distance += z[j] ** 2
        s[m] = squared_distance
    ridge = RIDGE * s.sum() + ROUNDING
    for m in range(len(Z)):
        s[m] = scale = 1 / np.sqrt(tau * s[m] + ridge)
        for j in range(area + 2):
            Z[m, j] *= scale
    return Z, s


@kernel(fastmath=True)
def weighted_sum(
    images: Array, extra: Array, faces: Indices, corners: Indices, weights: Array, size: int
) -> Array:
    total = np.zeros((size, size))
    for m, face in enumerate(faces):
        image = images[face] if face < len(images) else extra[face - len(images)]
        top, left, weight = corners[m, 0], corners[m, 1], weights[m]
        for i in range(size):
            source = image[top + i, left:]
            for j in range(size):
                total[i, j] += weight * source[j]
    return total
