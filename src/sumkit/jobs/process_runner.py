"""The runner's back end for jobs that spend their time in Python, where threads would only take turns."""

import os
import signal
import threading
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa
from loky import BrokenProcessPool, ProcessPoolExecutor
from loky.backend import get_context

from sumkit.errors import SumkitError
from sumkit.jobs.job import Item, Job, Work, as_bytes, from_bytes
from sumkit.parallel import map_in_order

_work: Work


def map_on_processes(job: Job, items: Iterator[Item], count: int) -> Generator[tuple[Item, Any], None, None]:
    # Unlike multiprocessing, loky neither forks this process nor runs the user's script again.
    # The pipe closes when this process ends, however it ends, and the workers then exit.
    worker_end, parent_end = get_context().Pipe(duplex=False)
    pool = ProcessPoolExecutor(
        count, initializer=_start, initargs=(job, worker_end), env={"TOKENIZERS_PARALLELISM": "false"}
    )

    def run(item: Item) -> tuple[Item, Any]:
        if hasattr(signal, "pthread_sigmask"):  # Workers inherit this, and so ignore Ctrl-C as they start.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        return item, item.result or pool.submit(_run, as_bytes(item.rows), item.start).result()

    try:
        yield from map_in_order(run, items, count + 1)  # One batch waits, so that no process does.
    except BrokenProcessPool as error:
        raise SumkitError(
            "A worker process died, perhaps for lack of memory. Run the same command again to resume, "
            "with fewer `workers` if it recurs."
        ) from error
    finally:
        pool.shutdown()
        parent_end.close()


def _start(job: Job, worker_end: Any) -> None:
    def end_with_the_parent() -> None:
        with suppress(EOFError, OSError):
            worker_end.recv()
        os._exit(1)

    global _work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=end_with_the_parent, daemon=True).start()
    _work = job.build()


def _run(rows: pa.Buffer, start: int) -> Any:
    return _work(from_bytes(rows), start)
