"""Missing facts for a whole batch. A kernel first clears the summaries that can have none, which is most."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np

from sumkit.checking.claims import claims_of
from sumkit.checking.missing import Mentions, Missing, may_have_address
from sumkit.checking.spellings import DAYS, MONTHS
from sumkit.jit import Bools, Ints, kernel
from sumkit.measures.batch import Batch, Column
from sumkit.text import Texts, split_words
from sumkit.text.characters import DIGIT, LOWER, UNSPACED, UPPER
from sumkit.text.numerals import NUMBER_WORDS

_NAMES, _NUMBERS = 1, 2


def missing_in_batch(
    batch: Batch, documents: Column, systems: Sequence[Column], language: str | None
) -> Iterator[tuple[int, int, list[Missing]]]:
    """A row, a system, and what that summary states and the document lacks, wherever there is something."""
    words, summaries = batch.words(stem=False), np.stack([column[:-1] for column in systems], axis=1)
    is_date, is_number = (
        np.isin(words.vocabulary.hashes, _hashes(*listed)) for listed in ((*MONTHS, *DAYS), NUMBER_WORDS)
    )
    doubts = _screen(
        batch.texts.kinds,
        words.ids,
        words.starts,
        words.ends,
        words.offsets,
        is_date,
        is_number,
        documents,
        summaries,
    )
    for row, (document, texts, kinds) in enumerate(
        zip(documents[:-1].tolist(), summaries.tolist(), doubts.tolist(), strict=True)
    ):
        mentions = None
        for system, (text, kind) in enumerate(zip(texts, kinds, strict=True)):
            if kind or may_have_address(batch.strings[text]):
                mentions = mentions or Mentions(batch.strings[document], language)
                claims = partial(claims_of, batch, text, language)
                if found := mentions.missing(
                    batch.strings[text], claims, bool(kind & _NAMES), bool(kind & _NUMBERS)
                ):
                    yield row, system, found


@cache
def _hashes(*words: str) -> Ints:
    return split_words(Texts(words)).vocabulary.hashes


@kernel
def _screen(
    kinds: Ints,
    ids: Ints,
    starts: Ints,
    ends: Ints,
    bounds: Ints,
    is_date: Bools,
    is_number: Bools,
    documents: Ints,
    summaries: Ints,
) -> Ints:
    """For each row and system, whether it has a number, and a word like a name that the document lacks."""
    doubts, last_row = np.zeros(summaries.shape, np.int64), np.full(len(is_date), -1, np.int32)
    for row in range(len(summaries)):
        for word in range(bounds[documents[row]], bounds[documents[row] + 1]):
            last_row[ids[word]] = row
        for system, text in enumerate(summaries[row]):
            for word in range(bounds[text], bounds[text + 1]):
                first, is_known = kinds[starts[word]], last_row[ids[word]] == row
                is_initial = (
                    first == UPPER
                    and ends[word] == starts[word] + 1
                    and word + 1 < bounds[text + 1]
                    and ends[word + 1] == ends[word] + 2
                )
                if (
                    first == UNSPACED
                    or is_initial
                    or (not is_known and (first != LOWER or is_date[ids[word]]))
                ):
                    doubts[row, system] |= _NAMES
                has_number = first == UNSPACED or is_number[ids[word]]
                for at in range(starts[word], ends[word]):
                    has_number |= kinds[at] == DIGIT
                doubts[row, system] |= _NUMBERS * has_number
    return doubts
