"""The one sentence splitter. Its spans slice the original and cover every character that is not blank."""

import numpy as np

from sumkit.jit import Bools, Ints, kernel
from sumkit.text.characters import BULLET, NEWLINE, STOP, UPPER, WIDE_STOP
from sumkit.text.lexicon import lexicon
from sumkit.text.lines import item_marker, skip_blanks, survey_paragraph, unwrapped_line
from sumkit.text.stops import Clues, is_cased, judge_stop
from sumkit.text.texts import Spans, Texts


def split_sentences(texts: Texts, language: str | None = None) -> Spans:
    """Split at stops, blank lines, and line breaks other than those of hard-wrapped prose."""
    return spans_opening_at(texts, sentence_openings(texts, texts.offsets[:-1], texts.offsets[1:], language))


def split_lines(texts: Texts) -> Spans:
    """The lines that are not blank, split at "\\n" alone."""
    return spans_opening_at(texts, _line_openings(texts.chars, texts.kinds, texts.offsets))


def sentence_openings(texts: Texts, starts: Ints, ends: Ints, language: str | None) -> Bools:
    """For each character, whether it opens a sentence of one of the given stretches of prose."""
    return _sentence_openings(texts.chars, texts.kinds, starts, ends, *lexicon(language))


def spans_opening_at(texts: Texts, openings: Bools) -> Spans:
    """Spans that run from each opening to the next, less the blanks between."""
    starts = openings.nonzero()[0]
    offsets = starts.searchsorted(texts.offsets)
    return Spans(starts, _ends(texts.kinds, texts.offsets, starts, offsets), offsets)


@kernel
def _ends(kinds: Ints, bounds: Ints, starts: Ints, offsets: Ints) -> Ints:
    ends = np.empty(len(starts), np.int64)
    for text in range(len(bounds) - 1):
        for span in range(offsets[text], offsets[text + 1]):
            end = starts[span + 1] if span + 1 < offsets[text + 1] else bounds[text + 1]
            while kinds[end - 1] <= NEWLINE:
                end -= 1
            ends[span] = end
    return ends


@kernel
def _line_openings(chars: Ints, kinds: Ints, bounds: Ints) -> Bools:
    openings = np.zeros(len(chars), np.bool_)
    for text in range(len(bounds) - 1):
        fresh = True
        for i in range(bounds[text], bounds[text + 1]):
            if fresh and kinds[i] > NEWLINE:
                openings[i], fresh = True, False
            fresh |= chars[i] == ord("\n")
    return openings


@kernel
def _sentence_openings(
    chars: Ints, kinds: Ints, starts: Ints, ends: Ints, hashes: Ints, flags: Ints, ordinals: bool
) -> Bools:
    openings = np.zeros(len(chars), np.bool_)
    for stretch in range(len(starts)):
        end = ends[stretch]
        position = skip_blanks(kinds, starts[stretch], end)
        clues = Clues(hashes, flags, ordinals, is_cased(kinds, position, end))
        paragraph_end = line_end = position
        width = 0
        while position < end:
            if position >= paragraph_end:
                paragraph_end, width = survey_paragraph(chars, kinds, position, end)
            if position >= line_end:
                line_end = unwrapped_line(chars, kinds, position, paragraph_end, width)
            openings[position] = True
            position = skip_blanks(kinds, _sentence_end(chars, kinds, position, line_end, clues), end)
    return openings


@kernel
def _sentence_end(chars: Ints, kinds: Ints, start: int, end: int, clues: Clues) -> int:
    position, number = item_marker(chars, kinds, start, end)
    bulleted = kinds[start] == BULLET
    while position < end:
        kind = kinds[np.uint64(position)]
        if STOP <= kind <= WIDE_STOP:
            position, finished = judge_stop(chars, kinds, start, position, end, clues)
            if finished:
                break
        elif (number or bulleted) and kind > NEWLINE >= kinds[position - 1]:
            # A list run together on one line: its next marker opens a sentence.
            after, following = item_marker(chars, kinds, position, end)
            counts_on = (
                number and following == number + 1 and kinds[skip_blanks(kinds, after, end - 1)] == UPPER
            )
            if kind == BULLET or counts_on:
                break
            position += 1
        else:
            position += 1
    return position
