"""`sumkit filter`."""

from typing import Any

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
    documents.run(sumkit.filter_dataset, settings, given.as_json, ending="", describe=_describe)


def _describe(outcome: Any) -> str:
    share, selection = documents.share_of(outcome), outcome.result
    if selection is None:
        whole = f" {outcome.whole_rows:,} fitted whole." * bool(outcome.whole_rows)
        no_room = outcome.counts["rows_without_room"]
        empty = f" Of {no_room:,}, nothing fits with its context: raise `budget`." * bool(no_room)
        if unrelated := outcome.counts["unrelated_rows"]:
            empty += f" In {unrelated:,}, nothing seems to bear on the query."
        return f"Kept {share} of the text of {documents.rows_of(outcome)}.{whole}{empty}"
    if not selection.text and selection.notes:
        return " ".join(selection.notes)
    spent = f"{selection.tokens:,} of {selection.budget:,} tokens"
    kept, total = selection.sentence_counts
    done = f"Kept {kept:,} of {total:,} sentences, {share} of the text, in {spent}."
    if selection.text == selection.document:
        done = f"Kept the whole text, which fits: {spent}."
    return " ".join([done, *selection.notes])
