"""Sentences that cannot be read without the one before: "This shows...", "He denied it", "However..."."""

import re
from functools import cache

import numpy as np

from sumkit.jit import Bools, Ints
from sumkit.text import Spans, Texts, Words, split_words

_OPENERS = """this that these those such it its they their he his she her both however but yet therefore thus
    hence consequently instead otherwise nevertheless nonetheless
    dies diese dieser dieses er dabei daher deshalb damit dadurch doch aber
    cela ceci cette ces celui celle elle elles ils cependant mais toutefois
    esto eso ella ellos pero ciò tuttavia isso это этот эта эти он она они однако поэтому но 这 他 她"""
_PHRASES = """as a result|in contrast|on the other hand|the latter|the former|for example|for instance
    |sin embargo|これ|それ|その|しかし|但是|因此"""
# These only look like references: they point at the document itself, or at nothing.
_SELF_CONTAINED = re.compile(
    r"""(?: this\s+(?:\w+\s+)?(?:paper|article|study|work|report|document|chapter|section|guide|review|thesis
            |book|page|project|library|package|tool|agreement|meeting|message|morning|week|month|year|happened)
        | it(?:\s+(?:is|was|has\s+been|may\s+be|can\s+be)|\s?['’]s)
          \s+(?:\w+\s+){1,3}(?:that|to|whether) )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_MIX = np.uint64(0x9E3779B97F4A7C15)


def refer_back(texts: Texts, words: Words, units: Spans) -> Bools:
    """Whether each unit opens with a word or phrase that points back. `words` are not stemmed."""
    if not len(words):
        return np.zeros(len(units), np.bool_)
    offsets, known = words.grouped_by(units), _known_openings()
    openings = _openings(words, offsets)
    found = (known.take(known.searchsorted(openings), mode="clip") == openings).any(axis=0)
    candidates = found.nonzero()[0]
    starts = words.starts[offsets[candidates]].tolist()
    found[candidates] = [not _SELF_CONTAINED.match(texts.joined, start) for start in starts]
    return found


def _openings(words: Words, offsets: Ints) -> Ints:
    """Hashes of the first one to four words of each stretch (4 × stretches), or 0 where it has fewer."""
    places = offsets[:-1] + np.arange(4)[:, None]
    hashes = words.vocabulary.hashes[words.ids.take(places, mode="clip")]
    for length in range(1, 4):
        hashes[length] += hashes[length - 1] * _MIX
    return hashes * (places < offsets[1:])


@cache
def _known_openings() -> Ints:
    words = split_words(Texts(_OPENERS.split() + _PHRASES.split("|")))
    lengths = np.diff(words.offsets)
    return np.sort(_openings(words, words.offsets)[lengths - 1, np.arange(len(lengths))])
