"""Each route, forced, against NIPALS and SIMPLS in extended precision."""

import tracemalloc
from functools import cache

import numpy as np
import pytest

from podpls import PLS, datasets, textbook
from podpls._core import pls_fit, routes
from podpls._core.top_vector import top_eigenvector

ROUTES = {
    "scatter": ("scatter", {}),
    "rotation": ("rotate", {}),
    "copied_rows": ("rows", {}),
    "uncentred_rows": ("rows", {"COPY_CELLS": 0}),
    "blocks_of_rows": ("rows", {"COPY_CELLS": 0, "LARGEST_OFFSET": 0}),
}


@pytest.fixture
def force(monkeypatch):
    """Force a route. The list that comes back names the routes that gave an answer."""

    def watch(name, answered):
        route = getattr(pls_fit._Job, f"by_{name}")

        def watched(*arguments, **options):
            result = route(*arguments, **options)
            found = result[0] if name == "scatter" else result
            answered.extend([] if found is None else [name])
            return result

        monkeypatch.setattr(pls_fit._Job, f"by_{name}", watched)

    def force(name):
        route, constants = ROUTES[name]
        monkeypatch.setattr(routes, "cheapest", lambda *_, **__: route)
        monkeypatch.setattr("podpls._core.blocks.BLOCK_CELLS", 4000)
        for constant, value in constants.items():
            monkeypatch.setattr(pls_fit, constant, value)
        answered = []
        for each in ROUTES:
            watch(each, answered)
        return answered

    return force


def exact(X, Y, k, method="nipals", scale=False):
    X, Y = (np.asarray(each, np.longdouble) for each in (X, Y))
    X, Y = X - X.mean(axis=0), Y - Y.mean(axis=0)
    divisor = X.std(axis=0, ddof=1) if scale else np.ones(X.shape[1])
    fit = getattr(textbook, method)(X / divisor, Y, k)
    return fit._replace(W_star=fit.W_star / divisor[:, None])


def error(model, fit):
    k = model.n_components
    B = fit.W_star[:, :k] @ fit.D[:, :k].T
    return abs(np.atleast_2d(model.coef_).T - B).max() / abs(B).max()


def ordinary(n, p, m, seed=0):
    rng = np.random.default_rng(seed)
    T = rng.normal(size=(n, 40)) * 0.8 ** np.arange(40)
    X = T @ rng.normal(size=(40, p)) + 0.03 * rng.normal(size=(n, p)) + 20
    return X, T @ rng.normal(size=(40, m)) + 0.1 * rng.normal(size=(n, m))


@cache
def tecator(rows, responses, method):
    X, Y = datasets.tecator("train", list(responses))
    if rows < len(X):  # Repeated spectra would rule the rotation out.
        X = X.drop_duplicates()[:rows]
    X, Y = X.to_numpy(), Y.loc[X.index].to_numpy()
    return X, Y, exact(X, Y, 30, method)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("method", ["nipals", "simpls"])
@pytest.mark.parametrize("responses", [("fat",), ("moisture", "fat", "protein")])
def test_tecator_keeps_eight_digits(route, method, responses, force):
    answered = force(route)
    X, Y, fit = tecator(50 if route == "rotation" else 172, responses, method)
    for k in range(1, 31):
        assert error(PLS(k, method=method).fit(X, Y), fit) < 1e-8
    assert answered[-1] in ("copied_rows", "blocks_of_rows")
    assert answered[0] == route


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("m", "method", "scale"),
    [(1, "nipals", False), (4, "nipals", True), (3, "simpls", False)],
)
def test_ordinary_data_keeps_its_route(route, m, method, scale, force):
    answered = force(route)
    X, Y = ordinary(*((90, 300) if route == "rotation" else (300, 90)), m)
    model = PLS(30, scale=scale, method=method).fit(X, Y)
    fit = exact(X, Y, 30, method, scale)
    assert answered == [route]
    assert error(model, fit) < 1e-8
    assert abs(model.x_weights_ - fit.W).max() < 1e-7
    assert abs(model.x_loadings_ - fit.P).max() < 1e-7


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("trouble", ["offset", "outlier", "constant", "repeated"])
def test_awkward_data_is_right_on_every_route(route, trouble, force):
    force(route)
    X, Y = ordinary(30, 50, 2)
    if trouble == "offset":
        X += 1e9
    elif trouble == "outlier":
        X[3, 4] = 1e6
    elif trouble == "constant":
        X[:, 4] = 100.1
    else:
        X[1] = X[0]
    assert error(PLS(8).fit(X, Y), exact(X - X[0], Y, 8)) < 1e-8


@pytest.mark.parametrize("m", [1, 3])
def test_weights_stay_orthonormal_across_seven_orders_of_magnitude(m):
    rng = np.random.default_rng(0)
    T = rng.normal(size=(200, 40)) * 0.55 ** np.arange(40)
    X = T @ rng.normal(size=(40, 40)) + 1e-6 * rng.normal(size=(200, 40))
    Y = T @ rng.normal(size=(40, m)) + 0.1 * rng.normal(size=(200, m))
    W = PLS(30).fit(X, Y).x_weights_
    assert abs(W.T @ W - np.eye(30)).max() < 1e-12


@pytest.mark.parametrize(
    ("route", "shape"),
    [
        ("scatter", (200, 30)),
        ("rotation", (30, 200)),
        ("blocks_of_rows", (200, 30)),
        ("blocks_of_rows", (30, 200)),
    ],
)
def test_memory_maps_and_dask_arrays(route, shape, force, tmp_path):
    dask_array = pytest.importorskip("dask.array")
    force(route)
    X, Y = ordinary(*shape, 2)
    X = X.astype(np.float32)
    np.save(tmp_path / "X.npy", X)
    fit = exact(X, Y, 3, scale=True)
    for stored in (
        np.load(tmp_path / "X.npy", mmap_mode="r"),
        dask_array.from_array(X, chunks=(70, 70)),
    ):
        assert error(PLS(3, scale=True).fit(stored, Y), fit) < 1e-10


@pytest.mark.parametrize("shape", [(20_000, 100), (100, 20_000)])
@pytest.mark.parametrize("offset", [0, 1e6])
@pytest.mark.parametrize("k", [1, 3])
@pytest.mark.usefixtures("one_thread")
def test_a_large_fit_makes_no_copy(shape, offset, k):
    X = np.random.default_rng(0).random(shape) + offset
    tracemalloc.start()
    try:
        model = PLS(k).fit(X, X[:, 0])
        held, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert model.n_components_ == k
    assert peak - held < X.nbytes / 4


@pytest.mark.parametrize(
    ("n", "p", "sets", "route"),
    [
        (200_000, 100, 1, "scatter"),
        (300, 100_000, 1, "rotate"),
        (4000, 2000, 1, "rows"),
        (50_000, 300, 10, "scatter"),
        (10_000, 200, 10_000, "rotate"),
        (1000, 500, 20, "downdate"),
        (300, 5000, 300, "rotate"),
    ],
)
def test_the_cost_estimate_follows_the_shape(n, p, sets, route):
    assert routes.cheapest(n, p, 1, 20, sets, may_rotate=True) == route


@pytest.mark.parametrize("m", [1, 2, 3])
def test_columns_in_wildly_different_units_keep_the_digits(m, force):
    force("scatter")
    for seed in range(150):
        X, Y = ordinary(200, 12, m, seed)
        X *= 10 ** np.random.default_rng(seed).uniform(-3, 3, 12)
        X[0, 0] *= 1e4
        assert error(PLS(10).fit(X, Y), exact(X, Y, 10)) < 1e-8, seed


@pytest.mark.parametrize("m", [2, 5])
def test_the_top_eigenvector_is_found_however_small_the_gap(m):
    rng = np.random.default_rng(0)
    Q = np.linalg.qr(rng.normal(size=(40, m, m)))[0]
    gaps = np.logspace(-5, -0.3, 40)
    eigenvalues = np.column_stack([np.ones(40), 1 - gaps, rng.random((40, m - 2)) / 2])
    v = top_eigenvector(Q * eigenvalues[:, None, :] @ Q.mT)
    stray = abs(v / np.linalg.norm(v, axis=2, keepdims=True) @ Q)[:, 0, 1:].max(axis=1)
    assert (stray < 1e-14 / gaps).all()


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(
    ("noise", "tries"), [(0.1, [True]), (3e-3, [True, False]), (1e-5, [True])]
)
def test_the_uncentred_scatter_is_kept_only_while_it_is_accurate(
    noise, tries, scale, force, monkeypatch
):
    answered, read, rough = force("scatter"), pls_fit.column_products, []
    monkeypatch.setattr(
        pls_fit,
        "column_products",
        lambda *a, **options: rough.append(options["rough"]) or read(*a, **options),
    )
    rng = np.random.default_rng(0)
    X = rng.normal(size=(9000, 3)) @ rng.normal(size=(3, 30)) + 15
    X += noise * rng.normal(size=X.shape)
    Y = X @ rng.normal(size=(30, 2)) + rng.normal(size=(9000, 2))
    model = PLS(8, scale=scale).fit(X, Y)
    assert rough == tries
    assert (answered[0] == "scatter") == (noise > 1e-5)
    assert error(model, exact(X, Y, 8, scale=scale)) <= 1e-8
