"""Many documents in order, on all cores once there is enough work to repay starting processes."""

import logging
import multiprocessing
from collections.abc import Iterator, Sequence
from contextlib import suppress
from logging.handlers import QueueHandler
from pathlib import Path
from queue import SimpleQueue

from sumkit.documents.paths import FORMAT_OF_SUFFIX, suffix_of
from sumkit.documents.reading import read_document
from sumkit.documents.text import DocumentText
from sumkit.errors import InputError
from sumkit.parallel import map_in_order, worker_count

Read = DocumentText | InputError | OSError

# Rough costs, which only decide when processes start and how many files each is given at a time.
_SECONDS_A_FILE, _BYTES_A_SECOND, _PLAIN_BYTES_A_SECOND = 0.001, 3e6, 100e6
_SECONDS_FOR_A_PROCESS, _SECONDS_A_BATCH = 1.0, 0.05

_records: SimpleQueue[logging.LogRecord] = SimpleQueue()


def read_many(
    paths: Sequence[Path], whole_page: bool, workers: int | None, limit: int | None = None
) -> Iterator[Read]:
    """Each file's text, or why it has none. `limit` is how many the caller expects to need."""
    seconds = [_seconds_to_read(path) for path in paths]
    count = min(worker_count(workers), len(paths), int(sum(seconds[:limit]) / _SECONDS_FOR_A_PROCESS))
    if count < 2 or multiprocessing.current_process().daemon:  # A daemon may not start processes.
        yield from (_read(path, whole_page) for path in paths)
        return

    from sumkit.processes import process_pool

    logger = logging.getLogger("sumkit")
    with process_pool(count, _collect_records) as call:
        batches = _batches(paths, seconds)
        for results, records in map_in_order(lambda b: call(_read_batch, b, whole_page), batches, count + 1):
            for record in records:
                logger.log(record.levelno, "%s", record.getMessage())
            yield from results


def _seconds_to_read(path: Path) -> float:
    with suppress(OSError):
        if FORMAT_OF_SUFFIX.get(suffix_of(path), "text") == "text":
            return path.stat().st_size / _PLAIN_BYTES_A_SECOND
        return _SECONDS_A_FILE + path.stat().st_size / _BYTES_A_SECOND
    return 0


def _batches(paths: Sequence[Path], seconds: Sequence[float]) -> Iterator[Sequence[Path]]:
    start, held = 0, 0.0
    for end, cost in enumerate(seconds, 1):
        held += cost
        if held >= _SECONDS_A_BATCH or end == len(paths):
            yield paths[start:end]
            start, held = end, 0.0


def _read(path: Path, whole_page: bool) -> Read:
    try:
        return read_document(path, whole_page)
    except (InputError, OSError) as error:
        return error


def _collect_records() -> None:
    """A worker's notes go to the logger of the process that started it."""
    logger = logging.getLogger("sumkit")
    logger.addHandler(QueueHandler(_records))
    logger.setLevel(logging.INFO)


def _read_batch(paths: Sequence[Path], whole_page: bool) -> tuple[list[Read], list[logging.LogRecord]]:
    results = [_read(path, whole_page) for path in paths]
    return results, [_records.get() for _ in range(_records.qsize())]
