"""`sumkit train`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from sumkit.cli import options

train_app = typer.Typer(no_args_is_help=True, help="Train on your own documents and summaries.")


@train_app.command("filter")
def train_filter_command(
    data: Annotated[
        list[str],
        Argument(metavar="DATA...", help="Pairs of documents and summaries. Several sets count equally."),
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder for the filter.")],
    method: Annotated[str, Option(metavar="NAME", help="The kind of filter.")] = "coverage",
    holdout: Annotated[
        float, Option(metavar="SHARE", help="Pairs kept out of training to compare filters on, at most 300.")
    ] = 0.2,
    budget: Annotated[
        list[int] | None,
        Option(metavar="N", help="A budget to compare at; repeat it. [default: up to three]"),
    ] = None,
    tokenizer: Annotated[
        str | None, Option(metavar="NAME", help="What counts the budgets. [default: facebook/bart-large-cnn]")
    ] = None,
    notes: Annotated[
        str, Option(metavar="TEXT", help="Text for the card, such as credits for the data.")
    ] = "",
    seed: Annotated[int, Option(metavar="N", help="Fixes the held-out part and the training.")] = 0,
    language: options.Language = None,
    document_column: options.DocumentColumn = None,
    summary_column: options.SummaryColumn = None,
    limit: options.Limit = None,
    skip_bad_rows: options.SkipBadRows = False,
    config: options.Config = None,
    split: options.Split = None,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Train a filter on a CPU, and compare it with the built-in one."""
    from sumkit.api.filter_training import train_filter
    from sumkit.reports.filter_card import VERDICTS, trial_table
    from sumkit.reports.tables import to_terminal

    result = train_filter(
        data if len(data) > 1 else data[0],
        output,
        method=method,
        holdout=holdout,
        budgets=budget or (),
        tokenizer=tokenizer,
        language=language,
        notes=notes,
        seed=seed,
        document_column=document_column,
        summary_column=summary_column,
        limit=limit,
        skip_bad_rows=skip_bad_rows,
        config=config,
        split=split,
        workers=workers,
    )
    if as_json:
        print(json.dumps(result.to_dict()))
        return
    if result.trials:
        print(to_terminal(trial_table(result), color=sys.stdout.isatty()))
    print(f"{VERDICTS[result.verdict]}\nIt is saved in {output}. Use it with --scorer {output}")
