"""Options that several commands share. Use them as annotations: `limit: Limit = None`."""

from typing import Annotated

from typer import Option

Limit = Annotated[int | None, Option("--limit", metavar="N", help="Read only the first N rows.")]
DocumentColumn = Annotated[
    str | None,
    Option("--document-column", metavar="NAME", help="The documents' column, if not a usual name."),
]
SummaryColumn = Annotated[
    str | None, Option("--summary-column", metavar="NAME", help="The summaries' column, if not a usual name.")
]
IdColumn = Annotated[
    str | None, Option("--id-column", metavar="NAME", help="The ids' column. Without one, rows count from 1.")
]
SkipBadRows = Annotated[
    bool, Option("--skip-bad-rows", help="List rows that cannot be read and go on, instead of stopping.")
]
Config = Annotated[
    str | None, Option("--config", metavar="NAME", help="The configuration of a Hugging Face dataset.")
]
Split = Annotated[
    str | None,
    Option("--split", metavar="NAME", help="The split of a folder or hub dataset, or an Excel sheet."),
]
Workers = Annotated[int | None, Option("--workers", metavar="N", help="Cores to use. [default: all cores]")]
Ray = Annotated[
    str | None, Option("--ray", metavar="ADDRESS", help="Run on this Ray cluster: auto, or HOST:PORT.")
]
Language = Annotated[
    str | None,
    Option("--language", metavar="CODE", help="The text's language, such as de, to split sentences."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
