"""The runner's back end for a Ray cluster. Rows are read here, so the workers need no access to the data."""

import logging
import pickle
import socket
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any

from sumkit.errors import InputError, SumkitError, require
from sumkit.jobs.hardware import has_gpu
from sumkit.jobs.job import Item, Job, Work, as_bytes, from_bytes

ray = require("ray", "ray")

# Batches read ahead for each worker, so that one slow batch does not leave the other workers idle.
_BATCHES_AHEAD = 4
# A worker that dies is replaced, but a batch that keeps killing its worker ends the job.
_RETRIES = {"max_restarts": 10, "max_task_retries": 3}
# How long to wait for a cluster to answer, or for its workers to stop.
_TIMEOUT_SECONDS = 10


def map_on_ray(
    job: Job, items: Iterator[Item], address: str, workers: int | None
) -> Generator[tuple[Item, Any]]:
    with _connected(address):
        try:
            with closing(_Pool(job, workers)) as pool:
                yield from pool.map(items)
        except ray.exceptions.RayError as error:
            cause = str(error).strip().rpartition("\n")[2]
            raise SumkitError(
                f"The job failed on Ray: {cause} Check that every node has the same sumkit, and run it again."
            ) from error


class _Worker:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._work: Work | None = None

    def ready(self) -> None:
        """Returns once the cluster has found room for this worker."""

    def run(self, rows: bytes, start: int) -> bytes:
        """The pickled result. Ray's own transfer would hand back arrays that cannot be written to."""
        try:
            self._work = self._work or self._job.build()
            result = self._work(from_bytes(rows), start)
        except SumkitError as error:  # It is raised where the user is, without Ray's wrapping.
            result = error
        except Exception as error:
            result = SumkitError(f"The job failed on Ray with {error!r}. Run it without Ray to see where.")
        return pickle.dumps(result)


class _Pool:
    """Actors that each build the job once. A batch goes only to one that is running and idle."""

    def __init__(self, job: Job, workers: int | None) -> None:
        resources = ray.cluster_resources()
        on_gpus = getattr(job, "can_use_gpu", False) and resources.get("GPU", 0) >= 1 and _gpus_work()
        slots = max(int(resources.get("GPU" if on_gpus else "CPU", 0)), 1)
        self._size = min(workers or slots, slots)
        self._job = job
        self._actor_class = ray.remote(num_cpus=1, num_gpus=int(on_gpus), **_RETRIES)(_Worker)
        self._actors: list[Any] = []
        self._idle: list[Any] = []
        self._unsent: deque[Item] = deque()
        self._calls: dict[Any, tuple[Any, Item | None]] = {}  # each running call's actor and batch
        self._results: dict[int, Any] = {}  # by the batch's start

    def map(self, items: Iterator[Item]) -> Iterator[tuple[Item, Any]]:
        ahead: deque[Item] = deque()
        for item in items:
            ahead.append(item)
            if item.result is None:
                self._submit(item)
            if len(ahead) > _BATCHES_AHEAD * self._size:
                yield self._finish(ahead.popleft())
        while ahead:
            yield self._finish(ahead.popleft())

    def close(self) -> None:
        """End the workers and wait for that, so that a failed job has stopped when its error is raised."""
        for actor in self._actors:
            ray.kill(actor)
        if self._calls:
            ray.wait(list(self._calls), num_returns=len(self._calls), timeout=_TIMEOUT_SECONDS)

    def _submit(self, item: Item) -> None:
        self._unsent.append(item)
        if len(self._actors) < self._size:
            self._actors.append(actor := self._actor_class.remote(self._job))
            self._calls[actor.ready.remote()] = actor, None
        self._advance(timeout=0)

    def _finish(self, item: Item) -> tuple[Item, Any]:
        if item.result is not None:
            return item, item.result
        while item.start not in self._results:
            self._advance(timeout=None)
        if isinstance(result := self._results.pop(item.start), SumkitError):
            raise result
        return item, result

    def _advance(self, timeout: float | None) -> None:
        """Collect the calls that have ended, waiting up to `timeout` for the first, and send more batches."""
        while self._calls and (ended := ray.wait(list(self._calls), timeout=timeout)[0]):
            actor, item = self._calls.pop(ended[0])
            answer, timeout = ray.get(ended[0]), 0
            if item is not None:
                self._results[item.start] = pickle.loads(answer)
            self._idle.append(actor)
        while self._idle and self._unsent:
            actor, item = self._idle.pop(), self._unsent.popleft()
            self._calls[actor.run.remote(as_bytes(item.rows).to_pybytes(), item.start)] = actor, item


def _gpus_work() -> bool:
    """Whether a worker that is given a GPU would really use it. One with a CPU build of torch would not."""
    return ray.get(ray.remote(num_gpus=1)(has_gpu).remote())


@contextmanager
def _connected(address: str) -> Iterator[None]:
    """A program's own connection is used and left open."""
    if ray.is_initialized():
        yield
        return
    try:
        if address != "auto":
            # Ray itself would retry for many minutes, and takes some words as a request for a new cluster.
            host, _, port = address.rpartition(":")
            socket.create_connection((host.strip("[]"), int(port)), _TIMEOUT_SECONDS).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except ray.exceptions.AuthenticationError as error:
        raise InputError(
            f"The Ray cluster at {address!r} wants its token. Set RAY_AUTH_MODE=token, and RAY_AUTH_TOKEN "
            "unless the token is in ~/.ray/auth_token."
        ) from error
    except (OSError, OverflowError, ValueError) as error:
        raise InputError(
            f"No Ray cluster answers at {address!r}. Give 'auto' or the HOST:PORT that `ray start --head` "
            "prints, on a machine of that cluster."
        ) from error
    try:
        yield
    finally:
        ray.shutdown()
