import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, sparse
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from podpls import PCA, POD, datasets
from podpls._core.conventions import RankWarning

KINDS = ["none", "cells", "zeros", "mass", "dense", "gradient"]


def inner_product(kind, p):
    """Return weights, and a factor L of their matrix L'L."""
    rng = np.random.default_rng(p)
    w = rng.uniform(0.5, 2, p)
    if kind == "zeros":
        w[::3] = 0
    if kind in ("cells", "zeros"):
        return w, sparse.diags_array(np.sqrt(w))
    if kind == "none":
        return None, sparse.eye_array(p)
    if kind == "gradient":
        L = sparse.diags_array([w[1:], -w[1:]], offsets=[0, 1], shape=(p - 1, p))
    else:
        L = sparse.diags_array([w, w[2:] / 5], offsets=[0, 2])
    return (L.T @ L).toarray() if kind == "dense" else L.T @ L, L


def assert_same_up_to_sign(rows, expected, atol):
    flips = np.sign(np.sum(rows * expected, axis=1, keepdims=True))
    assert_allclose(rows * flips, expected, atol=atol, rtol=0)


def test_sea_temperatures_match_r(reference):
    sst, r = datasets.sea_temperature().sst, reference("sst_prcomp")["centred"]
    pod, water = POD().fit(sst), ~np.isnan(sst[0])
    assert pod.n_components_ == 53
    assert_allclose(np.sqrt(pod.eigenvalues_[:50]), r["sdev"][:50], rtol=1e-9)
    modes = pod.modes_[:5, water][:, ::10]
    assert_same_up_to_sign(modes, np.transpose(r["loadings"]), 1e-11)
    scores = pod.transform(sst[:10])[:, :5]
    assert_same_up_to_sign(scores.T, np.transpose(r["scores_first_rows"]), 1e-9)
    assert np.isnan(pod.modes_[:, ~water]).all()
    assert_allclose(pod.reconstruct(sst), sst, atol=1e-10)


@pytest.mark.parametrize("name", ["mass", "stiffness"])
def test_modes_and_sensors_match_pymor(reference, name):
    plate = datasets.heat_conduction(resolution=5, n_snapshots=21)
    pod = POD(4, weights=getattr(plate, name), center=False).fit(plate.snapshots)
    pymor = reference("plate_pymor")[name]
    assert_allclose(pod.singular_values_, pymor["singular_values"], rtol=1e-8)
    assert_same_up_to_sign(pod.modes_.reshape(4, -1), np.array(pymor["modes"]), 1e-8)
    if name == "mass":  # For gradients, podpls also has the level to measure.
        assert pod.place_sensors(4).tolist() == pymor["sensors"]


@pytest.mark.parametrize("weights", [[1, 2], np.diag([1, 2]), sparse.diags([1.0, 2])])
def test_weighted_modes_of_the_eight_points(weights):
    modes = POD(weights=weights).fit(datasets.eight_points()).modes_
    assert_allclose(modes[0], [0.6847, 0.5153], atol=5e-5)
    assert_allclose(modes * [1, 2] @ modes.T, np.eye(2), atol=1e-14)


def test_only_weighted_energies_ignore_the_mesh():
    meshes = [datasets.heat_conduction(grading=g, duration=2) for g in (1, 10)]

    def second_share(weights):
        fits = (POD(2, weights=weights(plate)).fit(plate.snapshots) for plate in meshes)
        return [pod.energy_ratio_[1] for pod in fits]

    assert_allclose(*second_share(lambda plate: plate.mass), rtol=0.01)
    assert_allclose(*second_share(lambda plate: plate.areas), rtol=0.01)
    uniform, graded = second_share(lambda plate: None)
    assert abs(graded / uniform - 1) > 0.2


def test_defaults_are_pca_and_centring_matters():
    X = datasets.wine()[0]
    pod, pca = POD(0.9999).fit(X), PCA(0.9999).fit(X)
    assert_allclose(pod.modes_, pca.components_)
    assert_allclose(pod.summary()["energy"], pca.explained_variance_)
    X = [[10, 1], [10, -1], [10, 2], [10, -2]]
    assert_allclose(POD().fit(X).modes_, [[0, 1]])
    assert_allclose(POD(1, center=False).fit(X).modes_, [[1, 0]], atol=1e-15)


@pytest.mark.parametrize("center", [True, False])
@pytest.mark.parametrize("shape", [(9, 40), (40, 9), (70, 130)])
@pytest.mark.parametrize("kind", KINDS)
def test_modes_solve_the_weighted_eigenproblem(kind, shape, center):
    X = np.random.default_rng(0).normal(size=shape) + 3
    weights, L = inner_product(kind, shape[1])
    pod = POD(4, weights=weights, center=center).fit(X)
    centred, M = X - center * X.mean(axis=0), (L.T @ L).toarray()
    sigma, Phi = linalg.svdvals(L @ centred.T), pod.modes_.T
    assert_allclose(pod.singular_values_, sigma[:4], rtol=1e-10)
    assert_allclose(pod.energy_ratio_, sigma[:4] ** 2 / np.sum(sigma**2), rtol=1e-10)
    S = centred.T @ centred / (len(X) - 1)
    assert_allclose(S @ M @ Phi, Phi * pod.eigenvalues_, atol=1e-9)
    assert_allclose(Phi.T @ M @ Phi, np.eye(4), atol=1e-10)
    assert_allclose(pod.transform(X), centred @ M @ Phi, atol=1e-10)
    assert np.all(Phi.max(axis=0) >= abs(Phi).max(axis=0))
    error = L @ (X - pod.reconstruct(X, 2)).T
    assert_allclose(np.sum(error**2), np.sum(sigma[2:] ** 2))


@pytest.mark.parametrize("shape", [(30, 200), (200, 30)])
@pytest.mark.parametrize("kind", KINDS)
def test_small_modes_keep_their_digits(kind, shape):
    rng = np.random.default_rng(1)
    U, V = (np.linalg.qr(rng.normal(size=(size, 7))).Q for size in shape)
    X = U * np.logspace(0, -12, 7) @ V.T
    weights, L = inner_product(kind, shape[1])
    pod = POD(weights=weights, center=False).fit(X)
    sigma = linalg.svdvals(L @ X.T)[:7]
    assert_allclose(pod.singular_values_, sigma, rtol=1e-8, atol=1e-14 * sigma[0])
    images = L @ pod.modes_.T
    assert_allclose(images.T @ images, np.eye(7), atol=1e-10)
    assert_allclose(pod.reconstruct(X), X, atol=1e-13)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(12, 300), (300, 12)])
@pytest.mark.parametrize("kind", KINDS)
def test_an_offset_fakes_no_modes(kind, shape, dtype):
    rng = np.random.default_rng(2)
    X = rng.normal(size=(shape[0], 2)) @ rng.normal(size=(2, shape[1])) + 1e4
    pod = POD(5, weights=inner_product(kind, shape[1])[0])
    with pytest.warns(RankWarning, match="Found 2 of the 5"):
        assert pod.fit(X.astype(dtype)).n_components_ == 2


@pytest.mark.parametrize("unit", [1e-150, 1e100])
@pytest.mark.parametrize("kind", ["cells", "mass"])
def test_units_change_nothing(kind, unit):
    X = np.random.default_rng(3).normal(size=(6, 20))
    weights = inner_product(kind, 20)[0]
    plain = POD(0.8, weights=weights).fit(X)
    scaled = POD(0.8, weights=weights * 1e-20).fit(X * unit)
    assert plain.energy_ratio_[:-1].sum() < 0.8 <= plain.energy_ratio_.sum()
    assert_allclose(scaled.modes_ * 1e-10, plain.modes_, atol=1e-12)
    assert_allclose(scaled.energy_ratio_, plain.energy_ratio_)


@pytest.mark.parametrize("shape", [(10, 50), (50, 10)])
def test_a_gradient_inner_product_ignores_each_snapshots_level(shape):
    rng = np.random.default_rng(4)
    X, levels = rng.normal(size=shape), 1e6 * rng.normal(size=(shape[0], 1))
    pod = POD(weights=inner_product("gradient", shape[1])[0])
    expected, scores = pod.fit(X).eigenvalues_, pod.transform(X)
    assert_allclose(pod.transform(X + levels), scores, atol=1e-7)
    assert_allclose(pod.fit(X + levels).eigenvalues_, expected, rtol=1e-7)
    assert pod.fit(levels * np.ones(shape)).n_components_ == 0


def test_what_a_semidefinite_matrix_cannot_see_is_no_mode():
    rng = np.random.default_rng(5)
    L, X = rng.normal(size=(3, 40)), rng.normal(size=(10, 40))
    pod = POD(weights=L.T @ L, center=False).fit(X)
    assert_allclose(pod.singular_values_, linalg.svdvals(L @ X.T), rtol=1e-10)


@pytest.mark.parametrize("kind", KINDS)
def test_constant_snapshots_give_just_the_mean(kind):
    X = np.tile(np.arange(6.0).reshape(2, 3) + 0.1, (4, 1, 1))
    pod = POD(weights=inner_product(kind, 6)[0]).fit(X)
    assert pod.modes_.shape == (0, 2, 3)
    assert_array_equal(pod.reconstruct(X + 1), X)


@pytest.mark.parametrize("n", [6, 60])
@pytest.mark.parametrize("kind", KINDS)
def test_a_mask_is_the_same_as_leaving_cells_out(kind, n):
    X = np.random.default_rng(6).normal(size=(n, 4, 5))
    land = np.zeros((4, 5), dtype=bool)
    land[0, 0] = land[2, 1:3] = True
    weights, L = inner_product(kind, 20)
    masked = np.ma.masked_array(X, np.broadcast_to(land, X.shape))
    pod = POD(3, weights=weights).fit(masked)
    M = (L.T @ L).toarray()[np.ix_(~land.ravel(), ~land.ravel())]
    smaller = POD(3, weights=M).fit(X[:, ~land])
    assert_allclose(pod.modes_[:, ~land], smaller.modes_, atol=1e-10)
    assert_allclose(pod.transform(X), smaller.transform(X[:, ~land]), atol=1e-10)
    assert np.isnan(pod.reconstruct(masked)[:, land]).all()


@pytest.mark.parametrize("shape", [(8, 60, 80), (700, 4, 5)])
@pytest.mark.parametrize("kind", ["zeros", "mass", "gradient"])
@pytest.mark.parametrize("storage", ["memmap", "dask"])
def test_data_outside_memory_gives_the_same_model(storage, kind, shape, tmp_path):
    X = np.random.default_rng(7).normal(size=shape) + 100
    X[:, 1, 2] = 100 if kind == "gradient" else np.nan
    if storage == "dask":
        chunks = tuple(size // 2 for size in shape)
        stored = pytest.importorskip("dask.array").from_array(X, chunks=chunks)
    else:
        np.save(tmp_path / "X.npy", X)
        stored = np.load(tmp_path / "X.npy", mmap_mode="r")
    weights, L = inner_product(kind, X[0].size)
    pod, expected = (POD(3, weights=weights).fit(data) for data in (stored, X))
    centred = np.nan_to_num(X - X.mean(axis=0)).reshape(len(X), -1)
    assert_allclose(pod.singular_values_, linalg.svdvals(L @ centred.T)[:3])
    assert_allclose(pod.modes_, expected.modes_, atol=1e-10)
    assert_allclose(pod.transform(stored), expected.transform(X), atol=1e-9)


@pytest.mark.parametrize("kind", ["cells", "mass"])
@pytest.mark.usefixtures("one_thread")
def test_a_large_fit_neither_copies_nor_keeps_the_snapshots(kind):
    X = np.random.default_rng(8).random((200, 40_000))
    X[:, 5] = np.nan
    pod = POD(3, weights=inner_product(kind, X.shape[1])[0])
    tracemalloc.start()
    pod.fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4
    assert len(pickle.dumps(pod)) < X.nbytes / 10


def banded(p, beside):
    return sparse.diags_array([beside, 1.0, beside], offsets=[-1, 0, 1], shape=(p, p))


@pytest.mark.parametrize(
    ("weights", "p", "message"),
    [
        ([1, -1, 1], 3, r"-1 at cell \(1,\)"),
        ([1, np.nan, 1], 3, "nan at cell"),
        ([0, 0, 0], 3, "zero in every cell"),
        (np.zeros((3, 3)), 3, "zero in every cell"),
        ([1, 2], 3, r"broadcasts to \(3,\)"),
        (sparse.eye(4), 3, r"matrix of shape \(3, 3\)"),
        (["a", "b", "c"], 3, "text"),
        (np.triu(np.ones((3, 3))), 3, "not symmetric"),
        (sparse.triu(banded(600, 0.3)), 600, "not symmetric"),
        (np.diag([1, np.inf, 1]), 3, "infinity in row 1"),
        (-np.eye(3), 3, "semidefinite"),
        ([[0, 1], [1, 0]], 2, "semidefinite"),
        (banded(5, 0.7), 5, "semidefinite"),
        (banded(600, 1.5), 600, "semidefinite"),
        (banded(600, 0.7), 600, "semidefinite"),
        (sparse.eye(3) * 1j, 3, "Complex"),
    ],
)
def test_bad_weights_are_refused(weights, p, message):
    X = np.random.default_rng(9).normal(size=(4, p))
    X[0] += 3 * (-1) ** np.arange(p)
    with pytest.raises(ValueError, match=message):
        POD(weights=weights).fit(X)


@pytest.mark.parametrize("row", [0, 2])
def test_a_gap_that_is_no_mask_is_located_with_its_remedy(row):
    X = np.random.default_rng(10).normal(size=(4, 2, 3))
    pod = POD().fit(X)
    X[row, 1, 2] = np.nan
    with pytest.raises(ValueError, match=rf"row {row}, cell \(1, 2\).*fill_gaps"):
        POD().fit(X)
    with pytest.raises(ValueError, match=rf"row {row}, cell \(1, 2\).*fill"):
        pod.transform(X)


def test_snapshots_of_the_wrong_shape_are_refused():
    X = np.random.default_rng(11).normal(size=(4, 2, 3))
    with pytest.raises(NotFittedError):
        POD().reconstruct(X)
    pod = POD().fit(X)
    assert_array_equal(pod.transform(X.reshape(4, 6)), pod.transform(X))
    for wrong in (X[0], X.transpose(0, 2, 1)):
        with pytest.raises(ValueError, match=r"snapshots of shape \(2, 3\)"):
            pod.transform(wrong)
    with pytest.raises(ValueError, match="Every cell"):
        POD().fit(X * np.nan)


def test_labels_match_columns_and_weights():
    X = datasets.linnerud()[0]
    w, M = 1 / X.var(), X.cov()
    for labelled, plain in [(w[::-1], w), (M.iloc[::-1, [1, 0, 2]], M)]:
        pod = POD(weights=labelled).fit(X)
        assert_allclose(pod.modes_, POD(weights=plain.to_numpy()).fit(X).modes_)
    assert_array_equal(pod.transform(X.iloc[:, ::-1]), pod.transform(X))
    with pytest.raises(ValueError, match="Missing: 'Situps'"):
        POD(weights=pd.Series({"Chins": 1, "Jumps": 1, "Laps": 1})).fit(X)


def test_in_a_pipeline_and_without_changing_its_arguments():
    plate = datasets.heat_conduction(resolution=4, n_snapshots=21)
    for array in (plate.snapshots, plate.mass.data, plate.mass.indices):
        array.flags.writeable = False
    heat = np.sum(plate.snapshots * plate.areas, axis=(1, 2))
    model = make_pipeline(POD(6, weights=plate.mass), LinearRegression())
    assert_allclose(
        model.fit(plate.snapshots, heat).predict(plate.snapshots), heat, atol=1e-5
    )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_accepts_it():
    results = check_estimator(POD(), on_fail=None)
    assert [r["check_name"] for r in results if r["status"] == "failed"] == []


def test_a_galerkin_model_predicts_a_forcing_that_it_has_not_seen():
    plate = datasets.heat_conduction(resolution=8)
    unseen = datasets.heat_conduction(lambda t: t, resolution=8, n_snapshots=5)
    pod = POD(6, weights=plate.mass, center=False).fit(plate.snapshots)
    Phi, t = pod.modes_.reshape(6, -1).T, unseen.times[:, None]
    rates, Z = np.linalg.eigh(Phi.T @ plate.stiffness @ Phi)
    ramp_response = (t + np.expm1(-rates * t) / rates) / rates
    amplitudes = ramp_response * (plate.load @ Phi @ Z) @ Z.T
    assert_allclose(pod.inverse_transform(amplitudes), unseen.snapshots, atol=1e-4)
