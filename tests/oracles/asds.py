"""ASDS-AR-NL's restoration loop, patch by patch and in grey levels, for a given dictionary."""

import numpy as np
from scipy import ndimage


def high_pass(x):
    return x - ndimage.gaussian_filter(x, 1.5, mode="constant", radius=3)


def similar(image, size, top, left, bandwidth):
    """The corners of the 10 most similar patches within 12 pixels, and their weights."""
    patches = np.lib.stride_tricks.sliding_window_view(image, (size, size))
    errors = np.mean((patches - patches[top, left]) ** 2, axis=(2, 3))
    rows, columns = np.indices(errors.shape)
    errors[(abs(rows - top) > 12) | (abs(columns - left) > 12)] = np.inf
    best = np.argsort(errors, axis=None)[:10]
    errors = errors.ravel()[best]
    errors[0] = errors[1]
    weights = np.exp(-errors / bandwidth)
    corners = zip(rows.ravel()[best], columns.ravel()[best], strict=True)
    return list(corners), weights / weights.sum()


def regulariser(x, centroids, predictors, gamma, eta):
    """gamma (I - A)'(I - A) + eta (I - W)'(I - W), as a dense matrix."""
    A, W = np.zeros((2, *x.shape, *x.shape))
    details, padded = np.pad(high_pass(x), 3, "symmetric"), np.pad(x, 2, "symmetric")
    offsets = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]
    for row, col in np.ndindex(x.shape):
        detail = details[row : row + 7, col : col + 7].ravel()
        distances = np.sum((centroids - detail) ** 2, axis=1)
        taps = sum(predictors[c] / distances[c] for c in np.argsort(distances)[:4])
        for (dy, dx), tap in zip(offsets, np.ones(8) if detail.std() < 4.5 else taps, strict=True):
            if 0 <= row + dy < x.shape[0] and 0 <= col + dx < x.shape[1]:
                A[row, col, row + dy, col + dx] = tap
        A[row, col] /= A[row, col].sum()
        for corner, weight in zip(*similar(padded, 5, row, col, 65), strict=True):
            W[row, col][corner] = weight
    A, W = (np.eye(x.size) - M.reshape(x.size, -1) for M in (A, W))
    return gamma * A.T @ A + eta * W.T @ W


def restore(lr, degradation, dictionary, iterations, delta, gamma, eta, threshold, c):
    """The schedule of 999 iterations, run (iterations + 1) / 1000 as long."""
    y, centroids = 255 * lr, 255 * dictionary.centroids
    x = degradation.enlarge(y)
    starts = [sorted({*range(0, n - 6, 3), *range((n - 7) // 3 * 3, n - 6)}) for n in x.shape]
    corners = [(top, left) for top in starts[0] for left in starts[1]]

    def cut(image, corner):
        return image[corner[0] : corner[0] + 7, corner[1] : corner[1] + 7].ravel()

    def mean_of(image, group):
        return sum(weight * cut(image, corner) for corner, weight in zip(*group, strict=True))

    for t in range(1, iterations + 1):
        clock = 1000 * t / (iterations + 1)
        if t == 1 or clock in (300, 600):
            R = regulariser(x, centroids, dictionary.predictors, gamma, eta)
            groups = [similar(x, 7, *corner, 70) for corner in corners]
        if t == 1 or clock % 150 == 0:
            plans = []
            for corner, group in zip(corners, groups, strict=True):
                detail = cut(high_pass(x), corner)
                smooth = detail.std() < 4.5
                nearest = np.argmin(np.sum((centroids - detail) ** 2, axis=1))
                P = dictionary.bases[-1 if smooth else nearest].astype(float)
                codes = [P @ (cut(x, other) - mean_of(x, group)) for other in group[0]]
                spread = (
                    abs(P @ cut(x, corner)) if smooth else np.sqrt(np.mean(np.square(codes), 0))
                )
                plans.append((P, smooth, c / (spread + 0.35) if clock >= 750 else threshold))
        v = x
        for _ in range(5):
            v = v + delta * degradation.adjoint(y - degradation.apply(v))
        v = v - (R @ x.ravel()).reshape(x.shape)
        total, count = np.zeros((2, *x.shape))
        for (top, left), group, (P, smooth, T) in zip(corners, groups, plans, strict=True):
            mu = 0 if smooth else mean_of(v, group)
            code = P @ (cut(v, (top, left)) - mu)
            patch = mu + P.T @ (np.sign(code) * np.maximum(abs(code) - T, 0))
            total[top : top + 7, left : left + 7] += patch.reshape(7, 7)
            count[top : top + 7, left : left + 7] += 1
        x = total / count
    return x / 255
