"""Products with the centred and scaled data matrix, which is never held whole.

Each block is centred as it is read. Or, in place, X is multiplied where it lies and the
mean is allowed for afterwards. That copies nothing, but rounds in proportion to the
uncentred columns, which each caller counts in its estimate of the digits lost.
Vectors are rows here.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from .blocks import (
    Array,
    Matrix,
    cached_length,
    long_axis,
    rows_times,
    short_product,
    stack_blocks,
    sum_beside,
    sum_blocks,
)
from .moments import PRODUCT_ROWS, Moments, length, require_finite, safe_unit

ALL = slice(None)
STRIP = 128  # A shorter block spends its time reading the other factor.


class Frame(NamedTuple):
    """What is done to each block. Unlike `Centred`, it can go to Dask's workers."""

    shifts: list[Array]
    factor: Array | None = None

    def __call__(self, block: Array, columns: slice = ALL) -> Array:
        out = None  # The first step makes the copy that the others work in.
        for shift in self.shifts:
            block = out = np.subtract(block, shift[columns], out=out)
        if self.factor is None:
            return block
        return np.multiply(block, self.factor[columns], out=out)


@dataclass(frozen=True)
class Centred:
    """The matrix A = (X - mean) * factor."""

    X: Matrix
    moments: Moments
    factor: Array  # Zero for a constant column.
    unit: float  # A power of two, taken out of the factor to keep squares in range.
    in_place: bool

    @classmethod
    def of(
        cls, X: Matrix, moments: Moments, scale: bool, multipliers: Array | None = None
    ) -> Self:
        factor = (moments.spread > 0) / moments.scale(scale)
        if multipliers is not None:
            factor *= multipliers
        unit = float(safe_unit(length(moments.spread * factor)))
        return cls(X, moments, factor / unit, unit, moments.rough)

    @cached_property
    def lengths(self) -> Array:
        """The length of each column of A."""
        return self.moments.spread * self.factor

    @cached_property
    def uncentred_lengths(self) -> Array:
        """The same with the mean left in, which is what rounding in place follows."""
        moments = self.moments
        return np.hypot(self.lengths, np.sqrt(moments.n) * moments.mean * self.factor)

    @cached_property
    def frame(self) -> Frame:
        """Turns a block of X into a block of A."""
        shifts = [
            each for each in (self.moments.mean, self.moments.remainder) if each.any()
        ]
        return Frame(shifts, self.factor if (self.factor != 1).any() else None)

    def whole(self) -> Array:
        return self.frame(np.asarray(self.X[:], dtype=float))

    def scores(self, directions: Array) -> Array:
        """``directions @ A.T``."""
        X, V, centre = self.X, directions * self.factor, self._centre
        least = self._least(len(V))
        if long_axis(X):
            T = sum_blocks(
                lambda B, at: rows_times(V[:, at], centre(B, at).T),
                X,
                axis=1,
                least=least,
            )
        else:
            T = stack_blocks(
                lambda B, _: rows_times(V, centre(B).T).T, X, least=least
            ).T
        return T - (V @ self.moments.mean)[:, None] if self.in_place else T

    def weighted_rows(self, weights: Array) -> Array:
        """``weights @ A``."""
        X, centre, least = self.X, self._centre, self._least(len(weights))
        if long_axis(X):
            sums = stack_blocks(
                lambda B, at: rows_times(weights, centre(B, at)).T,
                X,
                axis=1,
                least=least,
            ).T
        else:
            sums = sum_beside(
                lambda B, w: rows_times(w.T, centre(B)), X, weights.T, least=least
            )
        return self._finish(sums, weights.sum(axis=1))

    def scatter_times(self, directions: Array, less: Array | None = None) -> Array:
        """``(directions @ A.T - less) @ A``, in one reading if X is tall."""
        if long_axis(self.X):
            T = self.scores(directions)
            return self.weighted_rows(T if less is None else T - less)
        V, centre = directions * self.factor, self._centre
        mean_score = (V @ self.moments.mean)[:, None] if self.in_place else 0.0

        def share(block: Array, taken: Array | None) -> tuple[Array, Array]:
            block = centre(block)
            T = rows_times(V, block.T) - mean_score
            if taken is not None:
                T -= taken.T
            return rows_times(T, block), T.sum(axis=1)

        least = self._least(len(V))
        if less is None:
            sums = sum_blocks(lambda B, _: share(B, None), self.X, least=least)
        else:
            sums = sum_beside(share, self.X, less.T, least=least)
        return self._finish(*sums)

    def cross_product(self) -> Array:
        """The smaller of A'A and AA'."""
        X, axis, frame = self.X, long_axis(self.X), self.frame
        unscaled = ((self.factor == 1) | (self.moments.spread == 0)).all()
        if self.in_place and axis and unscaled:
            G = short_product(X)
            if frame.shifts:  # Centring the columns of X centres both sides of XX'.
                G -= G.mean(axis=0)
                G -= G.mean(axis=1, keepdims=True)
            return G

        def square(block: Array, span: slice) -> Array:
            strip = frame(block, span).T if axis else frame(block)
            return strip.T @ strip

        return sum_blocks(square, X, axis=axis, least=PRODUCT_ROWS)

    @cached_property
    def _centre(self) -> Frame:
        return Frame([] if self.in_place else self.frame.shifts)

    def _least(self, vectors: int) -> int:
        return cached_length(self.X) if self.in_place else min(4 * vectors, STRIP)

    def _finish(self, sums: Array, total_weights: Array) -> Array:
        if self.in_place:
            for row, total in zip(sums, total_weights, strict=True):
                row -= total * self.moments.mean
        sums *= self.factor
        return sums


def project(X: Matrix, mean: Array, directions: Array) -> Array:
    """Compute ``(X - mean) @ directions`` for new rows, and refuse NaN or infinity.

    Subtracting first keeps the digits that a large offset would take.
    """
    axis = long_axis(X)

    def product(block: Array, span: slice) -> Array:
        require_finite(block)
        columns = span if axis else ALL
        return (block - mean[columns]) @ directions[columns]

    over_blocks = sum_blocks if axis else stack_blocks
    return over_blocks(product, X, axis=axis, least=2 * directions.shape[1])
