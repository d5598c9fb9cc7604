"""The one runner: every dataset command maps a job over batches of rows."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol, TypeVar

import pyarrow as pa

from sumkit.data.dataset import BATCH_BYTES, BATCH_ROWS, Dataset
from sumkit.parallel import map_in_order

Result = TypeVar("Result", covariant=True)

logger = logging.getLogger("sumkit")


class Job(Protocol[Result]):
    """A frozen, picklable dataclass of settings."""

    def build(self) -> Callable[[pa.RecordBatch, int], Result]:
        """Load any model, and return `work(batch, start)`, where `start` rows came before the batch.

        This runs once in each process. Several threads then call `work` at the same time.
        """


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
    work = job.build()

    def numbered() -> Iterator[tuple[pa.RecordBatch, int]]:
        start = 0
        for batch in dataset.batches(max_rows, max_bytes):
            yield batch, start
            start += batch.num_rows

    with _progress(label, dataset.num_rows) as advance:
        for batch, result in map_in_order(lambda item: (item[0], work(*item)), numbered(), workers):
            advance(batch.num_rows)
            yield batch, result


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
