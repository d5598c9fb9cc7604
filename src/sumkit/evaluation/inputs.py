"""The data, its references and each system's summaries, joined into one stream of rows."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from sumkit.datasets.columns import find_column, find_role, plain_name, row_ids, text_lists, texts
from sumkit.datasets.dataset import Dataset, Reading, Rows
from sumkit.datasets.files import read_lines
from sumkit.datasets.sources import open_dataset
from sumkit.documents.paths import stem_of
from sumkit.errors import InputError
from sumkit.evaluation.options import EvaluateOptions
from sumkit.evaluation.pairing import ById, InOrder
from sumkit.evaluation.predictions import (
    PREDICTION_NAMES,
    is_file,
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

    def texts(self, rows: pa.RecordBatch) -> tuple[list[str] | None, list[list[str]], list[list[str]]]:
        """The documents, each row's references, and each system's summaries."""
        documents = texts(rows, self.document) if self.document else None
        return documents, self.reference_texts(rows), [texts(rows, column) for column in self.systems]

    def reference_texts(self, rows: pa.RecordBatch) -> list[list[str]]:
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


def name_systems(predictions: Any) -> dict[str, Any]:
    """Each system's source by its name. Without a mapping, each item is "[NAME=]COLUMN_OR_FILE"."""
    if isinstance(predictions, Mapping):
        return {str(name): source for name, source in predictions.items()}
    if hasattr(predictions, "columns"):
        return _systems_of_frame(predictions)
    given = [predictions] if isinstance(predictions, str | os.PathLike) else list(predictions)
    if not all(isinstance(source, str | os.PathLike) and "\n" not in str(source) for source in given):
        raise InputError('Give each system a name: predictions={"name": summaries}.')
    pairs = [_name_and_source(os.fspath(source)) for source in given]
    counts = Counter(name for name, _ in pairs)
    # a/test.txt and b/test.txt go by their whole paths.
    systems = {
        source if counts[name] > 1 and source in map(str, given) else name: source for name, source in pairs
    }
    if len(systems) < len(pairs):
        repeated = counts.most_common(1)[0][0]
        raise InputError(f"Two systems are called {repeated!r}. Give each a name, as NAME=SOURCE.")
    return systems


def _systems_of_frame(frame: Any) -> dict[str, Any]:
    """Its column of predictions, or else a system for each column but the ids."""
    names = [name for name in frame.columns if isinstance(name, str)]
    if not names or any(plain_name(name) in PREDICTION_NAMES for name in names):
        return {"prediction": frame}
    id_column = find_role(open_dataset(frame, limit=1), "id")
    ids = [id_column] if id_column in names else []
    return {name: frame[[*ids, name]] for name in names if name not in ids}


def _listed_sources(references: Any) -> list[Any]:
    """A name, a path, a dict, a frame or a Series is one source of references."""
    is_one = isinstance(references, str | os.PathLike | Mapping) or hasattr(references, "shape")
    return [references] if is_one else list(references or ())


def usual_system(dataset: Dataset) -> dict[str, Any]:
    """The column that `sumkit summarize` writes, if the data has it."""
    return {name: name for name in dataset.column_names if plain_name(name) == "prediction"}


def _name_and_source(text: str) -> tuple[str, str]:
    path, column = split_file_and_column(text)
    if is_file(path):  # Its name may hold an equals sign, as in lr=0.1/test.txt.
        return column or stem_of(Path(path)), text
    name, _, source = text.partition("=")
    return (name.strip(), source) if name.strip() and source else (text, text)


def join(
    dataset: Dataset, predictions: Mapping[str, Any], options: EvaluateOptions, with_documents: bool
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
        return read_outside(label, source, dataset, id_column, options.skip_bad_rows)

    systems = [resolve(name, source) for name, source in predictions.items()]
    answers = [resolve("references", source) for source in references]
    if not answers:
        summary = _find_role(dataset, "summary", summary_column, [*systems, document_column], required=True)
        assert summary is not None
        answers = [summary]
    document = (
        _find_role(dataset, "document", document_column, [*systems, *answers]) if with_documents else None
    )
    if with_documents and document is None and len(dataset.column_names) > 1:
        logger.info(
            "Found no documents in %s, so copying is not measured. See `document_column`.", dataset.name
        )

    named_systems = {f"system {index}": source for index, source in enumerate(systems)}
    named_answers = {f"reference {index}": source for index, source in enumerate(answers)}
    several = bool(references) or _holds_several(dataset, str(answers[0]))
    layout = Layout(
        id_column and "id", document and "document", tuple(named_answers), tuple(named_systems), several
    )
    present = {role: column for role, column in (("id", id_column), ("document", document)) if column}
    sources = {**present, **named_answers, **named_systems}
    files = [
        split_file_and_column(source.name)[0] for source in sources.values() if not isinstance(source, str)
    ]
    rows = _joined_rows(dataset, id_column, sources, options.limit)
    return Dataset(dataset.name, rows, Reading(), [*dataset.paths, *map(Path, files)]), layout


def _find_role(
    dataset: Dataset, role: str, name: str | None, taken: list[Any], required: bool = False
) -> str | None:
    """A column by its usual name, but never one that has another part to play, such as a system's."""
    free = pa.schema(field for field in dataset.schema if name or field.name not in taken)
    view = Dataset(dataset.name, Rows(free, dataset.batches), Reading())
    found = find_role(view, role, name)
    if found is None and required:
        find_role(dataset, role, required=True)  # Lists the columns, unless a system's has a usual name.
        raise InputError(
            f"{dataset.name} has no references apart from the columns being scored. Name their column with "
            "`summary_column`, or their file with `references`."
        )
    return found


def _holds_several(dataset: Dataset, column: str) -> bool:
    if is_plural(column):
        return True
    first = next(dataset.batches(max_rows=100), None)
    if first is not None and any(len(cell) > 1 for cell in text_lists(first, column)):
        message = (
            "Reading each list in %r as the sentences of one reference. If each item is a reference, %s."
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
