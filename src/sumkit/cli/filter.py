"""`sumkit filter`."""

from typing import Annotated

from typer import Option

import sumkit
from sumkit.cli import documents, options


def filter_command(
    inputs: documents.Inputs,
    budget: Annotated[str, Option(metavar="N", help="The most tokens to keep, or a share such as 30%.")],
    tokenizer: Annotated[
        str | None,
        Option(metavar="T", help="A hub name, a folder, or words. [default: facebook/bart-large-cnn]"),
    ] = None,
    scorer: documents.Scorer = "coverage",
    selector: documents.Selector = None,
    filtration: documents.Filtration = 0,
    query: documents.Query = None,
    query_column: documents.QueryColumn = None,
    keep: documents.Keep = None,
    gap: Annotated[str, Option(metavar="MARK", help="What stands where text was left out.")] = "[…]",
    no_gap: Annotated[bool, Option("--no-gap", help="Do not mark gaps.")] = False,
    shared_budget: documents.SharedBudget = False,
    output: documents.Output = None,
    output_column: documents.OutputColumn = "filtered",
    as_json: options.Json = False,
    html: documents.Html = None,
    language: options.Language = None,
    seed: Annotated[int, Option(metavar="N", help="For the random scorer.")] = 0,
    document_column: options.DocumentColumn = None,
    id_column: options.IdColumn = None,
    limit: options.Limit = None,
    skip_bad_rows: options.SkipBadRows = False,
    config: options.Config = None,
    split: options.Split = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
) -> None:
    """Keep the sentences that matter, verbatim and in order, within a token budget."""
    settings = dict(locals())
    if settings.pop("no_gap"):
        settings["gap"] = None
    documents.run(sumkit.filter_dataset, **settings)
