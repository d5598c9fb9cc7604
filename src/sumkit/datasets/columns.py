"""Which column is which, and a column of a batch as texts or row ids."""

import ast
import json
import logging
import re
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from sumkit.datasets.cells import cell_text, to_values
from sumkit.datasets.dataset import Dataset
from sumkit.documents.decoding import replace_surrogates
from sumkit.documents.text import DocumentText
from sumkit.errors import InputError

USUAL_NAMES = {
    "document": (
        *("document", "article", "text", "source", "src", "dialogue", "transcript", "report"),
        *("body", "content", "input", "documents", "doc", "article_text", "full_text"),
    ),
    "summary": (
        *("summary", "highlights", "abstract", "target", "tgt", "reference", "references", "tldr"),
        *("summaries", "abstract_text", "reference_summary", "headline"),
    ),
    "id": ("id", "doc_id", "document_id", "article_id", "uid", "guid", "_id"),
}

_STRING = r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
_SPELLED_LIST = re.compile(rf"\[(?:(?:{_STRING})[,\s]*+)*+\]")

logger = logging.getLogger("sumkit")


def plain_name(name: str) -> str:
    """A column's name without the differences that people do not see: case, spaces and hyphens."""
    return re.sub(r"[\s-]+", "_", name.strip().casefold())


def find_column(dataset: Dataset, name: str, keyword: str) -> str:
    """The column that the user means by `name`, given with the option `keyword`."""
    matches = [name] if name in dataset.column_names else _named(dataset, plain_name(name))
    if len(matches) != 1:
        raise InputError(f"{dataset.name} has no column {name!r}. {_choices(dataset, keyword)}")
    return matches[0]


@dataclass(frozen=True)
class Columns:
    """The names of a dataset's document, summary and id columns."""

    document: str
    summary: str | None
    id: str | None
    places: str | None = None  # See `Documents.with_places`.

    def documents(self, batch: pa.RecordBatch) -> list[str]:
        if self.places is None:
            return texts(batch, self.document)
        pairs = zip(batch[self.document].to_pylist(), batch[self.places].to_pylist(), strict=True)
        return [DocumentText(text, *json.loads(places)) for text, places in pairs]

    def summaries(self, batch: pa.RecordBatch) -> list[str]:
        assert self.summary is not None
        return texts(batch, self.summary)

    def ids(self, batch: pa.RecordBatch, start: int) -> list[str]:
        return row_ids(batch, self.id, start)


def find_columns(
    dataset: Dataset,
    *,
    document_column: str | None = None,
    summary_column: str | None = None,
    id_column: str | None = None,
    need_summary: bool = True,
) -> Columns:
    """Take the columns that were named, and find the others by their usual names."""
    summary = summary_column and find_role(dataset, "summary", summary_column)
    document = find_role(dataset, "document", document_column, required=True, taken=summary)
    assert document is not None
    if need_summary and not summary:
        summary = find_role(dataset, "summary", required=True, taken=document)
    return Columns(document, summary, find_role(dataset, "id", id_column))


def find_role(
    dataset: Dataset, role: str, name: str | None = None, *, required: bool = False, taken: str | None = None
) -> str | None:
    """The "document", "summary" or "id" column: `name` if given, or else one with a usual name."""
    keyword = f"`{role}_column`"
    if name is not None:
        return find_column(dataset, name, keyword)
    found = [column for usual in USUAL_NAMES[role] for column in _named(dataset, usual) if column != taken]
    if not found and required:
        raise InputError(
            f"{dataset.name} has no column with a usual {role} name. {_choices(dataset, keyword)}"
        )
    if len(found) > 1 and role != "id":
        if role == "document":
            found = _longest_first(dataset, found)
        logger.info(
            "Using %r as the %s column, not %r. Change that with %s.", found[0], role, found[1], keyword
        )
    return found[0] if found else None


def texts(batch: pa.RecordBatch, column: str) -> list[str]:
    """A column as text. An empty cell is "", and a list of sentences is joined by line breaks."""
    return [value if type(value) is str else _joined(value) for value in _cells(batch, column)]


def text_lists(batch: pa.RecordBatch, column: str) -> list[list[str]]:
    """A column whose cells may hold several texts, such as references. An empty cell is []."""
    cells = (value if isinstance(value, list) else [value] for value in _cells(batch, column))
    return [[text for text in map(_joined, cell) if text] for cell in cells]


def row_ids(batch: pa.RecordBatch, column: str | None, start: int) -> list[str]:
    """Ids as text. With no id column they count from 1; `start` rows came before this batch."""
    if column is None:
        return [str(start + row + 1) for row in range(batch.num_rows)]
    return list(map(cell_text, to_values(batch.column(column))))


def _cells(batch: pa.RecordBatch, column: str) -> list[Any]:
    values = to_values(batch.column(column))
    return [_unspell(v) if type(v) is str and v[:2] in ("['", '["', "[]") else v for v in values]


def _unspell(cell: str) -> str | list[str]:
    """A CSV file or a spreadsheet holds a list as JSON, Python or NumPy spells it."""
    if not _SPELLED_LIST.fullmatch(cell):
        return cell
    try:
        items = re.findall(_STRING, cell)
        return [replace_surrogates(_unquote(item))[0] for item in items]
    except SyntaxError, ValueError:
        return cell


def _unquote(item: str) -> str:
    return str(json.loads(item) if item[0] == '"' and "\\x" not in item else ast.literal_eval(item))


def _joined(value: Any) -> str:
    return "\n".join(map(_joined, value)) if isinstance(value, list) else cell_text(value)


def _named(dataset: Dataset, plain: str) -> list[str]:
    return [column for column in dataset.column_names if plain_name(column) == plain]


def _longest_first(dataset: Dataset, columns: list[str]) -> list[str]:
    """Beside "content", a column "source" may hold the document or just a newspaper's name."""
    batch = next(dataset.batches(max_rows=100), None)
    if batch is None:
        return columns
    longest = max(sum(map(len, texts(batch, column))) for column in columns)
    return sorted(columns, key=lambda column: sum(map(len, texts(batch, column))) < longest / 4)


def _choices(dataset: Dataset, keyword: str) -> str:
    names = ", ".join(repr(name[:40]) for name in dataset.column_names[:50])
    return f"Its columns are {names}. Choose one with {keyword}."
