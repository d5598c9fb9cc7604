"""sumkit evaluate"""

import logging
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from sumkit.cli import options


class Format(StrEnum):
    table = "table"
    markdown = "markdown"
    latex = "latex"
    csv = "csv"
    json = "json"


def evaluate_command(
    data: Annotated[
        str, Argument(metavar="DATA", help="A dataset with references, or a text file with one a line.")
    ],
    predictions: Annotated[
        list[str] | None,
        Option(
            "--predictions",
            "-p",
            metavar="[NAME=]SOURCE",
            help="A system: a column, a file, or FILE:COLUMN. Repeat it for each system.",
        ),
    ] = None,
    references: Annotated[
        list[str] | None,
        Option(metavar="SOURCE", help="A column or file of references. Repeat it for several a row."),
    ] = None,
    baseline: Annotated[
        str | None,
        Option(metavar="NAME", help="The system that others are tested against. [default: the first]"),
    ] = None,
    lead: Annotated[
        bool, Option("--lead", help="Add lead-3: each document's first three sentences.")
    ] = False,
    oracle: Annotated[
        bool, Option("--oracle", help="Add the sentences that best match the reference.")
    ] = False,
    bertscore: Annotated[
        bool, Option("--bertscore", help="Add BERTScore. Needs the 'models' extra.")
    ] = False,
    bertscore_model: Annotated[
        str | None, Option(metavar="MODEL", help="Add BERTScore with this model instead of roberta-large.")
    ] = None,
    layer: Annotated[
        int | None, Option(metavar="N", help="BERTScore's layer, for a model with no known one.")
    ] = None,
    idf: Annotated[bool, Option("--idf", help="Weigh BERTScore's tokens by their rarity.")] = False,
    rescale: Annotated[bool, Option(help="Rescale BERTScore by its model's baseline.")] = True,
    copying: Annotated[bool, Option(help="Measure copying, if the data has documents.")] = True,
    stem: Annotated[bool, Option(help="Stem words for ROUGE.")] = True,
    words: Annotated[str, Option(metavar="RULE", help="unicode, whitespace or rouge-score.")] = "unicode",
    sentences: Annotated[str, Option(metavar="RULE", help="For ROUGE-Lsum: auto or lines.")] = "auto",
    language: options.Language = None,
    seed: Annotated[int, Option(metavar="N", help="For intervals, tests and the page's sample.")] = 0,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", help="Save the page, tables and each row's scores."),
    ] = None,
    form: Annotated[Format, Option("--format", help="What to print.")] = Format.table,
    as_json: options.Json = False,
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
    """Score and compare systems: quality, copying, and whether they really differ."""
    from sumkit.evaluation.evaluate import evaluate

    rules: dict[str, Any] = {"words": words, "sentences": sentences}  # The library checks them.
    result = evaluate(
        data,
        predictions or (),
        references=references or (),
        baseline=baseline,
        lead=lead,
        oracle=oracle,
        copying=copying,
        bertscore=bertscore_model or bertscore,
        layer=layer,
        idf=idf,
        rescale=rescale,
        stem=stem,
        language=language,
        seed=seed,
        output=output,
        document_column=document_column,
        summary_column=summary_column,
        id_column=id_column,
        limit=limit,
        skip_bad_rows=skip_bad_rows,
        config=config,
        split=split,
        workers=workers,
        ray=ray,
        **rules,
    )
    forms = {
        Format.table: lambda: result.to_text(color=sys.stdout.isatty()),
        Format.markdown: result.to_markdown,
        Format.latex: result.to_latex,
        Format.csv: result.to_csv,
        Format.json: result.to_json,
    }
    sys.stdout.buffer.write(forms[Format.json if as_json else form]().encode())  # UTF-8 in any locale.
    sys.stdout.flush()
    if output:
        logging.getLogger("sumkit").info("Saved. Open %s in a browser.", output / "report.html")
