"""The one runner: every dataset command maps a job over batches of rows, locally or on Ray."""

import hashlib
import logging
import multiprocessing
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from sumkit.datasets.dataset import BATCH_BYTES, BATCH_ROWS, Dataset
from sumkit.jobs.job import Item, Job, Work, as_bytes
from sumkit.jobs.journal import Journal, fingerprint
from sumkit.jobs.workspace import workspace
from sumkit.options import PathLike
from sumkit.outputs import check_folder, is_stream
from sumkit.parallel import map_in_order, worker_count
from sumkit.progress import progress

# Less text than this is done before a process could start.
_MIN_BYTES_PER_PROCESS = 1 << 21


@dataclass(frozen=True)
class Runner:
    """Where jobs run, and where their finished batches are kept."""

    workers: int | None = None
    ray: str | None = None
    journal: Journal | None = None

    def map(
        self,
        job: Job,
        dataset: Dataset,
        label: str = "Working",
        max_rows: int = BATCH_ROWS,
        max_bytes: int = BATCH_BYTES,
    ) -> Iterator[tuple[pa.RecordBatch, int, Any]]:
        """Yield each batch with its start and its result, in order. Only a few batches are read ahead."""
        settings = fingerprint(job) if self.journal else None
        items = self._items(dataset.batches(max_rows, max_bytes), settings)
        if self.ray is None:
            done = self._map_locally(job, items)
        else:
            from sumkit.jobs.ray_runner import map_on_ray

            done = map_on_ray(job, items, self.ray, self.workers)
        with progress(label, dataset.num_rows) as advance, closing(done):
            for item, result in done:
                if self.journal and item.key and item.result is None:
                    self.journal.put(item.key, result)
                advance(item.rows.num_rows)
                yield item.rows, item.start, result

    def _map_locally(self, job: Job, items: Iterator[Item]) -> Generator[tuple[Item, Any]]:
        work: Work = job.build()
        workers = worker_count(self.workers)

        def run(item: Item) -> tuple[Item, Any]:
            return item, item.result or work(item.rows, item.start)

        if threads := getattr(job, "waiting_threads", None):
            yield from map_in_order(run, items, threads, waits=True)
            return
        # A pool's own worker may start no processes.
        may_spawn = workers > 1 and not multiprocessing.current_process().daemon
        if getattr(job, "holds_the_gil", False) and may_spawn and fingerprint(job):
            for item in items:  # The first new batch compiles the kernels, once for all the processes.
                yield run(item)
                if item.result is None:
                    break
            ahead = _take_bytes(items, workers * _MIN_BYTES_PER_PROCESS)
            size = sum(item.rows.nbytes for item in ahead)
            items = chain(ahead, items)
            if (processes := min(size // _MIN_BYTES_PER_PROCESS, workers)) > 1:
                from sumkit.jobs.process_runner import map_on_processes

                yield from map_on_processes(job, items, processes)
                return
        yield from map_in_order(run, items, workers)

    def _items(self, batches: Iterator[pa.RecordBatch], settings: str | None) -> Iterator[Item]:
        start, has_resumed = 0, False
        for rows in batches:
            key = result = None
            if self.journal and settings:
                digest = hashlib.sha256(f"{settings} {start} {rows.schema}".encode())
                digest.update(as_bytes(rows))
                result = self.journal.get(key := digest.hexdigest())
            if result is not None and not has_resumed:
                has_resumed = True
                logging.getLogger("sumkit").info("Resuming: rows that an earlier run finished are reused.")
            yield Item(rows, start, key, result)
            start += rows.num_rows


def _take_bytes(items: Iterator[Item], least: int) -> list[Item]:
    """The next items, until their rows come to `least` bytes."""
    taken, size = [], 0
    while size < least and (item := next(items, None)):
        taken.append(item)
        size += item.rows.nbytes
    return taken


@contextmanager
def cached_runner(workers: int | None, ray: str | None, folder: PathLike | None) -> Iterator[Runner]:
    """A runner that keeps its finished batches in `folder`, if there is one."""
    worker_count(workers)
    if folder is None:
        yield Runner(workers, ray)
        return
    check_folder(folder)
    with closing(Journal(Path(folder) / "batches.sqlite")) as journal:
        yield Runner(workers, ray, journal)


@contextmanager
def open_runner(workers: int | None, ray: str | None, output: PathLike | None) -> Iterator[Runner]:
    """A runner for the jobs that make `output`, which resumes where an interrupted run stopped."""
    with (
        nullcontext() if output is None or is_stream(output) else workspace(output) as folder,
        cached_runner(workers, ray, folder) as runner,
    ):
        yield runner
