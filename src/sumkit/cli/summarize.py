"""`sumkit summarize`."""

import os
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from sumkit.cli import documents
from sumkit.cli.command import UNREADABLE_STATUS, JsonOptions, Settings, command, print_json, print_text
from sumkit.summarizing.options import SummarizeDatasetOptions

_STOPS = {
    "length": "The summary was cut at a length limit.",
    "short": "The summary is the short text itself.",
}
_REPAIRS = {
    "replaced": "replaced by their source",
    "retried": "asked for again",
    "removed": "left out",
    "unsupported": "kept as written",
}


@command("summarize", SummarizeDatasetOptions)
def summarize_command(settings: Settings, printing: JsonOptions) -> None:
    """Summarize a whole document at the length asked, with each sentence's source."""
    from sumkit.summarizing.dataset import summarizing

    outcomes = []
    with ExitStack() as stack:  # Paid answers are kept until the summary is printed.

        def summarize(**keywords: Any) -> Any:
            outcomes.append(stack.enter_context(summarizing(SummarizeDatasetOptions(**keywords))))
            return outcomes[0]

        if settings.get("dry_run"):
            _print_estimate(summarize(**settings | {"output": os.devnull}), printing.as_json)
        else:
            documents.run(summarize, settings, printing.as_json, ending="\n", describe=_describe)
    if outcomes[0].failed:
        sys.exit(UNREADABLE_STATUS)


def _print_estimate(outcome: Any, as_json: bool) -> None:
    if as_json:
        print_json(outcome.to_dict(), indent=None)
    else:
        print_text(f"{_cost(outcome.usage, 'Would send about')} Nothing was sent.\n")


def _cost(usage: Mapping[str, int], verb: str) -> str:
    requests, sent, saved = usage["requests"], usage["tokens_sent"], usage["tokens_saved"]
    line = f"{verb} {sent:,} tokens in {requests:,} request{'s' * (requests != 1)}"
    line += f" and received {usage['tokens_received']:,}." if usage["tokens_received"] else "."
    line += f" Filtering saves about {saved:,}." if saved else ""
    return line + (f" Answers kept from an earlier run: {usage['reused']:,}." if usage["reused"] else "")


def _describe(outcome: Any) -> str:
    summary, methods, share = outcome.result, outcome.counted("method"), documents.share_of(outcome)
    if summary is None:
        by_method = ", ".join(f"{count:,} {method}" for method, count in methods.items())
        lines = [f"Summarized {documents.rows_of(outcome)}: {by_method or 'none'}."]
    else:
        lines = [f"Wrote {summary.words:,} words ({summary.method}), from {share} of the text."]
    notes = {_STOPS[reason]: count for reason, count in outcome.stop_reasons.items() if reason in _STOPS}
    for note, count in (notes | outcome.counted("note")).items():
        lines.append(note if summary else f"For {count:,} of them: {note}")
    repairs = outcome.counted("sentences")
    if said := [f"{repairs[name]:,} {happened}" for name, happened in _REPAIRS.items() if repairs[name]]:
        lines.append(f"Sentences that failed the check: {', '.join(said)}.")
    for sentence in summary.sentences if summary else ():
        lines += [f"Unsupported ({sentence.reason}): {sentence.text}"] * (not sentence.supported)
    if outcome.usage:
        lines.append(_cost(outcome.usage, "Sent"))
    if outcome.failed:
        lines.append(f"Documents that failed, and have no summary: {len(outcome.failed):,}.")
    return "\n".join(lines)
