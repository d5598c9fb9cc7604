"""`sumkit audit`."""

import logging
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

import sumkit
from sumkit.cli import options, surveys


def audit_command(
    data: surveys.Data,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="DIR", help="Write a page, JSON and per-row Parquet here."),
    ] = None,
    group_by: Annotated[
        str | None, Option(metavar="COLUMN", help="Also report by this column's values.")
    ] = None,
    window: surveys.Window = 1024,
    tokenizer: surveys.Tokenizer = None,
    sample: Annotated[int, Option(metavar="N", help="Rows of each split to hold against the window.")] = 1000,
    seed: Annotated[int, Option(metavar="N", help="For that sample.")] = 0,
    similarity: surveys.Similarity = 0.7,
    as_json: options.Json = False,
    language: options.Language = None,
    document_column: options.DocumentColumn = None,
    summary_column: options.SummaryColumn = None,
    id_column: options.IdColumn = None,
    limit: options.Limit = None,
    skip_bad_rows: options.SkipBadRows = False,
    config: options.Config = None,
    split: options.Split = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
) -> None:
    """Measure a dataset, flag its faults and say what to do next."""
    settings = dict(locals())
    del settings["as_json"]
    settings["data"] = data[0] if len(data) == 1 else data
    result = sumkit.audit(**settings)
    sys.stdout.write(result.to_json() + "\n" if as_json else result.to_text(color=sys.stdout.isatty()))
    if output is not None:
        logging.getLogger("sumkit").info("Wrote %s, with audit.json and rows.parquet.", output / "audit.html")
