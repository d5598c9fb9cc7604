"""What a reader wants of a sentence, and overlap with a summary cannot teach: that it is whole and tells."""

import numpy as np

from sumkit.filtering.coverage import columns as at
from sumkit.filtering.coverage import phrases
from sumkit.filtering.coverage.matter import PROSE, Form, find_matter, read_form
from sumkit.filtering.coverage.terms import Terms
from sumkit.filtering.document import GOVERNOR, SAME_LINE, Document
from sumkit.jit import Floats, Ints, kernel
from sumkit.text.characters import CLOSER, LOWER

# Factors on a unit's gain. None is 0, since a document may hold nothing better.
_MATTER, _SMALL_TALK, _SIGNPOST, _QUESTION = 0.03, 0.05, 0.4, 0.25
_UNFINISHED, _LOWER_START, _QUOTED = 0.35, 0.5, 0.4
_DECISION, _FINDING, _KEY_SECTION, _SIDE_SECTION = 3.5, 1.8, 1.8, 0.5
_RULING = 12.0  # "I would dismiss the appeal." has none of its judgment's terms, and is its whole point.
_FULL_SENTENCE, _FULL_UTTERANCE = 12, 20  # words; fewer seldom stand alone, in writing and in speech
# In speech, this share of the words are such as "um". In German or Portuguese prose, fewer only look so.
_SPEECH = 0.02
_FILLER_DECAY = 3.0  # the gain falls by e to this power times a sentence's share of them
_MOST_SYMBOLS = 0.5  # for each word; more mark a formula


def rate_statements(
    document: Document, terms: Terms, sentences: Floats, matter_power: float, statement_power: float
) -> Floats:
    """A factor on each unit's gain: lowest for front and back matter, highest for a stated decision."""
    form = read_form(document, terms.has_digit)
    is_speech = bool(document.speakers) or form.counts[:, phrases.FILLER].sum() > _SPEECH * form.lengths.sum()
    openings = document.texts.kinds[document.units.starts]
    purposes, factors = _rate(form, sentences, openings, bool(is_speech))
    _rate_places(factors, form.counts, sentences, document.requires, document.breaks, openings)
    return np.where(find_matter(document, form), _MATTER, purposes) ** matter_power * factors**statement_power


@kernel
def _rate(form: Form, sentences: Floats, openings: Ints, is_speech: bool) -> tuple[Floats, Floats]:
    """Factors for what each unit does in the document, and for how it is put."""
    purposes, factors = np.ones(len(openings)), np.empty(len(openings))
    for unit, count in enumerate(form.counts):
        length, fillers = form.lengths[unit], count[phrases.FILLER] * is_speech
        fullness = min(max(length - fillers, 1) / (_FULL_UTTERANCE if is_speech else _FULL_SENTENCE), 1)
        factor = min(form.lower_case[unit] / PROSE, 1) ** 2 * np.exp(-_FILLER_DECAY * fillers / (length + 1))
        factor /= 1 + 4 * max(sentences[unit, at.SYMBOLS] - _MOST_SYMBOLS, 0)
        factor *= 1 if form.is_finished[unit] else _UNFINISHED
        factor *= _LOWER_START if openings[unit] == LOWER else 1
        if sentences[unit, at.ENDING] == at.QUESTION_MARK:
            factor *= _QUESTION
        elif count[phrases.SIGNPOST]:
            factor *= _SIGNPOST
        elif count[phrases.RULING] or count[phrases.DECISION]:
            purposes[unit] = _RULING if count[phrases.RULING] else _DECISION
            fullness = 1.0  # "The motion carried." is whole.
        elif count[phrases.FINDING]:
            factor *= _FINDING
        if count[phrases.SMALL_TALK] and is_speech and purposes[unit] == 1:
            purposes[unit] = _SMALL_TALK
        factors[unit] = factor * fullness**2
    return purposes, factors


@kernel
def _rate_places(
    factors: Floats, counts: Ints, sentences: Floats, requires: Ints, breaks: Ints, openings: Ints
) -> None:
    """Weigh a unit by the nearest telling heading above it. What a story's people say gives way to events."""
    sections, is_open = np.ones(len(factors)), False
    for unit in range(len(factors)):
        if counts[unit, phrases.KEY_HEADING] or counts[unit, phrases.SIDE_HEADING]:
            sections[unit] = _KEY_SECTION if counts[unit, phrases.KEY_HEADING] else _SIDE_SECTION
        elif requires[unit, GOVERNOR] >= 0:
            sections[unit] = sections[requires[unit, GOVERNOR]]
        is_open &= breaks[unit] == SAME_LINE
        quotes = int(sentences[unit, at.QUOTES])
        is_quoted = is_open or quotes % 2 == 1 or (quotes > 0 and openings[unit] == CLOSER)
        factors[unit] *= sections[unit] * (_QUOTED if is_quoted else 1)
        is_open ^= quotes % 2 == 1
