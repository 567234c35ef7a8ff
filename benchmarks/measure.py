"""The time and the peak memory of one call."""

import time
import tracemalloc
from collections.abc import Callable
from typing import Any

# Idle BLAS threads spin for a while, and would slow whichever library goes next.
SETTLE = 0.15
ROUNDS, TURN = 3, 0.2  # A turn's budget is in seconds.
LONG = 5.0  # A call of so many seconds averages out the spells, and runs once.

Call = Callable[[], Any]


def best_time(call: Call, budget: float = 0.6) -> tuple[float, Any]:
    """Return the shortest of the runs that fit in the budget, and the result."""
    time.sleep(SETTLE)
    times: list[float] = []
    while sum(times) < budget or (len(times) < 3 and sum(times) < 4 * budget):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def race(calls: dict[str, Call]) -> dict[str, tuple[float, Any]]:
    """Time the calls in turns, so that a slow spell of the machine falls on them all.

    The first call is ours. Of the others, only those near the best go on.
    """
    timed = {name: best_time(call, TURN) for name, call in calls.items()}
    ours, *others = calls
    best = min(timed[name][0] for name in others)
    close = [name for name in others if timed[name][0] < min(1.5 * best, LONG)]
    for name in [ours, *close] * (ROUNDS - 1 if close else 0):
        seconds, result = best_time(calls[name], TURN)
        timed[name] = min(seconds, timed[name][0]), result
    return timed


def peak_memory(call: Call) -> int:
    """Return the most bytes that Python and NumPy hold at once for the call."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
