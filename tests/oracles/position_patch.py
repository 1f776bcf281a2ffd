"""LSR and LcR as their formulas read: one N x N solve for each patch, on 0..255."""

import math

import numpy as np


def starts(length, size, overlap):
    count = math.ceil((length - overlap) / (size - overlap))
    return [min(k * (size - overlap), length - size) for k in range(count)]


def literal_lcr(train_lr, train_hr, face, tau=0.04, ridge=1e-6, size=3, overlap=1):
    n, scale = len(train_lr), train_hr.shape[1] // train_lr.shape[1]
    total, count = np.zeros(train_hr.shape[1:]), np.zeros(train_hr.shape[1:])
    for top in starts(face.shape[0], size, overlap):
        for left in starts(face.shape[1], size, overlap):
            lr = np.s_[..., top : top + size, left : left + size]
            hr = np.s_[
                ..., scale * top : scale * (top + size), scale * left : scale * (left + size)
            ]
            Z = 255 * (train_lr[lr] - face[lr]).reshape(n, -1)
            G = Z @ Z.T
            G[np.diag_indices(n)] += tau * np.diag(G) + ridge * np.trace(G)
            v = np.linalg.solve(G, np.ones(n))
            total[hr] += np.tensordot(v / v.sum(), train_hr[hr], 1)
            count[hr] += 1
    return np.clip(total / count, 0, 1)
