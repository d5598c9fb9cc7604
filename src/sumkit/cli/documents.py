"""What `filter` and `summarize` share: where the result goes, and the line that says what was done."""

import logging
import sys
from collections.abc import Callable
from typing import Any

from sumkit.cli.command import Settings, print_json, print_text


def run(
    function: Callable[..., Any],
    settings: Settings,
    as_json: bool,
    ending: str,
    describe: Callable[[Any], str],
) -> None:
    """Rows stream to standard output as they are done. A single result is printed here, after its note."""
    from sumkit.documents.paths import is_single_document
    from sumkit.filtering.job import as_written

    output = settings.pop("output", "-")
    is_one_result = settings.get("shared_budget") or is_single_document(settings["data"])
    stream = None if is_one_result else sys.stdout.buffer
    outcome = function(**settings, output=stream if output == "-" else output, as_json=as_json)
    sys.stdout.buffer.flush()
    logging.getLogger("sumkit").info("%s", describe(outcome))
    if output == "-" and is_one_result:
        print_text(as_written(outcome, as_json, "\n" if sys.stdout.isatty() else ending))
    elif output != "-" and as_json:
        print_json(outcome.to_dict(), indent=None)


def share_of(outcome: Any) -> str:
    from sumkit.filtering.outcome import kept_percent

    return kept_percent(outcome.counts)


def rows_of(outcome: Any) -> str:
    counts = {"empty": outcome.empty_rows, "skipped": len(outcome.skipped)}
    details = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    return f"{outcome.rows:,} document{'s' * (outcome.rows != 1)}" + f" ({details})" * bool(details)
