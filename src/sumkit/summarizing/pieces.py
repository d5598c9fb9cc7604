"""A summary as checked sentences with the text between them, so that one can be changed or left out."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple, Self

from sumkit.checking.sentences import CheckedSentence
from sumkit.summarizing.endings import count_words

_LETTER = re.compile(r"[^\W\d_]")


class Piece(NamedTuple):
    before: str  # blanks, and any bullet, heading or label
    sentence: CheckedSentence


@dataclass(frozen=True)
class CheckedText:
    pieces: Sequence[Piece]
    ending: str = ""

    @classmethod
    def of(cls, text: str, sentences: Sequence[CheckedSentence]) -> Self:
        ends = [0, *(sentence.end for sentence in sentences)]
        pieces = [
            Piece(text[end : sentence.start], sentence)
            for end, sentence in zip(ends, sentences, strict=False)
        ]
        return cls(pieces, text[ends[-1] :])

    @classmethod
    def joined(cls, parts: Sequence[Self], separator: str) -> Self:
        pieces: list[Piece] = []
        for part in parts:
            if part.pieces:
                before, sentence = part.pieces[0]
                pieces += [Piece(separator * bool(pieces) + before, sentence), *part.pieces[1:]]
        return cls(pieces)

    @property
    def text(self) -> str:
        return "".join(before + sentence.text for before, sentence in self.pieces) + self.ending

    @property
    def sentences(self) -> list[CheckedSentence]:
        """With their offsets in `text`."""
        placed, end = [], 0
        for before, sentence in self.pieces:
            start = end + len(before)
            end = start + len(sentence.text)
            placed.append(replace(sentence, start=start, end=end))
        return placed

    def within(self, words: int) -> Self:
        """The first sentences that have at most this many words. If there are none, the first of all."""
        totals = accumulate(count_words(before + sentence.text) for before, sentence in self.pieces)
        return type(self)(self.pieces[: max(sum(total <= words for total in totals), 1)])

    def edited(self, edit: Callable[[CheckedSentence], Sequence[CheckedSentence]]) -> Self:
        """Each sentence gives way to those that `edit` returns for it, which may be none."""
        pieces: list[Piece] = []
        vacant = None
        for before, sentence in self.pieces:
            before = before if vacant is None else _closed_up(vacant, before)
            sentences = edit(sentence)
            pieces += [Piece(" " if place else before, new) for place, new in enumerate(sentences)]
            vacant = None if sentences else before
        if pieces:
            pieces[0] = Piece(pieces[0].before.lstrip(), pieces[0].sentence)
        return type(self)(pieces, self.ending if vacant is None else "")


def _closed_up(vacant: str, before: str) -> str:
    """What stands before a sentence once the one that stood after `vacant` is gone."""
    if "\n" not in before:
        return vacant
    breaks, _, bullet = before.rpartition("\n")
    if _LETTER.search(breaks) or "\n" not in vacant:  # It has a heading of its own, or inherits none.
        return before
    inherited = vacant.rpartition("\n")[0]
    return f"{max(inherited, breaks, key=len)}\n{bullet}"
