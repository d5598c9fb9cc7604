"""What a path holds, judged by its name, and which files of a folder belong together."""

import logging
import os
import re
from pathlib import Path

_SUFFIXES_OF_FORMAT = {
    "text": ".txt .text .md .markdown .rst .tex .log",
    "pdf": ".pdf",
    "html": ".html .htm .xhtml",
    "docx": ".docx .docm .dotx",
    "doc": ".doc",
    "odt": ".odt .ott",
    "rtf": ".rtf",
    "pptx": ".pptx .pptm .ppsx",
    "epub": ".epub",
    "mail": ".eml .mbox .mht .mhtml",
    "captions": ".srt .vtt .sbv",
    "notebook": ".ipynb",
}
FORMAT_OF_SUFFIX = {
    suffix: name for name, suffixes in _SUFFIXES_OF_FORMAT.items() for suffix in suffixes.split()
}
DOCUMENT_SUFFIXES = set(FORMAT_OF_SUFFIX)
PARALLEL_SUFFIXES = {".source": ".target", ".src": ".tgt"}
EXCEL_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods"}
TABLE_SUFFIXES = {
    *(".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".arrow"),
    *EXCEL_SUFFIXES,
    *PARALLEL_SUFFIXES,
}

_SPLITS = ("train", "training", "validation", "valid", "val", "dev", "test")
_SHARD = re.compile(r"[-_.]\d+-of-\d+.*$")
_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")
_NOT_CONTENT = {"readme", "license", "licence", "manifest", "dataset_infos"}


def suffix_of(path: str | os.PathLike[str]) -> str:
    """The extension that names the format: ".csv" for both a.CSV and a.csv.gz."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def stem_of(path: Path) -> str:
    return Path(path.stem).stem if is_gzip(path) else path.stem


def is_hub_name(name: str | os.PathLike[str]) -> bool:
    """Whether `name` reads as OWNER/DATASET rather than as a mistyped path."""
    return (
        isinstance(name, str)
        and _HUB_NAME.fullmatch(name) is not None
        and suffix_of(name) not in TABLE_SUFFIXES | DOCUMENT_SUFFIXES
        and not Path(name).parent.exists()
    )


def is_single_document(source: object) -> bool:
    """Whether `source` names one document, rather than a folder or a dataset."""
    if not isinstance(source, str | os.PathLike):
        return False
    return not (Path(source).is_dir() or suffix_of(source) in TABLE_SUFFIXES or is_hub_name(source))


def files_in(folder: Path) -> list[Path]:
    """Every file at any depth, in name order, but for hidden files and Office's lock files."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    return sorted(found)


def split_files(folder: Path) -> dict[str, list[Path]]:
    """Each split's files, training first. Nothing, if this is a folder of documents."""
    files = [file for file in files_in(folder) if stem_of(file).lower() not in _NOT_CONTENT]
    splits: dict[str, list[Path]] = {}
    for file in files:
        if suffix_of(file) in TABLE_SUFFIXES:
            parts = [*file.relative_to(folder).parts[:-1], _SHARD.sub("", stem_of(file))]
            if len(parts) > 1 and parts[-2].lower() in _SPLITS:
                parts.pop()
            if len(parts) > 1 and parts[0] == "data":
                parts.pop(0)
            splits.setdefault("/".join(parts), []).append(file)
    order = {name: rank for rank, name in enumerate(_SPLITS)}
    documents = [file for file in files if suffix_of(file) in DOCUMENT_SUFFIXES]
    if documents and not any(name.lower() in order for name in splits):
        return {}
    if documents:
        message = "Reading %s as a dataset's splits, and leaving out %d other files such as %s."
        logging.getLogger("sumkit").info(message, folder, len(documents), documents[0].name)
    found: dict[str, list[Path]] = {}
    for name in sorted(splits, key=lambda name: order.get(name.lower(), len(order))):
        # train.csv beside train.parquet is the same rows twice, not two shards.
        is_one_format = len({(suffix_of(file), is_gzip(file)) for file in splits[name]}) == 1
        for file in splits[name]:
            found.setdefault(
                name + ("" if is_one_format else suffix_of(file) + ".gz" * is_gzip(file)), []
            ).append(file)
    return found
