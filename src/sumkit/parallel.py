"""Running a function over batches on threads. Kernels and tokenizers release the GIL, so they overlap."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from sumkit.errors import InputError

_AHEAD, _AHEAD_WHILE_WAITING = 2, 32  # items for each thread


def worker_count(workers: int | None) -> int:
    """The number asked for, or every core that this process may use."""
    if workers is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if workers < 1:
        raise InputError(f"workers must be 1 or more, not {workers}. Leave it out to use every core.")
    return workers


def map_in_order[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int | None = None,
    waits: bool = False,
) -> Generator[Result]:
    """Like `map`, on threads, reading only a few items ahead.

    waits: the function waits for something remote. It reads far ahead, so that one slow item does not idle
        the other threads, and after an error it is for the caller to stop what is still running.
    """
    workers = worker_count(workers)
    if workers == 1:
        yield from map(function, items)
        return
    pool, ahead = ThreadPoolExecutor(workers), workers * (_AHEAD_WHILE_WAITING if waits else _AHEAD)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            while len(pending) > ahead or (waits and pending and pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=not waits, cancel_futures=True)


def map_batches[Result](
    function: Callable[[slice], Result],
    sizes: Sequence[int],
    workers: int | None = None,
    batch_size: int = 400_000,
) -> list[Result]:
    """Cut rows into slices whose `sizes` (characters, say) add up to about `batch_size`, and map."""
    workers = worker_count(workers)
    if sum(sizes) <= batch_size:
        return [function(slice(0, len(sizes)))]
    batch_of_row = (np.cumsum(sizes) - sizes) // batch_size
    cuts = [0, *(np.flatnonzero(np.diff(batch_of_row)) + 1).tolist(), len(sizes)]
    return list(map_in_order(function, [slice(*cut) for cut in pairwise(cuts)], workers))
