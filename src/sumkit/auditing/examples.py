"""The few rows that an audit shows in full: some with each fault, and the extremes of copying."""

from dataclasses import dataclass

import numpy as np

from sumkit.auditing.survey import Survey
from sumkit.auditing.truncation import TextsByRow
from sumkit.jit import Bools, Ints

_PER_KIND = 4
EXTREMES = {
    "most_copied": "The highest density among rows without a fault.",
    "typical": "Median coverage among rows without a fault.",
    "least_copied": "The lowest coverage among rows without a fault. Check that these pairs belong together.",
}
# Each fault and extreme in plain words.
LABELS = {
    "empty_document": "Empty documents",
    "empty_summary": "Empty summaries",
    "summary_is_document": "Summaries that repeat their document",
    "summary_too_long": "Summaries as long as their document",
    "swapped": "Swapped documents and summaries",
    "duplicate": "Duplicate documents",
    "near_duplicate": "Nearly duplicate documents",
    "canned_summary": "Canned summaries",
    "leak": "Leaks between splits",
    "unsupported_number": "Numbers that the document lacks",
    "unsupported_name": "Names that the document lacks",
    "unsupported_sentence": "Sentences that do not follow",
    "most_copied": "The most copied summaries",
    "typical": "Typical summaries",
    "least_copied": "The least copied summaries",
}


@dataclass(frozen=True)
class AuditExample:
    kind: str
    """A fault, or one of EXTREMES."""
    split: str
    id: str
    document: str
    summary: str
    other: AuditExample | None = None
    """The row that it repeats."""


def pick_rows(survey: Survey, flags: dict[str, Bools], others: dict[str, Ints]) -> list[tuple[str, int, int]]:
    """Each example's kind, its row, and the row that it repeats or -1."""
    chosen = {}
    for name, flagged in flags.items():
        rows = np.flatnonzero(
            flagged & (others[name] < np.arange(len(survey))) if name == "leak" else flagged
        )
        chosen[name] = rows[np.linspace(0, len(rows) - 1, min(len(rows), _PER_KIND), dtype=int)]
    sound = np.flatnonzero(~np.logical_or.reduce(list(flags.values())))
    by_coverage = sound[survey.values["coverage"][sound].argsort(kind="stable")]
    chosen["most_copied"] = sound[(-survey.values["density"][sound]).argsort(kind="stable")[:_PER_KIND]]
    chosen["typical"] = by_coverage[len(sound) // 2 :][:_PER_KIND]
    chosen["least_copied"] = by_coverage[:_PER_KIND]
    return [
        (kind, row, int(others[kind][row]) if kind in others else -1)
        for kind, rows in chosen.items()
        for row in rows.tolist()
    ]


def make_examples(
    survey: Survey, picked: list[tuple[str, int, int]], texts: TextsByRow
) -> list[AuditExample]:
    def example(kind: str, row: int, other: int = -1) -> AuditExample:
        split = survey.sources[survey.splits[row]].name
        return AuditExample(
            kind, split, survey.ids[row].as_py(), *texts[row], example(kind, other) if other >= 0 else None
        )

    return [example(*pick) for pick in picked]
