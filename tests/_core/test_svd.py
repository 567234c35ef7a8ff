"""Every route, forced in turn, against LAPACK's SVD of the centred data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from podpls._core import blocks, routes
from podpls._core.eigen import by_iteration, from_cross_product, refine
from podpls._core.routes import Route, cheapest_svd
from podpls._core.strips import Strips
from podpls._core.svd import count_for, decompose

pytestmark = pytest.mark.filterwarnings("error")

ROUTES = {
    "direct": Route(direct=True),
    "product": Route(),
    "iterate": Route(steps=7),
    "product in place": Route(in_place=True),
    "iterate in place": Route(steps=50, added=2, in_place=True),
    "iterate on the product": Route(),
}
WIDTH = 110
SHAPES = {"tall": (400, WIDTH), "wide": (WIDTH + 1, 400)}
SPECTRA = {
    "gentle": np.geomspace(1, 1e-2, WIDTH),
    "steep": np.geomspace(1, 1e-13, WIDTH),
    "cliff": np.maximum(0.02 ** np.arange(WIDTH), 1e-13),
    "flat": np.ones(WIDTH),
    "one above faint noise": np.append(1, np.linspace(2e-9, 1e-9, WIDTH - 1)),
}


@pytest.fixture(params=ROUTES)
def route(request, monkeypatch):
    def forced(X, count, **_):
        chosen = ROUTES[request.param]
        too_many = chosen.steps * (chosen.added or count) > min(X.shape)
        return Route() if too_many else chosen

    monkeypatch.setattr(routes, "cheapest_svd", forced)
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 5000)
    monkeypatch.setattr("podpls._core.moments.ROUGH_FROM", 0)
    if request.param == "iterate on the product":
        monkeypatch.setattr("podpls._core.eigen.ITERATE_FROM", 0)


@pytest.fixture(params=SHAPES)
def shape(request):
    return SHAPES[request.param]


def with_spectrum(shape, s):
    rng = np.random.default_rng(0)
    U = rng.normal(size=(shape[0], len(s)))
    V = rng.normal(size=(shape[1], len(s)))
    return np.linalg.qr(U - U.mean(axis=0)).Q * s @ np.linalg.qr(V).Q.T


def centered(X):
    return (X - X[0]) - (X - X[0]).mean(axis=0)


def assert_promise(found, exact):
    exact = exact[: len(found)]
    assert np.all(abs(found - exact) <= np.maximum(1e-8 * exact, 1e-14 * exact[0]))


def assert_svd_of(A, found, k):
    s, V = found.singular_values, found.components
    assert len(s) == k
    assert_promise(s, np.linalg.svd(A, compute_uv=False))
    assert_promise(np.linalg.norm(A @ V.T, axis=0), s)
    assert_allclose(V @ V.T, np.eye(k), atol=1e-11)
    assert_allclose(found.shares, s**2 / np.sum(A**2), rtol=1e-11)
    assert np.all(V.max(axis=1) >= -V.min(axis=1))


def strips(X):
    return Strips.read(X, True, False, None, None, multiply=False, rough=False)


@pytest.mark.parametrize("spectrum", SPECTRA)
@pytest.mark.parametrize("k", [5, None])
def test_singular_values_keep_the_promise(route, shape, spectrum, k):
    X = with_spectrum(shape, SPECTRA[spectrum])
    assert_svd_of(X, decompose(X, k), k or WIDTH)


@pytest.mark.parametrize("offset", [0.01, 1e3, 1e9])
def test_an_offset_costs_no_digits(route, shape, offset):
    X = with_spectrum(shape, 0.3 ** np.arange(WIDTH)) + offset
    found = decompose(X, 5)
    assert_svd_of(centered(X), found, 5)
    axes = np.linalg.svd(centered(X), full_matrices=False).Vh[:5]
    assert_allclose(abs(found.components), abs(axes), atol=1e-8)


@pytest.mark.parametrize("offset", [0, 5, 1e4])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("k", [5, None])
def test_rounding_is_not_a_component(route, shape, offset, dtype, k):
    X = (with_spectrum(shape, np.array([300.0, 200, 100])) + offset).astype(dtype)
    assert len(decompose(X, k).singular_values) == 3


def test_a_coarse_column_does_not_hide_a_fine_one(route):
    a, b, c = np.random.default_rng(1).normal(size=(3, 500))
    X = np.column_stack([a + 1e4, b + 1e4, a + b + 1e4, 1e-6 * c]).astype(np.float32)
    for k in (3, None):
        found = decompose(X, k)
        assert len(found.components) == 3
        assert_allclose(found.components[2], [0, 0, 0, 1], atol=1e-3)


def test_many_fine_columns_do_not_condemn_a_coarse_one():
    X = np.random.default_rng(2).normal(size=(5, 100_000)) * 1e-4
    X[:, 0] = 101325 + np.array([-1, -0.5, 0, 0.5, 1])
    found = decompose(X.astype(np.float32), 1)
    assert_allclose(found.components[0, 0], 1, atol=1e-3)


@pytest.mark.parametrize("unit", [1e-150, 1e-9, 1e150])
@pytest.mark.parametrize("scale", [False, True])
def test_units_change_nothing(route, shape, unit, scale):
    X = with_spectrum(shape, 0.1 ** np.arange(5)) * 1e4 + 3
    plain, found = decompose(X, 5, scale=scale), decompose(X * unit, 5, scale=scale)
    expected = plain.singular_values * (1 if scale else unit)
    assert_allclose(found.singular_values, expected, rtol=1e-9)
    assert_allclose(found.components, plain.components, atol=1e-9)


@pytest.mark.parametrize("scale", [False, True])
def test_a_narrow_pulse_spans_every_size_of_number(route, shape, scale):
    time, place = np.linspace(0, 1, shape[0]), np.linspace(0, 1.1, shape[1])
    X = np.exp(-(((time[:, None] - place) / 0.0009) ** 2))
    found = decompose(X, 5, scale=scale)
    A = centered(X) / found.moments.scale(scale)
    assert_promise(found.singular_values, np.linalg.svd(A, compute_uv=False))


@pytest.mark.parametrize("center", [False, True])
def test_multipliers_and_centring(route, shape, center):
    X = with_spectrum(shape, 0.5 ** np.arange(WIDTH)) + 0.01
    multipliers = np.arange(shape[1]) % 4.0
    found = decompose(X, 5, center=center, multipliers=multipliers)
    assert_svd_of((centered(X) if center else X) * multipliers, found, 5)
    assert_array_equal(found.components[:, multipliers == 0], 0)


@pytest.mark.parametrize("fraction", [0.5, 0.99, 1 - 1e-9])
def test_a_fraction_keeps_just_enough(route, shape, fraction):
    s = 0.6 ** np.arange(WIDTH)
    X = with_spectrum(shape, s)
    needed = np.argmax(np.cumsum(s**2) >= fraction * np.sum(s**2)) + 1
    assert_svd_of(X, decompose(X, fraction), needed)


def test_a_share_reached_exactly_is_enough():
    assert count_for(np.array([0.7, 0.1, 0.1, 0.1]), 0.8) == 2


def test_the_iteration_certifies_a_gap_and_gives_up_without_one(shape):
    s = 0.5 ** np.arange(WIDTH)
    A = strips(with_spectrum(shape, s))
    found, _ = by_iteration(A.cross_product_times, A.width, 5, 15, 7, 15)
    assert_promise(found[:5], s)
    A = strips(with_spectrum(shape, np.linspace(1, 0.9, WIDTH)))
    assert by_iteration(A.cross_product_times, A.width, 5, 15, 6, 15) is None


@pytest.mark.parametrize("copies", [2, 3, 5, 9])
@pytest.mark.parametrize("apart", [0, 1e-13, 1e-10, 1e-7, 1e-4])
@pytest.mark.parametrize("size", [(1200, 900), (3000, 300)])
def test_a_narrow_iteration_misses_no_copy_of_an_eigenvalue(copies, apart, size):
    s = np.r_[2, 1 - apart * np.arange(copies), 0.5 ** np.arange(1, 20)]
    found = decompose(with_spectrum(size, s) + 0.01, 12)
    assert_promise(found.singular_values, s)


def test_the_iteration_finds_ties_by_itself_when_it_carries_enough_vectors():
    G = np.diag(np.r_[3.0, 3.0, 3.0, 0.5 ** np.arange(97)])
    found, _ = by_iteration(G.__matmul__, 100, 5, 8, 12, 8)
    assert_allclose(found[:5] ** 2, [3, 3, 3, 1, 0.5])


def test_refinement_repairs_what_squaring_broke(shape):
    s = SPECTRA["cliff"]
    A = strips(with_spectrum(shape, s))
    rough, Z = from_cross_product(A.cross_product(), 15)
    assert abs(rough[4] / s[4] - 1) > 1e-6
    assert_promise(refine(A, Z, 5)[0][:5], s)


@pytest.mark.parametrize("s", [np.ones(420), np.linspace(2, 1, 420)])
def test_a_few_eigenvectors_of_a_large_cross_product(s):
    X = with_spectrum((450, 420), s)
    found, Z = from_cross_product(X.T @ X, 12)
    assert_allclose(found, s[:12], rtol=1e-12)
    assert_allclose(np.linalg.norm(X @ Z, axis=0), s[:12], rtol=1e-12)


@pytest.mark.parametrize(
    ("size", "direct", "iterates"),
    [
        ((50, 10), True, False),
        ((200_000, 100), False, False),
        ((300, 100_000), False, False),
        ((1000, 900), False, False),
        ((4000, 2000), False, True),
    ],
)
def test_the_route_suits_the_shape(size, direct, iterates):
    chosen = cheapest_svd(np.broadcast_to(0.0, size), 30)
    assert (chosen.direct, chosen.steps > 0) == (direct, iterates)
