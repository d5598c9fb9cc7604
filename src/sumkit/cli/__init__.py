"""The `sumkit` command. Its modules import only option declarations, which keeps --help fast."""

import io
import logging
import sys

import click

import sumkit
from sumkit.cli.audit import audit_command, clean_command, split_command
from sumkit.cli.check import check_command
from sumkit.cli.command import with_flags
from sumkit.cli.evaluate import evaluate_command
from sumkit.cli.filter import filter_command
from sumkit.cli.mcp import mcp_command
from sumkit.cli.study import study_command
from sumkit.cli.summarize import summarize_command
from sumkit.cli.train import train_app
from sumkit.errors import SumkitError

_COMMANDS = [
    *(summarize_command, check_command, filter_command),
    *(audit_command, clean_command, split_command),
    *(evaluate_command, train_app, study_command, mcp_command),
]


@click.group(
    commands=_COMMANDS, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(sumkit.__version__, message="sumkit %(version)s", help="Print the version.")
def app() -> None:
    """Filter, summarize, audit and evaluate long text for summarization models."""


class _FlagFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return with_flags(super().format(record))


def main() -> None:
    """Run the command. The library's notes go to standard error, and a user's mistake is one message."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Redirected on Windows, they would be cp1252.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    handler = logging.StreamHandler()
    handler.setFormatter(_FlagFormatter())
    logger = logging.getLogger("sumkit")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        app(prog_name="sumkit")
    except (SumkitError, OSError) as error:
        sys.exit(f"Error: {with_flags(str(error))}")
