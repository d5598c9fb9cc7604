"""Features that look past a sentence: the passage around it, and what kind of document it stands in."""

import numpy as np

from sumkit.filtering.coverage import columns as at
from sumkit.filtering.coverage.terms import Terms
from sumkit.filtering.document import Document
from sumkit.jit import Bools, Floats, Ints, kernel
from sumkit.text.characters import LOWER, UPPER

# In words: a sentence's passage, the two ends of a document, and its opening.
_PASSAGE, _END, _OPENING = 100, 250, 70
_LONGEST_TITLE = 7
_IS_QUOTE = np.isin(np.arange(ord("「") + 2), [ord(mark) for mark in '"“”„«»「'])


def add_genre(rows: Floats, sentences: Floats, document: Document, terms: Terms, counted: Bools) -> None:
    """Complete the terms' `rows` and the `sentences`. Only `counted` units add to a mean."""
    texts, units = document.texts, document.units
    _count_names(sentences, texts.kinds, document.words.starts, document.word_offsets)
    _count_quotes(sentences, texts.chars, units.starts, units.ends)
    _find_topics(rows, sentences, terms, counted)
    _look_around(sentences, counted)
    _pool(rows, sentences, terms, counted)
    rows[:, at.TERM_GENRE :] = sentences[:, at.SENTENCE_GENRE :] = _profile(rows, sentences, counted)


@kernel
def _count_names(sentences: Floats, kinds: Ints, word_starts: Ints, word_offsets: Ints) -> None:
    for unit in range(len(sentences)):
        names = 0
        for start in word_starts[word_offsets[unit] + 1 : word_offsets[unit + 1]]:
            names += kinds[start] == UPPER and kinds[min(start + 1, len(kinds) - 1)] == LOWER
        sentences[unit, at.NAMES] = names / (sentences[unit, at.LENGTH] + 1)


@kernel
def _count_quotes(sentences: Floats, chars: Ints, starts: Ints, ends: Ints) -> None:
    for unit in range(len(sentences)):
        quotes = 0
        for char in chars[starts[unit] : ends[unit]]:
            quotes += _IS_QUOTE[min(char, len(_IS_QUOTE) - 1)]
        sentences[unit, at.QUOTES] = quotes


@kernel
def _find_topics(rows: Floats, sentences: Floats, terms: Terms, counted: Bools) -> None:
    """How many recurring rare words each sentence is the first to use, and how many of its bigrams recur."""
    seen = np.zeros(terms.word_count, np.bool_)
    total = count = 1e-3
    for unit in range(len(sentences)):
        introduces = repeated = 0.0
        for term in terms.members[terms.offsets[unit] : terms.offsets[unit + 1]]:
            if counted[unit] and rows[term, at.COUNT] > 1:
                rarity = (1.02 - rows[term, at.TERM_COMMONNESS]) ** 2
                if term >= terms.word_count:
                    repeated += rarity
                elif not seen[term]:
                    introduces, seen[term] = introduces + rarity * np.log(rows[term, at.COUNT]), True
        sentences[unit, at.INTRODUCES] = introduces / np.sqrt(sentences[unit, at.LENGTH] + 5)
        sentences[unit, at.REPEATED_PHRASES] = repeated / (sentences[unit, at.LENGTH] + 3)
        total, count = total + sentences[unit, at.INTRODUCES], count + counted[unit]
    for unit in range(len(sentences)):
        sentences[unit, at.INTRODUCES] *= count / total


@kernel
def _mean(sentences: Floats, counted: Bools, column: int) -> float:
    """A column's mean over the document's words."""
    total, words = 0.0, 1e-3
    for unit in range(len(counted)):
        total += sentences[unit, column] * sentences[unit, at.LENGTH] * counted[unit]
        words += sentences[unit, at.LENGTH] * counted[unit]
    return total / words


@kernel
def _look_around(sentences: Floats, counted: Bools) -> None:
    """Small talk and digressions come in stretches, so each sentence also gets its passage's means."""
    mean_cue, mean_lift = _mean(sentences, counted, at.MEAN_CUE), _mean(sentences, counted, at.MEAN_LIFT)
    for backwards in (False, True):
        cue = centrality = words = 0.0
        for step in range(len(sentences)):
            unit = len(sentences) - 1 - step if backwards else step
            row, length = sentences[unit], sentences[unit, at.LENGTH] * counted[unit]
            row[at.RELATIVE_CUE], row[at.RELATIVE_LIFT] = (
                row[at.MEAN_CUE] - mean_cue,
                row[at.MEAN_LIFT] - mean_lift,
            )
            fading = np.exp(-length / _PASSAGE)
            cue = cue * fading + row[at.RELATIVE_CUE] * length
            centrality = centrality * fading + row[at.CENTRALITY] * length
            words = words * fading + length
            row[at.CUE_AROUND] += cue / (words + 30)
            row[at.CENTRALITY_AROUND] += centrality / (words + 1)


@kernel
def _pool(rows: Floats, sentences: Floats, terms: Terms, counted: Bools) -> None:
    """A term gets the sums, means and best values of its sentences."""
    for unit in range(len(sentences)):
        sentence = sentences[unit]
        early, late = np.exp(-sentence[at.FROM_START] / _END), np.exp(-sentence[at.FROM_END] / _END)
        for term in terms.members[terms.offsets[unit] : terms.offsets[unit + counted[unit]]]:
            row, share = rows[term], 1 / rows[term, at.COUNT]
            row[at.EARLY] += early
            row[at.LATE] += late
            row[at.TERM_POSITION] += share * sentence[at.POSITION]
            row[at.TERM_CENTRALITY] += share * sentence[at.CENTRALITY]
            row[at.TERM_RELATIVE_CUE] += share * sentence[at.RELATIVE_CUE]
            row[at.BEST_INTRODUCES] = max(row[at.BEST_INTRODUCES], sentence[at.INTRODUCES])
            row[at.BEST_CUE_AROUND] = max(row[at.BEST_CUE_AROUND], 10 + sentence[at.CUE_AROUND])
            row[at.BEST_REPEATED_PHRASES] = max(row[at.BEST_REPEATED_PHRASES], sentence[at.REPEATED_PHRASES])


@kernel
def _profile(rows: Floats, sentences: Floats, counted: Bools) -> Floats:
    """How familiar the document's language is, how it is written, and how well its opening sums it up."""
    profile, uses = np.zeros(at.GENRE_COLUMNS, np.float32), np.full(2, 1e-3)
    for row in rows:
        is_bigram = int(row[at.IS_BIGRAM])
        uses[is_bigram] += row[at.COUNT]
        profile[at.KNOWN_WORDS + is_bigram] += row[at.COUNT] * (row[at.TERM_COMMONNESS] > 0)
    profile[at.KNOWN_WORDS] /= uses[0]
    profile[at.KNOWN_BIGRAMS] /= uses[1]

    words = count = opening_words = opening_count = 1e-3
    for unit, sentence in enumerate(sentences):
        if not counted[unit]:
            continue
        words, count = words + sentence[at.LENGTH], count + 1
        profile[at.QUOTE_RATE] += sentence[at.QUOTES]
        if sentence[at.FROM_START] < _OPENING:
            opening_words, opening_count = opening_words + sentence[at.LENGTH], opening_count + 1
            profile[at.OPENING_CENTRALITY] += sentence[at.CENTRALITY] * sentence[at.LENGTH]
            profile[at.OPENING_INTRODUCES] += sentence[at.INTRODUCES]
            if not profile[at.FIRST_CENTRALITY] and sentence[at.LENGTH] > _LONGEST_TITLE:
                profile[at.FIRST_CENTRALITY] = sentence[at.CENTRALITY] + 1e-3
    profile[at.NAME_RATE], profile[at.MEAN_LENGTH] = _mean(sentences, counted, at.NAMES), words / count
    profile[at.QUOTE_RATE] /= words
    profile[at.OPENING_CENTRALITY] /= opening_words
    profile[at.OPENING_INTRODUCES] /= opening_count
    profile[at.OPENING_LENGTH] = opening_words / opening_count / profile[at.MEAN_LENGTH]
    return profile
