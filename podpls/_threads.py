"""Give each core its own share of a large job.

BLAS shares out only the matrix products, and a long, thin one poorly. A thread with
rows or folds of its own also does the arithmetic between the products.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from operator import length_hint
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

MOST_THREADS = 8  # Each holds its share's results in memory.

_team: ContextVar[tuple[ThreadPoolExecutor, int] | None] = ContextVar(
    "team", default=None
)
_blas_is_borrowed = Lock()  # Its number of threads belongs to the whole process.


@contextmanager
def own_threads(wanted: bool = True) -> Iterator[None]:
    """Hold BLAS to one thread, and give `map_on_threads` as many as it had.

    Wrap a whole job in this. After a shared product BLAS's threads keep their cores
    busy for a tenth of a second, and ours would have to wait.
    """
    if not (wanted and _blas_is_borrowed.acquire(blocking=False)):
        yield
        return
    try:
        allowed = min((pool["num_threads"] for pool in _blas().info()), default=1)
        count = min(allowed, MOST_THREADS)
        with _blas().limit(limits=1), ThreadPoolExecutor(count) as threads:
            _team.set((threads, count) if count > 1 else None)
            yield
    finally:
        _team.set(None)
        _blas_is_borrowed.release()


def map_on_threads(function: Callable[[Any], Any], shares: Iterable) -> Generator:
    """Like ``map``, but side by side when called inside `own_threads`."""
    team = _team.get()
    if team is None or length_hint(shares) == 1:
        yield from map(function, shares)
        return
    threads, count = team
    running: deque[Future] = deque()
    try:
        for share in shares:
            context = copy_context()  # It carries NumPy's settings for warnings.
            context.run(_team.set, None)  # A thread that waited for others could hang.
            running.append(threads.submit(context.run, function, share))
            if len(running) > count:
                yield running.popleft().result()
        for future in running:
            yield future.result()
    finally:
        wait(running)  # A caller that stops early must find nothing still at work.


def share_out(rows: Any) -> list:
    """Cut an array's rows into a share for each thread."""
    count = (_team.get() or (None, 1))[1]
    return [
        rows[len(rows) * i // count : len(rows) * (i + 1) // count]
        for i in range(count)
    ]


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
