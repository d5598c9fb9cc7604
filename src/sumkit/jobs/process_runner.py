"""The runner's back end for jobs that spend their time in Python, where threads would only take turns."""

from collections.abc import Callable, Generator, Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from sumkit.jobs.job import Item, Job, as_bytes, from_bytes
from sumkit.parallel import map_in_order
from sumkit.processes import built_on_processes


def map_on_processes(job: Job, items: Iterator[Item], count: int) -> Generator[tuple[Item, Any]]:
    with built_on_processes(count, partial(_build, job)) as work:

        def run(item: Item) -> tuple[Item, Any]:
            return item, item.result or work(as_bytes(item.rows), item.start)

        yield from map_in_order(run, items, count + 1)  # One batch waits, so that no process does.


def _build(job: Job) -> Callable[[pa.Buffer, int], Any]:
    work = job.build()
    return lambda rows, start: work(from_bytes(rows), start)
