"""A document's terms, which are its distinct stemmed words and bigrams, and its repeated sentences."""

from typing import NamedTuple

import numpy as np

from sumkit.filtering.coverage.repeats import find_repeats
from sumkit.filtering.document import Document
from sumkit.filtering.outline import MUTE
from sumkit.jit import Bools, Floats, Ints, kernel
from sumkit.text import Texts, split_words
from sumkit.text.characters import DIGIT, kinds_of
from sumkit.text.hashing import hash_pair, intern


class Terms(NamedTuple):
    """Terms below `word_count` are words. Unit u holds `members[offsets[u]:offsets[u + 1]]`."""

    hashes: Ints
    word_count: int
    pairs: Ints  # terms × 2: a bigram's two words, or a word twice
    has_digit: Bools
    members: Ints
    offsets: Ints
    twins: Ints  # for each unit, an id that it shares with its repeats: the same words under the same label
    templates: Ints  # an id for its words wherever they stand, less those with digits, as in a log's lines
    repeats: Floats  # how often its template recurs under the same speaker and headings, at least 1
    echoes: Ints  # an id for words that other speakers or sections have too, once each; otherwise -1

    @property
    def owners(self) -> Ints:
        """The unit of each entry of `members`."""
        return np.repeat(np.arange(len(self.twins)), np.diff(self.offsets))


def find_terms(document: Document) -> Terms:
    words, known = document.words, document.words.vocabulary
    has_digit = _has_digit(kinds_of(known.chars), known.starts, known.ends)
    mute = document.roles & MUTE != 0
    *index, wordings, templates = _index(words.ids, known.hashes, has_digit, document.word_offsets, mute)
    twins, repeats, echoes = find_repeats(document, wordings, templates)
    return Terms._make([*index, twins, templates, repeats, echoes])


def terms_shared_with(terms: Terms, text: str) -> Bools:
    """Which of the terms another text holds too, such as a summary or a query."""
    words = split_words(Texts([text])).stemmed()
    return np.isin(terms.hashes, _words_and_bigrams(words.vocabulary.hashes[words.ids]))


@kernel
def _has_digit(kinds: Ints, starts: Ints, ends: Ints) -> Bools:
    found = np.zeros(len(starts), np.bool_)
    for word in range(len(starts)):
        for kind in kinds[starts[word] : ends[word]]:
            found[word] |= kind == DIGIT
    return found


@kernel
def _words_and_bigrams(hashes: Ints) -> Ints:
    both = np.empty(max(2 * len(hashes) - 1, 0), np.uint64)
    for i in range(len(hashes)):
        both[2 * i] = hashes[i]
        if i:
            both[2 * i - 1] = hash_pair(hashes[i - 1], hashes[i])
    return both


@kernel
def _index(
    ids: Ints, word_hashes: Ints, word_digits: Bools, bounds: Ints, mute: Bools
) -> tuple[Ints, int, Ints, Bools, Ints, Ints, Ints, Ints]:
    unit_count, word_count = len(mute), len(word_hashes)
    bigram_hashes, places = np.empty(len(ids), np.uint64), np.empty(len(ids), np.int64)
    exact, loose = np.zeros(unit_count, np.uint64), np.zeros(unit_count, np.uint64)
    count = 0
    for unit in range(unit_count):
        for i in range(bounds[unit], bounds[unit + 1]):
            exact[unit] = hash_pair(exact[unit], word_hashes[ids[i]])
            if not word_digits[ids[i]]:
                loose[unit] = hash_pair(loose[unit], word_hashes[ids[i]])
            if i > bounds[unit] and not mute[unit]:
                bigram_hashes[count], places[count] = (
                    hash_pair(word_hashes[ids[i - 1]], word_hashes[ids[i]]),
                    i,
                )
                count += 1
    bigrams, firsts = intern(bigram_hashes[:count])

    size = word_count + len(firsts)
    hashes, pairs, has_digit = (
        np.empty(size, np.uint64),
        np.empty((size, 2), np.int32),
        np.empty(size, np.bool_),
    )
    for term in range(size):
        if term < word_count:
            hashes[term], left, right = word_hashes[term], np.int32(term), np.int32(term)
        else:
            first = firsts[term - word_count]
            hashes[term], left, right = bigram_hashes[first], ids[places[first] - 1], ids[places[first]]
        pairs[term, 0], pairs[term, 1] = left, right
        has_digit[term] = word_digits[left] or word_digits[right]

    members, offsets = np.empty(2 * len(ids), np.int32), np.zeros(unit_count + 1, np.int64)
    last_unit = np.zeros(size, np.int64)
    filled = count = 0
    for unit in range(unit_count):
        for i in range(bounds[unit], bounds[unit if mute[unit] else unit + 1]):
            for is_bigram in range(1 + (i > bounds[unit])):
                term = word_count + bigrams[count] if is_bigram else int(ids[i])
                count += is_bigram
                members[filled] = term
                filled += last_unit[term] <= unit
                last_unit[term] = unit + 1
        offsets[unit + 1] = filled
    return hashes, word_count, pairs, has_digit, members[:filled], offsets, intern(exact)[0], intern(loose)[0]
