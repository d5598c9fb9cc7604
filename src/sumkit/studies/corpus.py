"""A study's three splits, copied to plain files that share no document."""

import hashlib
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sumkit.datasets.columns import find_columns
from sumkit.datasets.sources import open_dataset
from sumkit.datasets.writers import open_writer
from sumkit.errors import InputError
from sumkit.studies.config import Section
from sumkit.training.filter_trial import Pair
from sumkit.training.pairs import Data, lot_of

_SCHEMA = pa.schema([("document", pa.string()), ("summary", pa.string())])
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
        return Data(dataset, find_columns(dataset)).pairs()

    @classmethod
    def write(cls, pairs: Iterable[Pair], folder: Path, name: str) -> "Split":
        path, digest, pairs = folder / f"{name}.parquet", hashlib.sha256(), iter(pairs)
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


class CorpusPlan:
    """The [data] table. Reading it opens every source, so a wrong path or column is found at once."""

    def __init__(self, section: Section) -> None:
        columns = {key: section.take(key, str, default=None) for key in ("document_column", "summary_column")}
        self._sources: dict[str, list[Data]] = {}
        self._rows = {name: section.count(f"{name}_rows") for name in ("train", "validation", "test")}
        self._from_train = {name: section.count(f"{name}_from_train") or 0 for name in ("test", "validation")}
        for name in self._rows:
            given = (
                section.items(name, str, dict) if name in section or not self._from_train.get(name) else []
            )
            sources = (section.inner(name, own if isinstance(own, dict) else {"path": own}) for own in given)
            self._sources[name] = [_open(source, columns) for source in sources]
        section.finish()

    def prepare(self, folder: Path) -> Corpus:
        """The test split claims its documents first, then validation. A later copy of one is left out."""
        owners: dict[int, str] = {}
        training = self._pairs("train")
        splits = {}
        for name in ("test", "validation", "train"):
            given = training if name == "train" else self._pairs(name)
            moved = islice(training, self._from_train.get(name, 0))
            pairs = chain(
                islice(_unclaimed(given, name, owners), self._rows[name]), _unclaimed(moved, name, owners)
            )
            splits[name] = Split.write(pairs, folder, name)
        sizes = ", ".join(f"{split.rows:,} {name}" for name, split in splits.items())
        logging.getLogger("sumkit").info(
            "Pairs, without empty rows or documents of another split: %s.", sizes
        )
        return Corpus(**splits)

    def _pairs(self, name: str) -> Iterator[Pair]:
        return chain.from_iterable(source.pairs() for source in self._sources[name])


def _unclaimed(pairs: Iterable[Pair], name: str, owners: dict[int, str]) -> Iterator[Pair]:
    return (pair for pair in pairs if owners.setdefault(lot_of(pair.document), name) == name)


def _open(source: Section, columns: dict[str, str | None]) -> Data:
    path = source.located(source.take("path", str))
    options = {key: source.take(key, str, default=None) for key in ("config", "split")}
    source.finish()
    with source.blamed():
        dataset = open_dataset(path, **options)
        return Data(dataset, find_columns(dataset, **columns))  # type: ignore[arg-type]
