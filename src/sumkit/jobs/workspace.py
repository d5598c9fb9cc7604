"""The hidden folder in which a job keeps its unfinished work, and which only one run may hold."""

import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from sumkit.errors import InputError, ModelError, SumkitError
from sumkit.options import PathLike
from sumkit.outputs import errors_naming, hidden_name

_LOCK = "lock"
_SECONDS_WORTH_KEEPING = 10


def workspace_of(output: PathLike) -> Path:
    """Inside an output folder that exists, unless an earlier run began beside it."""
    target = Path(output).resolve()
    beside = target.parent / f"{hidden_name(target.name)}.resume"
    return target / ".sumkit.resume" if target.is_dir() and not beside.exists() else beside


@contextmanager
def workspace(output: PathLike) -> Iterator[Path]:
    """Hold the workspace of `output`. It is removed when the block ends well, and else kept for a resume."""
    folder = workspace_of(output)
    lock = FileLock(folder / _LOCK)
    try:
        with errors_naming(output, instead_of=folder):
            folder.parent.mkdir(parents=True, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)  # It will hold the user's text.
            lock.acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is writing {output}. Wait for it, or choose another output.") from None
    is_needed, is_resumed, started = False, _holds_work(folder), time.monotonic()
    try:
        yield folder
    except BaseException as error:
        # A mistake that is refused at once leaves nothing behind.
        is_mistake = isinstance(error, InputError | ModelError)
        is_quick = is_mistake and time.monotonic() - started < _SECONDS_WORTH_KEEPING
        is_needed = is_resumed or (_holds_work(folder) and not is_quick)
        if is_needed and not isinstance(error, SumkitError):
            logging.getLogger("sumkit").info("Finished work is kept. Run the same command again to resume.")
        raise
    finally:
        lock.release()
        if not is_needed:
            shutil.rmtree(folder, ignore_errors=True)


def _holds_work(folder: Path) -> bool:
    return any(entry.name != _LOCK for entry in folder.iterdir())
