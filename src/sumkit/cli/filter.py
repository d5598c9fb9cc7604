"""`sumkit filter`."""

import sumkit
from sumkit.cli import documents
from sumkit.cli.command import JsonOptions, Settings, command
from sumkit.filtering.options import CHOOSING, FilterDatasetOptions
from sumkit.options import option, options


@options(CHOOSING)
class _CommandOptions(JsonOptions):
    no_gap: bool = option(default=False, help="Do not mark gaps.")


@command("filter", FilterDatasetOptions, _CommandOptions)
def filter_command(settings: Settings, given: _CommandOptions) -> None:
    """Keep the sentences that matter, verbatim and in order, within a token budget."""
    if given.no_gap:
        settings["gap"] = None
    documents.run(sumkit.filter_dataset, settings, given.as_json, ending="")
