"""The first singular vector of each matrix in a stack of small ones."""

import numpy as np

SQUARING_FROM = 400  # With so many entries in all, squaring beats solving each matrix.
SETTLED = 1 - 1e-8  # The root of the rounding error, as one more squaring follows.


def most_stretched(S: np.ndarray) -> np.ndarray:
    """The first right singular vector of each S, as a row of any length."""
    _, m, p = S.shape
    if m == 1:
        return S
    twin = S.copy()  # NumPy's special product of an array with itself is slow if small.
    return top_eigenvector(twin.mT @ S) if m > p else top_eigenvector(S @ twin.mT) @ S


def top_eigenvector(M: np.ndarray) -> np.ndarray:
    """The first eigenvector of each semidefinite M, as a row of any length."""
    if M.shape[1] == 2:  # The best angle, as for two variables in the book.
        angle = np.arctan2(2 * M[:, :1, 1:], M[:, :1, :1] - M[:, 1:, 1:]) / 2
        return np.concatenate([np.cos(angle), np.sin(angle)], axis=2)
    if M.size < SQUARING_FROM or len(M) < 4:
        return _by_lapack(M)
    power = M
    for _ in range(2):  # 256 steps of the power iteration, from every start at once
        power = power * (1 / np.einsum("sii->s", power))[:, None, None]
        power = np.linalg.matrix_power(power, 16)
    diagonal = np.einsum("sii->si", power)
    vector = power[np.arange(len(M)), None, diagonal.argmax(axis=1)] @ power
    # When one eigenvalue is left, the sum of their squares is the square of their sum.
    unsettled = np.einsum("sij,sij->s", power, power) < SETTLED * diagonal.sum(1) ** 2
    if unsettled.any():
        vector[unsettled] = _by_lapack(M[unsettled])
    return vector


def _by_lapack(M: np.ndarray) -> np.ndarray:
    # A set with nothing left to extract must not make LAPACK fail for the others.
    return np.linalg.eigh(np.where(np.isfinite(M), M, 0.0))[1].mT[:, -1:]
