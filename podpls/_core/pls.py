"""The PLS recurrence, for any number of training sets at once.

X is never deflated. With S = Y'X for what is left of Y, one component is

    w = the direction that S stretches most        the weight
    r = w - R P'w                                  the same score, from X itself
    p = X'X r / t't,   d = S w / t't               loadings, where t't = r'X'X r
    S = S - t't d p'                               deflate Y

(Dayal and MacGregor, 1997), so X enters only through the product r -> X'X r. Last, the
span of an orthonormal V is taken out of S. For SIMPLS (de Jong, 1993) V spans the
loadings, and that is the whole difference. For NIPALS V is W, and only rounding goes,
which would otherwise tilt the late weights towards the early ones.

Axis 0 of every array counts training sets. A plain fit has one, and cross-validation
has one for each fold. Vectors lie along the last axis, so W here is the book's W'.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .top_vector import most_stretched

EPS = np.finfo(np.float64).eps
# S keeps the rounding of its largest size, so it is renewed on shrinking this far.
STALE = 1e-3
UNEVEN = 100  # A column so many times longer than another rules out the short cuts.

Product = Callable[[np.ndarray], np.ndarray]


class Columns(NamedTuple):
    """The columns of X or of Y, as far as the stopping rule needs to know them."""

    length: np.ndarray  # (sets, columns): the length that arithmetic is rounded to
    noise: np.ndarray  # (sets, columns): the length of the data's own rounding errors


class Training(NamedTuple):
    """All that PLS needs to know of its centred, and perhaps scaled, training sets."""

    product: Product  # r -> X'X r, on (sets, 1, p)
    cross: np.ndarray  # (sets, m, p): Y'X
    x: Columns
    y: Columns
    rows: np.ndarray  # (sets,)
    guarded: bool  # whether the caller will discard a result with a large loss
    afresh: Product | None = None  # B' -> (Y - X B)'X from the rows, on (sets, m, p)


class Extracted(NamedTuple):
    """The components of each training set. Past its count, R and D are zero."""

    W: np.ndarray  # (sets, k, p)
    R: np.ndarray  # (sets, k, p): the rotations, W* in the book
    P: np.ndarray  # (sets, k, p)
    D: np.ndarray  # (sets, k, m)
    tt: np.ndarray  # (sets, k)
    found: np.ndarray  # (sets,): how many components are real
    loss: np.ndarray  # (sets,): the relative error, if the product came from X'X


def extract(training: Training, k: int, method: str) -> Extracted:
    """Find up to k components of each training set, by "nipals" or "simpls"."""
    # Running on past the last real component and then dropping the rest is cheaper
    # than testing at each step. No component depends on a later one.
    with np.errstate(all="ignore"):
        W, R, P, D, tt = _recurrence(training, k, method)
        found, loss = _judge(training, R, D, tt)
    if found.min() < k:
        spent = np.arange(k) >= found[:, None]
        R[spent] = D[spent] = 0.0
    return Extracted(W, R, P, D, tt, found, loss)


def combine(v: np.ndarray, B: np.ndarray, A: np.ndarray) -> np.ndarray:
    """v B'A for each set: the rows of A, weighted by v's products with those of B."""
    amounts = _dots(v, B)
    return amounts * A if A.shape[1] == 1 else amounts @ A


def _dots(v: np.ndarray, B: np.ndarray) -> np.ndarray:
    """v B' for each set."""
    # When each set's result is so small, @ keeps the other threads waiting.
    if len(B) > 16 and B.shape[1] < 3:
        return np.einsum("sip,sjp->sij", v, B)
    return v @ B.mT


def _squared_sizes(S: np.ndarray) -> np.ndarray:
    return np.einsum("smp,smp->s", S, S)


def _recurrence(training: Training, k: int, method: str) -> tuple[np.ndarray, ...]:
    product, cross, afresh = training.product, training.cross, training.afresh
    (sets, m, p), simpls = cross.shape, method == "simpls"
    W, R, P = np.empty((3, k, sets, p)).swapaxes(1, 2)
    D, TT = np.empty((sets, k, m)), np.empty((sets, k, 1))
    V = np.empty_like(P) if simpls else W
    # While little is lost, it is enough to clean each w in place of all of S. And with
    # one response, P'W is then zero but for two diagonals. Both short cuts let a long
    # column's rounding into the short ones, which the estimate of loss does not see.
    lengths = training.x.length[0]
    even = lengths.max() <= UNEVEN * lengths.min(where=lengths > 0, initial=np.inf)
    quick = training.guarded and even and not simpls
    unit = np.abs(cross).max(axis=(1, 2), keepdims=True)  # so that S S' cannot overflow
    S = cross / unit
    size = 0.0 if afresh is None else _squared_sizes(S)
    for a in range(k):
        now, earlier = np.s_[:, a : a + 1], np.s_[:, :a]
        w = most_stretched(S)
        if a and quick:
            w = w - combine(w, W[earlier], W[earlier])
        w = np.multiply(w, _dots(w, w) ** -0.5, out=W[now])
        linked = np.s_[:, a - 1 : a] if a and quick and m == 1 else earlier
        r = np.subtract(w, combine(w, P[linked], R[linked]), out=R[now])
        g = product(r)
        tt = TT[now] = _dots(r, g)
        d = np.divide(_dots(w, S), tt, out=D[now])
        np.multiply(g, 1 / tt, out=P[now])
        if a + 1 == k:
            break
        S -= d.mT * g
        if afresh is not None and (_squared_sizes(S) < STALE**2 * size).any():
            S = afresh(unit * D[:, : a + 1].mT @ R[:, : a + 1]) / unit
            size = _squared_sizes(S)
        if simpls:  # V is an orthonormal basis of the loadings; twice, for rounding.
            v = g - combine(g, V[earlier], V[earlier])
            v -= combine(v, V[earlier], V[earlier])
            V[now] = v * (v @ v.mT) ** -0.5
        if not quick:
            S -= combine(S, V[:, : a + 1], V[:, : a + 1])
    return W, R, P, D * unit, TT[:, :, 0]


def _judge(
    training: Training, R: np.ndarray, D: np.ndarray, tt: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Count the components that stand above rounding, and estimate the digits lost."""
    x, y, n = training.x, training.y, training.rows[:, None, None]
    # The score t = X r, if no column cancelled another, and if X were only rounding.
    along = np.sqrt(R**2 @ (np.array(x) ** 2).transpose(1, 2, 0))
    uncancelled, t_noise = along[..., :1], along[..., 1:]
    t = np.sqrt(tt)[..., None]
    y_length, y_noise = y.length[:, None], y.noise[:, None]
    explained = (D * t) ** 2
    y_left = np.sqrt(np.abs(y_length**2 - explained.cumsum(axis=1) + explained))
    # Rounding in the data is unrelated to the other factor of t'y, so it averages
    # out over the rows. Rounding in the sum itself builds up over them.
    covariance_noise = (t_noise * y_left + t * y_noise) / np.sqrt(n)
    covariance_noise += EPS * np.sqrt(n) * uncancelled * y_length
    covaries = (np.abs(D) * t**2 > covariance_noise).any(axis=2)
    varies = (t > (1 + np.sqrt(R.shape[2] / n)) * t_noise)[..., 0]
    real = covaries & varies & (np.arange(1, R.shape[1] + 1) < n[:, 0])
    found = np.logical_and.accumulate(real, axis=1).sum(axis=1)

    # X'X is rounded in proportion to the uncancelled score, squared. The first
    # component that was dropped counts too, as that rounding may be why it was.
    loss = EPS * uncancelled[..., 0] ** 2 / np.abs(tt)
    judged = np.arange(R.shape[1]) <= np.minimum(found, n[:, 0, 0] - 2)[:, None]
    return found, np.fmax.reduce(loss, axis=1, where=judged, initial=0.0)
