"""What a job is, and the form in which its batches travel to a worker."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import pyarrow as pa

Work = Callable[[pa.RecordBatch, int], Any]


class Job(Protocol):
    """A frozen, picklable dataclass of settings. They are also its fingerprint for resuming.

    Optional attributes say where it runs best. Each is false if absent.

    holds_the_gil: it is mostly Python, so a large one gets processes instead of threads.
    waiting_threads: it mostly waits for something remote, so it gets this many threads whatever the cores.
    can_use_gpu: its settings would put a model on a GPU. On Ray it then gets a worker for each GPU, provided
        that torch can use them. Every other job gets a worker for each CPU.
    """

    def build(self) -> Work:
        """Load any model, and return `work(batch, start)`, where `start` rows came before the batch.

        This runs once in each process. Several threads then call `work` at the same time. It returns
        what a `Journal` can keep.
        """


class Item(NamedTuple):
    """A batch of rows and its journal key. `result` is None unless the journal has it."""

    rows: pa.RecordBatch
    start: int
    key: str | None
    result: Any


def as_bytes(rows: pa.RecordBatch) -> pa.Buffer:
    """A batch as an Arrow stream, which holds its dictionaries too."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema) as writer:
        writer.write_batch(rows)
    return sink.getvalue()


def from_bytes(stream: pa.Buffer | bytes) -> pa.RecordBatch:
    return pa.ipc.open_stream(stream).read_next_batch()
