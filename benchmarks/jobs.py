"""The jobs that have a peer and a target, and the running of one."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from . import peers
from .measure import peak_memory, race
from .workloads import Workload


class Job(NamedTuple):
    title: str
    peer: str
    contest: Callable[..., peers.Contest]
    suits: Callable[[Workload], bool]
    mean_target: float
    worst_target: float
    # scikit-learn stops its iterations early, so it agrees less closely.
    agreement: float = 1e-7
    validates: bool = False


def _any(load: Workload) -> bool:
    return True


def _large(load: Workload) -> bool:
    return load.n * load.p > 1e6


def _tall(load: Workload) -> bool:
    return load.n >= 40 * load.p


def _not_tall(load: Workload) -> bool:
    return not _tall(load)


def _wide(load: Workload) -> bool:
    return load.p > load.n


_loo = partial(peers.pls_validation, count=10**9)
_ten_folds = partial(peers.pls_validation, count=10)
_SKLEARN = "scikit-learn"

# fmt: off
JOBS = {
    "loo": Job("PLS, leave-one-out", "ikpls", _loo, _any, 15, 3, validates=True),
    "folds": Job("PLS, 10 folds", "ikpls", _ten_folds, _any, 4, 1.5, validates=True),
    "pls": Job("PLS fit, large", "ikpls", peers.pls_against_ikpls, _large, 2, 1),
    "pls-any": Job("PLS fit", _SKLEARN, peers.pls_against_sklearn, _any, 10, 3, 1e-2),
    "pca": Job("PCA, not tall", _SKLEARN, peers.pca_against_sklearn, _not_tall, 3, 2, 1e-2),  # noqa: E501
    "pca-tall": Job("PCA, tall", _SKLEARN, peers.pca_against_sklearn, _tall, 1, 1, 1e-2),  # noqa: E501
    "product": Job("PCA, tall", "a bare X.T @ X", peers.pca_against_product, _tall, 1 / 1.3, 1 / 1.3),  # noqa: E501
    "pod": Job("POD, mass matrix", "pyMOR", peers.pod_against_pymor, _wide, 2, 1),
    "pcr": Job("PCR, 10 folds", _SKLEARN, peers.pcr_validation, _any, 5, 2, 1e-2, True),
}
# fmt: on


def run(job: Job, load: Workload) -> dict:
    """Time podpls and the peer's fastest set-up, and check that they agree."""
    X, Y = load.data()
    ours, theirs = job.contest(load, X, Y)
    timed = race({"podpls": ours} | theirs)
    seconds, answer = timed.pop("podpls")
    fastest = min(timed, key=lambda name: timed[name][0])
    peer_seconds, peer_answer = timed[fastest]
    difference = np.abs(np.squeeze(answer) - np.squeeze(peer_answer)).max()
    difference /= np.abs(peer_answer).max()
    if not difference <= job.agreement:
        raise AssertionError(f"{job.title}, {load}: {fastest} differs by {difference}")
    return {
        "workload": str(load),
        "peer": fastest,
        "seconds": float(f"{seconds:.3g}"),
        "ratio": round(peer_seconds / seconds, 2),
        "difference": float(f"{difference:.0e}"),
        "memory": round(peak_memory(ours) / X.nbytes, 2),
    }
