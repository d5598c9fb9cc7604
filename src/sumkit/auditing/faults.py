"""What can be wrong with a row, and which rows it is wrong with."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from sumkit.auditing.duplicates import first_rows
from sumkit.auditing.survey import MEASURED_FAULTS, Survey
from sumkit.jit import Bools, Ints

CANNED_DOCUMENTS = 3
FAULTS = {
    "empty_document": "The document has no words.",
    "empty_summary": "The summary has no words.",
    "summary_is_document": "The summary is the document itself.",
    "summary_too_long": "The summary has at least as many words as the document.",
    "swapped": "The document reads like a summary of the summary.",
    "duplicate": "An earlier row of the split has the same document.",
    "near_duplicate": "An earlier row of the split has nearly the same document.",
    "canned_summary": f"The same summary stands for {CANNED_DOCUMENTS} or more different documents.",
    "leak": "Another split has the same document, or nearly.",
    "unsupported_number": "The summary has a number that the document lacks.",
    "unsupported_name": "The summary has a name, month, day or address that the document lacks.",
    "unsupported_sentence": "A sentence of the summary does not follow from the document.",
}
# Summaries also round, add up and use common knowledge, so these are reasons to look, not to drop.
MISSING_FACTS = ("unsupported_number", "unsupported_name")
DROPPED_BY_DEFAULT = tuple(name for name in FAULTS if name not in MISSING_FACTS)


def row_faults(survey: Survey) -> dict[str, Bools]:
    """The faults that a row has whichever other rows are kept."""
    values = survey.values
    document, summary = values["document_words"], values["summary_words"]
    same = (values["document_hash"] == values["summary_hash"]) & (summary > 0)
    faults = {
        "empty_document": document == 0,
        "empty_summary": summary == 0,
        "summary_is_document": same,
        "summary_too_long": (summary >= document) & (document > 0) & ~same,
        "canned_summary": _canned(survey) & (summary > 0),
    }
    faults |= {name: values[column] > 0 for name, column in MEASURED_FAULTS.items() if column in values}
    return faults | ({"swapped": values["swapped"]} if "swapped" in values else {})


def _canned(survey: Survey) -> Bools:
    summaries = first_rows(survey.values["summary_hash"])
    distinct = first_rows(summaries * len(survey) + survey.clusters) == np.arange(len(survey))
    documents = np.bincount(
        summaries[distinct & (survey.values["document_words"] > 0)], minlength=len(survey)
    )
    return documents[summaries] >= CANNED_DOCUMENTS


def earlier_copies(survey: Survey, among: Bools | None = None) -> Ints:
    """For each row, an earlier row of its split with the same document, or -1. Only `among` rows count."""
    documents = first_rows(survey.values["document_hash"])
    firsts = first_rows(documents * len(survey.sources) + survey.splits, among)
    return np.where((firsts < np.arange(len(survey))) & (survey.values["document_words"] > 0), firsts, -1)


def earlier_near_copies(survey: Survey, among: Bools | None = None) -> Ints:
    """The same, for a document that is equal or nearly equal."""
    counted = np.ones(len(survey), np.bool_) if among is None else among
    return reduce(np.maximum, (survey.near_duplicates.earlier(rows, counted) for rows in _each_split(survey)))


def copies_elsewhere(survey: Survey) -> Ints:
    """For each row, a row of another split with the same document or nearly, or -1."""
    return reduce(np.maximum, (survey.near_duplicates.among(rows, ~rows) for rows in _each_split(survey)))


def _each_split(survey: Survey) -> Iterator[Bools]:
    return (survey.splits == split for split in range(len(survey.sources)))


def find_faults(survey: Survey) -> tuple[dict[str, Bools], dict[str, Ints]]:
    """A flag for each row and fault; and for the faults that take two rows, the other row."""
    exact = earlier_copies(survey)
    near = np.where(exact < 0, earlier_near_copies(survey), -1)
    others = {"duplicate": exact, "near_duplicate": near, "leak": copies_elsewhere(survey)}
    flags = row_faults(survey) | {name: rows >= 0 for name, rows in others.items()}
    return {name: flags[name] for name in FAULTS if name in flags}, others
