"""Every per-row measure of an audit. `clean` takes a threshold on any of them, and `split` sorts by any."""

from typing import NamedTuple

from sumkit.errors import InputError


class Measure(NamedTuple):
    label: str
    meaning: str
    share: bool = True
    decimals: int = 1


BASELINE_KINDS = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeLsum": "ROUGE-Lsum"}

LENGTHS = {
    "document_words": Measure("Document words", "The document's length.", False, 0),
    "summary_words": Measure("Summary words", "The summary's length.", False, 0),
}
COPYING = {
    "compression": Measure("Compression", "The document's tokens for each token of the summary.", False),
    "coverage": Measure("Coverage", "The share of the summary that lies in fragments of the document."),
    "density": Measure(
        "Density", "The length of the fragment that the average summary token lies in.", False
    ),
    "long_fragments": Measure("Long fragments", "The share of the summary in fragments of 8 tokens or more."),
    "novel_1grams": Measure(
        "Novel tokens", "The share of the summary's distinct tokens that the document lacks."
    ),
    "novel_2grams": Measure("Novel pairs", "The same for pairs of tokens."),
    "novel_3grams": Measure("Novel triples", "The same for triples."),
    "repeated_2grams": Measure(
        "Repeated pairs", "The share of the summary's token pairs that it has used before."
    ),
    "repeated_3grams": Measure("Repeated triples", "The same for triples."),
}
ORDER = {
    "continuity": Measure(
        "Continuity", "The share of summary sentences that copy a run of document sentences."
    ),
    "position": Measure(
        "Position", "Where the word pairs shared with the summary lie: 0 is the document's start."
    ),
}
BASELINES = {
    f"{system}_{kind}": Measure(f"{name} {label}", f"The F1 of {meaning}.")
    for system, name, meaning in (
        ("lead", "Lead-3", "the document's first three sentences"),
        ("oracle", "Oracle", "the sentences chosen greedily with the summary in view"),
    )
    for kind, label in BASELINE_KINDS.items()
}
WINDOW = {
    "over_window": Measure("Over the window", "Whether the document has more tokens than the model reads."),
    "truncation_loss": Measure(
        "Truncation loss",
        "The share of the word pairs shared with the summary that lie only past the window.",
    ),
}
MEASURES = LENGTHS | COPYING | ORDER | BASELINES | WINDOW


def check_measure(name: str) -> str:
    if name not in MEASURES:
        raise InputError(f"{name!r} is not a measure. Choose from: {', '.join(MEASURES)}.")
    return name
