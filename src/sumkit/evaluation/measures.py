"""The measures that an evaluation prints and tests. The others are in its JSON and its rows."""

from typing import NamedTuple


class Measure(NamedTuple):
    column: str
    label: str
    meaning: str
    share: bool = True
    decimals: int = 2


QUALITY = (
    Measure("rouge1", "ROUGE-1", "F1 of the words shared with the reference."),
    Measure("rouge2", "ROUGE-2", "F1 of the word pairs shared with the reference."),
    Measure("rougeL", "ROUGE-L", "F1 of the longest common subsequence of the two whole texts."),
    Measure("rougeLsum", "ROUGE-Lsum", "The same, sentence by sentence. Many papers call this ROUGE-L."),
    Measure("bertscore", "BERTScore", "F1 of tokens matched by a language model's vectors."),
)
LENGTH = Measure("words", "Words", "The summary's length, which by itself moves ROUGE.", False, 1)
COPYING = (
    Measure("coverage", "Coverage", "The share of tokens that lie in fragments of the document.", True, 1),
    Measure(
        "density", "Density", "The length of the copied fragment that the average token lies in.", False, 1
    ),
    Measure("compression", "Compression", "The document's length divided by the summary's.", False, 1),
    Measure("long_fragments", "Long frag.", "The share of tokens in fragments of 8 or more.", True, 1),
    Measure("novel_2grams", "Novel pairs", "The share of token pairs that the document lacks.", True, 1),
    Measure("repeated_3grams", "Repeats", "The share of token triples seen earlier in the summary.", True, 1),
    Measure(
        "continuity",
        "Continuity",
        "The share of sentences that copy a run of the document's sentences.",
        True,
        1,
    ),
    Measure(
        "salience",
        "Salience",
        "ROUGE-2 of such runs against the reference, per word; 0 if there is none.",
        False,
        3,
    ),
    Measure(
        "span_salience", "Span sal.", "Salience, over only the summaries that have such a run.", False, 3
    ),
)
# Each is one table, and one family of tests for Holm's correction.
FAMILIES = {"Quality": (*QUALITY, LENGTH), "Copying": COPYING}
MEASURES = (*QUALITY, LENGTH, *COPYING)


def named(columns: str) -> list[Measure]:
    return [measure for measure in MEASURES if measure.column in columns.split()]
