"""Front and back matter: authors, contents, captions, references and thanks.

These are full of the document's terms, so coverage alone would keep them. The training text has had them
removed, which is why rules find them and not the trees.
"""

from typing import NamedTuple

import numpy as np

from sumkit.filtering.coverage import phrases
from sumkit.filtering.document import SAME_LINE, Document
from sumkit.filtering.outline import WHOLE
from sumkit.jit import Bools, Floats, Ints, kernel
from sumkit.text.characters import CLOSER, DIGIT, STOP, UPPER, WIDE_STOP

# Below these values of `Form.lower_case`, a unit is names and numbers, or too full of them for plain prose.
_NAME_LIST, PROSE = 0.3, 0.6
# This many sentences of plain prose in a row end a section of references or thanks that no heading ends.
_PROSE_RUN, _FEWEST_PROSE_WORDS = 4, 5
_LONGEST_CAPTION = 10  # sentences


class Form(NamedTuple):
    """How each unit is written."""

    counts: Ints  # of set phrases
    lengths: Ints  # in words
    lower_case: Floats  # its share of words without a capital or digit in front, over the document's share
    is_finished: Bools


def read_form(document: Document, has_digit: Bools) -> Form:
    texts, offsets = document.texts, document.word_offsets
    return Form(
        phrases.count_phrases(document, has_digit),
        offsets[1:] - offsets[:-1],
        _lower_case(texts.kinds, document.words.starts, offsets),
        _is_finished(texts.chars, texts.kinds, document.units.ends),
    )


def find_matter(document: Document, form: Form) -> Bools:
    is_heading = np.zeros(len(document), np.bool_)
    if document.headings:
        is_heading[document.units.starts.searchsorted(list(document.headings), "right") - 1] = True
    is_heading[document.parts[:-1]] = True
    matter = _captions(
        form.counts, document.texts.kinds, document.words.starts, document.word_offsets, document.breaks
    )
    _add_matter(matter, form, is_heading, document.is_content & (document.roles & WHOLE == 0))
    return matter


@kernel
def _lower_case(kinds: Ints, word_starts: Ints, offsets: Ints) -> Floats:
    shares, total = np.empty(len(offsets) - 1), 0
    for unit in range(len(shares)):
        plain = 0
        for start in word_starts[offsets[unit] : offsets[unit + 1]]:
            plain += (kinds[start] != UPPER) & (kinds[start] != DIGIT)
        shares[unit], total = (plain + 0.5) / max(offsets[unit + 1] - offsets[unit], 1), total + plain
    for unit in range(len(shares)):
        shares[unit] *= (offsets[-1] + 1) / (total + 1)
    return shares


@kernel
def _is_finished(chars: Ints, kinds: Ints, ends: Ints) -> Bools:
    """Whether each unit ends a sentence or a clause, perhaps before a footnote's number. Dots end none."""
    finished = np.zeros(len(ends), np.bool_)
    for unit in range(len(ends)):
        last = ends[unit] - 1
        while last and (kinds[last] == CLOSER or (kinds[last] == DIGIT and ends[unit] - last <= 3)):
            last -= 1
        stops, ends_clause = 0, chars[last] == ord(":") or chars[last] == ord("—")
        for place in range(max(last + 1 - len("; and"), 0), last + 1):
            stops += kinds[place] == STOP
            ends_clause |= chars[place] == ord(";")
        finished[unit] = ends_clause or kinds[last] == WIDE_STOP or (kinds[last] == STOP and stops < 3)
    return finished


@kernel
def _captions(counts: Ints, kinds: Ints, word_starts: Ints, offsets: Ints, breaks: Ints) -> Bools:
    """What opens as "Table 2: Rainfall" does, and unlike "Table 2 shows". It may fill a line."""
    found, sentences_left = np.zeros(len(counts), np.bool_), 0
    for unit in range(len(counts)):
        sentences_left *= breaks[unit] == SAME_LINE
        if counts[unit, phrases.CAPTION]:
            word = offsets[unit] + counts[unit, phrases.CAPTION] + 1
            while word < offsets[unit + 1] and kinds[word_starts[word]] == DIGIT:
                word += 1
            if word == offsets[unit + 1] or kinds[word_starts[word]] == UPPER:
                sentences_left = 1 if breaks[unit] == SAME_LINE else _LONGEST_CAPTION
        found[unit], sentences_left = sentences_left > 0, max(sentences_left - 1, 0)
    return found


@kernel
def _add_matter(matter: Bools, form: Form, is_heading: Bools, is_text: Bools) -> None:
    """Credits, citations, lists of names, and the sections that headings such as "References" open."""
    counts, lower_case = form.counts, form.lower_case
    signs, cites = np.zeros(len(matter), np.bool_), np.zeros(len(matter), np.bool_)
    for unit in range(len(matter)):
        cites[unit] = counts[unit, phrases.CITATION] > 0 and lower_case[unit] < PROSE
        is_list = lower_case[unit] < _NAME_LIST and not is_heading[unit]
        signs[unit] = is_text[unit] and (cites[unit] or is_list or counts[unit, phrases.CREDIT] > 0)
    in_section, run = False, 0
    for unit in range(len(matter)):
        if counts[unit, phrases.MATTER_HEADING]:
            in_section = True
        elif is_heading[unit]:
            in_section = False
        is_sentence = form.is_finished[unit] and form.lengths[unit] >= _FEWEST_PROSE_WORDS
        run = run + 1 if is_sentence and lower_case[unit] >= PROSE and not signs[unit] else 0
        if in_section and run == _PROSE_RUN:
            in_section = False
            for earlier in range(unit - run + 1, unit):
                matter[earlier] = False
        # A cited title reads like a sentence, but stands between its authors and its journal.
        is_title = 0 < unit < len(matter) - 1 and signs[unit - 1] and cites[unit + 1]
        matter[unit] |= in_section or signs[unit] or is_title
