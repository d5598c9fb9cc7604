"""`sumkit summarize`."""

from typing import Annotated

from typer import Option

import sumkit
from sumkit.cli import documents, options


def summarize_command(
    inputs: documents.Inputs,
    model: Annotated[
        str, Option(metavar="M", help="A hub name, a model's folder, or extractive for no model at all.")
    ] = "facebook/bart-large-cnn",
    budget: Annotated[
        str | None,
        Option(
            metavar="N", help="The most tokens that the model reads, or a share such as 30%. [default: auto]"
        ),
    ] = None,
    scorer: documents.Scorer = None,
    selector: documents.Selector = None,
    filtration: documents.Filtration = 0,
    query: documents.Query = None,
    query_column: documents.QueryColumn = None,
    keep: documents.Keep = None,
    shared_budget: documents.SharedBudget = False,
    min_words: Annotated[int | None, Option(metavar="N", help="Aim for at least this many words.")] = None,
    max_words: Annotated[int | None, Option(metavar="N", help="Never write more words than this.")] = None,
    sentences: Annotated[
        int | None, Option(metavar="N", help="How many a BERTSUM model takes. [default: as tuned]")
    ] = None,
    prompt: Annotated[
        str | None, Option(metavar="TEXT", help="A chat model's instruction, or another model's task prefix.")
    ] = None,
    output: documents.Output = None,
    output_column: documents.OutputColumn = "prediction",
    as_json: options.Json = False,
    html: documents.Html = None,
    language: options.Language = None,
    document_column: options.DocumentColumn = None,
    id_column: options.IdColumn = None,
    limit: options.Limit = None,
    skip_bad_rows: options.SkipBadRows = False,
    config: options.Config = None,
    split: options.Split = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
    num_beams: Annotated[int | None, Option(metavar="N", help="Beams to search; 1 is greedy.")] = None,
    length_penalty: Annotated[float | None, Option(metavar="X", help="Higher favours longer beams.")] = None,
    no_repeat_ngram_size: Annotated[
        int | None, Option(metavar="N", help="Never repeat this many tokens in a row.")
    ] = None,
    repetition_penalty: Annotated[
        float | None, Option(metavar="X", help="Above 1 discourages repeats.")
    ] = None,
    min_new_tokens: Annotated[int | None, Option(metavar="N", help="The fewest tokens to write.")] = None,
    max_new_tokens: Annotated[int | None, Option(metavar="N", help="The most tokens to write.")] = None,
    temperature: Annotated[float | None, Option(metavar="X", help="Above 0 samples.")] = None,
    top_p: Annotated[float | None, Option(metavar="X", help="Sample from this share of probability.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="For sampling and the random scorer.")] = None,
    raw: Annotated[bool, Option("--raw", help="Return what the model wrote, even a cut sentence.")] = False,
    engine: Annotated[
        str | None, Option(metavar="NAME", help="ctranslate2 or torch. [default: auto]")
    ] = None,
    device: Annotated[str | None, Option(metavar="NAME", help="cpu or cuda. [default: auto]")] = None,
    precision: Annotated[
        str | None, Option(metavar="NAME", help="Such as int8 or float32. [default: auto]")
    ] = None,
    batch_size: Annotated[
        int | None, Option(metavar="N", help="Documents that the model takes at once.")
    ] = None,
) -> None:
    """Summarize documents of any length. Decoding options default to the model's own."""
    documents.run(sumkit.summarize_dataset, **locals())
