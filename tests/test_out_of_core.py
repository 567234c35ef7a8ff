"""Memory maps and Dask arrays give the models that arrays in memory give."""

import os
import tracemalloc

import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose

import podpls
from benchmarks.measure import peak_memory
from podpls._core import routes

SHAPES = {"tall": (6000, 30), "wide": (30, 6000)}
RESULTS = {"PCA": "components_", "PCR": "coef_", "PLS": "coef_", "POD": "modes_"}
EACH_MODEL = pytest.mark.parametrize("name", RESULTS)
EACH_SHAPE = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster) as started:
        yield started


def spectra(shape, decay=0.6):
    rng = np.random.default_rng(0)
    T = rng.normal(size=(shape[0], 12)) * decay ** np.arange(12)
    return T @ rng.normal(size=(12, shape[1])) + 100, T[:, :3].sum(axis=1)


def assert_same_model(name, X, elsewhere, y, **options):
    here, there = (getattr(podpls, name)(5, **options) for _ in range(2))
    here.fit(X, y)
    there.fit(elsewhere, y)
    for found, expected in [
        (getattr(there, RESULTS[name]), getattr(here, RESULTS[name])),
        (there.transform(elsewhere), here.transform(X)),
    ]:
        assert type(found) is np.ndarray
        assert_allclose(found, expected, rtol=0, atol=1e-8 * abs(expected).max())


def mapped(X, folder):
    np.save(folder / "X.npy", X)
    return np.load(folder / "X.npy", mmap_mode="r")


@EACH_MODEL
@EACH_SHAPE
def test_memory_map(name, shape, tmp_path):
    X, y = spectra(shape)
    assert_same_model(name, X, mapped(X, tmp_path), y)


@EACH_MODEL
@EACH_SHAPE
def test_cluster(client, name, shape):
    X, y = spectra(shape)
    assert_same_model(name, X, da.from_array(X, 1100), y)


@EACH_SHAPE
def test_cluster_with_tiles_scaling_and_a_steep_spectrum(client, shape):
    X, y = spectra(shape, decay=0.05)
    tiles = da.from_array(X, (shape[0] // 2, shape[1] // 3))
    assert_same_model("PCA", X, tiles, y, scale=True)


def test_cluster_iteration(client, monkeypatch):
    X, y = spectra((300, 120))
    monkeypatch.setattr(routes, "cheapest_svd", lambda *_: routes.Route(steps=7))
    assert_same_model("PCA", X, da.from_array(X, (100, -1)), y)


@EACH_MODEL
@pytest.mark.parametrize("shape", [(100_000, 100), (300, 20_000)], ids=SHAPES)
@pytest.mark.usefixtures("one_thread")
def test_the_data_stays_on_the_workers(client, name, shape):
    home = os.getpid()

    def made_elsewhere(chunk):
        assert os.getpid() != home
        return chunk

    X = da.random.default_rng(0).random(shape, chunks=max(shape) // 4)
    X = X.map_blocks(made_elsewhere, meta=np.empty((0, 0))).persist()
    y = np.random.default_rng(1).normal(size=shape[0])
    assert peak_memory(lambda: getattr(podpls, name)(2).fit(X, y)) < X.nbytes / 4


def test_a_gap_on_the_cluster_is_named(client):
    X, _ = spectra(SHAPES["tall"])
    X[4321, 7] = np.nan
    with pytest.raises(ValueError, match="row 4321, column 7"):
        podpls.PCA().fit(da.from_array(X, 1000))


@EACH_MODEL
@pytest.mark.parametrize("shape", [(60_000, 100), (300, 20_000)], ids=SHAPES)
@pytest.mark.usefixtures("one_thread")
def test_a_large_fit_adds_under_a_quarter_of_the_data(name, shape, tmp_path):
    X, y = spectra(shape)
    X, model = mapped(X, tmp_path), getattr(podpls, name)(5)
    assert peak_memory(lambda: model.fit(X, y).transform(X)) < X.nbytes / 4


@pytest.mark.parametrize("name", ["PCA", "POD"])
def test_an_impossible_fit_is_refused_before_the_data_is_read(name):
    def unreadable(chunk):
        assert len(chunk) == 1, "Only the first row may be read, for POD's mask."
        return chunk

    X = da.zeros((10**6, 10**6), chunks=((1, 10**6 - 1), -1))
    X = X.map_blocks(unreadable, meta=np.empty((0, 0)))
    with pytest.raises(MemoryError, match=r"needs [\d,.]+ GB.*n_components"):
        getattr(podpls, name)().fit(X)


@pytest.mark.parametrize("shape", [(40, 250, 200), (20_000, 10, 10)])
@pytest.mark.usefixtures("one_thread")
def test_a_fortran_ordered_map_of_fields_is_not_copied(shape, tmp_path):
    X = spectra((shape[0], shape[1] * shape[2]))[0].reshape(shape)
    X[:, 1, 2] = np.nan
    on_disk = mapped(np.asfortranarray(X), tmp_path)
    tracemalloc.start()
    pod = podpls.POD(2).fit(on_disk)
    amplitudes = pod.transform(on_disk)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes
    assert_allclose(amplitudes, podpls.POD(2).fit_transform(X), rtol=0, atol=1e-8)
    assert_allclose(pod.fill(on_disk[:2]), X[:2])
