"""How long a summary should be."""

import math
import sys
from typing import NamedTuple

from sumkit.summarizing.options import SummarizerOptions

# The usual length is this many words for the square root of the document's: 80 for 1,000, 250 for 10,000.
_SCALE, _SHORTEST, _LONGEST = 2.5, 40, 600
# Sentences are whole, so a summary ends within this share of its length.
_TOLERANCE = 0.12


class Length(NamedTuple):
    """In words: the aim, and the range in which it counts as met."""

    aim: int
    least: int
    most: int
    limit: int = sys.maxsize  # what may never be passed


def length_for(document_words: int, options: SummarizerOptions) -> Length:
    floor, ceiling = options.min_words or 0, options.max_words or sys.maxsize
    usual = min(max(round(_SCALE * math.sqrt(document_words)), _SHORTEST), _LONGEST)
    # Beside a bound, the aim leaves room for a sentence on the side that is allowed.
    aim = options.length or options.max_words or max(usual, round(floor * (1 + _TOLERANCE)))
    length = about(aim)
    return Length(aim, max(length.least, floor), min(length.most, ceiling), ceiling)


def about(words: int) -> Length:
    return Length(words, math.ceil(words * (1 - _TOLERANCE)), math.floor(words * (1 + _TOLERANCE)))
