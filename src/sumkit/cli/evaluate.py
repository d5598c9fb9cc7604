"""`sumkit evaluate`."""

import logging
import sys
from pathlib import Path

import sumkit
from sumkit.cli.command import JsonOptions, Settings, command, print_text
from sumkit.evaluation.options import BERTSCORE, EvaluateOptions
from sumkit.options import option, options


@options()
class _CommandOptions(JsonOptions):
    format: str = option(
        default="table", choices=("table", "markdown", "latex", "csv", "json"), help="What to print."
    )
    bertscore: bool = option(default=False, help="Add BERTScore. Needs the 'models' extra.")
    bertscore_model: str | None = option(
        default=None, group=BERTSCORE, if_unset="roberta-large", help="Add it with this model."
    )


@command("evaluate", EvaluateOptions, _CommandOptions)
def evaluate_command(settings: Settings, extra: _CommandOptions) -> None:
    """Score and compare systems: quality, copying, and whether they really differ."""
    result = sumkit.evaluate(**settings, bertscore=extra.bertscore_model or extra.bertscore)
    form = "json" if extra.as_json else extra.format
    print_text(
        result.to_text(color=sys.stdout.isatty()) if form == "table" else getattr(result, f"to_{form}")()
    )
    if output := settings.get("output"):
        logging.getLogger("sumkit").info("Saved. Open %s in a browser.", Path(output, "report.html"))
