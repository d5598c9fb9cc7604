"""Smaller units for a budget that whole ones do not fit. Each piece still brings its labels."""

import numpy as np

from sumkit.filtering.document import AFTER, BEFORE, GOVERNOR, LONGEST_PIECE, Document
from sumkit.filtering.formats.statements import read_lines, statement_end
from sumkit.filtering.outline import CONTEXT, WHOLE
from sumkit.jit import Ints
from sumkit.text.characters import CLOSER, STOP
from sumkit.text.tokens import TokenCounter

_MOST_TOKENS_A_CHARACTER = 4
_MOST_CHARACTERS_A_TOKEN = 20
_PIECES_A_BUDGET = 4
_BATCH = 1000
# In characters. A smaller block is dropped whole, unless it is all of the text.
_LONG_BLOCK = 5000


def cut_sentences(
    document: Document, counter: TokenCounter, pinned: Ints, budget: int, largest: int
) -> Document | None:
    """The document with sentences of over `largest` tokens in pieces, or None if it has none."""
    starts, ends = document.units.starts, document.units.ends
    open_to_cut = (document.roles == 0) & (ends - starts > largest // _MOST_TOKENS_A_CHARACTER)
    open_to_cut[pinned] = False
    units = open_to_cut.nonzero()[0]
    counts = np.zeros(len(document), np.int64)
    for batch in np.array_split(units, len(units) // _BATCH + 1):
        counts[batch] = counter.count_many([document.text[starts[unit] : ends[unit]] for unit in batch])
    too_large = counts > largest
    if not too_large.any():
        return None
    lengths = (ends - starts) * budget // (_PIECES_A_BUDGET * np.maximum(counts, 1))
    # Only text without punctuation or structure can be read from the middle.
    last = document.texts.kinds[ends - 1]
    is_sentence = ((last >= STOP) & (last <= CLOSER)) | (document.requires[:, GOVERNOR] >= 0)
    is_sentence[document.requires[document.requires >= 0]] = True
    return document.cut(np.clip(lengths, 1, LONGEST_PIECE) * too_large, is_sentence & too_large)


def cut_long_block(document: Document, budget: int) -> Document | None:
    """The first long block in whole statements, each of which requires those before it, and the fences."""
    lengths = (document.units.ends - document.units.starts) * (document.roles == WHOLE)
    blocks = np.flatnonzero(lengths > (_LONG_BLOCK if len(document) > 1 else 0))
    if not len(blocks):
        return None
    block, text = blocks[0], document.text
    start, end = int(document.units.starts[block]), int(document.units.ends[block])
    is_fenced = text.startswith(("```", "~~~"), start) and "\n" in text[start:end]
    inner = text.index("\n", start) + 1 if is_fenced else text.rfind("\n", 0, start) + 1
    lines = read_lines("\n" + text[inner : min(end, inner + _MOST_CHARACTERS_A_TOKEN * budget)])

    openings = np.zeros(len(text), np.bool_)
    openings[document.units.starts] = True
    index = 0
    while index < len(lines):
        if not (index and lines[index - 1].text.startswith(("@", "#", "/"))):  # a decorator or comment
            openings[max(inner + lines[index].start - 1, start)] = True
        index = statement_end(lines, index, len(lines))
    last_line = text[text.rfind("\n", 0, end) + 1 : end].lstrip()
    is_closed = is_fenced and not last_line.strip("`~")
    if is_closed:
        openings[end - len(last_line)] = True

    pieces = document.split_at(openings, np.arange(len(document)) == block)
    last = block + len(pieces) - len(document)
    if is_fenced and last > block:
        pieces.roles[block] |= CONTEXT
    if is_closed:
        pieces.roles[last] |= CONTEXT
        pieces.requires[last, BEFORE], pieces.requires[block, AFTER] = -1, last
    return pieces
