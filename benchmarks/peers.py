"""Each job as podpls does it, and as every sensible set-up of a peer does it.

A function takes a workload and its data. It returns podpls's call and the peer's
calls by name. All return arrays of one shape, so that they can be compared.
"""

import contextlib
import io
from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.sparse
from ikpls.fast_cross_validation.numpy import PLS as FoldPLS
from ikpls.numpy import PLS as KernelPLS
from numpy.typing import NDArray
from pymor.algorithms.pod import pod
from pymor.core.logger import set_log_levels
from pymor.operators.numpy import NumpyMatrixOperator
from sklearn import decomposition
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from podpls import PCA, PCR, PLS, POD, cross_validate

from .workloads import Workload

Call = Callable[[], NDArray]
Contest = tuple[Call, dict[str, Call]]

set_log_levels({"pymor": "ERROR"})


def _pls(load: Workload) -> PLS:
    return PLS(load.components, scale=load.scale, scale_y=load.scale)


def _ikpls_options(load: Workload) -> dict:
    return {"scale_X": load.scale, "scale_Y": load.scale, "ddof": 1}


def pls_validation(load: Workload, X: NDArray, Y: NDArray, count: int) -> Contest:
    count = min(count, load.n)
    folds = np.arange(load.n) * count // load.n

    def ikpls(algorithm: int, jobs: int) -> NDArray:
        model = FoldPLS(algorithm, **_ikpls_options(load))
        with contextlib.redirect_stdout(io.StringIO()):
            squares = model.cross_validate(
                X, Y, load.components, folds, _squared_errors, n_jobs=jobs, verbose=0
            )
        return np.sqrt(sum(squares.values()) / load.n)

    # Per fold, algorithm 1 works on n x p numbers and algorithm 2 on p x p. The far
    # larger of the two would take hours, and could not win.
    few_rows = count < load.n or load.n <= max(2 * load.p, 500)
    algorithms = [1] * few_rows + [2] * (load.p <= max(2 * load.n, 500))
    cv = "loo" if count == load.n else folds
    return lambda: cross_validate(_pls(load), X, Y, cv=cv).rmse[1:], {
        f"ikpls {algorithm}, n_jobs={jobs}": partial(ikpls, algorithm, jobs)
        for algorithm in algorithms
        for jobs in (1, 2)
    }


def _squared_errors(truth: NDArray, predictions: NDArray) -> NDArray:
    return ((predictions - truth) ** 2).sum(axis=1)


def pls_against_ikpls(load: Workload, X: NDArray, Y: NDArray) -> Contest:
    def ikpls(algorithm: int) -> NDArray:
        model = KernelPLS(algorithm, **_ikpls_options(load))
        model.fit(X, Y, load.components)
        return model.predict(X[:5], load.components)

    return lambda: _pls(load).fit(X, Y).predict(X[:5]), {
        f"ikpls {algorithm}": partial(ikpls, algorithm)
        for algorithm in ((1, 2) if load.p <= 5_000 else (1,))
    }


def pls_against_sklearn(load: Workload, X: NDArray, Y: NDArray) -> Contest:
    peer = PLSRegression(load.components, scale=load.scale)
    return lambda: _pls(load).fit(X, Y).predict(X[:5]), {
        "scikit-learn": lambda: peer.fit(X, Y).predict(X[:5])
    }


def _solvers(load: Workload) -> list[str]:
    # On a large matrix the full solvers take minutes, and could not win.
    full = ["full"] if load.n * load.p <= 2e6 else []
    return ["arpack", "randomized", *full] + ["covariance_eigh"] * (load.p <= 2_000)


def pca_against_sklearn(load: Workload, X: NDArray, Y: NDArray) -> Contest:
    def sklearn(solver: str) -> NDArray:
        peer = decomposition.PCA(load.components, svd_solver=solver, random_state=0)
        return peer.fit(X).singular_values_

    return lambda: PCA(load.components).fit(X).singular_values_, {
        f"scikit-learn {solver}": partial(sklearn, solver) for solver in _solvers(load)
    }


def pca_against_product(load: Workload, X: NDArray, Y: NDArray) -> Contest:
    """The peer does only part of the job, so the two agree on the total variance."""
    offset = load.n * np.sum(X.mean(axis=0) ** 2)

    def total() -> NDArray:
        model = PCA(load.components).fit(X)
        return model.singular_values_[0] ** 2 / model.explained_variance_ratio_[0]

    return total, {"X.T @ X": lambda: np.trace(X.T @ X) - offset}


def pod_against_pymor(load: Workload, X: NDArray, Y: NDArray) -> Contest:
    bands = [1 / 6, 4 / 6, 1 / 6]  # linear finite elements on a uniform mesh
    mass = scipy.sparse.diags(bands, [-1, 0, 1], (load.p, load.p), format="csr")
    product = NumpyMatrixOperator(mass)
    snapshots = product.source.from_numpy(X.T)

    def ours() -> NDArray:
        model = POD(load.components, weights=mass, center=False).fit(X)
        return np.sqrt(model.eigenvalues_ / model.eigenvalues_[0])

    def pymor() -> NDArray:
        singular_values = pod(snapshots, product, modes=load.components)[1]
        return singular_values / singular_values[0]

    return ours, {"pyMOR method of snapshots": pymor}


def pcr_validation(load: Workload, X: NDArray, Y: NDArray) -> Contest:
    def sklearn(solver: str) -> NDArray:
        squares = np.zeros((load.components, load.responses))
        for train, test in KFold(10).split(X):
            pca = decomposition.PCA(load.components, svd_solver=solver, random_state=0)
            peer = make_pipeline(*[StandardScaler()] * load.scale, pca)
            T, mean = peer.fit_transform(X[train]), Y[train].mean(axis=0)
            slopes = T.T @ (Y[train] - mean) / (T**2).sum(axis=0)[:, None]
            parts = peer.transform(X[test]).T[:, :, None] * slopes[:, None]
            squares += _squared_errors(Y[test], mean + parts.cumsum(axis=0))
        return np.sqrt(squares / load.n)

    model = PCR(load.components, scale=load.scale)
    return lambda: cross_validate(model, X, Y, cv=10).rmse[1:], {
        f"scikit-learn {solver}": partial(sklearn, solver) for solver in _solvers(load)
    }
