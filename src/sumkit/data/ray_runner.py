"""The runner's back end for a Ray cluster. Rows are read here, so the workers need no access to the data."""

import inspect
import logging
import pickle
import socket
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from sumkit.data.runner import Item, Job, Work, as_bytes, from_bytes
from sumkit.errors import InputError, SumkitError, require

ray = require("ray", "ray")
ray_data = require("ray.data", "ray")

# Ray Data takes no stream, so rows go in rounds of this size. A round's workers each build the job once.
_ROUND_BYTES = 1 << 29
# Left to itself, Ray retries for ever a batch that kills its worker. Version 2.64 is to drop these settings.
_RETRIES = {"max_restarts": 3, "max_task_retries": 3}


class _Worker:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._work: Work | None = None

    def __call__(self, task: dict[str, Any]) -> dict[str, Any]:
        try:
            self._work = self._work or self._job.build()
            result = self._work(from_bytes(task["rows"]), int(task["start"]))
        except SumkitError as error:  # It is raised where the user is, without Ray's wrapping.
            result = error
        return {"start": task["start"], "result": pickle.dumps(result)}


def map_on_ray(
    job: Job, items: Iterator[Item], address: str, workers: int | None
) -> Generator[tuple[Item, Any], None, None]:
    with _connected(address):
        for held in _rounds(items):
            results = _run(job, [item for item in held if item.result is None], workers)
            for item in held:
                yield item, item.result or next(results)
            next(results, None)  # Lets the round's workers go.


def _rounds(items: Iterator[Item]) -> Iterator[list[Item]]:
    held, size = [], 0
    for item in items:
        held.append(item)
        size += item.rows.nbytes
        if size >= _ROUND_BYTES:
            yield held
            held, size = [], 0
    yield held


def _run(job: Job, items: list[Item], workers: int | None) -> Iterator[Any]:
    """The results of `items`, in their order."""
    if not items:
        return
    resources = ray.cluster_resources()
    on_gpus = getattr(job, "can_use_gpu", False) and resources.get("GPU", 0) >= 1
    count = min(workers or len(items), int(resources.get("GPU" if on_gpus else "CPU", 1)), len(items))
    tables = [pa.table({"start": [own.start], "rows": [as_bytes(own.rows).to_pybytes()]}) for own in items]
    tasks = ray_data.from_arrow(tables)
    del tables
    tasks.context.enable_progress_bars = False
    mapped = tasks.map(
        _Worker,
        fn_constructor_args=[job],
        compute=ray_data.ActorPoolStrategy(min_size=1, max_size=count, initial_size=count),
        num_cpus=1,
        num_gpus=int(on_gpus),
        **_RETRIES if "ray_remote_args" in inspect.signature(tasks.map).parameters else {},
    )
    arrivals, early = iter(mapped.iter_rows()), {}
    try:
        for item in items:
            while item.start not in early:
                arrival = next(arrivals)
                early[arrival["start"]] = pickle.loads(arrival["result"])
            if isinstance(result := early.pop(item.start), SumkitError):
                raise result
            yield result
        next(arrivals, None)
    except ray.exceptions.RayError as error:
        cause = str(error).strip().rpartition("\n")[2]
        raise SumkitError(
            f"The job failed on Ray: {cause} Check that every node has the same sumkit, and run it again."
        ) from error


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
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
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
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    try:
        yield
    finally:
        ray.shutdown()
