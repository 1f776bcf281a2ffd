"""TLcR and reproducing learning, one patch at a time, on the authors' 0..255 scale."""

import math

import numpy as np

from tests.oracles.position_patch import starts


def keys(t):
    t = abs(t)
    if t <= 1:
        return 1.5 * t**3 - 2.5 * t**2 + 1
    return -0.5 * t**3 + 2.5 * t**2 - 4 * t + 2 if t <= 2 else 0.0


def enlarge(image, scale):
    for _ in range(2):
        rows = []
        for i in range(scale * len(image)):
            u = (i + 0.5) / scale - 0.5
            taps = range(math.floor(u) - 1, math.floor(u) + 3)
            rows.append(sum(keys(u - j) * image[min(max(j, 0), len(image) - 1)] for j in taps))
        image = np.array(rows).T
    return image


def one_pass(b, U, R, size, overlap, step, k, tau):
    steps = range(-2 * step, 2 * step + 1, step)
    offsets = [(0, 0)] + [(dy, dx) for dy in steps for dx in steps if dy or dx]
    total, count = np.zeros_like(b), np.zeros_like(b)
    for top in starts(b.shape[0], size, overlap):
        for left in starts(b.shape[1], size, overlap):
            features, details = [], []
            for dy, dx in offsets:
                r, c = top + dy, left + dx
                if 0 <= r <= b.shape[0] - size and 0 <= c <= b.shape[1] - size:
                    for u, detail in zip(U, R, strict=True):
                        patch = u[r : r + size, c : c + size].ravel()
                        features.append(np.append(patch - patch.mean(), np.abs([10 * dx, 10 * dy])))
                        details.append(detail[r : r + size, c : c + size])
            here = slice(top, top + size), slice(left, left + size)
            Z = np.array(features) - np.append(b[here] - b[here].mean(), [0, 0])
            nearest = np.argsort((Z**2).sum(axis=1), kind="stable")[:k]
            G = Z[nearest] @ Z[nearest].T
            system = G + tau * np.diag(np.diag(G)) + 1e-6 * np.trace(G) * np.eye(len(G))
            v = np.linalg.solve(system, np.ones(len(G)))
            total[here] += np.tensordot(v / v.sum(), np.array(details)[nearest], 1)
            count[here] += 1
    return b + total / count


def tlcr(face, train_lr, train_hr, k=500, tau=0.04, rounds=0, degrade=None):
    scale = train_hr.shape[1] // train_lr.shape[1]
    settings = 3 * scale, scale, scale // 2, k, tau
    U = [enlarge(255 * lr, scale) for lr in train_lr]
    R = [255 * hr - u for hr, u in zip(train_hr, U, strict=True)]
    b = enlarge(255 * face, scale)
    x = one_pass(b, U, R, *settings)
    for _ in range(rounds):
        a = enlarge(degrade(x), scale)
        x = one_pass(b, [*U, a], [*R, x - a], *settings)
    return np.clip(x / 255, 0, 1)
