"""Tang's SVU+HOG and Chang's NE, pixel by pixel and patch by patch."""

import math

import numpy as np

from tests.oracles.tlcr import starts


def hog(patch):
    size, votes = len(patch), np.zeros((2, 2, 9))
    for i in range(size):
        for j in range(size):
            gy = patch[i + 1][j] - patch[i - 1][j] if 0 < i < size - 1 else 0.0
            gx = patch[i][j + 1] - patch[i][j - 1] if 0 < j < size - 1 else 0.0
            degrees = math.degrees(math.atan2(gy, gx)) % 180
            cell = int(i >= size / 2), int(j >= size / 2)
            votes[cell][min(int(degrees // 20), 8)] += math.hypot(gx, gy)
    return votes.ravel() / (np.linalg.norm(votes) or 1)


def feature(name, image, top, left, size, hog_weight, remove_mean):
    if name == "gradients":
        padded = np.pad(image, 2, mode="edge")

        def moved(dy, dx):
            return padded[top + 2 + dy :, left + 2 + dx :][:size, :size]

        first = moved(0, 1) - moved(0, -1), moved(1, 0) - moved(-1, 0)
        across, down = moved(0, 2) + moved(0, -2), moved(2, 0) + moved(-2, 0)
        return np.ravel([*first, across - 2 * moved(0, 0), down - 2 * moved(0, 0)])
    patch = image[top : top + size, left : left + size]
    patch = patch - patch.mean() if remove_mean else patch
    if name == "pixels":
        return patch.ravel()
    values, votes = np.linalg.svd(patch)[1], hog(patch.tolist())
    return {"svu": values, "hog": votes, "coupled": np.append(values, hog_weight * votes)}[name]


def embed(
    face,
    train_lr,
    train_hr,
    features="coupled",
    k=5,
    patch_size=16,
    overlap=13,
    hog_weight=1.0,
    remove_mean=False,
):
    size, s = patch_size, train_hr.shape[1] // train_lr.shape[1]
    tops, lefts = (starts(length, size, overlap) for length in face.shape)
    corners = [(top, left) for top in tops for left in lefts]
    options = size, hog_weight, remove_mean
    X = np.array([feature(features, lr, r, c, *options) for lr in train_lr for r, c in corners])
    Y = [hr[s * r :, s * c :][: s * size, : s * size] for hr in train_hr for r, c in corners]
    total, count = np.zeros((2, *train_hr.shape[1:]))
    for r, c in corners:
        Z = X - feature(features, face, r, c, *options)
        nearest = np.argsort((Z**2).sum(axis=1), kind="stable")[:k]
        G = Z[nearest] @ Z[nearest].T
        v = np.linalg.solve(G + 1e-3 * np.diag(G).mean() * np.eye(k), np.ones(k))
        patch = sum(w * Y[i] for w, i in zip(v / v.sum(), nearest, strict=True))
        if remove_mean:
            patch += face[r : r + size, c : c + size].mean() - patch.mean()
        here = slice(s * r, s * (r + size)), slice(s * c, s * (c + size))
        total[here] += patch
        count[here] += 1
    return total / count


def back_project(estimate, lr, degradation, c=1e-3):
    face = estimate
    for _ in range(300):
        face = face + 5 * (
            degradation.adjoint(lr - degradation.apply(face)) - c * (face - estimate)
        )
    return face
