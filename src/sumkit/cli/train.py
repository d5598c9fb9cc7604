"""`sumkit train`. An option that is left out takes its method's default."""

import inspect
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import sumkit
from sumkit.cli import options

train_app = typer.Typer(no_args_is_help=True, help="Train on your own documents and summaries.")

Data = Annotated[
    str, Argument(metavar="DATA", help="Pairs of documents and summaries, or a folder of splits.")
]
Output = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to save it in.")]
Scorer = Annotated[
    str | None, Option(metavar="S", help="Filter long documents first, now and whenever the model is used.")
]
Budget = Annotated[str | None, Option(metavar="N", help="That filter's budget. [default: the whole window]")]


def _count(help: str) -> Any:
    return Option(metavar="N", help=help)


def _shared(
    validation: Annotated[
        str | None, Option(metavar="DATA", help="Validation pairs. [default: that split, or 5% of DATA]")
    ] = None,
    epochs: Annotated[float | None, _count("Passes over the data.")] = None,
    max_steps: Annotated[int | None, _count("Train for this many steps, instead of by epochs.")] = None,
    learning_rate: Annotated[float | None, Option(metavar="X", help="The peak rate.")] = None,
    weight_decay: Annotated[float | None, Option(metavar="X", help="AdamW's decay.")] = None,
    warmup_steps: Annotated[int | None, _count("Steps until the peak rate.")] = None,
    batch_size: Annotated[int | None, _count("Examples at once, on each device.")] = None,
    accumulation: Annotated[int | None, _count("Batches to a step.")] = None,
    eval_steps: Annotated[int | None, _count("Steps between validations.")] = None,
    patience: Annotated[int | None, _count("Stop after this many validations without a gain.")] = None,
    source_limit: Annotated[int | None, _count("The most tokens of one input.")] = None,
    gradient_checkpointing: Annotated[
        bool | None, Option("--gradient-checkpointing", help="Trade time for memory.")
    ] = None,
    precision: Annotated[
        str | None, Option(metavar="NAME", help="float32, bfloat16 or float16. [default: the fastest]")
    ] = None,
    device: Annotated[str | None, Option(metavar="NAME", help="cpu or cuda. [default: auto]")] = None,
    cache: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the prepared examples and labels here, for later runs.")
    ] = None,
    seed: Annotated[int, _count("Fixes the training.")] = 0,
    notes: Annotated[
        str, Option(metavar="TEXT", help="Text for the card, such as credits for the data.")
    ] = "",
    language: options.Language = None,
    document_column: options.DocumentColumn = None,
    summary_column: options.SummaryColumn = None,
    limit: options.Limit = None,
    skip_bad_rows: options.SkipBadRows = False,
    config: options.Config = None,
    split: options.Split = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
    as_json: options.Json = False,
) -> None:
    """The options that every `train` command has after its own."""


def _command(name: str) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        *own, _ = inspect.signature(function).parameters.values()
        function.__signature__ = inspect.Signature([*own, *inspect.signature(_shared).parameters.values()])
        return train_app.command(name)(function)

    return register


def _run(train: Callable[..., Any], shared: dict[str, Any], **own: Any) -> None:
    as_json = shared.pop("as_json")
    result = train(**own, **shared)
    if os.environ.get("RANK", "0") != "0":
        return
    if as_json:
        print(json.dumps(result.to_dict()))
    elif hasattr(result, "trials"):
        from sumkit.training.filter_card import trial_text

        print(trial_text(result, color=sys.stdout.isatty()))
    else:
        print(result)


@_command("filter")
def filter_command(
    data: Annotated[
        list[str],
        Argument(
            metavar="DATA...",
            help="Pairs of documents and summaries. For a coverage filter, several sets count equally.",
        ),
    ],
    output: Output,
    method: Annotated[
        str, Option(metavar="NAME", help="coverage, or puretext, which alone takes --model to --cache.")
    ] = "coverage",
    holdout: Annotated[
        float | None, Option(metavar="SHARE", help="Pairs to compare filters on, at most 300. [default: 0.2]")
    ] = None,
    budgets: Annotated[
        list[int] | None, Option("--budget", metavar="N", help="A budget to compare at; repeat it.")
    ] = None,
    tokenizer: Annotated[
        str | None, Option(metavar="NAME", help="What counts the budgets. [default: facebook/bart-large-cnn]")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="M", help="The encoder. [default: google-bert/bert-base-uncased]")
    ] = None,
    important_share: Annotated[
        float | None, Option(metavar="SHARE", help="Sentences labelled important. [default: 0.5]")
    ] = None,
    label_measure: Annotated[
        str | None, Option(metavar="NAME", help="ROUGE-1's f1, precision or recall. [default: f1]")
    ] = None,
    **shared: Any,
) -> None:
    """Train a filter: the coverage model in a minute on a CPU, or PureText's classifier."""
    settings: dict[str, Any] = locals() | {
        "data": data if len(data) > 1 else data[0],
        "budgets": budgets or None,
    }
    _run(sumkit.train_filter, **settings)


@_command("bertsum")
def bertsum_command(
    data: Data,
    output: Output,
    model: Annotated[str, Option(metavar="M", help="The encoder.")] = "google-bert/bert-base-uncased",
    sentences: Annotated[int | None, _count("Sentences to a summary. [default: tuned on validation]")] = None,
    scorer: Scorer = None,
    budget: Budget = None,
    **shared: Any,
) -> None:
    """Train BERTSUM, an extractive summarizer."""
    _run(sumkit.train_bertsum, **locals())


@_command("summarizer")
def summarizer_command(
    data: Data,
    output: Output,
    model: Annotated[str, Option(metavar="M", help="An encoder-decoder.")] = "facebook/bart-base",
    copy: Annotated[str, Option(metavar="MODE", help="none, attention (a copy head) or labels.")] = "none",
    form: Annotated[str, Option(metavar="NAME", help="The copy labels' form: aligned or paper.")] = "aligned",
    copy_weight: Annotated[float, Option(metavar="X", help="The weight of the labels' loss.")] = 0.4,
    target_limit: Annotated[int, _count("The most tokens of a summary.")] = 256,
    prefix: Annotated[
        str | None, Option(metavar="TEXT", help="A task prefix. [default: the model's]")
    ] = None,
    scorer: Scorer = None,
    budget: Budget = None,
    **shared: Any,
) -> None:
    """Fine-tune an encoder-decoder, with or without copy labels."""
    _run(sumkit.train_summarizer, **locals())
