"""Outputs appear whole or not at all: they are written under a temporary name, then renamed."""

import errno
import glob
import os
import shutil
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sumkit.errors import InputError
from sumkit.options import PathLike

# A file's name holds 255 bytes, and a character takes up to 4 of them.
_MAX_NAME_CHARACTERS = 50
_RANDOM_DIGITS = 8


def check_outputs(paths: Iterable[PathLike], inputs: Iterable[PathLike] = ()) -> None:
    """Refuse a file name that is a folder or one of the inputs. Call it before slow work."""
    paths = list(paths)
    if folder := next((path for path in paths if os.fspath(path).endswith(("/", os.sep))), None):
        raise InputError(f"{folder} names a folder. Give the output a file name.")
    existing = [path for path in map(Path, paths) if path.exists()]
    sources = (Path("/dev/stdin" if source == "-" else source) for source in inputs if existing)
    taken = {_identity(source) for source in sources if os.path.isfile(source)}  # noqa: PTH113, never raises
    for path in existing:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the output a file name.")
        if _identity(path) in taken:
            raise InputError(f"{path} is an input, and inputs are never overwritten. Choose another output.")


def check_folder(path: PathLike) -> None:
    if Path(path).resolve().is_file():
        raise InputError(f"{path} is a file, but this output is a folder. Choose another name.")


def check_writable(path: PathLike) -> None:
    """Refuse a file or folder that could not be written where it is."""
    if is_stream(path):
        return
    target = Path(path).resolve()
    folder = next(place for place in (target, *target.parents) if place.is_dir())
    if not all(os.access(place, os.W_OK) for place in (folder, target) if place.exists()):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))


def is_stream(path: PathLike) -> bool:
    """Whether this is a pipe, or a device such as /dev/null, which is written to and never replaced."""
    return Path(path).is_fifo() or Path(path).is_char_device()


@contextmanager
def atomic_file(path: PathLike, *, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a temporary path, which becomes `path` if the block ends without an error."""
    check_outputs([path], inputs)
    if is_stream(path):
        yield Path(path)
        return
    target = Path(path).resolve()
    with temporary_beside(target, shown_as=path) as temporary:
        temporary.touch()
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        temporary.replace(target)


def write_text(path: PathLike, text: str, *, inputs: Iterable[PathLike] = ()) -> None:
    """Write exactly `text`, as UTF-8."""
    with atomic_file(path, inputs=inputs) as temporary:
        temporary.write_bytes(text.encode())


@contextmanager
def temporary_beside(target: Path, shown_as: PathLike) -> Iterator[Path]:
    """Yield an unused hidden name, and afterwards remove the file or folder that has it."""
    temporary = target.with_name(f"{hidden_name(target.name)}.{uuid.uuid4().hex[:_RANDOM_DIGITS]}.partial")
    with errors_naming(shown_as, instead_of=temporary):
        target.parent.mkdir(parents=True, exist_ok=True)
        remove_partials(target)
        try:
            yield temporary
        finally:
            _remove(temporary)


def remove_partials(target: Path) -> None:
    """Remove what a run left that was killed while it wrote `target`."""
    pattern = f"{glob.escape(hidden_name(target.name))}.{'[0-9a-f]' * _RANDOM_DIGITS}.partial"
    for partial in target.parent.glob(pattern):
        _remove(partial)


def hidden_name(name: str) -> str:
    """A dot and the name, short enough for a suffix to follow. Different names stay different."""
    is_long = len(name) > _MAX_NAME_CHARACTERS
    return f".{name[:_MAX_NAME_CHARACTERS]}" + f"-{zlib.crc32(os.fsencode(name)):08x}" * is_long


@contextmanager
def errors_naming(path: PathLike, instead_of: Path) -> Iterator[None]:
    """A system error about a hidden file or folder of ours names the path that the user gave."""
    try:
        yield
    except OSError as error:
        if isinstance(error.filename, str | Path) and Path(error.filename).is_relative_to(instead_of):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise


def spreadsheet_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text that starts like a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
