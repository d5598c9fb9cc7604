"""The data, its references and each system's summaries, joined into one stream of rows."""

import logging
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from sumkit.datasets.columns import find_column, find_role, plain_name, row_ids, text_lists, texts
from sumkit.datasets.dataset import Dataset, ParseState, Rows
from sumkit.datasets.files import read_lines
from sumkit.datasets.sources import open_dataset
from sumkit.errors import InputError
from sumkit.evaluation.given_scores import source_for
from sumkit.evaluation.options import EvaluateOptions
from sumkit.evaluation.pairing import ById, InOrder, align_index
from sumkit.evaluation.predictions import (
    is_lines_file,
    is_plural,
    read_outside,
    split_file_and_column,
)

logger = logging.getLogger("sumkit")


@dataclass(frozen=True)
class Layout:
    """The columns of the joined rows."""

    id: str | None
    document: str | None
    references: tuple[str, ...]
    systems: tuple[str, ...]
    lists_are_references: bool
    scores: dict[str, tuple[str | None, ...]]
    """For each measure that comes with the data, each system's column, if it has one."""

    def texts(self, rows: pa.RecordBatch) -> tuple[list[str] | None, list[list[str]], list[list[str]]]:
        """The documents, each row's references, and each system's summaries."""
        documents = texts(rows, self.document) if self.document else None
        return documents, self.reference_texts(rows), [texts(rows, column) for column in self.systems]

    def reference_texts(self, rows: pa.RecordBatch) -> list[list[str]]:
        if not self.references:
            return [[] for _ in range(rows.num_rows)]
        if not self.lists_are_references:
            return [[text] for text in texts(rows, self.references[0])]
        columns = zip(*(text_lists(rows, column) for column in self.references), strict=True)
        return [
            [text for cell in row for text in cell if any(map(str.isalnum, text))] or [""] for row in columns
        ]


def open_data(data: Any, **options: Any) -> Dataset:
    """Any dataset, or a text file with one reference a line."""
    if not (isinstance(data, str | os.PathLike) and is_lines_file(data)):
        return open_dataset(data, **options)
    lines = read_lines(Path(data))
    while lines and not lines[-1].strip():
        lines.pop()
    dataset = open_dataset({"summary": lines}, **options)
    dataset.name, dataset.paths = os.fspath(data), [Path(data)]
    return dataset


def _listed_sources(references: Any) -> list[Any]:
    """A name, a path, a dict, a frame or a Series is one source of references."""
    is_one = isinstance(references, str | os.PathLike | Mapping) or hasattr(references, "shape")
    return [references] if is_one else list(references or ())


def join(
    dataset: Dataset,
    predictions: Mapping[str, Any],
    scores: Mapping[str, Any],
    options: EvaluateOptions,
    with_documents: bool,
) -> tuple[Dataset, Layout]:
    """Rows with everything to be scored. Summaries that do not match the data raise as the rows are read."""
    references = _listed_sources(options.references)
    summary_column, document_column = options.summary_column, options.document_column
    if references and summary_column:
        raise InputError("Both `references` and `summary_column` name the references. Give one of them.")
    id_column = find_role(dataset, "id", options.id_column)

    def resolve(label: str, source: Any) -> str | InOrder | ById:
        if isinstance(source, str) and plain_name(source) in map(plain_name, dataset.column_names):
            return find_column(dataset, source, "its exact name")
        source = align_index(label, source, options.data, dataset, id_column)
        return read_outside(label, source, dataset, id_column, options.skip_bad_rows)

    systems = [resolve(name, source) for name, source in predictions.items()]
    answers = [resolve("references", source) for source in references]
    if not answers:
        if summary := _find_role(dataset, "summary", summary_column, [*systems, document_column]):
            answers = [summary]
        else:
            logger.info(
                "Found no references in %s, so ROUGE is not measured. See `summary_column`.", dataset.name
            )
    document = (
        _find_role(dataset, "document", document_column, [*systems, *answers]) if with_documents else None
    )
    if with_documents and document is None and len(dataset.column_names) > 1:
        logger.info(
            "Found no documents in %s, so copying is not measured. See `document_column`.", dataset.name
        )

    named_systems = {f"system {index}": source for index, source in enumerate(systems)}
    named_answers = {f"reference {index}": source for index, source in enumerate(answers)}
    several = bool(references) or any(_holds_several(dataset, str(column)) for column in answers)
    named_scores: dict[str, str | InOrder | ById] = {}
    score_columns = {}
    for name, given in scores.items():
        found = {
            f"the {name} of {system}": source_for(system, name, given, predictions, dataset)
            for system in predictions
        }
        named_scores |= {
            label: resolve(label, source) for label, source in found.items() if source is not None
        }
        score_columns[name] = tuple(label if label in named_scores else None for label in found)
    layout = Layout(
        id_column and "id",
        document and "document",
        tuple(named_answers),
        tuple(named_systems),
        several,
        score_columns,
    )
    present = {role: column for role, column in (("id", id_column), ("document", document)) if column}
    sources = {**present, **named_answers, **named_systems, **named_scores}
    files = [
        split_file_and_column(source.name)[0] for source in sources.values() if not isinstance(source, str)
    ]
    rows = _joined_rows(dataset, id_column, sources, options.limit)
    return Dataset(dataset.name, rows, ParseState(), [*dataset.paths, *map(Path, files)]), layout


def _find_role(dataset: Dataset, role: str, name: str | None, taken: list[Any]) -> str | None:
    """A column by its usual name, but never one that has another part to play, such as a system's."""
    free = pa.schema(field for field in dataset.schema if name or field.name not in taken)
    view = Dataset(dataset.name, Rows(free, dataset.batches), ParseState())
    return find_role(view, role, name)


def _holds_several(dataset: Dataset, column: str) -> bool:
    if is_plural(column):
        return True
    first = next(dataset.batches(max_rows=100), None)
    if first is not None and any(len(cell) > 1 for cell in text_lists(first, column)):
        message = (
            "ParseState each list in %r as the sentences of one reference. If each item is a reference, %s."
        )
        logger.info(message, column, f"give `references={column!r}`")
    return False


def _joined_rows(
    dataset: Dataset, id_column: str | None, sources: Mapping[str, str | InOrder | ById], limit: int | None
) -> Rows:
    outside = [source for source in sources.values() if not isinstance(source, str)]
    types = [
        dataset.schema.field(s).type if isinstance(s, str) else pa.list_(pa.string())
        for s in sources.values()
    ]
    schema = pa.schema(zip(sources, types, strict=True))

    def read() -> Iterator[pa.RecordBatch]:
        seen: list[str] = []
        complete = True
        for batch in dataset.batches():
            start, ids = len(seen), [row.strip() for row in row_ids(batch, id_column, len(seen))]
            seen += ids
            columns = [
                batch.column(s) if isinstance(s, str) else s.take(ids, start) for s in sources.values()
            ]
            # After a gap nothing more is scored, but the ids are read on, for the message to name them all.
            complete &= all(column is not None for column in columns)
            if complete:
                yield pa.record_batch(columns, schema=schema)
        if not seen:
            raise InputError(f"{dataset.name} has no rows to score. Check the file.")
        for source in outside:
            source.check(dataset, seen, whole=len(seen) != limit)

    return Rows(schema, read, dataset.num_rows)
