"""Turn X to its principal axes, where X'X is diagonal and wide data is square."""

from typing import NamedTuple

import numpy as np

LEAST_EIGENVALUE = 1e-12  # of XX', beside the largest, for a rotation to be usable


class Rotation(NamedTuple):
    """Centred data as X = U diag(σ) V'. Its new columns are U diag(σ), or X V.

    PLS and PCR predict the same from those, as V only turns the columns.
    """

    vectors: np.ndarray  # U if X is wide, and otherwise V
    sigma: np.ndarray
    length: np.ndarray  # what arithmetic on each new column is rounded to
    noise: np.ndarray  # the data's own rounding, shared evenly among the columns

    def row_weights(self, vectors: np.ndarray) -> np.ndarray:
        """The weights on the rows of X that turn these vectors back: V = X'U / σ."""
        return (vectors / self.sigma) @ self.vectors.T


def rotate(
    products: np.ndarray, noise: np.ndarray, wide: bool = True
) -> Rotation | None:
    """Find the rotation from XX' or X'X. None if rounding hides some directions."""
    eigenvalues, U = np.linalg.eigh(products)
    if wide:  # Centring made the first one zero.
        eigenvalues, U = eigenvalues[1:], U[:, 1:]
    if eigenvalues[0] <= max(LEAST_EIGENVALUE * eigenvalues[-1], noise @ noise):
        return None
    sigma = np.sqrt(eigenvalues)
    # Every eigenvalue is rounded in proportion to the largest, whatever its own size.
    length = np.full_like(sigma, sigma[-1] / 4)
    return Rotation(U, sigma, length, np.full_like(sigma, np.sqrt(np.mean(noise**2))))
