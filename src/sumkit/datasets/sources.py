"""Anything that a user calls data becomes one Dataset, or one for each split."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from sumkit.datasets.dataset import Dataset, Documents, ParseState, Skipped, document_id
from sumkit.datasets.files import read_documents, read_files, target_of
from sumkit.datasets.folders import find_splits, list_folder
from sumkit.datasets.frames import read_object
from sumkit.documents import paths
from sumkit.errors import InputError, require

Opener = Callable[[ParseState], Dataset]


def open_dataset(
    data: Any,
    *,
    limit: int | None = None,
    skip_bad_rows: bool = False,
    config: str | None = None,
    split: str | None = None,
    whole_page: bool = False,
    workers: int | None = None,
) -> Dataset:
    """Open a file, a folder, a Hugging Face name, a frame, a table or a list of dicts.

    `config` and `split` choose within a Hugging Face dataset. `split` also chooses among a folder's splits
    or a workbook's sheets. A folder of documents has the columns `id` (the file's name) and `document`,
    and is read by up to `workers` processes.
    """
    if isinstance(data, Dataset):
        return data
    openers = _choose(data, config, split)
    if len(openers) > 1:
        name = data if _is_path(data) else "The input"
        raise InputError(f"{name} has several splits: {', '.join(openers)}. Choose one with `split`.")
    state = replace(_parse_state(limit, skip_bad_rows), whole_page=whole_page, workers=workers)
    return next(iter(openers.values()))(state)


def open_splits(
    data: Any,
    *,
    limit: int | None = None,
    skip_bad_rows: bool = False,
    config: str | None = None,
    split: str | None = None,
) -> dict[str, Dataset]:
    """Every split of a folder, a hub dataset, a list of paths or a dict of datasets. `limit` is per split."""
    openers = _choose(data, config, split)
    return {name: opener(_parse_state(limit, skip_bad_rows)) for name, opener in openers.items()}


def _parse_state(limit: int | None, skip_bad_rows: bool) -> ParseState:
    if limit is not None and limit < 1:
        raise InputError(f"The limit is {limit} rows. Give 1 or more, or leave it out to read every row.")
    return ParseState(limit, skip_bad_rows)


def _is_path(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


def _choose(data: Any, config: str | None, split: str | None) -> dict[str, Opener]:
    openers = _openers(data, config, split)
    if split is None:
        return openers
    if split not in openers:
        raise InputError(f"There is no split {split!r}. Choose from {', '.join(openers)} with `split`.")
    return {split: openers[split]}


def _openers(data: Any, config: str | None, split: str | None) -> dict[str, Opener]:
    """A way to open each split, by name. Only the chosen ones are then opened."""
    if isinstance(data, Dataset):
        return {Path(data.name).stem: lambda _: data}
    if _is_path(data):
        return _path_openers(data, config, split)
    if isinstance(data, list | tuple) and data and all(map(_is_path, data)):
        if any(map(paths.is_single_document, data)) or all(map(_holds_documents, data)):
            return {"documents": _documents_opener(data)}
        return _several(data, config, split)
    if isinstance(data, Mapping) and data and not any(map(_is_column, data.values())):
        return {str(name): _one_split(str(name), part, config) for name, part in data.items()}
    return {"data": partial(_open_object, "the data", data)}


def _holds_documents(source: Any) -> bool:
    return Path(source).is_dir() and not find_splits(Path(source))[0]


def _is_column(value: Any) -> bool:
    return isinstance(value, list | tuple) and not (value and isinstance(value[0], Mapping))


def _one_split(name: str, data: Any, config: str | None) -> Opener:
    if isinstance(data, Dataset) or _is_path(data):
        return lambda r: open_dataset(data, limit=r.limit, skip_bad_rows=r.skip_bad_rows, config=config)
    return partial(_open_object, name, data)


def _several(sources: Any, config: str | None, split: str | None) -> dict[str, Opener]:
    """Splits go by their files' names, or by whole paths where those names repeat."""
    found = [(s, name, opener) for s in sources for name, opener in _path_openers(s, config, split).items()]
    if len({name for _, name, _ in found}) == len(found):
        return {name: opener for _, name, opener in found}
    return {str(s) if Path(s).is_file() else f"{s}/{name}": opener for s, name, opener in found}


def _path_openers(source: Any, config: str | None, split: str | None) -> dict[str, Opener]:
    path = Path(source)
    if paths.is_hub_name(source) or (path.is_dir() and (config or _has_configs(path))):
        return _hub_openers(str(source), config)
    if path.is_dir():
        return _folder_openers(path)
    if not path.exists():
        raise InputError(f"{source} does not exist. Check the name and the folder.")
    suffix = paths.suffix_of(path)
    if suffix not in paths.TABLE_SUFFIXES:
        known = ", ".join(sorted(paths.TABLE_SUFFIXES))
        raise InputError(f"{source} is not a dataset. A dataset's name ends in one of {known}.")
    sheet = split if suffix in paths.EXCEL_SUFFIXES else None
    return {sheet or paths.stem_of(path): partial(_open_files, str(source), [path], sheet)}


def _folder_openers(folder: Path) -> dict[str, Opener]:
    if (folder / "state.json").exists() and (shards := sorted(folder.glob("data-*.arrow"))):
        return {folder.name: partial(_open_files, str(folder), shards, None)}  # From save_to_disk.
    if (folder / "dataset_dict.json").exists():
        parts = sorted(state.parent for state in folder.glob("*/state.json"))
        return {name: opener for part in parts for name, opener in _folder_openers(part).items()}
    splits, left_out = find_splits(folder)
    if not splits:
        return {folder.resolve().name: _documents_opener([folder])}

    def open_split(name: str, state: ParseState) -> Dataset:
        state.skip(*left_out)
        left_out.clear()  # They are listed once, with the first split that is opened.
        files = splits[name]
        shown = files[0] if len(files) == 1 else folder / name if len(splits) > 1 else folder
        return _open_files(str(shown), files, None, state)

    return {name: partial(open_split, name) for name in splits}


def _documents_opener(sources: Sequence[Any]) -> Opener:
    """Documents and folders, named from the folder that holds them all."""
    files: list[Path] = []
    skipped: list[Skipped] = []
    for source in map(Path, sources):
        if not source.exists():
            raise InputError(f"{source} does not exist. Check the name and the folder.")
        if source.is_file() and paths.suffix_of(source) in paths.TABLE_SUFFIXES:
            raise InputError(f"{source} is a dataset. Give it on its own, not among documents.")
        found, left_out = list_folder(source) if source.is_dir() else ([source], [])
        files += found
        skipped += left_out
    name = ", ".join(map(str, sources[:3])) + ", …" * (len(sources) > 3)
    if not files:
        raise InputError(skipped[0].message if skipped else f"There are no files in {name}.")
    root = os.path.commonpath([os.path.abspath(s if Path(s).is_dir() else Path(s).parent) for s in sources])  # noqa: PTH100
    named = {document_id(file, root): file for file in files}

    def open_documents(state: ParseState) -> Dataset:
        state.skip(*skipped)
        return Documents(name, read_documents(named, state), state, named, root)

    return open_documents


def _open_files(name: str, files: list[Path], sheet: str | None, state: ParseState) -> Dataset:
    targets = [target_of(file) for file in files if paths.suffix_of(file) in paths.PARALLEL_SUFFIXES]
    return Dataset(name, read_files(files, state, sheet), state, files + targets)


def _open_object(name: str, data: Any, state: ParseState) -> Dataset:
    return Dataset(name, read_object(data, state), state)


def _has_configs(folder: Path) -> bool:
    """Whether a dataset card says which files make up which split."""
    card = folder / "README.md"
    return card.is_file() and (text := card.read_bytes()).startswith(b"---") and b"\nconfigs:" in text


def _hub_openers(name: str, config: str | None) -> dict[str, Opener]:
    datasets = require("datasets", "hub")
    try:
        splits = datasets.load_dataset(name, config)
    except Exception as error:  # It raises many unrelated types.
        raise InputError(
            f"{name} is neither a file nor a Hugging Face dataset that can be loaded. Check the name, "
            f"the network and `config`. The cause: {error}"
        ) from error
    files = list_folder(Path(name)).files

    def open_split(split: str, state: ParseState) -> Dataset:
        return Dataset(f"{name} ({split})", read_object(splits[split], state), state, files)

    return {str(split): partial(open_split, split) for split in splits}
