"""`sumkit audit`, `clean` and `split`."""

import logging
import sys
from pathlib import Path

import sumkit
from sumkit.auditing.options import AuditOptions, CleanOptions, SplitOptions
from sumkit.cli.command import JsonOptions, Settings, command, print_json, print_text


@command("audit", AuditOptions)
def audit_command(settings: Settings, printing: JsonOptions) -> None:
    """Measure a dataset, flag its faults and say what to do next."""
    result = sumkit.audit(**settings)
    print_text(result.to_json() + "\n" if printing.as_json else result.to_text(color=sys.stdout.isatty()))
    if output := settings.get("output"):
        page = Path(output, "audit.html")
        logging.getLogger("sumkit").info("Wrote %s, with audit.json and rows.parquet.", page)


@command("clean", CleanOptions)
def clean_command(settings: Settings, printing: JsonOptions) -> None:
    """Drop faulty rows and rows past a threshold, and write them aside with their reasons."""
    result = sumkit.clean(**settings)
    print_json(result.to_dict()) if printing.as_json else print_text(str(result))


@command("split", SplitOptions)
def split_command(settings: Settings, printing: JsonOptions) -> None:
    """Cut a dataset into equal parts by a measure, or into random splits that do not leak."""
    result = sumkit.split(**settings)
    print_json(result.manifest) if printing.as_json else print_text(str(result))
