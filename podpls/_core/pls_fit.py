"""One PLS fit, to an array in memory, a memory map or a Dask array."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from . import routes
from .blocks import Array, Matrix, lies_ready
from .centred import Centred
from .moments import column_moments, column_products
from .pls import Columns, Extracted, Product, Training, extract
from .rotation import rotate

COPY_CELLS = 2**20  # Up to here, a centred copy of X is too small to matter.
# Multiplying X where it lies, uncentred, loses only the root of what X'X would.
UNCENTRED_LOSS = 2e-9
LARGEST_OFFSET = 1e3  # in standard deviations; past it, uncentred X is not worth a try


class Fit(NamedTuple):
    """The components, and the matrix whose components they are."""

    found: Extracted
    x: Centred


def fit_pls(
    X: Matrix, precision: Array | float, scale: bool, y: Centred, k: int, method: str
) -> Fit:
    """Extract up to k components by the cheapest route that keeps enough digits."""
    n, p = X.shape
    job = _Job(X, precision, scale, y.whole(), _columns(y), k, method)
    small = n * p <= COPY_CELLS

    def route(in_place: bool) -> str:
        m = job.Y.shape[1]
        return routes.cheapest(n, p, m, k, 1, may_rotate=True, in_place=in_place)

    found = x = None
    chosen = route(small or lies_ready(X))
    if chosen != "scatter":
        x = Centred.of(X, column_moments(X, precision, rough=True), scale)
        chosen = route(small or _has_small_offset(x))
    if chosen == "scatter" or x is None:
        found, x = job.by_scatter()
    elif chosen == "rotate":
        found = job.by_rotation(x)
    if found is None and (x.in_place or not small) and _has_small_offset(x):
        found = job.by_uncentred_rows(replace(x, in_place=True))
    if found is None:
        x = replace(x, in_place=False)
        found = job.by_copied_rows(x) if small else job.by_blocks_of_rows(x)
    return Fit(found, x)


@dataclass(frozen=True)
class _Job:
    """Each route gives the components, or None if it lost too many digits."""

    X: Matrix
    precision: Array | float
    scale: bool
    Y: Array
    y: Columns
    k: int
    method: str

    def by_copied_rows(self, x: Centred) -> Extracted:
        A, Y = x.whole(), self.Y
        return self._extract(
            lambda r: r @ A.T @ A, Y.T @ A, _columns(x), lambda B: (Y.T - B @ A.T) @ A
        )

    def by_blocks_of_rows(self, x: Centred) -> Extracted:
        return self._extract(
            lambda r: x.scatter_times(r[0])[None],
            x.weighted_rows(self.Y.T),
            _columns(x),
            lambda B: -x.scatter_times(B[0], less=self.Y.T)[None],
        )

    def by_uncentred_rows(self, x: Centred) -> Extracted | None:
        found = self._extract(
            lambda r: x.scatter_times(r[0])[None],
            x.weighted_rows(self.Y.T),
            _columns(x, x.uncentred_lengths),
        )
        return found if found.loss[0] <= UNCENTRED_LOSS else None

    def by_scatter(self, rough: bool = True) -> tuple[Extracted | None, Centred]:
        """This route finds the moments on its way, so it gives X's as well."""
        moments, cosines, growth, cross = column_products(
            self.X, self.precision, rough=rough, Y=self.Y
        )
        x = Centred.of(self.X, moments, self.scale)
        cosines *= np.outer(x.lengths, x.lengths)
        columns = _columns(x, x.lengths * growth)
        found = self._extract(lambda r: r @ cosines, cross * x.lengths, columns)
        if found.loss[0] <= routes.FIT_LOSS:
            return found, x
        only_the_offset = found.loss[0] <= routes.FIT_LOSS * np.mean(growth**2)
        return self.by_scatter(rough=False) if rough and only_the_offset else (None, x)

    def by_rotation(self, x: Centred) -> Extracted | None:
        rotation = rotate(x.cross_product(), x.moments.noise * x.factor)
        if rotation is None:
            return None
        U, sigma, length, noise = rotation
        if x.in_place:
            length = np.hypot(length, np.linalg.norm(x.uncentred_lengths) / 4)
        columns = Columns(length[None], noise[None])
        found = self._extract(lambda r: r * sigma**2, self.Y.T @ U * sigma, columns)
        if found.loss[0] > routes.FIT_LOSS:
            return self.by_rotation(replace(x, in_place=False)) if x.in_place else None
        vectors = np.concatenate([each[0, : found.found[0]] for each in found[:3]])
        W, R, P = np.split(x.weighted_rows(rotation.row_weights(vectors))[None], 3, 1)
        return found._replace(W=W, R=R, P=P)

    def _extract(
        self, product: Product, cross: Array, x: Columns, afresh: Product | None = None
    ) -> Extracted:
        rows = np.array([len(self.Y)])
        guarded = afresh is None  # The routes that can renew S are the last resort.
        training = Training(product, cross[None], x, self.y, rows, guarded, afresh)
        return extract(training, self.k, self.method)


def _columns(A: Centred, lengths: Array | None = None) -> Columns:
    lengths = A.lengths if lengths is None else lengths
    return Columns(lengths[None], (A.moments.noise * A.factor)[None])


def _has_small_offset(x: Centred) -> bool:
    if x.in_place or not lies_ready(x.X):
        return x.in_place
    return bool((x.uncentred_lengths <= LARGEST_OFFSET * x.lengths).all())
