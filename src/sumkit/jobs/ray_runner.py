"""The runner's back end for a Ray cluster. Rows are read here, so the workers need no access to the data."""

import inspect
import logging
import pickle
import socket
import warnings
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any

import pyarrow as pa

from sumkit.errors import InputError, SumkitError, require
from sumkit.jobs.runner import Item, Job, Work, as_bytes, from_bytes, take_bytes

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
        except Exception as error:
            result = SumkitError(f"The job failed on Ray with {error!r}. Run it without Ray to see where.")
        return {"start": task["start"], "result": pickle.dumps(result)}


def map_on_ray(
    job: Job, items: Iterator[Item], address: str, workers: int | None
) -> Generator[tuple[Item, Any], None, None]:
    with _connected(address):
        while held := take_bytes(items, _ROUND_BYTES):
            pending = [item for item in held if item.result is None]
            with closing(_run(job, pending, workers)) as results:
                for item in held:
                    yield item, item.result or next(results)


def _run(job: Job, items: list[Item], workers: int | None) -> Generator[Any, None, None]:
    """The results of `items`, in their order."""
    bundles = None
    early: dict[int, Any] = {}
    try:
        # `iter_rows` reads ahead on threads that nobody can wait for. One that is left over
        # from a failed job ends the whole process when Ray shuts down.
        bundles = _plan(job, items, workers).iter_internal_ref_bundles()
        for item in items:
            while item.start not in early:
                for block in ray.get(next(bundles).block_refs):
                    early |= {row["start"]: pickle.loads(row["result"]) for row in block.to_pylist()}
            if isinstance(result := early.pop(item.start), SumkitError):
                raise result
            yield result
    except ray.exceptions.RayError as error:
        cause = str(error).strip().rpartition("\n")[2]
        raise SumkitError(
            f"The job failed on Ray: {cause} Check that every node has the same sumkit, and run it again."
        ) from error
    finally:
        del bundles  # This stops the job. An error's traceback would keep it going.


def _plan(job: Job, items: list[Item], workers: int | None) -> Any:
    """The Ray dataset of each item's start and pickled result."""
    resources = ray.cluster_resources()
    on_gpus = getattr(job, "can_use_gpu", False) and resources.get("GPU", 0) >= 1
    count = min(workers or len(items), int(resources.get("GPU" if on_gpus else "CPU", 1)), len(items))
    tables = [pa.table({"start": [own.start], "rows": [as_bytes(own.rows).to_pybytes()]}) for own in items]
    tasks = ray_data.from_arrow(tables)
    tasks.context.enable_progress_bars = False
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
        return tasks.map(
            _Worker,
            fn_constructor_args=[job],
            compute=ray_data.ActorPoolStrategy(min_size=1, max_size=count, initial_size=count),
            num_cpus=1,
            num_gpus=int(on_gpus),
            **_RETRIES if "ray_remote_args" in inspect.signature(tasks.map).parameters else {},
        )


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
