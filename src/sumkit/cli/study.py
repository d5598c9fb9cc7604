"""`sumkit study`."""

import logging
import sys
from pathlib import Path

import sumkit
from sumkit.cli.command import JsonOptions, Settings, command, print_text
from sumkit.studies.options import StudyOptions


@command("study", StudyOptions)
def study_command(settings: Settings, printing: JsonOptions) -> None:
    """Run one of the papers' experiments, with controls. Run it again to resume."""
    result = sumkit.study(**settings)
    print_text(result.to_json() if printing.as_json else result.to_text(color=sys.stdout.isatty()))
    logging.getLogger("sumkit").info("Saved. Open %s in a browser.", Path(settings["output"], "report.html"))
