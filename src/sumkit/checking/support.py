"""From evidence to a support score, for a sentence and for a summary."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sumkit.checking.evidence import Evidence
from sumkit.checking.premises import hypothesis, narrow_premise

if TYPE_CHECKING:
    from sumkit.models.entailment import EntailmentModel

THRESHOLD = 0.5
# With a smaller share of its content words in the document, a sentence is unsupported by words alone.
_FEWEST_WORDS_FOUND = 0.2


def lexical_support(evidence: Evidence) -> float:
    """The overlap with the document, in the upper half of the scale unless something speaks against it."""
    if evidence.misattributed:
        return 0.0
    overlap = (evidence.words_found + evidence.pairs_found) / 2
    if evidence.missing or not evidence.units or evidence.words_found < _FEWEST_WORDS_FOUND:
        return THRESHOLD * overlap / (1 + len(evidence.missing))
    return THRESHOLD + (1 - THRESHOLD) * overlap


def entailment_supports(model: "EntailmentModel", asked: Sequence[Evidence]) -> list[float]:
    return model.entailment([(narrow_premise(one), hypothesis(one)) for one in asked]).tolist()


def summary_support(supports: Sequence[float]) -> float:
    return (min(supports) + sum(supports) / len(supports)) / 2 if supports else 0.0
