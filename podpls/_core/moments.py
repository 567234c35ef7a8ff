"""The mean and spread of each column, and how much of that spread is only rounding."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .blocks import (
    BLOCK_CELLS,
    Array,
    Matrix,
    cached_length,
    is_dask,
    lies_ready,
    long_axis,
    rows_times,
    stack_blocks,
    sum_beside,
    sum_blocks,
)

# Even float64 data has usually been rounded a few times before it arrives.
FINEST_PRECISION = 4 * float(np.finfo(float).eps)
SMALLEST = float(np.finfo(float).tiny)
SAMPLE_ROWS = 32  # Enough for a rough mean.
NARROWEST_BLOCK = 64  # Fewer columns than this are slow to read from C order.
SAFE_EXPONENT = 200  # Between 2**-200 and 2**200, squares cannot leave float64's range.
MODEST_OFFSET = 64  # A mean within this many standard deviations costs under 4 digits.
ROUGH_FROM = 2**18  # With fewer cells, exact moments cost no more than rough ones.
PRODUCT_ROWS = 1024  # A shorter block spends its time adding up results.


class NotFiniteError(ValueError):
    """A NaN or an infinity turned up. Whoever knows the labels says where."""


def require_finite(values: Array) -> None:
    if not np.isfinite(values).all():
        raise NotFiniteError("The data holds NaN or infinity.")


def precision_of(dtype: np.dtype) -> float:
    """The relative rounding error of a number that arrived in this type."""
    stored = float(np.finfo(dtype).eps) if dtype.kind == "f" else 0.0
    return max(stored, FINEST_PRECISION)


@dataclass(frozen=True)
class Moments:
    """One entry per column, in the column's own units.

    Lengths are kept rather than their squares, which overflow in extreme units.
    """

    n: int
    mean: Array  # Zero if the data is not to be centred.
    remainder: Array  # What rounding the mean to float64 lost.
    spread: Array  # The length of the centred column; zero if it is only rounding.
    noise: Array  # The length that the column's rounding errors may have.
    rough: bool = False  # Whether the offset was left in while summing.

    def scale(self, standardize: bool) -> Array:
        """What to divide each column by. A constant column is left as it is."""
        if not standardize:
            return np.ones(len(self.spread))
        return np.where(self.spread > 0, self.spread / np.sqrt(self.n - 1), 1.0)


def column_moments(
    X: Matrix,
    precision: Array | float | None = None,
    *,
    center: bool = True,
    rough: bool = False,
) -> Moments:
    """Find the moments, which also reveals any NaN or infinity.

    With ``rough``, a large array whose offset is modest is summed with no shift. That
    is quicker, but the mean's last digit or two may be wrong.
    """
    if rough and (sums := _unshifted_sums(X, center)) is not None:
        return replace(_moments(X, sums, precision, center), rough=True)
    if long_axis(X) and X.shape[0] * X.shape[1] > BLOCK_CELLS:
        sums = stack_blocks(
            lambda columns, _: _column_sums(columns, center, len(columns)).T,
            X,
            axis=1,
            least=NARROWEST_BLOCK,
        ).T
    else:
        sums = _column_sums(X, center, 1)
    return _moments(X, sums, precision, center)


class Products(NamedTuple):
    """The scatter matrix X'X is ``cosines * outer(spread, spread)``."""

    moments: Moments
    cosines: Array  # (p, p): between the columns, so their correlations if centred.
    # Each column's length as it was summed, over its spread. The rounding error in a
    # cosine grows with the product of its two columns' ratios.
    growth: Array
    cross: Array  # (m, p): Y'X, with the columns of X at length 1.


def column_products(
    X: Matrix,
    precision: Array | float | None = None,
    *,
    center: bool = True,
    rough: bool = True,
    Y: Array | None = None,
) -> Products:
    """Find the moments, X'X and perhaps Y'X in one pass. See `column_moments`."""
    n, p = X.shape
    shift, unit, sample = _rough_frame(X, center)
    if rough and n * p >= ROUGH_FROM:
        modest = abs(shift) / unit <= MODEST_OFFSET * (sample / unit).std(axis=0)
        shift = shift * (not modest.all())  # X is then multiplied where it lies.
    uncopied = lies_ready(X) and not shift.any() and (unit == 1).all()
    rows = max(PRODUCT_ROWS, cached_length(X) * uncopied)
    sums, products = _shifted_sums(X, shift, unit, lambda B: B.T @ B, rows, Y)
    total, cross, squares = sums[0], sums[1:], products.diagonal().copy()
    moments = _moments(X, np.array([shift, unit, total, squares]), precision, center)
    if center:
        products -= np.outer(total, total / n)
        cross -= 0 if Y is None else np.outer(Y.sum(axis=0), total / n)
    shrink = unit / np.where(moments.spread > 0, moments.spread, np.inf)
    products *= shrink
    products *= shrink[:, None]
    return Products(moments, products, np.sqrt(squares) * shrink, cross * shrink)


def length(values: Array, axis: int | None = None) -> Array:
    """The Euclidean length, safe from overflow and underflow in extreme units."""
    along = values.ravel() if axis is None else values.swapaxes(axis, 0)
    plain = np.sqrt(np.einsum("i...,i...->...", along, along))
    if _are_ordinary(plain):
        return plain
    largest = np.max(abs(values), axis=axis, keepdims=True, initial=1e-300)
    return np.linalg.norm(values / largest, axis=axis) * largest.squeeze(axis)


def safe_unit(size: Array) -> Array:
    """1, or for an extreme size a power of two near it, which divides exactly."""
    if _are_ordinary(size):
        return size**0
    _, exponent = np.frexp(size)
    return np.ldexp(1.0, np.where(abs(exponent) > SAFE_EXPONENT, exponent - 1, 0))


def _are_ordinary(sizes: Array) -> bool:
    least, most = (
        (sizes, sizes)
        if sizes.ndim == 0
        else (sizes.min(initial=1), sizes.max(initial=1))
    )
    return bool(least > 2.0**-SAFE_EXPONENT and most < 2.0**SAFE_EXPONENT)


def _rough_frame(X: Matrix, center: bool) -> tuple[Array, Array, Array]:
    """An origin near the mean, a unit in which squares are safe, and the rows used."""
    # Rows spread through a Dask array would cost a pass over all its chunks.
    step = 1 if is_dask(X) else max(X.shape[0] // SAMPLE_ROWS, 1)
    sample = np.asarray(X[: step * SAMPLE_ROWS : step], dtype=float)
    largest = abs(sample).max(axis=0)
    require_finite(largest)
    unit = safe_unit(largest)
    if (unit != 1).any():  # The other rows may be of quite another size.
        largest = sum_blocks(lambda B, _: abs(B).max(axis=0), X, combine=np.maximum)
        unit = safe_unit(largest)
    if not center:
        return np.zeros_like(unit), unit, sample
    count = len(sample)
    # Measured from the first row, the origin of a constant column is exact.
    return sample[0] + np.ones(count) / count @ (sample - sample[0]), unit, sample


def _unshifted_sums(X: Matrix, center: bool) -> Array | None:
    """As `_column_sums`, or None if the offset or the units would cost digits."""
    if not lies_ready(X) or X.size < ROUGH_FROM:
        return None
    n, p = X.shape

    def sums_of(block: Array, _: slice) -> Array:
        return np.array([np.ones(len(block)) @ block, _squares(block)]).T

    over_blocks = stack_blocks if long_axis(X) else sum_blocks
    with np.errstate(all="ignore"):
        found = over_blocks(sums_of, X, axis=long_axis(X), least=cached_length(X))
        total, squares = found.T
        offset = total * (total / n) * center
        modest = offset <= MODEST_OFFSET**2 * (squares - offset)
    ordinary = (squares > 4.0**-SAFE_EXPONENT) & (squares < 4.0**SAFE_EXPONENT)
    sums = np.array([np.zeros(p), np.ones(p), total, squares])
    odd = ~(modest & ordinary)
    # A few columns of zeros, such as an image's border, do no harm.
    return None if odd.sum() > p // 8 or X[:, odd].any() else sums


def _column_sums(X: Matrix, center: bool, least: int) -> Array:
    shift, unit, _ = _rough_frame(X, center)
    sums, squares = _shifted_sums(X, shift, unit, _squares, least)
    return np.array([shift, unit, sums[0], squares])


def _squares(block: Array) -> Array:
    return np.einsum("ij,ij->j", block, block)


def _shifted_sums(
    X: Matrix,
    shift: Array,
    unit: Array,
    square: Callable[[Array], Array],
    least: int,
    Y: Array | None = None,
) -> tuple[Array, Array]:
    """For B = (X - shift) / unit: its column sums above Y'B, and ``square(B)``."""
    shifted, rescaled = shift.any(), (unit != 1).any()

    def sums(block: Array, beside: Array | None) -> tuple[Array, Array]:
        weights = np.ones((1, len(block)))
        if beside is not None:
            weights = np.vstack([weights, beside.T])
        # NaN and overflow are reported once, from the totals, not by every block.
        with np.errstate(all="ignore"):
            block = block - shift if shifted else block
            block = block / unit if rescaled else block
            return rows_times(weights, block), square(block)

    with np.errstate(all="ignore"):
        if Y is None:
            return sum_blocks(lambda block, _: sums(block, None), X, least=least)
        return sum_beside(sums, X, Y, least=least)


def _moments(
    X: Matrix, sums: Array, precision: Array | float | None, center: bool
) -> Moments:
    require_finite(sums)
    shift, unit, total, squares = sums
    n = X.shape[0]
    step = total / n if center else np.zeros_like(total)
    move = step * unit
    mean = shift + move
    spread = np.sqrt(np.maximum(squares - total * step, 0)) * unit
    if precision is None:
        precision = precision_of(X.dtype)
    # Each value was rounded in proportion to its size before centring.
    noise = np.hypot(precision * spread, precision * n**0.5 * mean)
    noise = np.maximum(noise, n**0.5 * SMALLEST)
    remainder = (shift - mean) + move
    return Moments(n, mean, remainder, np.where(spread > noise, spread, 0.0), noise)
