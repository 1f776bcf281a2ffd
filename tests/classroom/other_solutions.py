"""A second right answer to each exercise, by another route than the master's."""

OTHER_SOLUTIONS = """
def patch_starts(length, size, overlap):
    return sorted({*range(0, length - size, size - overlap), length - size})

def merge_weighted(patches, tops, lefts, window):
    rows = (np.add.outer(tops, range(len(window))))[:, None, :, None]
    cols = (np.add.outer(lefts, range(len(window))))[None, :, None, :]
    total, weight = np.zeros((2, rows.max() + 1, cols.max() + 1))
    np.add.at(total, (rows, cols), patches * window)
    np.add.at(weight, (rows, cols), np.broadcast_to(window, patches.shape))
    return total / weight

def lcr_weights(A, y, tau):
    return anchored_weights(A, y, tau, 0, np.zeros(len(A))).tolist()

def anchored_weights(A, y, tau, gamma, anchor):
    H, ones = A.reshape(len(A), -1), np.ones((1, len(A)))
    K = H @ H.T + np.diag(tau * ((A - y) ** 2).sum((1, 2)) + gamma)
    system = np.block([[K, ones.T], [ones, 0]])
    return np.linalg.lstsq(system, [*(H @ y.ravel() + gamma * anchor), 1])[0][:-1]

def orthogonal_fit(X, B):
    from scipy.linalg import polar
    return polar(X.T @ B)[0]

def rotation_fit(X, B):
    V, _, Ut = np.linalg.svd(B.T @ X)
    D = np.eye(len(V))
    if np.linalg.det(V) * np.linalg.det(Ut) < 0:
        D[-1, -1] = -1
    return np.matrix(Ut.T) * D * V.T

def similarity_fit(X, B):
    centre = np.eye(len(X)) - 1 / len(X)
    Q = np.array(rotation_fit(centre @ X, B))
    a = float(np.trace(Q.T @ X.T @ centre @ B) / np.trace(X.T @ centre @ X))
    return [a, Q.tolist(), list(np.mean(B - a * X @ Q, axis=0))]

def shrink(M, t):
    return weighted_shrink(M, np.full(min(M.shape), t))

def weighted_shrink(M, thresholds):
    U, s, Vt = np.linalg.svd(M)
    X = np.zeros_like(M)
    for i in range(len(s)):
        if s[i] > thresholds[i]:
            X += (s[i] - thresholds[i]) * np.outer(U[:, i], Vt[i])
    return X

def complete(M, known, t, steps):
    X = 0 * M
    while steps:
        X[known], steps = M[known], steps - 1
        X = shrink(X, t)
    return X

def update_Q(y, A, x, E, Z1, mu):
    from scipy.linalg import orthogonal_procrustes
    return orthogonal_procrustes(y, np.einsum("i,ijk", x, A) + E - Z1 / mu)[0]

def update_E_T(y, A, x, Q, Z1, Z2, lam, mu):
    from fhlib.linalg import svt
    H = np.column_stack([a.ravel() for a in A])
    mixed = (H @ x).reshape(y.shape)
    return [svt(y @ Q - mixed + Z1 / mu, 1 / mu), svt(H @ np.diag(x) + Z2 / mu, lam / mu)]

def update_x(y, A, d, Q, E, T, Z1, Z2, z, eta, mu):
    H = A.reshape(len(A), -1).T
    G = np.vstack([H, np.ones(len(A))])
    g = (H**2).sum(0) + 2 * eta * d**2 / mu
    b = np.append(y @ Q - E + Z1 / mu, 1 - z / mu)
    u = (G.T @ b + (H * (T - Z2 / mu)).sum(0)) / g
    return u - (G / g).T @ np.linalg.inv(np.eye(len(G)) + (G / g) @ G.T) @ G @ u

def update_multipliers(y, A, x, Q, E, T, Z1, Z2, z, mu):
    Z1, Z2 = Z1.copy(), Z2.copy()
    Z1 += mu * (y @ Q - sum(w * a for w, a in zip(x, A)) - E)
    Z2 += mu * (np.array([w * a.ravel() for w, a in zip(x, A)]).T - T)
    return Z1, Z2, float(z + mu * (sum(x) - 1))

def solve(y, A, lam=1.0, eta=1e-4, mu=1.0, rho=1.1, tol=1e-6, max_iter=500):
    d = np.array([np.linalg.norm(y - a) for a in A])
    x, Q, E, k = np.zeros(len(A)), np.identity(y.shape[1]), 0 * y, 0
    old = [0 * y, np.zeros((y.size, len(A))), 0]
    while k < max_iter:
        Q = update_Q(y, A, x, E, old[0], mu) if k else Q
        E, T = update_E_T(y, A, x, Q, *old[:2], lam, mu)
        x = update_x(y, A, d, Q, E, T, *old, eta, mu)
        new = update_multipliers(y, A, x, Q, E, T, *old, mu)
        if all(np.all(np.abs(a - b) / mu < tol) for a, b in zip(new, old)):
            break
        old, mu, k = new, mu * rho, k + 1
    return x, Q

def contrast_free_svu(patch):
    P = patch - np.average(patch)
    if np.linalg.norm(P) < 1e-10:
        return [0] * len(P)
    return np.linalg.svd(P / np.linalg.norm(P), compute_uv=False)

def soft_histogram(gx, gy, bins):
    degrees = np.degrees(np.arctan2(gy, gx))[..., None] - np.arange(bins) * 180 / bins
    distance = np.abs((degrees + 90) % 180 - 90) * bins / 180
    votes = np.sqrt(gx**2 + gy**2)[..., None] * np.clip(1 - distance, 0, None)
    return votes.reshape(-1, bins).sum(0)

def back_project_weighted(I_0, I_L, D_r, D_c, W, c, alpha, steps):
    D, v = np.kron(D_r, D_c), I_0.flatten()
    for _ in range(steps):
        v -= alpha * (D.T @ (W.ravel() * (D @ v - I_L.ravel())) + c * (v - I_0.ravel()))
    return v.reshape(I_0.shape)
"""
OTHERS = {
    source.removeprefix("def ").partition("(")[0]: source
    for source in OTHER_SOLUTIONS.strip().split("\n\n")
}
