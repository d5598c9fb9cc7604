"""Outputs appear whole or not at all: they are written under a temporary name, then renamed."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sumkit.errors import InputError
from sumkit.options import PathLike


def check_outputs(paths: Iterable[PathLike], inputs: Iterable[PathLike] = ()) -> None:
    """Refuse a file name that is a folder or one of the inputs. Call it before slow work."""
    paths = list(paths)
    if folder := next((path for path in paths if os.fspath(path).endswith(("/", os.sep))), None):
        raise InputError(f"{folder} names a folder. Give the output a file name.")
    existing = [path for path in map(Path, paths) if path.exists()]
    sources = (Path("/dev/stdin" if source == "-" else source) for source in inputs if existing)
    taken = {_identity(source) for source in sources if source.is_file()}
    for path in existing:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the output a file name.")
        if _identity(path) in taken:
            raise InputError(f"{path} is an input, and inputs are never overwritten. Choose another output.")


def check_folder(path: PathLike) -> None:
    if Path(path).resolve().is_file():
        raise InputError(f"{path} is a file, but this output is a folder. Choose another name.")


@contextmanager
def atomic_file(path: PathLike, *, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a temporary path, which becomes `path` if the block ends without an error."""
    check_outputs([path], inputs)
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)  # A pipe or a device such as /dev/null must not be replaced.
        return
    target = Path(path).resolve()
    temporary = _temporary_beside(target)
    try:
        temporary.touch()
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: PathLike, text: str, *, inputs: Iterable[PathLike] = ()) -> None:
    """Write exactly `text`, as UTF-8."""
    with atomic_file(path, inputs=inputs) as temporary:
        temporary.write_bytes(text.encode())


@contextmanager
def atomic_folder(path: PathLike, *, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a temporary folder, whose files move to `path` if the block ends without an error.

    If `path` exists, files of the same name are replaced and all others are left alone.
    """
    check_folder(path)
    target = Path(path).resolve()
    temporary = _temporary_beside(target / "new" if target.exists() else target)
    try:
        temporary.mkdir()
        yield temporary
        if not target.exists():
            temporary.rename(target)
            return
        moves = {f: target / f.relative_to(temporary) for f in temporary.rglob("*") if f.is_file()}
        check_outputs(moves.values(), inputs)
        for file, destination in moves.items():
            destination.parent.mkdir(parents=True, exist_ok=True)
            file.replace(destination)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _temporary_beside(target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.with_name(f".{target.name[:50]}.{uuid.uuid4().hex[:8]}.partial")
