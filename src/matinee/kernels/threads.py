"""Work shared between the cores that this process may use."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from contextvars import copy_context
from operator import call
from typing import Any, TypeVar, cast

from matinee.data.progress import track

T = TypeVar("T")
R = TypeVar("R")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def blas_on_one_thread() -> AbstractContextManager[Any]:
    """BLAS splits its sums by the number of cores. Our own threads do not, so one core gives what many give.

    It reaches only what is loaded: import SciPy's BLAS first.
    """
    from threadpoolctl import threadpool_limits

    return cast(AbstractContextManager[Any], threadpool_limits(1))


def in_parallel(work: Callable[[T], R], jobs: Iterable[T]) -> Iterator[R]:
    """Results in order. Few jobs run ahead, which bounds memory and lets Ctrl-C through."""
    from concurrent.futures import Future, ThreadPoolExecutor

    workers = cores()
    pool = ThreadPoolExecutor(workers)
    running: deque[Future[R]] = deque()
    try:
        for job in jobs:
            running.append(pool.submit(copy_context().run, work, job))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def run_all(label: str, jobs: Sequence[Callable[[], R]]) -> list[R]:
    """Run the jobs in parallel, as one step of the progress."""
    return [result for _, result in zip(track(label, jobs), in_parallel(call, jobs), strict=True)]
