"""The `sumkit` command. Command modules import the library inside their functions, to keep --help fast."""

import logging
import sys
from typing import Annotated

import typer

import sumkit
from sumkit.cli.audit import audit_command
from sumkit.cli.clean import clean_command
from sumkit.cli.evaluate import evaluate_command
from sumkit.cli.filter import filter_command
from sumkit.cli.split import split_command
from sumkit.cli.study import study_command
from sumkit.cli.summarize import summarize_command
from sumkit.cli.train import train_app
from sumkit.errors import SumkitError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("summarize")(summarize_command)
app.command("filter")(filter_command)
app.command("audit")(audit_command)
app.command("clean")(clean_command)
app.command("split")(split_command)
app.command("evaluate")(evaluate_command)
app.command("study")(study_command)
app.add_typer(train_app, name="train")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"sumkit {sumkit.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Filter, summarize, audit and evaluate long text for summarization models."""


def main() -> None:
    """Run the command. The library's notes go to standard error, and a user's mistake is one message."""
    logger = logging.getLogger("sumkit")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        app(prog_name="sumkit")
    except (SumkitError, OSError) as error:
        sys.exit(f"Error: {error}")
