"""The files that an agent may read: those under its folders, and no others."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from sumkit.documents.decoding import replace_surrogates
from sumkit.documents.paths import DOCUMENT_SUFFIXES, suffix_of
from sumkit.errors import InputError
from sumkit.options import PathLike


class Folders:
    """Every path that comes out of here is absolute, has its links followed, and lies under a folder."""

    def __init__(self, given: Sequence[PathLike]) -> None:
        # Desktop clients start their servers in the root of the disk.
        if not given and Path.cwd() == Path.cwd().parent:
            raise InputError(
                f"The current folder is {Path.cwd()}, the whole disk. Name the folders to serve."
            )
        # A client's settings reach us without a shell to expand ~.
        folders = [Path(os.path.expanduser(folder)) for folder in given or ["."]]  # noqa: PTH111
        for folder in folders:
            if not folder.is_dir():
                raise InputError(f"{folder} is not a folder. Give the folders that an agent may read.")
        self.roots = list(dict.fromkeys(folder.resolve() for folder in folders))

    def __str__(self) -> str:
        return replace_surrogates(", ".join(map(str, self.roots)))[0]

    def name_of(self, path: Path) -> str:
        """What an agent calls a file: relative to the folder, or absolute if there are several."""
        name = path.relative_to(self.roots[0]).as_posix() if len(self.roots) == 1 else str(path)
        return replace_surrogates(name)[0]

    def find(self, name: str) -> list[Path]:
        """The file of this name, or the documents at any depth in the folder of this name."""
        found = list(dict.fromkeys(filter(None, (self._allowed(root / name) for root in self.roots))))
        if not found:  # One message for every cause, so that it tells nothing of what lies outside.
            raise InputError(
                f"{name!r} is not among the files that this server may read: those under {self}, "
                "except hidden ones. list_documents gives their paths."
            )
        if len(found) > 1 and not all(path.is_dir() for path in found):
            raise InputError(f"{name!r} is ambiguous. Give one of {', '.join(map(self.name_of, found))}.")
        return found if found[0].is_file() else self._documents_in(found)

    def _documents_in(self, folders: list[Path]) -> list[Path]:
        files = (file for folder in folders for file in sorted(_files_in(folder)))
        allowed = (self._allowed(file) for file in files if suffix_of(file) in DOCUMENT_SUFFIXES)
        return list(dict.fromkeys(filter(None, allowed)))

    def _allowed(self, path: Path) -> Path | None:
        try:
            # Unless it is strict, a loop of links leaves the rest of the path unresolved.
            real = Path(os.path.realpath(os.path.normpath(path), strict=True))
        except OSError, ValueError:
            return None
        inside = (real.relative_to(root).parts for root in self.roots if real.is_relative_to(root))
        # Hidden files hold keys and passwords. A pipe or a device would never finish reading.
        is_visible = any(not any(part.startswith(".") for part in parts) for parts in inside)
        return real if is_visible and (real.is_file() or real.is_dir()) else None


def _files_in(folder: Path) -> Iterator[Path]:
    """Unlike a dataset's listing, this enters no linked folder, which could be a whole disk outside."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(parent, name) for name in names if not name.startswith("~$"))  # Office's locks
