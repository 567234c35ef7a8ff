"""The centred and scaled data matrix as the decomposition sees it: always tall."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .blocks import Array, Matrix, long_axis, stack_blocks, sum_blocks
from .centred import ALL, STRIP, Centred
from .moments import column_moments, column_products


@dataclass(frozen=True)
class Strips(Centred):
    """A, turned on its side if X is wide, and multiplied by columns Z.

    A'A is therefore the smaller of the two cross-products: the scatter matrix of tall
    data, or the matrix of the method of snapshots.
    """

    product: Array | None = None  # A'A, if it was found along with the moments.
    offset: float = 0.0  # The squared length of the mean left in while finding it.

    @classmethod
    def read(
        cls,
        X: Matrix,
        center: bool,
        scale: bool,
        multipliers: Array | None,
        precision: Array | float | None,
        *,
        multiply: bool,
        rough: bool,
    ) -> "Strips":
        """Read X once. With ``multiply``, that pass also gives tall data's A'A.

        With ``rough``, X is multiplied where it lies if its offset allows.
        """
        if multiply and not long_axis(X):
            moments, cosines, growth, _ = column_products(X, precision, center=center)
            A = cls.of(X, moments, scale, multipliers)
            cosines *= np.outer(A.lengths, A.lengths)
            offset = A.lengths**2 @ (growth**2 - 1)
            return replace(A, product=cosines, offset=float(offset))
        moments = column_moments(X, precision, center=center, rough=rough)
        A = cls.of(X, moments, scale, multipliers)
        if not A.in_place:
            return A
        return replace(A, offset=moments.n * np.sum((moments.mean * A.factor) ** 2))

    @property
    def width(self) -> int:
        return min(self.X.shape)

    @property
    def total(self) -> float:
        """The sum of the squares of all the entries."""
        return float(self.lengths @ self.lengths)

    def centered_exactly(self) -> "Strips":
        """Correct a mean that was summed with the offset left in.

        Its last digits are wrong, and would pass for one more small component.
        """
        n, mean, remainder = self.moments.n, self.moments.mean, self.moments.remainder
        if (self.product is not None or self.in_place) and mean.any():
            axis = long_axis(self.X)
            over_blocks = stack_blocks if axis else sum_blocks
            remainder = over_blocks(
                lambda B, at: (B - mean[at if axis else ALL]).sum(axis=0) / n,
                self.X,
                axis=axis,
            )
        moments = replace(self.moments, remainder=remainder, rough=False)
        return replace(self, moments=moments, in_place=False)

    def cross_product(self) -> Array:
        """A'A."""
        return super().cross_product() if self.product is None else self.product

    def cross_product_times(self, Z: Array) -> Array:
        """A'A Z, without forming A'A."""
        if not long_axis(self.X):
            return self.scatter_times(Z.T).T
        if self.in_place:
            return self.scores(self.weighted_rows(Z.T)).T
        return self._sum(lambda strip: strip.T @ (strip @ Z), STRIP)

    def scatter_along(self, Z: Array) -> Array:
        """T'T for the scores T = A Z."""

        def scatter(strip: Array) -> Array:
            T = strip @ Z
            return T.T @ T

        return self._sum(scatter, max(Z.shape[1], STRIP))

    def times(self, Z: Array) -> Array:
        """A Z."""
        return (self.weighted_rows(Z.T) if long_axis(self.X) else self.scores(Z.T)).T

    def _sum(self, function: Callable[[Array], Array], least: int) -> Array:
        frame, axis = self.frame, long_axis(self.X)
        return sum_blocks(
            lambda B, at: function(frame(B, at).T if axis else frame(B)),
            self.X,
            axis=axis,
            least=least,
        )
