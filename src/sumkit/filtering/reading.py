"""From text to a document: its units, and what each of them requires."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from sumkit.documents.decoding import replace_surrogates
from sumkit.filtering.document import (
    AFTER,
    BEFORE,
    BETWEEN_PASSAGES,
    GOVERNOR,
    LONGEST_PIECE,
    Document,
    PassageSpan,
)
from sumkit.filtering.formats import read_outline
from sumkit.filtering.outline import CONTEXT, WHOLE, Outline
from sumkit.filtering.references import open_with_yes_or_no, refer_back
from sumkit.jit import Bools, Ints, kernel
from sumkit.text import Texts, Words, split_words
from sumkit.text.characters import CLOSER, SPACE, STOP, WIDE_STOP
from sumkit.text.sentences import sentence_openings, spans_opening_at

# A "sentence" past this many characters is text without punctuation, and is cut into pieces.
_RUN_ON = 1500
# Subtitles without punctuation are grouped this many cues at a time.
_CUES_A_SENTENCE = 6
_MOST_REPLY_WORDS = 3


def parse_document(text: str, language: str | None = None) -> Document:
    return _build(text, read_outline(text), [0], language)


def parse_documents(texts: Mapping[Any, str] | list[str], language: str | None = None) -> Document:
    """Several texts as one. Those of a dict each stand under a line with their name."""
    has_titles = isinstance(texts, Mapping)
    whole, sections, passages = Outline(""), [], []
    part_starts: list[int] = []
    position = 0
    for name, text in texts.items() if isinstance(texts, Mapping) else enumerate(texts):
        title = f"[{' '.join(replace_surrogates(str(name))[0].split())}]\n" if has_titles else ""
        body = text.rstrip() if has_titles or text.isspace() else text
        start = position + len(title)
        passages.append(PassageSpan(name, text, start, start + len(body)))
        if title:  # An outline's positions count from 1.
            whole.blocks.append((position + 1, start, CONTEXT | WHOLE))
            whole.govern(position + 1, start, start + len(body) + 1)
        if title or body:
            whole.include(read_outline(body), start)
            sections.append(title + body)
            part_starts.append(position)
            position = start + len(body) + len(BETWEEN_PASSAGES)
    document = _build(BETWEEN_PASSAGES.join(sections), whole, part_starts or [0], language)
    return replace(document, passages=tuple(passages), has_titles=has_titles)


def _build(text: str, outline: Outline, part_starts: list[int], language: str | None) -> Document:
    texts = Texts([text])
    blocks = _triples(sorted(outline.blocks)) - (1, 1, 0)
    margins = [(start - 1, end - 1) for start, end in outline.margins]
    prose = copy(texts)
    prose.kinds = texts.kinds.copy()
    for start, end in margins:
        prose.kinds[start:end] = SPACE
    # Sentences are looked for between blocks, and none runs from one part into the next.
    stretch_starts = np.sort(np.append(part_starts, blocks[:, 1]))
    stretch_ends = np.sort(np.append([*part_starts[1:], len(text)], blocks[:, 0]))
    openings = sentence_openings(prose, stretch_starts, stretch_ends, language)
    for start, end in outline.unbroken:
        openings[start : end - 1] = False
    openings[blocks[:, 0]] = True
    marks = _open_margins(text, margins, openings)

    units = spans_opening_at(texts, openings)
    roles = np.zeros(len(units), np.int64)
    roles[units.starts.searchsorted(blocks[:, 0])] = blocks[:, 2]
    roles[units.starts.searchsorted([mark for _, _, mark in marks])] = CONTEXT
    requires = np.full((len(units), 3), -1)
    if outline.scopes or marks:
        scopes = np.vstack([_triples(outline.scopes) - 1, *marks])
        _assign_governors(units.starts, scopes[np.lexsort((-scopes[:, 1], scopes[:, 0]))], requires)
    parts = np.append(units.starts.searchsorted(part_starts), len(units))
    words = split_words(texts)

    emphasis = np.ones(len(units))
    for position, factor in outline.emphasis:
        emphasis[units.starts.searchsorted(position) - 1] = factor

    speakers = {start - 1: name for start, name in outline.speakers.items()}
    headings = {start - 1: title for start, title in outline.headings.items()}
    document = Document(texts, words.stemmed(), units, roles, requires, emphasis, parts, speakers, headings)
    _link_neighbours(document, words, outline)
    if outline.closers:
        openers, closers = units.starts.searchsorted(np.array(outline.closers).T - 1)
        requires[openers, AFTER] = closers
    run_on = (units.ends - units.starts > _RUN_ON) & (roles == 0)
    return document.cut(run_on * LONGEST_PIECE) if run_on.any() else document


def _triples(rows: list[tuple[int, int, int]]) -> Ints:
    return np.fromiter(chain.from_iterable(rows), np.int64, 3 * len(rows)).reshape(-1, 3)


def _open_margins(text: str, margins: list[tuple[int, int]], openings: Bools) -> list[list[int]]:
    """Quote marks before a sentence become a unit, which governs up to the next such marks. Gives scopes."""
    marks: list[list[int]] = []
    for start, end in margins:
        line_end = text.find("\n", end) % (len(text) + 1)
        first = line_end - len(text[end:line_end].lstrip())
        if first == line_end or openings[first] or not marks:
            openings[start] = True
            marks.append([end, line_end, start])
        marks[-1][1] = line_end
    return marks


def _link_neighbours(document: Document, words: Words, outline: Outline) -> None:
    """Fill in which units require the one before or after. `words` are not stemmed."""
    texts, units, roles, requires = document.texts, document.units, document.roles, document.requires
    content, word_offsets = np.flatnonzero(document.is_content), document.word_offsets
    earlier, later = content[:-1], content[1:]
    leans = refer_back(texts, words, word_offsets, later)
    headings = np.cumsum(roles == CONTEXT | WHOLE)
    together = headings[earlier] == headings[later]  # a heading in between makes a fresh start
    together &= document.part_of[earlier] == document.part_of[later]
    leans &= together & (roles[later] & WHOLE == 0)
    endings = texts.chars[units.ends[earlier] - 1]
    announces = together & (endings == ord(":")) & (roles[earlier] & WHOLE == 0)
    labels = np.cumsum(roles == CONTEXT)
    same_turn = labels[earlier] == labels[later]
    replies = together & ((endings == ord("?")) | (endings == ord("？")))
    if replies.any():  # "Should we sell?" and "No." mean nothing apart.
        is_brief = np.diff(word_offsets)[later] <= _MOST_REPLY_WORDS
        is_answer = ~same_turn & (is_brief | outline.is_interview)
        replies &= is_answer | open_with_yes_or_no(words, word_offsets, later)
        announces, leans = announces | replies, leans | replies
    requires[earlier[announces], AFTER] = later[announces]
    if outline.timed:
        last = texts.kinds[units.ends[earlier] - 1]
        runs_on = (last != STOP) & (last != WIDE_STOP) & (last != CLOSER) & same_turn
        runs_on &= document.part_of[earlier] == document.part_of[later]
        index = np.arange(len(earlier))
        runs_on &= (index - np.maximum.accumulate(np.where(runs_on, -1, index))) % _CUES_A_SENTENCE != 0
        requires[earlier[runs_on], AFTER] = later[runs_on]
        leans |= runs_on
    requires[later[leans], BEFORE] = earlier[leans]


@kernel
def _units_before(starts: Ints, position: int) -> int:
    low, high = 0, len(starts)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if starts[middle] < position else (low, middle)
    return low


@kernel
def _assign_governors(starts: Ints, scopes: Ints, requires: Ints) -> None:
    """Scopes come ordered by their start, so the last one that is still open is the innermost."""
    stack, depth, taken = np.empty(len(scopes), np.int64), 0, 0
    for unit in range(len(starts)):
        while taken < len(scopes) and scopes[taken, 0] <= starts[unit]:
            stack[depth] = taken
            depth, taken = depth + 1, taken + 1
        while depth and scopes[stack[depth - 1], 1] <= starts[unit]:
            depth -= 1
        for level in range(depth - 1, -1, -1):
            provider = _units_before(starts, scopes[stack[level], 2] + 1) - 1
            if provider != unit and scopes[stack[level], 1] > starts[unit]:
                requires[unit, GOVERNOR] = provider
                break
