"""Sentences that cannot be read without the one before: "This shows...", "He denied it", "However..."."""

import re
from functools import cache

import numpy as np

from sumkit.jit import Bools, Ints, kernel
from sumkit.text import Texts, Words, split_words
from sumkit.text.hashing import hash_pair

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
_ANSWERS = "yes no ja nein oui non sí да нет"
_LONGEST_PHRASE = 4


def refer_back(texts: Texts, words: Words, offsets: Ints, units: Ints) -> Bools:
    """Whether each of `units` opens with a word or phrase that points back. `words` are not stemmed."""
    found = _opens_with(words.ids, words.vocabulary.hashes, offsets, units, _hashed(_OPENERS, _PHRASES))
    candidates = found.nonzero()[0]
    starts = words.starts[offsets[units[candidates]]].tolist()
    found[candidates] = [not is_self_contained(texts.joined, start) for start in starts]
    return found


def is_self_contained(text: str, start: int = 0) -> bool:
    return bool(_SELF_CONTAINED.match(text, start))


def open_with_yes_or_no(words: Words, offsets: Ints, units: Ints) -> Bools:
    return _opens_with(words.ids, words.vocabulary.hashes, offsets, units, _hashed(_ANSWERS))


@kernel
def _opens_with(ids: Ints, hashes: Ints, offsets: Ints, units: Ints, known: Ints) -> Bools:
    found = np.zeros(len(units), np.bool_)
    for place, unit in enumerate(units):
        opening, matches = np.uint64(0), 0
        for word in ids[offsets[unit] : offsets[unit + 1]][:_LONGEST_PHRASE]:
            opening = hash_pair(opening, hashes[word])
            for phrase in range(len(known)):
                matches += known[phrase] == opening
        found[place] = matches > 0
    return found


@cache
def _hashed(openers: str, phrases: str = "") -> Ints:
    words = split_words(Texts(openers.split() + (phrases.split("|") if phrases else [])))
    parts = np.split(words.vocabulary.hashes[words.ids], words.offsets[1:-1])
    return np.array([_hash_phrase(part) for part in parts], np.uint64)


@kernel
def _hash_phrase(hashes: Ints) -> np.uint64:
    phrase = np.uint64(0)
    for word in hashes:
        phrase = hash_pair(phrase, word)
    return phrase
