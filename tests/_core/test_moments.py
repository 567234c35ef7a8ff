from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from podpls._core import blocks
from podpls._core.centred import project
from podpls._core.conventions import signs
from podpls._core.moments import (
    NotFiniteError,
    column_moments,
    column_products,
    length,
)

BOTH = pytest.mark.parametrize(
    "find", [column_moments, lambda X: column_products(X)[0]], ids=["alone", "cosines"]
)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 64)


@BOTH
@pytest.mark.parametrize("shape", [(90, 3), (5, 70)])
@pytest.mark.parametrize("offset", [0, 5, 1e12])
def test_moments_match_exact_arithmetic(find, shape, offset):
    X = np.random.default_rng(0).normal(size=shape) + offset
    found = find(X)
    for j, column in enumerate(X.T):
        exact = list(map(Fraction, column))
        mean = sum(exact) / len(exact)
        squares = sum((x - mean) ** 2 for x in exact)
        error = Fraction(found.mean[j]) + Fraction(found.remainder[j]) - mean
        assert abs(error) < 1e-14
        assert_allclose(found.spread[j] ** 2, float(squares), rtol=1e-13)


@BOTH
def test_each_column_may_have_its_own_extreme_unit(find):
    X = np.random.default_rng(1).normal(size=(50, 3))
    units = np.array([1e-200, 1, 1e200])
    assert_allclose(find(X * units).scale(True), X.std(0, ddof=1) * units, rtol=1e-13)


@BOTH
def test_tiny_values_in_most_rows_do_not_set_the_unit(find):
    X = np.full((1000, 1), 1e-200)
    X[501] = 1
    assert_allclose(find(X).scale(True), X.std(ddof=1))


@BOTH
def test_a_column_that_varies_only_by_rounding_is_constant(find):
    parts = np.random.default_rng(2).dirichlet(np.ones(7), 40)
    X = np.column_stack([parts.sum(axis=1), np.full(40, 100.1), 1e-30 * parts[:, 0]])
    assert np.ptp(X[:, 0]) > 0
    assert_array_equal(find(X).spread > 0, [False, False, True])
    assert_array_equal(find(X).scale(True)[:2], 1)


@BOTH
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("row", [0, 77])
def test_the_sums_reveal_a_gap(find, bad, row):
    X = np.ones((100, 2))
    X[row, 1] = bad
    with pytest.raises(NotFiniteError):
        find(X)


@pytest.mark.parametrize("offset", [0, 1e6])
def test_cosines_are_correlations(offset):
    X = np.random.default_rng(3).normal(size=(2500, 4)).cumsum(axis=1) + offset
    assert_allclose(column_products(X)[1], np.corrcoef(X.T), atol=1e-13)


@pytest.mark.parametrize("shape", [(60, 4), (4, 60)])
def test_projection_loses_nothing_to_an_offset(shape):
    rng = np.random.default_rng(4)
    X, V = rng.integers(-9, 9, shape), rng.normal(size=(shape[1], 2))
    assert_allclose(project(X + 1e15, np.full(shape[1], 1e15), V), X @ V, atol=1e-13)


@pytest.mark.parametrize("unit", [0, 1e-200, 1, 1e200])
def test_length_in_any_unit(unit):
    assert_allclose(length(np.array([3.0, 4.0]) * unit), 5 * unit)


def test_the_largest_entry_decides_the_sign_and_the_first_wins_a_tie():
    vectors = np.array([[1, -2], [-1, 1 + 1e-10], [-1, 1 + 1e-6]])
    assert_array_equal(signs(vectors), [-1, -1, 1])
