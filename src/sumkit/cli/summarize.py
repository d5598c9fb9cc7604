"""`sumkit summarize`."""

from typing import Any

import sumkit
from sumkit.cli import documents
from sumkit.cli.command import JsonOptions, Settings, command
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
    documents.run(sumkit.summarize_dataset, settings, printing.as_json, ending="\n", describe=_describe)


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
    return "\n".join(lines)
