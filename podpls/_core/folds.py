"""Every fold's training set, as the whole data less the rows that it holds out."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, reduce
from typing import Any, Literal, NamedTuple

import numpy as np

from .._threads import map_on_threads, share_out
from . import routes
from .blocks import CACHE_CELLS, add
from .moments import Moments

# A fold whose held-out rows carry all but this share of a column's variance would
# get that column's statistics as a small difference of large numbers.
LEAST_SHARE = 1e-3


class Part(NamedTuple):
    """The training rows of X or Y in a batch of folds, which run along axis 0."""

    mean: np.ndarray  # (folds, columns)
    length: np.ndarray  # (folds, columns), once centred
    factor: np.ndarray  # (folds, columns): 1 / standard deviation, or 1 if unscaled
    sound: np.ndarray  # (folds,): whether the subtraction kept enough digits


class Shifted:
    """X or Y less the mean of all its rows, or else ``in_place``, just as it lies."""

    def __init__(
        self, A: np.ndarray, moments: Moments, scale: bool, in_place: bool = False
    ) -> None:
        self.A, self.scale, self.in_place = A, scale, in_place
        self.noise, self.constant = moments.noise, moments.spread == 0
        self.origin = moments.mean * (not in_place)
        left_in = (moments.mean - self.origin + moments.remainder) * ~self.constant
        self.sums, offset = len(A) * left_in, len(A) * left_in**2
        self.squares = moments.spread**2 + offset
        self.least_left = LEAST_SHARE * (moments.spread**2 + offset / 16)
        self.length = np.sqrt(self.squares)  # what arithmetic on a column is rounded to
        self.uncorrelated = False  # If so, X'X is the diagonal matrix of the squares.

    @cached_property
    def values(self) -> np.ndarray:
        """All the rows. The scatter route does without this copy."""
        return self._shift(self.A, order="C")

    @cached_property
    def scatter(self) -> np.ndarray:
        return reduce(add, map_on_threads(lambda B: B.T @ B, share_out(self.values)))

    def rows(self, held: np.ndarray) -> np.ndarray:
        """Stack the rows of each fold, (folds, rows, columns), padded with zeros."""
        copied, start = "values" in vars(self), held[0, 0]
        source = self.values if copied else self.A
        if np.array_equal(held.ravel(), np.arange(start, start + held.size)):
            rows = source[start : start + held.size].reshape(*held.shape, -1)
            return rows if copied else self._shift(rows)
        rows = source[held] if copied else self._shift(source[held])
        rows[held < 0] = 0.0
        return rows

    def without(
        self, sums: np.ndarray, squares: np.ndarray, n_train: np.ndarray
    ) -> Part:
        """What is left when rows with these sums and sums of squares are taken out."""
        n = n_train[:, None]
        mean = (self.sums - sums) / n
        squares = self.squares - squares - n * mean**2
        kept = squares > np.maximum(self.least_left, self.noise**2)
        length = np.sqrt(squares * kept)
        factor = np.ones_like(mean)
        if self.scale:
            np.divide(np.sqrt(n - 1), length, out=factor, where=kept)
        return Part(mean, length, factor, (kept | self.constant).all(axis=1))

    def _shift(self, rows: np.ndarray, order: Literal["C", "K"] = "K") -> np.ndarray:
        if self.in_place:
            return rows
        rows = np.subtract(rows, self.origin, dtype=float, order=order)
        rows[..., self.constant] = 0.0
        return rows


class Batch(NamedTuple):
    """Folds that are fitted together."""

    numbers: np.ndarray  # (folds,): which folds these are
    held: np.ndarray  # (folds, rows): their row positions, padded with -1
    n_train: np.ndarray  # (folds,)
    x: Part
    y: Part
    cross: np.ndarray  # (folds, m, p): Y'X of the training rows, centred and scaled
    scatters: np.ndarray | None  # (folds, p, p): their X'X, centred but not scaled


class Folded:
    """X and Y, and the rows that each fold holds out."""

    def __init__(self, x: Shifted, y: Shifted, folds: Sequence[np.ndarray]) -> None:
        self.x, self.y = x, y
        self.sizes = np.fromiter(map(len, folds), int, len(folds))
        self.starts = self.sizes.cumsum() - self.sizes
        self.order = np.concatenate(folds)

    @cached_property
    def cross(self) -> np.ndarray:
        return self.y.values.T @ self.x.values

    def batches(self, numbers: np.ndarray, most: int) -> Iterator[np.ndarray]:
        """Group folds of like size, so that padding at most doubles their rows."""
        numbers = numbers[np.argsort(-self.sizes[numbers], kind="stable")]
        while numbers.size:
            sizes = self.sizes[numbers[:most]]
            count = np.count_nonzero(2 * sizes >= sizes[0])
            yield numbers[:count]
            numbers = numbers[count:]

    def batch(self, numbers: np.ndarray, with_scatters: bool) -> Batch:
        sizes = self.sizes[numbers]
        places = np.arange(sizes.max())
        held = self.order.take(self.starts[numbers, None] + places, mode="clip")
        held[places >= sizes[:, None]] = -1
        n_train = len(self.order) - sizes

        def shares(some: slice, X: np.ndarray) -> tuple[np.ndarray, ...]:
            Y = self.y.rows(held[some])
            cross = Y.mT * X if X.shape[1] == 1 else Y.mT @ X
            found = *_sums(X), *_sums(Y), cross
            return (*found, X.mT @ X) if with_scatters else found

        parts = zip(*self.over_held_rows(shares, held), strict=True)
        found = [each[0] if len(each) == 1 else np.concatenate(each) for each in parts]
        x = self.x.without(found[0], found[1], n_train)
        y = self.y.without(found[2], found[3], n_train)
        cross = self._of_the_others(found[4], lambda: self.cross)
        cross -= (n_train[:, None] * y.mean)[:, :, None] * x.mean[:, None, :]
        if self.x.scale:
            cross *= x.factor[:, None, :]
        if self.y.scale:
            cross *= y.factor[:, :, None]
        scatters = None
        if with_scatters:
            scatters = self._of_the_others(found[5], lambda: self.x.scatter)
            for scatter, n, mean in zip(scatters, n_train, x.mean, strict=True):
                scatter -= np.outer(n * mean, mean)
        return Batch(numbers, held, n_train, x, y, cross, scatters)

    def over_held_rows(
        self, function: Callable[[slice, np.ndarray], Any], held: np.ndarray
    ) -> list:
        """Call ``function(some folds, their rows of X)``, a cacheful at a time."""
        step = max(CACHE_CELLS // 2 // (held.shape[1] * len(self.x.origin)), 1)
        groups = [slice(first, first + step) for first in range(0, len(held), step)]
        return list(
            map_on_threads(lambda some: function(some, self.x.rows(held[some])), groups)
        )

    def _of_the_others(
        self, shares: np.ndarray, total: Callable[[], np.ndarray]
    ) -> np.ndarray:
        """Each training set's sum, given what each fold's own rows add to the total."""
        count = len(shares)
        if count == len(self.sizes) <= routes.MOST_SCATTERS:  # Nothing is subtracted.
            others = (1 - np.eye(count)) @ shares.reshape(count, -1)
            return others.reshape(shares.shape)
        return np.subtract(total(), shares, out=shares)


def _sums(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if rows.shape[1] == 1:
        return rows[:, 0], rows[:, 0] ** 2
    return np.ones(rows.shape[1]) @ rows, np.einsum("fij,fij->fj", rows, rows)
