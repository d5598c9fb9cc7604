"""`sumkit summarize`."""

import sumkit
from sumkit.cli import documents
from sumkit.cli.command import JsonOptions, Settings, command
from sumkit.summarizing.options import SummarizeDatasetOptions


@command("summarize", SummarizeDatasetOptions)
def summarize_command(settings: Settings, printing: JsonOptions) -> None:
    """Summarize documents of any length."""
    documents.run(sumkit.summarize_dataset, settings, printing.as_json, ending="\n")
