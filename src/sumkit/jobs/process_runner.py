"""The runner's back end for jobs that spend their time in Python, where threads would only take turns."""

from collections.abc import Generator, Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from sumkit.jobs.job import Item, Job, Work, as_bytes, from_bytes
from sumkit.parallel import map_in_order
from sumkit.processes import process_pool

_work: Work


def map_on_processes(job: Job, items: Iterator[Item], count: int) -> Generator[tuple[Item, Any]]:
    with process_pool(count, partial(_build, job)) as call:

        def run(item: Item) -> tuple[Item, Any]:
            return item, item.result or call(_run, as_bytes(item.rows), item.start)

        yield from map_in_order(run, items, count + 1)  # One batch waits, so that no process does.


def _build(job: Job) -> None:
    global _work
    _work = job.build()


def _run(rows: pa.Buffer, start: int) -> Any:
    return _work(from_bytes(rows), start)
