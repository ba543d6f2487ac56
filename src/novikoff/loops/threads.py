"""Share compiled work between threads. No result depends on how many there are.

Threads last for one call, so none is alive at a fork. They keep to BLAS's limit, which threadpoolctl, joblib's
workers and OMP_NUM_THREADS all set.
"""

import contextlib
import functools
import itertools
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar

lazy from threadpoolctl import LibController, ThreadpoolController

_CELLS_PER_THREAD = 3 * 2**18  # Less work would not repay starting a thread.
_MOST_THREADS = 8  # Memory cannot feed more.
_CORES = os.cpu_count() or 1
_n_jobs: ContextVar[int | None] = ContextVar("n_jobs", default=None)


@contextlib.contextmanager
def limited_to(n_jobs: int | None) -> Iterator[None]:
    """As in scikit-learn, -1 means every core and -2 all but one."""
    token = _n_jobs.set(n_jobs)
    try:
        yield
    finally:
        _n_jobs.reset(token)


@functools.cache
def _blas() -> list[LibController]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


def _threads_for(n_cells: float) -> int:
    if n_cells < 2 * _CELLS_PER_THREAD:
        return 1
    n_jobs = _n_jobs.get() or -1
    limits = [n_jobs if n_jobs > 0 else _CORES + 1 + n_jobs, *(library.num_threads or _CORES for library in _blas())]
    return max(1, min(*limits, _MOST_THREADS, int(n_cells // _CELLS_PER_THREAD)))


def shared[T](task: Callable[[int, int], T], length: int, n_cells: float) -> list[T]:
    """Call the task on consecutive ranges that cover `length`."""
    count = _threads_for(n_cells)
    if count == 1:
        return [task(0, length)]
    first, *ranges = itertools.pairwise(length * part // count for part in range(count + 1))
    with ThreadPoolExecutor(count - 1) as pool:
        others = [pool.submit(task, *own) for own in ranges]
        return [task(*first), *(other.result() for other in others)]
