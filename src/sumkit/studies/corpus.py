"""A study's three splits, copied to plain files that share no document."""

import hashlib
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BeforeValidator

from sumkit.datasets.columns import find_columns
from sumkit.datasets.sources import open_dataset
from sumkit.datasets.writers import open_writer
from sumkit.errors import InputError
from sumkit.studies.config import Count, Located, Section, Several, blamed
from sumkit.training.options import PairColumnOptions
from sumkit.training.pairs import Pair, PairDataset, document_hash

_SCHEMA = pa.schema([("document", pa.string()), ("summary", pa.string())])
_SPLITS = ("test", "validation", "train")
_ROWS_AT_ONCE = 1000


@dataclass(frozen=True)
class Split:
    """A file that is named by its content, so its name can stand for it in a fingerprint."""

    path: Path
    rows: int

    def read(self, rows: int | None = None) -> tuple[list[str], list[str]]:
        table = pq.read_table(self.path).slice(0, rows)
        return table["document"].to_pylist(), table["summary"].to_pylist()

    def pairs(self) -> Iterator[Pair]:
        dataset = open_dataset(self.path)
        return PairDataset(dataset, find_columns(dataset)).pairs()

    @classmethod
    def write(cls, pairs: Iterable[Pair], folder: Path, name: str) -> Split:
        path, digest, pairs = folder / f".{name}.parquet", hashlib.sha256(), iter(pairs)
        with open_writer(path, _SCHEMA) as writer:
            while chunk := list(islice(pairs, _ROWS_AT_ONCE)):
                digest.update("\0".join(chain(*chunk, [""])).encode())
                writer.write(pa.table(list(zip(*chunk, strict=True)), schema=_SCHEMA))
        if not writer.rows:
            raise InputError(f"No rows are left for the study's {name} split. Give it more data.")
        return cls(path.replace(path.with_stem(f"{name}-{digest.hexdigest()[:12]}")), writer.rows)


@dataclass(frozen=True)
class Corpus:
    train: Split
    validation: Split
    test: Split


class _DataSource(Section):
    path: Located
    config: str | None = None
    split: str | None = None


_Sources = Several[
    Annotated[_DataSource, BeforeValidator(lambda x: {"path": x} if isinstance(x, str) else x)]
]


class DataSection(Section):
    train: _Sources
    validation: _Sources = []
    test: _Sources = []
    train_rows: Count | None = None
    validation_rows: Count | None = None
    test_rows: Count | None = None
    validation_from_train: Count = 0
    test_from_train: Count = 0
    document_column: str | None = None
    summary_column: str | None = None

    def open(self) -> dict[str, list[PairDataset]]:
        """Each split's sources. A wrong path or column is found here."""
        columns = PairColumnOptions(document_column=self.document_column, summary_column=self.summary_column)
        opened = {}
        for name in _SPLITS:
            if not (sources := getattr(self, name)) and not getattr(self, f"{name}_from_train"):
                raise InputError(f"[data]: {name} is missing. Give it, or {name}_from_train.")
            with blamed(f"[data.{name}]"):
                datasets = (open_dataset(x.path, config=x.config, split=x.split) for x in sources)
                opened[name] = [PairDataset.of(dataset, columns) for dataset in datasets]
        return opened

    def prepare(self, sources: dict[str, list[PairDataset]], folder: Path) -> Corpus:
        """The test split claims its documents first, then validation. A later copy of one is left out."""
        owners: dict[int, str] = {}
        given = {name: chain.from_iterable(map(PairDataset.pairs, sources[name])) for name in _SPLITS}
        splits = {}
        for name in _SPLITS:
            kept = islice(_unclaimed(given[name], name, owners), getattr(self, f"{name}_rows"))
            moved = islice(given["train"], getattr(self, f"{name}_from_train", 0))
            pairs = chain(kept, _unclaimed(moved, name, owners))
            splits[name] = Split.write(pairs, folder, name)
        sizes = ", ".join(f"{split.rows:,} {name}" for name, split in splits.items())
        logging.getLogger("sumkit").info(
            "Pairs, without empty rows or documents of another split: %s.", sizes
        )
        return Corpus(**splits)


def _unclaimed(pairs: Iterable[Pair], name: str, owners: dict[int, str]) -> Iterator[Pair]:
    return (pair for pair in pairs if owners.setdefault(document_hash(pair.document), name) == name)
