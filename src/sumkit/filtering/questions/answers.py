"""How likely each unit is to answer a query: a weighted sum of its signals."""

import numpy as np

from sumkit.filtering.coverage.relevance import Relevance
from sumkit.filtering.coverage.statistics import TermStatistics
from sumkit.filtering.coverage.terms import Terms
from sumkit.filtering.document import Document
from sumkit.filtering.questions.matching import match
from sumkit.filtering.questions.signals import Signals, find_signals

# Each signal's weight in a short text, a long one and a long transcript, from benchmarks/question_weights.py.
WEIGHTS = {
    "sentence": (1.1, 2.5, 1.1),  # raised by hand for a long text, so that no one section takes it all
    "paragraph": (1.2, 0.8, 0.5),
    "heading": (0.9, 1.6, 1.7),
    "nearby": (2.7, 3.2, 5.4),
    "meaning": (0.3, 0.6, 1.1),
    "paragraph_meaning": (1.4, 0.6, 1.4),
    "subject": (1.3, 1.4, 0.9),
    "section": (6.0, 6.0, 6.0),  # set by hand, since few of those questions name a heading
    "opening": (0.9, 0.1, -0.1),
    "link": (2.0, 0.8, 0.7),
    "linked_subject": (1.2, 0.6, 0.3),
    "rest": (1.4, -0.2, -0.1),
    "linked_rest": (2.0, 0.9, 0.7),
    "number": (2.1, 1.4, 1.0),
    "name": (1.3, 1.1, 0.8),
}
_SHORT_AND_LONG = np.log([1500, 4000])  # words
_SPEECH_SHARE = 0.1  # of a transcript's units, more are speakers' labels
# The power of a unit's odds in its gain. If nothing bears on the query, they only nudge a general choice.
_SHARPNESS, _NUDGE = 1.5, 0.6
# The weights were fitted on English. In other languages, a sentence's own match counts this much more.
_FOREIGN_MATCH = 8.0
# A text bears on a query if the share of it in one paragraph and the best cosine add up to this.
_LEAST_EVIDENCE = 0.75
# A unit bears on it if it is no less than e to this power as likely as the best.
_LARGEST_SHORTFALL = 4.0


def kinds_of_text(document: Document) -> tuple[float, float, float]:
    """How far it is each of the three kinds in `WEIGHTS`. They add up to 1."""
    long = float(np.interp(np.log(len(document.words) + 1), _SHORT_AND_LONG, (0, 1)))
    is_speech = len(document.speakers) > _SPEECH_SHARE * len(document)
    return 1 - long, long * (not is_speech), long * is_speech


def relevance_by_meaning(
    document: Document, terms: Terms, statistics: TermStatistics, query: str
) -> Relevance:
    matches = match(document, terms, statistics, query)
    if not matches.held.any():
        return Relevance.none(len(document))
    signals, share = find_signals(document, terms, matches, query)
    weights = np.array([WEIGHTS[name] for name in Signals._fields]) @ kinds_of_text(document)
    scores = weights @ np.array(signals)
    if not matches.is_english:
        scores += _FOREIGN_MATCH * signals.sentence
    best = int(np.where(signals.sentence > 0, scores, -np.inf).argmax())
    is_answered = share + (matches.cosines.max() or share) >= _LEAST_EVIDENCE
    bearing = is_answered & (scores >= scores[best] - _LARGEST_SHORTFALL)
    return Relevance(
        np.exp((_SHARPNESS if is_answered else _NUDGE) * scores), signals.sentence, best, bearing
    )
