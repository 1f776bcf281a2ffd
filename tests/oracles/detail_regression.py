"""One pass of detail regression, written for reading: float64, a sort, and a dual solve."""

import numpy as np


def bell(size, sigma):
    u = np.arange(size) - (size - 1) / 2
    window = np.exp(-(u[:, None] ** 2 + u**2) / (2 * sigma**2))
    return window / window.sum()


def one_pass(face, lr, hr, k, ridge, locality, noise=0.0):
    """Every pair of `lr` and `hr` is a candidate: no copies, no back-projection."""
    s = hr.shape[1] // lr.shape[1]
    doubt = noise**2 / (noise**2 + 0.03**2)
    focus, limit = np.pad(bell(4, 0.85 + 1.5 * doubt), 1).ravel(), 2 ** (1 - doubt)
    penalty = (bell(6, 0.85).max() / bell(6, 0.85)).ravel()
    read = ~np.isin(np.arange(36), [0, 5, 30, 35])
    window = bell(4 * s, 0.875 * s)
    face, lr = np.pad(face, 4, "edge"), np.pad(lr, [(0, 0), (4, 4), (4, 4)], "edge")
    hr = np.pad(hr, [(0, 0), (4 * s, 4 * s), (4 * s, 4 * s)], "edge")
    total, weight = np.zeros((2, *hr.shape[1:]))
    for top in range(1, face.shape[0] - 6, 2):
        for left in range(1, face.shape[1] - 6, 2):
            y = face[top : top + 6, left : left + 6].ravel()
            A = lr[:, top : top + 6, left : left + 6].reshape(-1, 36)
            level, means = y @ focus, A @ focus
            y, A = y - level, A - means[:, None]
            signal = max(y**2 @ focus - noise**2, 0)
            gains = np.sqrt((signal + 1e-5) / (A**2 @ focus + 1e-5)).clip(1 / limit, limit)
            A = A * gains[:, None]
            distances = (A - y) ** 2 @ focus + 1e-7
            near = np.argsort(distances)[:k]
            w = distances[near] ** -locality / np.sum(distances[near] ** -locality)
            Z, misfit = (A[near] - w @ A[near])[:, read], (y - w @ A[near])[read]
            R = ridge * (w @ distances[near]) * penalty[read] + noise**2
            x = w + np.linalg.solve(Z / R @ Z.T + np.diag(1 / w), Z / R @ misfit)
            core = np.s_[s * (top + 1) : s * (top + 5), s * (left + 1) : s * (left + 5)]
            patches = hr[(near, *core)] - means[near, None, None]
            total[core] += window * (level + np.tensordot(x * gains[near], patches, 1))
            weight[core] += window
    inside = np.s_[4 * s : -4 * s, 4 * s : -4 * s]
    return (total[inside] / weight[inside]).clip(0, 1)
