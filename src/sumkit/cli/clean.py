"""`sumkit clean`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

import sumkit
from sumkit.cli import options, surveys
from sumkit.errors import InputError


def clean_command(
    data: surveys.Data,
    output: Annotated[
        Path,
        Option(
            "-o", "--output", metavar="OUT", help="The kept rows: a file, or a folder for several splits."
        ),
    ],
    rejected: Annotated[
        Path | None, Option(metavar="OUT", help="The other rows, with reasons. [default: OUT with .rejected]")
    ] = None,
    drop: Annotated[
        list[str] | None,
        Option(
            metavar="FAULTS", help="An audit's faults, all or none. [default: all but unsupported_number]"
        ),
    ] = None,
    minimum: Annotated[
        list[str] | None,
        Option("--min", metavar="MEASURE=X", help="Drop rows below this, as in coverage=0.5."),
    ] = None,
    maximum: Annotated[
        list[str] | None, Option("--max", metavar="MEASURE=X", help="Drop rows above this.")
    ] = None,
    against: Annotated[
        list[str] | None,
        Option(metavar="DATA", help="Drop the documents that this data, such as a test set, has."),
    ] = None,
    similarity: surveys.Similarity = 0.7,
    window: surveys.Window = 1024,
    tokenizer: surveys.Tokenizer = None,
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
    """Drop faulty rows and rows past a threshold, and write them aside with their reasons."""
    settings = dict(locals())
    del settings["as_json"]
    settings |= {"minimum": _thresholds(minimum), "maximum": _thresholds(maximum), "drop": drop or "default"}
    settings |= {"data": data[0] if len(data) == 1 else data, "against": against or None}
    result = sumkit.clean(**settings)
    sys.stdout.write(
        json.dumps(result.to_dict(), ensure_ascii=False, indent=2) + "\n" if as_json else str(result)
    )


def _thresholds(given: list[str] | None) -> dict[str, float]:
    thresholds = {}
    for text in given or []:
        name, _, value = text.partition("=")
        try:
            thresholds[name.strip()] = float(value)
        except ValueError:
            raise InputError(
                f"{text!r} is not a threshold. Write MEASURE=NUMBER, as in coverage=0.5."
            ) from None
    return thresholds
