"""The folders of `split` and `clean`. Their files are read together, so no other split may be among them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from sumkit.datasets.dataset import Dataset
from sumkit.datasets.folders import split_files_named
from sumkit.datasets.sources import open_dataset
from sumkit.datasets.writers import check_table_output, is_writable, output_suffix
from sumkit.documents.decoding import open_bytes
from sumkit.documents.paths import stem_of
from sumkit.errors import InputError
from sumkit.options import PathLike
from sumkit.output_folder import SECONDS_TO_SAVE, OutputFolder, read_report

MANIFEST = "manifest.json"
_ADDED_COLUMNS = ["reasons", "same_as"]


def split_folder(path: PathLike) -> OutputFolder:
    return OutputFolder(Path(path), "split", _listed_in_manifest)


@dataclass(frozen=True)
class CleaningOutputs:
    """Where the kept and the rejected rows go: two files for one split, or two folders for several."""

    kept: Path
    rejected: Path

    @classmethod
    def of(cls, output: PathLike, rejected: PathLike | None) -> CleaningOutputs:
        kept = Path(output)
        if is_writable(kept):
            stem = stem_of(kept)
            return cls(kept, Path(rejected or kept.with_name(f"{stem}.rejected{kept.name[len(stem) :]}")))
        # Beside the output, since a folder inside it would be read as more splits.
        return cls(kept, Path(rejected or f"{kept if kept.name else kept.resolve()}.rejected"))

    def check(self, names: list[str], inputs: Sequence[PathLike]) -> None:
        """`names` are those of the splits' files, as far as they are known."""
        if self.kept.resolve() == self.rejected.resolve():
            raise InputError("Two outputs would be the same file. Give `rejected` another name.")
        if is_writable(self.kept):
            check_table_output(self.kept, inputs)
            check_table_output(self.rejected, inputs)
            self._for_rejected.check([self.rejected.name], inputs)
        else:
            for folder in (self._for_kept, self._for_rejected):
                check_splits(folder, names, [stem_of(Path(name)) for name in names], inputs)

    def files(self, splits: Mapping[str, Dataset], inputs: list[Path]) -> list[tuple[Path, Path]]:
        """For each split, the files of its kept and its rejected rows, once they are found to be free."""
        if len(splits) == 1:
            check_table_output(self.kept)
            self.check([], inputs)
            return [(self.kept, self.rejected)]
        if is_writable(self.kept):
            raise InputError(
                f"The data has several splits ({', '.join(splits)}), so {self.kept} must be a folder. "
                "Leave out its extension, or choose one split with `split`."
            )
        names = [re.sub(r"[^\w-]+", "_", name).strip("_") + output_suffix(splits[name]) for name in splits]
        if len(set(names)) < len(names):
            raise InputError("Two outputs would be the same file. Give the splits other names.")
        self.check(names, inputs)
        return [(self.kept / name, self.rejected / name) for name in names]

    @contextmanager
    def replace(self, inputs: list[Path]) -> Iterator[tuple[Path, Path]]:
        """Yield the folders in which to write the kept and the rejected files."""
        with (
            self._for_rejected.replace(inputs) as rejected,
            nullcontext(self.kept.parent)
            if is_writable(self.kept)
            else self._for_kept.replace(inputs) as kept,
        ):
            yield kept, rejected

    @property
    def _for_kept(self) -> OutputFolder:
        return OutputFolder(self.kept, "clean", self._saved_with_rejected_rows)

    @property
    def _for_rejected(self) -> OutputFolder:
        path = self.rejected
        if is_writable(self.kept):
            return OutputFolder(path.parent, "clean", lambda _: _of_rejected_rows([path]), key=path.name)
        return OutputFolder(path, "clean", lambda _: _of_rejected_rows(path.glob("[!.]*")), key="rejected")

    def _saved_with_rejected_rows(self, folder: Path) -> Iterator[str]:
        """Nothing else tells a cleaned split that has no record from the user's."""
        for name in () if self._for_rejected.recorded() else self._for_rejected.recognise(self.rejected):
            with suppress(FileNotFoundError):
                apart = (folder / name).stat().st_mtime - (self.rejected / name).stat().st_mtime
                if abs(apart) < SECONDS_TO_SAVE:
                    yield name


def check_splits(
    folder: OutputFolder, files: Iterable[str], splits: Iterable[str], inputs: Iterable[PathLike]
) -> None:
    """Refuse to write `files` over the user's, or beside a file of theirs that is named like a split."""
    ours = {folder.path / name for name, _ in folder.check(files, inputs)}
    edited = [folder.path / name for name, _ in sorted(folder.recorded())]
    for file in (*split_files_named(folder.path, splits), *edited):
        if file.exists() and file not in ours:
            raise InputError(
                f"{file} is from another split or has been edited, so it could overlap the new files. "
                "Move it, or choose another folder."
            )


def _listed_in_manifest(folder: Path) -> Iterator[str]:
    if manifest := read_report(folder / MANIFEST, "split"):
        yield MANIFEST
        for part in manifest.get("parts", {}).values():
            if _count_rows(folder / part["file"]) == part["rows"]:
                yield part["file"]


def _count_rows(file: Path) -> int | None:
    with suppress(InputError, OSError):
        return sum(map(len, open_dataset(file).batches())) if _has_rows(file) else 0
    return None


def _of_rejected_rows(files: Iterable[Path]) -> Iterator[str]:
    for file in filter(Path.is_file, files):
        with suppress(InputError, OSError):
            added = open_dataset(file, limit=1).column_names[-2:] if _has_rows(file) else _ADDED_COLUMNS
            if [name.rstrip("_") for name in added] == _ADDED_COLUMNS:
                yield file.name


def _has_rows(file: Path) -> bool:
    """JSON without rows has no columns either, and cannot be opened as a dataset."""
    with open_bytes(file) as stream:
        return stream.read(8).strip() not in (b"", b"[]")
