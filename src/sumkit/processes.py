"""Running a function on other processes, for work in Python, where threads would only take turns."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from sumkit.errors import SumkitError

_built: Callable[..., Any]  # in a worker of `built_on_processes`


@contextmanager
def process_pool(count: int, start: Callable[[], object], kill: bool = False) -> Iterator[Callable[..., Any]]:
    """Gives `call(function, *arguments)`, which waits for its result. Each process first runs `start`.

    With `kill`, leaving the block does not wait for calls that are under way.
    """
    from loky import BrokenProcessPool, ProcessPoolExecutor  # Few runs need it, and it is slow to import.
    from loky.backend import get_context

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
        pool.shutdown(kill_workers=kill)
        parent_end.close()


@contextmanager
def built_on_processes(
    count: int, build: Callable[[], Callable[..., Any]], kill: bool = False
) -> Iterator[Callable[..., Any]]:
    """The function that `build` returns. Each process builds it once, and a call runs on any of them."""
    with process_pool(count, partial(_build, build), kill) as call:
        yield partial(call, _run_built)


@contextmanager
def shared_among(
    count: int, function: Callable[..., Any], build: Callable[[], Callable[..., Any]]
) -> Iterator[Callable[..., Any]]:
    """`function` for `count` threads to call. One runs it here, the others on processes that `build` it."""
    if count < 2 or multiprocessing.current_process().daemon:
        yield function
        return
    here, has_run = threading.Lock(), threading.Event()

    def run(*arguments: Any) -> Any:
        if here.acquire(blocking=False):
            try:
                return function(*arguments)
            finally:
                here.release()
                has_run.set()
        has_run.wait()  # The first call compiles the kernels, once for all the processes.
        return elsewhere(*arguments)

    with built_on_processes(count - 1, build, kill=True) as elsewhere:
        yield run


def _build(build: Callable[[], Callable[..., Any]]) -> None:
    global _built
    _built = build()


def _run_built(*arguments: Any) -> Any:
    return _built(*arguments)


def call_in_new_process(function: Callable[[], Any]) -> Any:
    """For work whose libraries must stay out of this process. A pool's worker may start no other."""
    if multiprocessing.current_process().daemon:
        return function()
    # `call` gets a thread, so that this one still hears Ctrl-C.
    with ThreadPoolExecutor(1) as thread, process_pool(1, start=object, kill=True) as call:
        return thread.submit(call, function).result()


def _start(start: Callable[[], object], worker_end: Any) -> None:
    def end_with_the_parent() -> None:
        with suppress(EOFError, OSError):
            worker_end.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=end_with_the_parent, daemon=True).start()
    start()
