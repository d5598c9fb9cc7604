"""What the two models see of each term and each sentence. Nothing here knows a language."""

from typing import NamedTuple

import numpy as np

from sumkit.filtering.coverage import columns as at
from sumkit.filtering.coverage.genre import add_genre
from sumkit.filtering.coverage.statistics import COMMONNESS, CUE, LIFT
from sumkit.filtering.coverage.terms import Terms
from sumkit.filtering.document import Document
from sumkit.jit import Bools, Floats, Ints, kernel
from sumkit.text.characters import DIGIT, STOP, UPPER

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
        np.zeros((len(terms.hashes), at.TERM_GENRE + at.GENRE_COLUMNS), np.float32),
        np.zeros((len(document), at.SENTENCE_GENRE + at.GENRE_COLUMNS), np.float32),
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
    add_genre(*features, document, terms, counted)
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
            rows[unit, at.FROM_START] = word_offsets[unit] - first
            rows[unit, at.FROM_END] = last - word_offsets[unit + 1]
            rows[unit, at.POSITION] = rows[unit, at.FROM_START] / max(last - first, 1)
            rows[unit, at.LENGTH] = word_offsets[unit + 1] - word_offsets[unit]
            rows[unit, at.RELATIVE_LENGTH] = rows[unit, at.LENGTH] / mean_length
            if not breaks[unit]:
                rows[unit, at.IN_PARAGRAPH] = rows[unit - 1, at.IN_PARAGRAPH] + is_content[unit - 1]
    for unit in range(len(rows) - 1, -1, -1):
        if unit + 1 < len(rows) and not breaks[unit + 1]:
            rows[unit, at.PARAGRAPH_LEFT] = rows[unit + 1, at.PARAGRAPH_LEFT] + 1
        rows[unit, at.PARAGRAPH_SIZE] = rows[unit, at.IN_PARAGRAPH] + rows[unit, at.PARAGRAPH_LEFT]


@kernel
def _spell(rows: Floats, chars: Ints, kinds: Ints, starts: Ints, ends: Ints) -> None:
    for unit in range(len(rows)):
        digits = symbols = capitals = 0
        for kind in kinds[starts[unit] + 1 : ends[unit]]:
            digits += kind == DIGIT
            symbols += kind > STOP
            capitals += kind == UPPER
        words, last = rows[unit, at.LENGTH] + 1, ends[unit] - 1
        rows[unit, at.DIGITS], rows[unit, at.SYMBOLS], rows[unit, at.CAPITALS] = (
            digits / words,
            symbols / words,
            capitals / words,
        )
        rows[unit, at.WORD_LENGTH] = (ends[unit] - starts[unit]) / words
        rows[unit, at.ENDING] = (
            at.QUESTION_MARK if chars[last] == ord("?") else 2 if kinds[last] == STOP else kinds[last] > STOP
        )


@kernel
def _count(
    rows: Floats, sentences: Floats, terms: Terms, statistics: Floats, counted: Bools, lengths: Ints
) -> None:
    tenths = np.zeros(len(rows), np.int64)
    total_words = total_sentences = 1.0
    for unit in range(len(sentences)):
        position, tenth = sentences[unit, at.POSITION], 1 << int(10 * sentences[unit, at.POSITION])
        total_words += sentences[unit, at.LENGTH] * counted[unit]
        total_sentences += counted[unit]
        for term in terms.members[terms.offsets[unit] : terms.offsets[unit + 1]]:
            if not tenths[term] or (counted[unit] and position < rows[term, at.FIRST]):
                rows[term, at.FIRST], rows[term, at.FIRST_WORD] = position, sentences[unit, at.FROM_START]
                sentences[unit, at.NOVELTY] += (term < terms.word_count) / (sentences[unit, at.LENGTH] + 1)
            if counted[unit] or not tenths[term]:
                rows[term, at.COUNT] += 1
                rows[term, at.LAST] = position
                rows[term, at.SPREAD] += not tenths[term] & tenth
                rows[term, at.PARAGRAPH_OPENINGS] += (
                    sentences[unit, at.IN_PARAGRAPH] == 0 < sentences[unit, at.PARAGRAPH_LEFT]
                )
                tenths[term] |= tenth
    top = 1e-6
    for term in range(len(rows)):
        row = rows[term]
        row[at.TERM_COMMONNESS], row[at.TERM_LIFT] = statistics[term, COMMONNESS], statistics[term, LIFT]
        row[at.TERM_CUE], row[at.IS_BIGRAM] = statistics[term, CUE], term >= terms.word_count
        row[at.HAS_DIGIT], row[at.DOCUMENT_SIZE] = terms.has_digit[term], total_words
        row[at.TERM_LENGTH] = lengths[terms.pairs[term, 0]] + lengths[terms.pairs[term, 1]]
        row[at.SHARE] = row[at.COUNT] / total_sentences
        # In a language that the statistics lack, being in most sentences is what gives a function word away.
        rarity = (1.02 - row[at.TERM_COMMONNESS]) * (1.02 - min(row[at.SHARE], 0.5))
        row[at.SALIENCE] = np.sqrt(row[at.COUNT]) * rarity
        top = max(top, row[at.SALIENCE])
    for term in range(len(rows)):
        rows[term, at.SALIENCE] /= top


@kernel
def _compare(rows: Floats, sentences: Floats, terms: Terms, counted: Bools) -> None:
    """Each sentence's cosine with the document, its opening and the next sentences, and its terms' means."""
    last_seen = np.zeros(terms.word_count, np.int64)
    top = 1e-6
    for unit in range(len(sentences) - 1, -1, -1):
        row, members = sentences[unit], terms.members[terms.offsets[unit] : terms.offsets[unit + 1]]
        norm = words = 1e-3
        for place, term in enumerate(members):
            cue = rows[term, at.TERM_CUE]
            row[at.MEAN_CUE] += cue / (len(members) + 4)
            row[at.TOP_CUE], row[at.LOW_CUE] = max(row[at.TOP_CUE], cue), min(row[at.LOW_CUE], cue)
            row[at.OPENING_CUE] += cue * (place < 5)
            if term < terms.word_count:
                weight = (1.02 - rows[term, at.TERM_COMMONNESS]) ** 2
                norm, words = norm + weight, words + 1
                row[at.CENTRALITY] += weight * np.sqrt(max(rows[term, at.COUNT] - 1, 0))
                row[at.LIKE_OPENING] += weight * (
                    rows[term, at.FIRST_WORD] < min(_OPENING_WORDS, row[at.FROM_START])
                )
                row[at.LIKE_NEXT] += weight * (unit < last_seen[term] <= unit + 4)
                row[at.MEAN_COMMONNESS] += rows[term, at.TERM_COMMONNESS]
                row[at.MEAN_LIFT] += rows[term, at.TERM_LIFT]
                last_seen[term] = unit
        for column in range(at.CENTRALITY, at.LIKE_NEXT + 1):
            row[column] /= np.sqrt(norm + 0.3)
        row[at.MEAN_COMMONNESS] /= words
        row[at.MEAN_LIFT] /= words + 2
        top += row[at.CENTRALITY] * counted[unit] / len(sentences)
    for unit in range(len(sentences)):
        sentences[unit, at.CENTRALITY] /= top


@kernel
def _inherit(rows: Floats, sentences: Floats, terms: Terms) -> None:
    """A term takes on the best traits of its sentences, and those of its words."""
    for unit in range(len(sentences)):
        for term in terms.members[terms.offsets[unit] : terms.offsets[unit + 1]]:
            rows[term, at.BEST_CENTRALITY] = max(
                rows[term, at.BEST_CENTRALITY], sentences[unit, at.CENTRALITY]
            )
            rows[term, at.BEST_CUE] = max(rows[term, at.BEST_CUE], 10 + sentences[unit, at.MEAN_CUE])
            rows[term, at.BEST_LIFT] = max(rows[term, at.BEST_LIFT], 10 + sentences[unit, at.MEAN_LIFT])
    for term in range(len(rows)):
        row, left, right = rows[term], rows[terms.pairs[term, 0]], rows[terms.pairs[term, 1]]
        for column in range(at.OF_WORDS):
            row[at.OF_WORDS + 2 * column] = min(left[column], right[column])
            row[at.OF_WORDS + 2 * column + 1] = max(left[column], right[column])
        row[at.COHESION] = row[at.COUNT] / max(min(left[at.COUNT], right[at.COUNT]), 1)
        row[at.PARAGRAPH_OPENINGS] /= max(row[at.COUNT], 1)


@kernel
def add_chances(sentences: Floats, terms: Terms, chances: Floats) -> None:
    """Fill in how likely each sentence's words and bigrams are to reach the summary, against the mean."""
    word_mean = bigram_mean = 1e-9
    for unit in range(len(sentences)):
        row = sentences[unit]
        for term in terms.members[terms.offsets[unit] : terms.offsets[unit + 1]]:
            is_bigram = term >= terms.word_count
            row[at.BIGRAM_CHANCE if is_bigram else at.WORD_CHANCE] += chances[term] / (row[at.LENGTH] + 3)
            row[at.TOP_CHANCE] = max(row[at.TOP_CHANCE], chances[term] * is_bigram)
        word_mean += row[at.WORD_CHANCE] / len(sentences)
        bigram_mean += row[at.BIGRAM_CHANCE] / len(sentences)
    for unit in range(len(sentences)):
        sentences[unit, at.WORD_CHANCE] /= word_mean
        sentences[unit, at.BIGRAM_CHANCE] /= bigram_mean
    for unit in range(len(sentences)):
        for step in range(1, 4):
            sentences[unit, at.CHANCE_BEFORE] += sentences[max(unit - step, 0), at.BIGRAM_CHANCE]
            sentences[unit, at.CHANCE_AFTER] += sentences[
                min(unit + step, len(sentences) - 1), at.BIGRAM_CHANCE
            ]
