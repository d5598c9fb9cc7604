"""What a path holds, judged by its name."""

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

_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")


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
