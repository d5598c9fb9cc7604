"""The one runner: every dataset command maps a job over batches of rows."""

import logging
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Protocol, TypeVar

import pyarrow as pa

from sumkit.data.dataset import BATCH_BYTES, BATCH_ROWS, Dataset
from sumkit.errors import InputError

Result = TypeVar("Result", covariant=True)

logger = logging.getLogger("sumkit")


class Job(Protocol[Result]):
    """A frozen, picklable dataclass of settings."""

    def build(self) -> Callable[[pa.RecordBatch, int], Result]:
        """Load any model, and return `work(batch, start)`, where `start` rows came before the batch.

        This runs once in each process. Several threads then call `work` at the same time.
        """


def worker_count(workers: int | None) -> int:
    """The number asked for, or else the cores that this process may use."""
    if workers is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if workers < 1:
        raise InputError(f"Cannot work with {workers} workers. Give 1 or more.")
    return workers


def run_job(
    job: Job[Result],
    dataset: Dataset,
    *,
    workers: int | None = None,
    label: str = "Working",
    max_rows: int = BATCH_ROWS,
    max_bytes: int = BATCH_BYTES,
) -> Iterator[tuple[pa.RecordBatch, Result]]:
    """Yield each batch with its result, in order. At most two batches a worker are read ahead."""
    workers = worker_count(workers)
    work = job.build()
    pending: deque[tuple[pa.RecordBatch, Future[Result]]] = deque()
    pool = ThreadPoolExecutor(workers, "sumkit")
    try:
        with _progress(label, dataset.num_rows) as advance:

            def finish_oldest() -> tuple[pa.RecordBatch, Result]:
                batch, future = pending.popleft()
                result = future.result()
                advance(batch.num_rows)
                return batch, result

            start = 0
            for batch in dataset.batches(max_rows, max_bytes):
                if workers == 1:  # In this thread, so that Ctrl-C need not wait for a slow batch.
                    pending.append((batch, Future()))
                    pending[-1][1].set_result(work(batch, start))
                else:
                    pending.append((batch, pool.submit(work, batch, start)))
                start += batch.num_rows
                while pending and (len(pending) > 2 * workers or pending[0][1].done()):
                    yield finish_oldest()
            while pending:
                yield finish_oldest()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _progress(label: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal; otherwise a note every ten seconds. Both follow the logger's level."""
    if logger.isEnabledFor(logging.INFO) and sys.stderr.isatty():
        from tqdm import tqdm
        from tqdm.contrib.logging import logging_redirect_tqdm

        with logging_redirect_tqdm([logger]), tqdm(desc=label, total=total, unit=" rows", leave=False) as bar:
            yield bar.update
        return
    done, last_note = 0, time.monotonic()

    def advance(rows: int) -> None:
        nonlocal done, last_note
        done += rows
        if time.monotonic() - last_note >= 10:
            logger.info("%s: %s%s rows", label, f"{done:,}", f" of {total:,}" if total else "")
            last_note = time.monotonic()

    yield advance
