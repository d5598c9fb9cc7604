"""What the two models see of each term and each sentence. Nothing here knows a language."""

from typing import NamedTuple

import numpy as np

from sumkit.filtering.coverage.statistics import COMMONNESS, CUE, LIFT
from sumkit.filtering.coverage.terms import Terms
from sumkit.filtering.document import Document
from sumkit.jit import Bools, Floats, Ints, kernel
from sumkit.text.characters import DIGIT, STOP, UPPER

# Columns of a sentence's row. Those from WORD_CHANCE on come from the term model.
POSITION, FROM_START, FROM_END, IN_PARAGRAPH, PARAGRAPH_LEFT, PARAGRAPH_SIZE, LENGTH = range(7)
RELATIVE_LENGTH, DIGITS, SYMBOLS, CAPITALS, ENDING, WORD_LENGTH, CENTRALITY, LIKE_OPENING = range(7, 15)
LIKE_NEXT, NOVELTY, MEAN_COMMONNESS, MEAN_LIFT, MEAN_CUE, TOP_CUE, LOW_CUE, OPENING_CUE = range(15, 23)
WORD_CHANCE, BIGRAM_CHANCE, TOP_CHANCE, CHANCE_BEFORE, CHANCE_AFTER, _SENTENCE_COLUMNS = range(23, 29)

# Columns of a term's row. Those up to _OF_WORDS are repeated as the lower and higher of a bigram's two words.
COUNT, SALIENCE, TERM_COMMONNESS, TERM_LIFT, SPREAD, FIRST, TERM_LENGTH, _OF_WORDS = range(8)
IS_BIGRAM, HAS_DIGIT, SHARE, FIRST_WORD, LAST, TERM_CUE, BEST_CENTRALITY = range(21, 28)
BEST_CUE, BEST_LIFT, PARAGRAPH_OPENINGS, COHESION, DOCUMENT_SIZE, _TERM_COLUMNS = range(28, 34)

_OPENING_WORDS = 100


class Features(NamedTuple):
    terms: Floats
    sentences: Floats


def describe(document: Document, terms: Terms, statistics: Floats) -> Features:
    """The rows of both models. `add_chances` completes the sentences' once the terms have been scored."""
    # A repeated line, such as a footer, adds to the counts only once.
    counted = _first_of_each(terms.templates, document.is_content)
    known = document.words.vocabulary
    features = Features(
        np.zeros((len(terms.hashes), _TERM_COLUMNS), np.float32),
        np.zeros((len(document), _SENTENCE_COLUMNS), np.float32),
    )
    _place(features.sentences, document.word_offsets, document.parts, document.breaks, document.is_content)
    _spell(
        features.sentences,
        document.texts.chars,
        document.texts.kinds,
        document.units.starts,
        document.units.ends,
    )
    _count(*features, terms, statistics, counted, known.ends - known.starts)
    _compare(*features, terms, counted)
    _inherit(*features, terms)
    return features


@kernel
def _first_of_each(templates: Ints, is_content: Bools) -> Bools:
    first, seen = np.zeros(len(templates), np.bool_), np.zeros(len(templates), np.bool_)
    for unit, template in enumerate(templates):
        first[unit] = is_content[unit] and not seen[template]
        seen[template] |= first[unit]
    return first


@kernel
def _place(rows: Floats, word_offsets: Ints, parts: Ints, breaks: Ints, is_content: Bools) -> None:
    mean_length = max(word_offsets[-1], 1) / max(len(rows), 1)
    for part in range(len(parts) - 1):
        first, last = word_offsets[parts[part]], word_offsets[parts[part + 1]]
        for unit in range(parts[part], parts[part + 1]):
            rows[unit, FROM_START] = word_offsets[unit] - first
            rows[unit, FROM_END] = last - word_offsets[unit + 1]
            rows[unit, POSITION] = rows[unit, FROM_START] / max(last - first, 1)
            rows[unit, LENGTH] = word_offsets[unit + 1] - word_offsets[unit]
            rows[unit, RELATIVE_LENGTH] = rows[unit, LENGTH] / mean_length
            if not breaks[unit]:
                rows[unit, IN_PARAGRAPH] = rows[unit - 1, IN_PARAGRAPH] + is_content[unit - 1]
    for unit in range(len(rows) - 1, -1, -1):
        if unit + 1 < len(rows) and not breaks[unit + 1]:
            rows[unit, PARAGRAPH_LEFT] = rows[unit + 1, PARAGRAPH_LEFT] + 1
        rows[unit, PARAGRAPH_SIZE] = rows[unit, IN_PARAGRAPH] + rows[unit, PARAGRAPH_LEFT]


@kernel
def _spell(rows: Floats, chars: Ints, kinds: Ints, starts: Ints, ends: Ints) -> None:
    for unit in range(len(rows)):
        digits = symbols = capitals = 0
        for kind in kinds[starts[unit] + 1 : ends[unit]]:
            digits += kind == DIGIT
            symbols += kind > STOP
            capitals += kind == UPPER
        words, last = rows[unit, LENGTH] + 1, ends[unit] - 1
        rows[unit, DIGITS], rows[unit, SYMBOLS], rows[unit, CAPITALS] = (
            digits / words,
            symbols / words,
            capitals / words,
        )
        rows[unit, WORD_LENGTH] = (ends[unit] - starts[unit]) / words
        rows[unit, ENDING] = (
            3 if chars[last] == ord("?") else 2 if kinds[last] == STOP else kinds[last] > STOP
        )


@kernel
def _count(
    rows: Floats, sentences: Floats, terms: Terms, statistics: Floats, counted: Bools, lengths: Ints
) -> None:
    tenths = np.zeros(len(rows), np.int64)
    total_words = total_sentences = 1.0
    for unit in range(len(sentences)):
        position, tenth = sentences[unit, POSITION], 1 << int(10 * sentences[unit, POSITION])
        total_words += sentences[unit, LENGTH] * counted[unit]
        total_sentences += counted[unit]
        for term in terms.members[terms.offsets[unit] : terms.offsets[unit + 1]]:
            if not tenths[term] or (counted[unit] and position < rows[term, FIRST]):
                rows[term, FIRST], rows[term, FIRST_WORD] = position, sentences[unit, FROM_START]
                sentences[unit, NOVELTY] += (term < terms.word_count) / (sentences[unit, LENGTH] + 1)
            if counted[unit] or not tenths[term]:
                rows[term, COUNT] += 1
                rows[term, LAST] = position
                rows[term, SPREAD] += not tenths[term] & tenth
                rows[term, PARAGRAPH_OPENINGS] += (
                    sentences[unit, IN_PARAGRAPH] == 0 < sentences[unit, PARAGRAPH_LEFT]
                )
                tenths[term] |= tenth
    top = 1e-6
    for term in range(len(rows)):
        row = rows[term]
        row[TERM_COMMONNESS], row[TERM_LIFT] = statistics[term, COMMONNESS], statistics[term, LIFT]
        row[TERM_CUE], row[IS_BIGRAM] = statistics[term, CUE], term >= terms.word_count
        row[HAS_DIGIT], row[DOCUMENT_SIZE] = terms.has_digit[term], total_words
        row[TERM_LENGTH] = lengths[terms.pairs[term, 0]] + lengths[terms.pairs[term, 1]]
        row[SHARE] = row[COUNT] / total_sentences
        # In a language that the statistics lack, being in most sentences is what gives a function word away.
        rarity = (1.02 - row[TERM_COMMONNESS]) * (1.02 - min(row[SHARE], 0.5))
        row[SALIENCE] = np.sqrt(row[COUNT]) * rarity
        top = max(top, row[SALIENCE])
    for term in range(len(rows)):
        rows[term, SALIENCE] /= top


@kernel
def _compare(rows: Floats, sentences: Floats, terms: Terms, counted: Bools) -> None:
    """Each sentence's cosine with the document, its opening and the next sentences, and its terms' means."""
    last_seen = np.zeros(terms.word_count, np.int64)
    top = 1e-6
    for unit in range(len(sentences) - 1, -1, -1):
        row, members = sentences[unit], terms.members[terms.offsets[unit] : terms.offsets[unit + 1]]
        norm = words = 1e-3
        for place, term in enumerate(members):
            cue = rows[term, TERM_CUE]
            row[MEAN_CUE] += cue / (len(members) + 4)
            row[TOP_CUE], row[LOW_CUE] = max(row[TOP_CUE], cue), min(row[LOW_CUE], cue)
            row[OPENING_CUE] += cue * (place < 5)
            if term < terms.word_count:
                weight = (1.02 - rows[term, TERM_COMMONNESS]) ** 2
                norm, words = norm + weight, words + 1
                row[CENTRALITY] += weight * np.sqrt(max(rows[term, COUNT] - 1, 0))
                row[LIKE_OPENING] += weight * (rows[term, FIRST_WORD] < min(_OPENING_WORDS, row[FROM_START]))
                row[LIKE_NEXT] += weight * (unit < last_seen[term] <= unit + 4)
                row[MEAN_COMMONNESS] += rows[term, TERM_COMMONNESS]
                row[MEAN_LIFT] += rows[term, TERM_LIFT]
                last_seen[term] = unit
        for column in range(CENTRALITY, LIKE_NEXT + 1):
            row[column] /= np.sqrt(norm + 0.3)
        row[MEAN_COMMONNESS] /= words
        row[MEAN_LIFT] /= words + 2
        top += row[CENTRALITY] * counted[unit] / len(sentences)
    for unit in range(len(sentences)):
        sentences[unit, CENTRALITY] /= top


@kernel
def _inherit(rows: Floats, sentences: Floats, terms: Terms) -> None:
    """A term takes on the best traits of its sentences, and those of its words."""
    for unit in range(len(sentences)):
        for term in terms.members[terms.offsets[unit] : terms.offsets[unit + 1]]:
            rows[term, BEST_CENTRALITY] = max(rows[term, BEST_CENTRALITY], sentences[unit, CENTRALITY])
            rows[term, BEST_CUE] = max(rows[term, BEST_CUE], 10 + sentences[unit, MEAN_CUE])
            rows[term, BEST_LIFT] = max(rows[term, BEST_LIFT], 10 + sentences[unit, MEAN_LIFT])
    for term in range(len(rows)):
        row, left, right = rows[term], rows[terms.pairs[term, 0]], rows[terms.pairs[term, 1]]
        for column in range(_OF_WORDS):
            row[_OF_WORDS + 2 * column] = min(left[column], right[column])
            row[_OF_WORDS + 2 * column + 1] = max(left[column], right[column])
        row[COHESION] = row[COUNT] / max(min(left[COUNT], right[COUNT]), 1)
        row[PARAGRAPH_OPENINGS] /= max(row[COUNT], 1)


@kernel
def add_chances(sentences: Floats, terms: Terms, chances: Floats) -> None:
    """Fill in how likely each sentence's words and bigrams are to reach the summary, against the mean."""
    word_mean = bigram_mean = 1e-9
    for unit in range(len(sentences)):
        row = sentences[unit]
        for term in terms.members[terms.offsets[unit] : terms.offsets[unit + 1]]:
            is_bigram = term >= terms.word_count
            row[BIGRAM_CHANCE if is_bigram else WORD_CHANCE] += chances[term] / (row[LENGTH] + 3)
            row[TOP_CHANCE] = max(row[TOP_CHANCE], chances[term] * is_bigram)
        word_mean += row[WORD_CHANCE] / len(sentences)
        bigram_mean += row[BIGRAM_CHANCE] / len(sentences)
    for unit in range(len(sentences)):
        sentences[unit, WORD_CHANCE] /= word_mean
        sentences[unit, BIGRAM_CHANCE] /= bigram_mean
    for unit in range(len(sentences)):
        for step in range(1, 4):
            sentences[unit, CHANCE_BEFORE] += sentences[max(unit - step, 0), BIGRAM_CHANCE]
            sentences[unit, CHANCE_AFTER] += sentences[min(unit + step, len(sentences) - 1), BIGRAM_CHANCE]
