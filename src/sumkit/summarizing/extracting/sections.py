"""What an author's headings tell about the sentences under them."""

import numpy as np

from sumkit.filtering.document import Document
from sumkit.jit import Bools, Floats, Ints

# A section's first sentence usually states its point, all the more if it takes up the heading's words.
_OPENS_SECTION, _ECHOES_HEADING = 1.8, 1.6
# A word that has at most this many letters, such as "the", is no echo.
_SHORT_WORD = 3
# Each sentence that a section already has in the summary lowers its next one by this factor.
_CROWDING = 0.82
_FEWEST_SECTIONS = 4


def section_factors(document: Document, is_heading: Bools, is_prose: Bools) -> Floats:
    factors = np.ones(len(document))
    words, offsets = document.words, document.word_offsets

    def content_words(unit: int) -> set[int]:
        part = slice(offsets[unit], offsets[unit + 1])
        return set(words.ids[part][words.ends[part] - words.starts[part] > _SHORT_WORD].tolist())

    for heading in np.flatnonzero(is_heading[:-1] & is_prose[1:]).tolist():
        named = content_words(heading)
        echo = len(named & content_words(heading + 1)) / max(len(named), 1)
        factors[heading + 1] = _OPENS_SECTION * _ECHOES_HEADING**echo
    return factors


def spread_over_sections(order: Ints, scores: Floats, is_heading: Bools) -> Ints:
    """The ranking with later picks of a section held back, so that the summary covers the whole document."""
    if is_heading.sum() < _FEWEST_SECTIONS:
        return order
    sections = is_heading.cumsum()[order]
    by_section = np.argsort(sections, kind="stable")
    earlier = np.empty(len(order))
    earlier[by_section] = np.arange(len(order)) - sections[by_section].searchsorted(sections[by_section])
    # A ranking is not strictly by score, so each unit gets the worth of its place.
    worth = np.sort(scores[order])[::-1]
    return order[np.argsort(-worth * _CROWDING ** np.minimum(earlier, _FEWEST_SECTIONS), kind="stable")]
