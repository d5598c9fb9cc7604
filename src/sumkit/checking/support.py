"""From evidence to a support score, for a sentence and for a summary."""

import textwrap
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from sumkit.checking.evidence import Evidence, gather_evidence
from sumkit.checking.premises import hypothesis, narrow_premise, wide_premise
from sumkit.jit import Floats

if TYPE_CHECKING:
    from sumkit.models.entailment import EntailmentModel

THRESHOLD = 0.5
# With a smaller share of its content words in the document, a sentence is unsupported by words alone.
_FEWEST_WORDS_FOUND = 0.2
# Past this probability from its sources alone, a sentence needs no second reading with more context.
_SURE = 0.97
# NLI models doubt any paraphrase of a passage, so their log-odds are shifted and flattened. At these values
# the threshold gave the best balanced accuracy on the validation halves of five labelled sets.
_SHIFT, _TEMPERATURE = 3.5, 2.0
_LEAST = 1e-6
# A longer sentence would crowd its premise out of the model's window, so it is read in pieces.
_LONGEST_WORDS, _PIECE_WORDS = 120, 60


def lexical_support(evidence: Evidence) -> float:
    """The overlap with the document, in the upper half of the scale unless something speaks against it."""
    if evidence.misattributed:
        return 0.0
    overlap = (evidence.words_found + evidence.pairs_found) / 2
    if evidence.missing or not evidence.units or evidence.words_found < _FEWEST_WORDS_FOUND:
        return _refuted(overlap, evidence)
    return THRESHOLD + (1 - THRESHOLD) * overlap


def entailment_supports(model: EntailmentModel, asked: Sequence[Evidence]) -> list[float]:
    pieces = list(map(_pieces, asked))
    chances = _entailment(model, [piece for parts in pieces for piece in parts]).clip(_LEAST, 1 - _LEAST)
    log_odds = (np.log(chances / (1 - chances)) + _SHIFT) / _TEMPERATURE
    each = iter((1 / (1 + np.exp(-log_odds))).tolist())
    supports = [min(islice(each, len(parts))) for parts in pieces]
    return [
        _refuted(support, one) if one.missing else support
        for one, support in zip(asked, supports, strict=True)
    ]


def summary_support(supports: Sequence[float]) -> float:
    """Its weakest sentence's, which agrees with people's labels better than the mean does."""
    return min(supports, default=0.0)


def _refuted(support: float, evidence: Evidence) -> float:
    """Below the threshold, and the lower the more is missing."""
    return THRESHOLD * support / max(1 + len(evidence.missing), 2)


def _entailment(model: EntailmentModel, asked: list[Evidence]) -> Floats:
    """The better of two readings: against the sources, and against them amid their context."""
    narrow, chances = list(map(narrow_premise, asked)), np.zeros(len(asked))
    rows = [row for row, premise in enumerate(narrow) if premise]
    chances[rows] = model.entailment([(narrow[row], hypothesis(asked[row])) for row in rows])
    wide = {row: wide_premise(asked[row]) for row in np.flatnonzero(chances < _SURE).tolist()}
    rows = [row for row, premise in wide.items() if premise != narrow[row]]
    second = model.entailment([(wide[row], hypothesis(asked[row])) for row in rows])
    chances[rows] = np.maximum(chances[rows], second)
    return chances


def _pieces(evidence: Evidence) -> list[Evidence]:
    if len(evidence.ids) <= _LONGEST_WORDS:
        return [evidence]
    texts = textwrap.wrap(
        evidence.text, len(evidence.text) // (len(evidence.ids) // _PIECE_WORDS) + _PIECE_WORDS
    )
    found = gather_evidence([evidence.index] * len(texts), texts, None)
    return [piece for pieces in found for piece in pieces] or [evidence]
