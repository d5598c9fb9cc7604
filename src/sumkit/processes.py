"""Running a function on other processes, for work in Python, where threads would only take turns."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from loky import BrokenProcessPool, ProcessPoolExecutor
from loky.backend import get_context

from sumkit.errors import SumkitError


@contextmanager
def process_pool(count: int, start: Callable[[], object]) -> Iterator[Callable[..., Any]]:
    """Gives `call(function, *arguments)`, which waits for its result. Each process first runs `start`."""
    # Unlike multiprocessing, loky neither forks this process nor runs the user's script again.
    # The pipe closes when this process ends, however it ends, and the workers then exit.
    worker_end, parent_end = get_context().Pipe(duplex=False)
    pool = ProcessPoolExecutor(
        count, initializer=_start, initargs=(start, worker_end), env={"TOKENIZERS_PARALLELISM": "false"}
    )

    def call(function: Callable[..., Any], *arguments: Any) -> Any:
        if hasattr(signal, "pthread_sigmask"):  # Workers inherit this, and so ignore Ctrl-C as they start.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        return pool.submit(function, *arguments).result()

    try:
        yield call
    except BrokenProcessPool as error:
        raise SumkitError(
            "A worker process died, perhaps for lack of memory. Run the same command again to resume, "
            "with fewer `workers` if it recurs."
        ) from error
    finally:
        pool.shutdown()
        parent_end.close()


def _start(start: Callable[[], object], worker_end: Any) -> None:
    def end_with_the_parent() -> None:
        with suppress(EOFError, OSError):
            worker_end.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=end_with_the_parent, daemon=True).start()
    start()
