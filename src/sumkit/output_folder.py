"""A result of several files replaces an earlier result of its command, whole, and no other file.

A hidden record in the folder lists each file that the command wrote, with its hash. A file that is not
listed, or whose hash differs, is the user's.
"""

import hashlib
import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sumkit.errors import InputError
from sumkit.options import PathLike
from sumkit.outputs import (
    check_folder,
    check_outputs,
    check_writable,
    hidden_name,
    remove_partials,
    temporary_beside,
    write_text,
)

# The files of one result are saved together, so one that is this much younger has been edited.
SECONDS_TO_SAVE = 60

Hashes = set[tuple[str, str]]  # A file's name within the folder, and its SHA-256.


@dataclass(frozen=True)
class OutputFolder:
    """Where `command` saves its files.

    recognise: names the files of a result that has no record, as release 0.1.0 wrote them.
    key: tells this result from others that the command may keep in the same folder.
    """

    path: Path
    command: str
    recognise: Callable[[Path], Iterable[str]] = lambda folder: ()
    key: str | None = None

    def check(self, names: Iterable[str], inputs: Iterable[PathLike] = ()) -> Hashes:
        """Refuse, before any work, to write `names` over the user's files. Returns the earlier result."""
        check_folder(self.path)
        check_writable(self.path)
        earlier, inputs = self._earlier_result(), list(inputs)
        ours = {self.path / name for name, _ in earlier}
        paths = sorted(self.path / name for name in names)
        check_outputs([*paths, *ours], inputs)
        for path in paths:
            if os.path.lexists(path) and path not in ours:
                raise self._refusal(path, inputs)
        for parent in sorted({parent for path in paths for parent in path.parents} - ours):
            check_folder(parent)
        return earlier

    @contextmanager
    def replace(self, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
        """Yield a temporary folder, whose files replace the earlier result if the block ends well."""
        check_folder(self.path)
        target = self.path.resolve()
        remove_partials(target)
        # Inside a folder that exists, since its parent may be read-only or on another disk.
        beside = target / f"{self.key or self.command}-result" if target.exists() else target
        with temporary_beside(beside, shown_as=self.path) as temporary:
            temporary.mkdir()
            yield temporary
            files = [file for file in temporary.rglob("*") if file.is_file()]
            written = {(file.relative_to(temporary).as_posix(), _hash(file)) for file in files}
            if target.exists():
                self._move_in(temporary, written, inputs)
            else:
                _write_record(temporary / self._record.name, written)
                temporary.rename(target)

    @property
    def _record(self) -> Path:
        return self.path / f"{hidden_name(self.key or self.command)}.sumkit"

    def _move_in(self, temporary: Path, written: Hashes, inputs: Iterable[PathLike]) -> None:
        names = {name for name, _ in written}
        earlier = self.check(names, inputs)
        # After a kill halfway, the next run must know the files of both results.
        _write_record(self._record, earlier | written)
        # What the user has moved elsewhere, and left a link to, is theirs to keep.
        unwanted = {name for name, _ in earlier if name not in names and not self._is_behind_link(name)}
        if unwanted:
            message = "Removed the earlier result of sumkit %s from %s, such as %s."
            logging.getLogger("sumkit").info(message, self.command, self.path, min(unwanted))
        for stale in unwanted:
            (self.path / stale).unlink()
            with suppress(OSError):  # Only an empty folder can be removed.
                for parent in Path(stale).parents[:-1]:
                    (self.path / parent).rmdir()
        for name in sorted(names):
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (temporary / name).replace(self.path / name)
        _write_record(self._record, written)

    def _is_behind_link(self, name: str) -> bool:
        return any((self.path / parent).is_symlink() for parent in Path(name).parents[:-1])

    def recorded(self) -> Hashes:
        """What the command wrote here, whether or not it has been edited since."""
        with suppress(FileNotFoundError, ValueError, LookupError, TypeError):
            return {(str(name), str(sha)) for name, sha in json.loads(self._record.read_bytes())["files"]}
        return set()

    def _earlier_result(self) -> Hashes:
        if self._record.exists():
            recorded = self.recorded()
            return recorded & self._hashes({name for name, _ in recorded})
        found = self._hashes(self.recognise(self.path))
        times = {name: (self.path / name).stat().st_mtime for name, _ in found}
        latest = min(times.values(), default=0) + SECONDS_TO_SAVE
        return {(name, sha) for name, sha in found if times[name] <= latest}

    def _hashes(self, names: Iterable[str]) -> Hashes:
        """Of the plain files among `names`. A record from elsewhere cannot reach out of the folder."""
        paths = {name: self.path / name for name in names if not Path(name).anchor}
        return {
            (name, _hash(path))
            for name, path in paths.items()
            if ".." not in Path(name).parts and path.is_file() and not path.is_symlink()
        }

    def _refusal(self, path: Path, inputs: Sequence[PathLike]) -> InputError:
        if any(self.path.resolve() == Path(source).resolve() for source in inputs):
            cause = f"{self.path} is an input, and inputs are never overwritten"
        elif any(self.path / name == path for name, _ in self.recorded()):
            cause = f"it has changed since sumkit {self.command} wrote it"
        else:
            cause = f"it is not known as a result of sumkit {self.command}"
        return InputError(f"{path} would be replaced, but {cause}. Move it, or choose another output.")


def read_report(path: Path, command: str) -> dict[str, Any]:
    """The JSON file at `path` if it has the signature of `command`, or else nothing."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        report: dict[str, Any] = json.loads(path.read_bytes())
        if "|sumkit:" in report["signature"] and f" {command}|" in f" {report['signature']}":
            return report
    return {}


def report_folder(path: PathLike, command: str, names: Sequence[str]) -> OutputFolder:
    """For a result that always has the files `names`, of which the first is JSON with a signature."""
    return OutputFolder(
        Path(path), command, lambda folder: names if read_report(folder / names[0], command) else ()
    )


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write_record(path: Path, files: Hashes) -> None:
    write_text(path, json.dumps({"files": sorted(files)}) + "\n")
