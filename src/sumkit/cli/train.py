"""`sumkit train`."""

import os
import sys
from typing import Any

import click

import sumkit
from sumkit.cli.command import JsonOptions, Settings, command, print_json, print_text
from sumkit.training.options import BertSumOptions, FilterTrainingOptions, FineTuningOptions


@command("filter", FilterTrainingOptions)
def _filter(settings: Settings, printing: JsonOptions) -> None:
    """Train a filter: the coverage model in a minute on a CPU, or PureText's classifier.

    Only PureText takes a model, a schedule and a device.
    """
    _print(sumkit.train_filter(**settings), printing)


@command("bertsum", BertSumOptions)
def _bertsum(settings: Settings, printing: JsonOptions) -> None:
    """Train BERTSUM, an extractive summarizer."""
    _print(sumkit.train_bertsum(**settings), printing)


@command("summarizer", FineTuningOptions)
def _summarizer(settings: Settings, printing: JsonOptions) -> None:
    """Fine-tune an encoder-decoder, with or without copying."""
    _print(sumkit.train_summarizer(**settings), printing)


def _print(result: Any, printing: JsonOptions) -> None:
    if os.environ.get("RANK", "0") != "0":  # Under torchrun, every process has the result.
        return
    if printing.as_json:
        print_json(result.to_dict(), indent=None)
    else:
        print_text(result.to_text(color=sys.stdout.isatty()) + "\n")


train_app = click.Group(
    "train", [_filter, _bertsum, _summarizer], help="Train on your own documents and summaries."
)
