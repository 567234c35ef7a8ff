"""POD with one weight per cell: the SVD of X √w, carried back to physical units."""

from typing import NamedTuple

import numpy as np

from .blocks import Array, Matrix, long_axis, stack_blocks, sum_blocks
from .centred import project
from .conventions import signs
from .svd import decompose

_FAINT = 1e-6  # Dividing by a smaller share of the largest √w would magnify rounding.


class Modes(NamedTuple):
    """Modes as rows, orthonormal in the inner product of M."""

    mean: Array
    singular_values: Array
    shares: Array
    modes: Array  # Φ'
    duals: Array  # Φ'M, which turns a centred field into amplitudes.

    def signed(self) -> "Modes":
        """Apply the sign convention, in place."""
        for a in np.flatnonzero(signs(self.modes) < 0):
            self.modes[a] *= -1
            self.duals[a] *= -1
        return self


def modes_with_weights(
    X: Matrix,
    weights: Array,
    n_components: int | float | None,
    center: bool,
    precision: Array | float,
) -> Modes:
    """Find the modes of the rows of X for M = diag(weights)."""
    root = np.sqrt(weights)
    svd = decompose(
        X, n_components, center=center, multipliers=root, precision=precision
    )
    mean, V = svd.moments.mean, svd.components
    if np.all(weights == 1):
        return Modes(mean, svd.singular_values, svd.shares, V, V)
    faint = root < _FAINT * root.max()
    modes, duals = V / np.where(faint, 1, root), V * root
    # Cells without weight do not shape the modes, but still move with them.
    following = faint & (svd.moments.spread > 0)
    if following.any() and len(V):
        scores = project(X, mean, duals.T)
        modes[:, following] = _regress(X, mean, scores, following)
    return Modes(mean, svd.singular_values, svd.shares, modes, duals).signed()


def _regress(X: Matrix, mean: Array, scores: Array, cells: np.ndarray) -> Array:
    """Regress some centred columns of X on the scores."""
    Q, R = np.linalg.qr(scores)

    def of_columns(block: Array, span: slice) -> Array:
        return (block - mean[span]).T @ Q

    def of_rows(block: Array, span: slice) -> Array:
        return (block[:, cells] - mean[cells]).T @ Q[span]

    if long_axis(X):
        return np.linalg.solve(R, stack_blocks(of_columns, X, axis=1)[cells].T)
    return np.linalg.solve(R, sum_blocks(of_rows, X).T)
