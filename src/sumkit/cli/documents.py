"""What `filter` and `summarize` share: where the result goes, and the line that says what was done."""

import logging
import sys
from collections.abc import Callable
from typing import Any

from sumkit.cli.command import Settings, print_json, print_text

_STOPS = {"length": "was cut at a length limit", "short": "is the short text itself"}


def run(function: Callable[..., Any], settings: Settings, as_json: bool, ending: str) -> None:
    """Rows stream to standard output as they are done. A single result is printed here, after its note."""
    from sumkit.documents.paths import is_single_document
    from sumkit.filtering.job import as_written

    output = settings.pop("output", "-")
    is_one_result = settings.get("shared_budget") or is_single_document(settings["data"])
    stream = None if is_one_result else sys.stdout.buffer
    outcome = function(**settings, output=stream if output == "-" else output, as_json=as_json)
    sys.stdout.buffer.flush()
    logging.getLogger("sumkit").info("%s", _describe(outcome))
    if output == "-" and is_one_result:
        print_text(as_written(outcome, as_json, "\n" if sys.stdout.isatty() else ending))
    elif output != "-" and as_json:
        print_json(outcome.to_dict(), indent=None)


def _describe(outcome: Any) -> str:
    notes = [
        f"The summary {happened}." if outcome.result else f"The summary {happened} for {count:,} of them."
        for reason, happened in _STOPS.items()
        if (count := outcome.stop_reasons[reason])
    ]
    return " ".join([_how_much_was_kept(outcome), *notes])


def _how_much_was_kept(outcome: Any) -> str:
    share = "under 1%" if 0 < outcome.kept_share < 0.01 else f"{int(outcome.kept_share * 100)}%"
    if outcome.result is None:
        counts = {"whole": outcome.whole_rows, "empty": outcome.empty_rows, "skipped": len(outcome.skipped)}
        details = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        rows = f"{outcome.rows:,} document{'s' * (outcome.rows != 1)}"
        return f"Kept {share} of the text of {rows}" + (f" ({details})." if details else ".")
    selection = getattr(outcome.result, "selection", outcome.result)
    spent = f"{selection.tokens:,} of {selection.budget:,} tokens"
    if selection.text == selection.document:
        return f"Kept the whole text, which fits: {spent}."
    kept = sum(sentence.kept for sentence in selection.sentences)
    return f"Kept {kept:,} of {len(selection.sentences):,} sentences, {share} of the text, in {spent}."
