"""Gao's Algorithms 1 and 2 as printed: a patch at a time, full SVDs, and an N x N solve."""

import numpy as np


def svt(matrix, tau):
    U, s, Vt = np.linalg.svd(matrix, full_matrices=False)
    return (U * np.maximum(s - tau, 0)) @ Vt


def polar(C):
    """U V' for C = U S V'. If C is singular many Q tie: take the one nearest the identity."""
    U, s, Vt = np.linalg.svd(C)
    null = s <= 1e-13 * s[0]
    if not null.any():
        return U @ Vt
    left, _, right = np.linalg.svd(U[:, null].T @ Vt[null].T)
    return U[:, ~null] @ Vt[~null] + U[:, null] @ left @ right @ Vt[null]


PROX = {
    "nuclear": svt,
    "l1": lambda M, t: np.sign(M) * np.maximum(abs(M) - t, 0),
    "frobenius": lambda M, t: M * (1 - t / np.linalg.norm(M)) if np.linalg.norm(M) > t else 0 * M,
    "squared": lambda M, t: M / (1 + t),
}


def algorithm_1(
    y, A, lam=1.0, eta=1e-4, mu=1.0, rho=1.1, tol=1e-6, max_iter=500, side="right",
    error="nuclear", structure="nuclear", power=1,
):  # fmt: skip
    """Yield the variables after each iteration, for a patch y (p, q) and patches A (N, p, q)."""
    H = A.reshape(len(A), -1).T
    d = np.linalg.norm(H - y.reshape(-1, 1), axis=0) ** power
    energy = (H * H).sum(axis=0)
    gram = H.T @ H + np.diag(energy + (energy == 0))  # a black patch gets weight 0
    diagonal = np.diag_indices(len(A))
    x, Q = np.zeros(len(A)), np.eye(len(y))
    fit, E, Z1, Z2 = np.zeros(y.shape), np.zeros(y.shape), np.zeros(y.shape), np.zeros(H.shape)
    for _ in range(max_iter):
        P = fit + E - Z1 / mu
        if side != "none":
            Q = polar(y.T @ P if side == "right" else P @ y.T)
        aligned = Q @ y if side == "left" else y @ Q
        E = PROX[error](aligned - fit + Z1 / mu, 1 / mu)
        T = PROX[structure](H * x + Z2 / mu, lam / mu)
        b = mu * gram
        b[diagonal] += 2 * eta * d**2
        b2 = mu * H.T @ (aligned - E + Z1 / mu).ravel() + ((mu * T - Z2) * H).sum(axis=0)
        x = np.linalg.solve(b, b2)
        fit = (H @ x).reshape(y.shape)
        first, second = aligned - fit - E, H * x - T
        Z1, Z2 = Z1 + mu * first, Z2 + mu * second
        if np.vdot(aligned, y) < 0:  # of the two signs that tie, keep the face, not its negative
            x, Q, E, T, Z1, Z2, aligned, fit = -x, -Q, -E, -T, -Z1, -Z2, -aligned, -fit
        residuals = abs(first).max(), abs(second).max()
        yield {
            "x": x, "Q": Q, "E": E, "T": T, "Z1": Z1, "Z2": Z2,
            "aligned": aligned, "fit": fit, "mu": mu, "residuals": residuals,
        }  # fmt: skip
        if max(residuals) <= tol:
            return
        mu *= rho


def algorithm_2(face, train_lr, train_hr, patch_size=3, overlap=1, **settings):
    """The HR face for one LR face, clipped to 0..1."""
    scale = train_hr.shape[1] // train_lr.shape[1]
    total, count = np.zeros(train_hr.shape[1:]), np.zeros(train_hr.shape[1:])
    tops, lefts = (
        [*range(0, length - patch_size, patch_size - overlap), length - patch_size]
        for length in face.shape
    )
    for top in tops:
        for left in lefts:
            low = np.s_[..., top : top + patch_size, left : left + patch_size]
            high = (..., *(slice(scale * side.start, scale * side.stop) for side in low[1:]))
            *_, last = algorithm_1(face[low], train_lr[low], **settings)
            total[high] += np.tensordot(last["x"], train_hr[high], 1)
            count[high] += 1
    return np.clip(total / count, 0, 1)
