"""Which of a query's words and word pairs each unit of a document holds, as they are or by a relative."""

from typing import NamedTuple

import numpy as np

from sumkit.filtering.coverage.statistics import COMMONNESS, TermStatistics
from sumkit.filtering.coverage.terms import Terms
from sumkit.filtering.document import Document
from sumkit.filtering.questions.vectors import word_vectors
from sumkit.jit import Floats, Ints, kernel
from sumkit.text import Texts, split_words
from sumkit.text.characters import UNSPACED, kinds_of
from sumkit.text.hashing import hash_pair

_MOST_WORDS, _MOST_PAIRS = 40, 24
_MOST_WORDS_PAIRED = 100
# Beside a word's. In a script without spaces, each character is a term, and a pair is nearer to a word.
_PAIR_WEIGHT, _CHARACTER_PAIR_WEIGHT = 0.3, 1.0
# Words that shape a question, and say nothing of its subject.
_ASKING = split_words(
    Texts(["what which who whom whose when where why how do does did many much tell explain describe please"])
).stemmed()
# A cosine at the first of these counts for nothing, and at the second as much as any relative can.
_UNRELATED, _SYNONYM, _BEST_RELATIVE = 0.22, 0.65, 0.8
# A text is English if the table has this share of its distinct words.
_ENGLISH_SHARE = 0.5
# In other languages, words are forms of one another if they differ only in a short ending.
_SHORTEST_ROOT, _ROOT_SHARE = 4, 0.7


class Matches(NamedTuple):
    """The query's terms are its distinct words, then the word pairs that the document has too."""

    held: Floats  # units × terms: 1 for the term itself, less for a relative
    weights: Floats  # for each term: higher for one that is rare, in general and in this document
    rarities: Floats  # for each of the query's words: how rare it is in general
    asked: Floats  # for each of the document's words: its best match with one of the query's
    word_weights: Floats  # for each of the document's words, like `weights`
    cosines: Floats  # for each unit: of its mean word vector with the query's
    is_english: bool

    def share_in(self, held: Floats) -> Floats:
        """For rows like those of `held`, the share of the query's words that each has."""
        return held[:, : len(self.rarities)] @ self.rarities / self.rarities.sum()


def match(document: Document, terms: Terms, statistics: TermStatistics, query: str) -> Matches:
    asked = split_words(Texts([query])).stemmed()
    known, words = document.words.vocabulary, asked.vocabulary
    rarities = _rarity(statistics.look_up(words.hashes)[:, COMMONNESS])
    rarities *= ~(words.hashes[:, None] == _ASKING.vocabulary.hashes).any(axis=1)
    chosen = np.argsort(-rarities, kind="stable")[: min(_MOST_WORDS, np.count_nonzero(rarities))]
    hashes, rarities = words.hashes[chosen], rarities[chosen]
    word_rarities = _rarity(statistics.look_up(known.hashes)[:, COMMONNESS])

    table = word_vectors()
    rows = table.rows_of(known.hashes)
    is_english = bool((rows >= 0).sum() >= _ENGLISH_SHARE * (~terms.has_digit[: len(rows)]).sum())
    if is_english:
        vectors, wanted = table.at(rows), table.at(table.rows_of(hashes))
        likeness = ((vectors @ wanted.T - _UNRELATED) / (_SYNONYM - _UNRELATED)).clip(0, 1)
        likeness *= np.minimum(word_rarities[:, None] / rarities, 1)  # "With" is no relative of "together".
        cosines = _cosines(terms, vectors, word_rarities, rarities @ wanted)
    else:
        spans = (words.starts[chosen], words.ends[chosen])
        likeness = _shared_roots(known.chars, known.starts, known.ends, words.chars, *spans)
        likeness[terms.has_digit[: len(rows)]] = 0
        cosines = np.zeros(len(document))
    likeness = np.maximum(_BEST_RELATIVE * likeness, known.hashes[:, None] == hashes, dtype=np.float32)

    pairs = _shared_pairs(terms, words.hashes[asked.ids[:_MOST_WORDS_PAIRED]])
    pair_rarities = word_rarities[terms.pairs[pairs]].mean(axis=1)
    is_character = kinds_of(known.chars)[known.starts[terms.pairs[pairs, 0]]] == UNSPACED
    pair_rarities *= np.where(is_character, _CHARACTER_PAIR_WEIGHT, _PAIR_WEIGHT)
    best = np.argsort(-pair_rarities, kind="stable")[:_MOST_PAIRS]
    held, counts = _hold(terms, likeness, pairs[best])
    weights: Floats = np.append(rarities, pair_rarities[best])
    weights *= _idf(np.square(held).sum(axis=0), len(document))
    word_weights = word_rarities * _idf(counts, len(document))
    asked_words = np.ascontiguousarray(likeness.T).max(axis=0, initial=0)
    return Matches(held, weights, rarities, asked_words, word_weights, cosines, is_english)


def _rarity(commonness: Floats) -> Floats:
    """From 0.1 for "the" to 1.1 for a word that the training text lacks."""
    return (1.1 - commonness).astype(np.float32)


def _idf(counts: Floats | Ints, units: int) -> Floats:
    """BM25's. A term that no unit holds counts as if one did."""
    counts = np.maximum(counts, 1)
    return np.log1p((units - counts + 0.5) / (counts + 0.5))


@kernel
def _shared_pairs(terms: Terms, query_hashes: Ints) -> Ints:
    is_shared = np.zeros(len(terms.hashes), np.bool_)
    for place in range(1, len(query_hashes)):
        wanted = hash_pair(query_hashes[place - 1], query_hashes[place])
        for term in range(terms.word_count, len(is_shared)):
            if terms.hashes[term] == wanted:
                is_shared[term] = True
    return is_shared.nonzero()[0]


@kernel
def _hold(terms: Terms, likeness: Floats, pairs: Ints) -> tuple[Floats, Ints]:
    """`Matches.held`, and how many units hold each of the document's words."""
    width = likeness.shape[1]
    columns = np.full(len(terms.hashes), -1, np.int8)
    for word in range(terms.word_count):
        for column in range(width):
            if likeness[word, column] > 0:
                columns[word] = 0
    for number in range(len(pairs)):
        columns[pairs[number]] = width + number
    held = np.zeros((len(terms.offsets) - 1, width + len(pairs)), np.float32)
    counts = np.zeros(len(terms.hashes), np.int64)
    for unit in range(len(held)):
        for term in terms.members[terms.offsets[unit] : terms.offsets[unit + 1]]:
            counts[term] += 1
            if columns[term] >= 0 and term >= terms.word_count:
                held[unit, columns[term]] = 1
            elif columns[term] >= 0:
                for column in range(width):
                    held[unit, column] = max(held[unit, column], likeness[term, column])
    return held, counts[: terms.word_count]


@kernel
def _cosines(terms: Terms, vectors: Floats, weights: Floats, query: Floats) -> Floats:
    cosines, total = np.zeros(len(terms.offsets) - 1), np.empty(len(query), np.float32)
    query_length = np.sqrt((query * query).sum())
    for unit in range(len(cosines)):
        total[:] = 0
        for term in terms.members[terms.offsets[unit] : terms.offsets[unit + 1]]:
            if term < terms.word_count:
                weight, vector = weights[term], vectors[term]
                for axis in range(len(total)):
                    total[axis] += weight * vector[axis]
        product = square = 0.0
        for axis in range(len(total)):
            product += total[axis] * query[axis]
            square += total[axis] * total[axis]
        cosines[unit] = product / max(np.sqrt(square) * query_length, 1e-9)
    return cosines


@kernel
def _shared_roots(
    chars: Ints, starts: Ints, ends: Ints, query_chars: Ints, query_starts: Ints, query_ends: Ints
) -> Floats:
    shared = np.zeros((len(starts), len(query_starts)), np.float32)
    for word in range(len(starts)):
        for other in range(len(query_starts)):
            left = chars[starts[word] : ends[word]]
            right = query_chars[query_starts[other] : query_ends[other]]
            same = 0
            while same < min(len(left), len(right)) and left[same] == right[same]:
                same += 1
            shared[word, other] = same >= max(_SHORTEST_ROOT, _ROOT_SHARE * max(len(left), len(right)))
    return shared
