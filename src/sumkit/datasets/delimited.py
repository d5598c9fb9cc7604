"""CSV and TSV. Every cell is text.

Python's parser is used rather than PyArrow's, which lets an unclosed quote swallow rows without a word.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from sumkit.datasets.dataset import ParseState, Rows
from sumkit.datasets.headers import TOP_ROWS, column_names, filled, find_header, usual_names
from sumkit.documents.decoding import MAX_TEXT_SIZE, open_lines
from sumkit.documents.paths import suffix_of
from sumkit.errors import InputError

_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')


def read_delimited(path: Path, state: ParseState) -> Rows:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_SIZE))
    dialect = _sniff(path)
    top = _top_rows(path, dialect)
    if not any(map(filled, top)):
        raise InputError(f"{path} is empty. It needs a header row and rows below it.")
    header = find_header(top)
    names = column_names(top, header, path)
    width, padded_width = len(names), len(top[header])

    def rows() -> Iterator[tuple[Sequence[str], int]]:
        for lines, row in islice(_records(path, dialect), header + 1, None):
            if isinstance(row, csv.Error):
                state.bad_row(
                    _where(path, lines), f"has a quotation mark that is not closed or doubled ({row})"
                )
            elif not any(map(str.strip, row)) and not (width == 1 and row == [""]):
                continue
            elif len(row) == width or (len(row) == padded_width and not filled(row[width:])):
                yield row[:width], sum(map(len, row))
            else:
                cause = f"has {len(row)} field{'s' * (len(row) > 1)}, but the header has {width}"
                hint = f" (text that contains {dialect['delimiter']!r} or a line break needs double quotes)"
                state.bad_row(_where(path, lines), cause + hint)

    schema = pa.schema([(name, pa.string()) for name in names])
    return Rows(schema, lambda: state.batch(rows(), schema))


def _records(path: Path, dialect: dict[str, Any]) -> Iterator[tuple[tuple[int, int], list[str] | csv.Error]]:
    """Each record, or its error, with its first and last line."""
    with open_lines(path) as lines:
        reader = csv.reader(lines, strict=True, **dialect)
        while True:
            first = reader.line_num + 1
            try:
                row: list[str] | csv.Error = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                row = error
            yield (first, reader.line_num), row


def _where(path: Path, lines: tuple[int, int]) -> str:
    first, last = lines
    return f"{path}, line {first:,}" + (f" (to line {last:,})" if last > first else "")


def _top_rows(path: Path, dialect: dict[str, Any]) -> list[list[str]]:
    return [row if isinstance(row, list) else [] for _, row in islice(_records(path, dialect), TOP_ROWS)]


def _sniff(path: Path) -> dict[str, Any]:
    """The dialect under which the header makes sense and the most rows match it.

    General sniffers count characters, and prose is full of commas, quotes and semicolons.
    """

    def fit(dialect: dict[str, Any]) -> tuple[int, int]:
        top = _top_rows(path, dialect) or [[]]
        header = top[find_header(top)]
        matching = sum(len(row) == len(header) for row in top)
        return usual_names(header), matching * (len(header) > 1 or usual_names(header))

    delimiters = "\t,;|" if suffix_of(path) == ".tsv" else ",;\t|"
    dialect: dict[str, Any] = max(({"delimiter": delimiter} for delimiter in delimiters), key=fit)
    with open_lines(path) as lines:
        names = next(filter(str.strip, lines), "").split(dialect["delimiter"])
    dialect["skipinitialspace"] = len(names) > 1 and all(name.startswith(" ") for name in names[1:])
    if dialect["delimiter"] == "\t" and _quotes_are_text(path):
        dialect["quoting"] = csv.QUOTE_NONE
    return dialect


def _quotes_are_text(path: Path) -> bool:
    """Whether a script joined the cells with tabs and quoted nothing, as is common for TSV."""
    widths, endings, found = set(), set(), False
    with open_lines(path) as lines:
        for line in lines:
            if line.strip():
                widths.add(line.count("\t"))
                endings.add(line[len(line.rstrip("\r\n")) :])
                if len(widths) > 1 or len(endings - {""}) > 1:
                    return False
                cells = line.rstrip("\r\n").split("\t")
                found = found or any(cell.startswith('"') and not _QUOTED.fullmatch(cell) for cell in cells)
    return found
