"""`sumkit split`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import sumkit
from sumkit.cli import options, surveys


def split_command(
    data: Annotated[str, Argument(metavar="DATA", help="A dataset file, a folder or a Hugging Face name.")],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The folder for the parts.")],
    by: Annotated[
        str | None, Option(metavar="MEASURE", help="Sort by an audit's measure, such as coverage.")
    ] = None,
    parts: Annotated[
        int | None, Option(metavar="N", help="With --by: how many equal parts. [default: 3]")
    ] = None,
    ratios: Annotated[str | None, Option(metavar="A,B,C", help="Split at random, as in 80,10,10.")] = None,
    group_by: Annotated[
        str | None, Option(metavar="COLUMN", help="With --ratios: keep each of its values on one side.")
    ] = None,
    names: Annotated[
        str | None,
        Option(metavar="A,B,C", help="The parts' names. [default: train,validation,test or part-N]"),
    ] = None,
    format: Annotated[str | None, Option(metavar="EXT", help="Such as jsonl. [default: the input's]")] = None,
    seed: Annotated[int, Option(metavar="N", help="With --ratios: the random seed.")] = 0,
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
    """Cut a dataset into equal parts by a measure, or into random splits that do not leak."""
    settings = dict(locals())
    del settings["as_json"]
    result = sumkit.split(**settings)
    sys.stdout.write(
        json.dumps(result.manifest, ensure_ascii=False, indent=2) + "\n" if as_json else str(result)
    )
