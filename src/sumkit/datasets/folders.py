"""The files of a folder, and whether they are documents or a dataset's splits."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from sumkit.datasets.dataset import Skipped
from sumkit.datasets.records import is_one_object
from sumkit.documents.paths import (
    DOCUMENT_SUFFIXES,
    PARALLEL_SUFFIXES,
    TABLE_SUFFIXES,
    is_gzip,
    stem_of,
    suffix_of,
)

_SPLITS = ("train", "training", "validation", "valid", "val", "dev", "test")
_SHARD = re.compile(r"[-_.]\d+-of-\d+.*$")
_SPARK_PART = re.compile(r"part-(?:[mr]-)?\d{5}(?:[-.].*)?")
_NUMBERED_PART = re.compile(r"part-\d+")
_NOT_CONTENT = {"readme", "license", "licence", "manifest", "dataset_infos"}
_SPARK_MARKERS = ("_SUCCESS", "_metadata", "_common_metadata", "_committed", "_started")


class Listing(NamedTuple):
    files: list[Path]
    skipped: list[Skipped]


def list_folder(folder: Path) -> Listing:
    """Every file at any depth and behind any link, in name order, but for hidden files and Office's locks."""
    files: list[Path] = []
    skipped: list[Skipped] = []
    seen: dict[Path, Path] = {}
    waiting, root = deque([folder]), folder.resolve()
    while waiting:
        parent = waiting.popleft()
        real = parent.resolve()
        if real in root.parents or seen.setdefault(real, parent) != parent:
            cause = f"the same folder as {seen[real]}" if real in seen else f"a link to what holds {folder}"
            skipped.append(Skipped(f"{parent} is {cause}, so it is not read again.", parent))
            continue
        try:
            entries = sorted(os.scandir(parent), key=lambda entry: entry.name)
        except OSError as error:
            skipped.append(Skipped.of_error(parent, error))
            continue
        for entry in (entry for entry in entries if not entry.name.startswith((".", "~$"))):
            path = parent / entry.name
            try:
                if entry.is_dir():
                    # Links wait until the end, so a folder that has two names gets its real one.
                    waiting.append(path) if entry.is_symlink() else waiting.appendleft(path)
                elif entry.is_file():
                    files.append(path)
                else:
                    cause = "a broken link, a pipe or a device"
                    skipped.append(Skipped(f"{path} is {cause}, not a file.", path, is_unreadable=True))
            except OSError as error:
                skipped.append(Skipped.of_error(path, error))
    return Listing(sorted(files), skipped)


def find_splits(folder: Path) -> tuple[dict[str, list[Path]], list[Skipped]]:
    """Each split's files, training first, and what is left out. No splits, for a folder of documents."""
    listing = list_folder(folder)
    files = [file for file in listing.files if _is_content(file)]
    splits: dict[str, list[Path]] = {}
    others = []
    for file in files:
        if suffix_of(file) in TABLE_SUFFIXES:
            splits.setdefault(_split_name(file.relative_to(folder)) or folder.resolve().stem, []).append(file)
        elif suffix_of(file) not in PARALLEL_SUFFIXES.values():
            others.append(file)
    # A project's package.json or test.json does not make a dataset of it.
    tables = {name.lower() for name, shards in splits.items() if not all(map(is_one_object, shards))}
    has_documents = any(suffix_of(file) in DOCUMENT_SUFFIXES for file in others)
    has_other_text = others or any(stem_of(file).lower() == "readme" for file in listing.files)
    if (has_other_text and not tables) or (has_documents and tables.isdisjoint(_SPLITS)):
        return {}, []

    order = {name: rank for rank, name in enumerate(_SPLITS)}
    found: dict[str, list[Path]] = {}
    for name in sorted(splits, key=lambda name: order.get(name.lower(), len(order))):
        # train.csv beside train.parquet is the same rows twice, not two shards.
        is_one_format = len(set(map(_format_of, splits[name]))) == 1
        for file in splits[name]:
            found.setdefault(name + ("" if is_one_format else _format_of(file)), []).append(file)
    cause = f"is no table, and {folder} is read as a dataset ({', '.join(list(found)[:3])})"
    left_out = [Skipped(f"{file} {cause}. To read it as a document, name it.", file) for file in others]
    return found, listing.skipped + left_out


def split_files_named(folder: Path, names: Iterable[str]) -> Iterator[Path]:
    """The tables in a folder that would be read as one of these splits, or as a usual one."""
    wanted = {*_SPLITS, *map(str.lower, names)}
    for parent in (folder, *(folder / name for name in ("data", *sorted(wanted)))):
        for file in sorted(parent.glob("[!.]*")):
            name = _split_name(file.relative_to(folder)).lower()
            if suffix_of(file) in TABLE_SUFFIXES and (name in wanted or _NUMBERED_PART.fullmatch(name)):
                yield file


def _is_content(file: Path) -> bool:
    return stem_of(file).lower() not in _NOT_CONTENT and not file.name.startswith(_SPARK_MARKERS)


def _format_of(file: Path) -> str:
    return suffix_of(file) + ".gz" * is_gzip(file)


def _split_name(file: Path) -> str:
    """For a path within the dataset's folder. Empty, for a part of Spark's that lies in that folder."""
    *folders, stem = *file.parts[:-1], _SHARD.sub("", stem_of(file))
    if _SPARK_PART.fullmatch(stem):
        parts = [stem_of(Path(name)) if suffix_of(name) in TABLE_SUFFIXES else name for name in folders]
    else:
        parts = folders if folders and folders[-1].lower() in _SPLITS else [*folders, stem]
    return "/".join(parts[1:] if len(parts) > 1 and parts[0] == "data" else parts)
