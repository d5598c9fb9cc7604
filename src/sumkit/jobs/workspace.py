"""The hidden folder in which a job keeps its unfinished work, and which only one run may hold."""

import glob
import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from sumkit.errors import InputError, ModelError, SumkitError
from sumkit.options import PathLike

_LOCK = "lock"
_SECONDS_WORTH_KEEPING = 10
# File names hold 255 bytes, and the folder's adds a prefix and a suffix to the output's.
_MAX_NAME_LENGTH = 200


def workspace_of(output: PathLike) -> Path:
    target = Path(output).resolve()
    if target.is_dir():
        return target / ".sumkit.resume"
    return target.with_name(f".{target.name[:_MAX_NAME_LENGTH]}.resume")


@contextmanager
def workspace(output: PathLike) -> Iterator[Path]:
    """Hold the workspace of `output`. It is removed when the block ends well, and else kept for a resume."""
    folder = workspace_of(output)
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)  # It will hold the user's text.
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is writing {output}. Wait for it, or choose another output.") from None
    is_needed, is_resumed, started = False, _holds_work(folder), time.monotonic()
    try:
        _remove_partial_outputs(Path(output).resolve())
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


def _remove_partial_outputs(target: Path) -> None:
    """A run that was killed could not remove its own."""
    beside = target / "new" if target.is_dir() else target
    for stale in beside.parent.glob(f".{glob.escape(beside.name[:50])}.????????.partial"):
        # Temporary names keep 50 characters, so with more this could be another output's.
        if len(beside.name) < 50:
            shutil.rmtree(stale) if stale.is_dir() else stale.unlink()
