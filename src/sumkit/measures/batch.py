"""Columns of texts, split into words and sentences once for every measure that reads them."""

from collections.abc import Callable, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np

from sumkit.errors import InputError
from sumkit.jit import Ints, kernel
from sumkit.text import Spans, Texts, WordRule, Words, split_sentences, split_words
from sumkit.text.characters import UNSPACED

# Row i of a column owns the batch's texts column[i]:column[i + 1]: one text, or several references.
Column = Ints
Cells = Sequence[str] | Sequence[Sequence[str]]

# Comparing two texts is quadratic at worst. A pair that needs more steps than this is refused.
MOST_STEPS = 10**10
LOOKUP_STEPS = 4  # A look-up in a table takes about as long as this many steps of a scan.


class Batch:
    """Columns of equal length. A column's cells are all strings, or all non-empty lists of strings.

    `first_row` is the position of the batch in its dataset, for messages.
    """

    def __init__(self, *columns: Cells, first_row: int = 0, verbatim: bool = False) -> None:
        self._cells, self.first_row = columns, first_row
        strings: list[Any] = []
        self.columns: list[Column] = []
        for cells in columns:
            if cells and not isinstance(cells[0], str):
                self.columns.append(np.array(list(accumulate(map(len, cells), initial=len(strings)))))
                strings.extend(chain.from_iterable(cells))
            else:
                self.columns.append(np.arange(len(strings), len(strings) + len(cells) + 1))
                strings.extend(cells)
        self.strings: list[str] = strings
        plain = strings if verbatim else [_unmarked(text) if "<" in text else text for text in strings]
        self._altered = plain != strings
        self.texts = Texts(plain)
        self._made: dict[tuple[Any, ...], Any] = {}

    def cells(self, column: Column) -> list[list[str]]:
        """Each row's texts in a column."""
        return [self.strings[start:end] for start, end in pairwise(column.tolist())]

    def verbatim(self) -> Batch:
        """The same batch with "<n>" and "<q>" read as text, not as sentence separators."""
        if not self._altered:
            return self
        return self.once(("verbatim",), lambda: Batch(*self._cells, first_row=self.first_row, verbatim=True))

    def once[Value](self, key: tuple[Any, ...], make: Callable[[], Value]) -> Value:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def tokens(self, rule: WordRule = "unicode") -> Words:
        """Words and punctuation marks, unstemmed. Ask for these first and `words` reuses them."""
        return self.once(("tokens", rule), lambda: split_words(self.texts, rule, punctuation=True))

    def words(self, rule: WordRule = "unicode", stem: bool = True) -> Words:
        """Words without punctuation."""
        if stem:
            return self.once(("stems", rule), lambda: self.words(rule, stem=False).stemmed())
        return self.once(("words", rule), lambda: self._unstemmed(rule))

    def _unstemmed(self, rule: WordRule) -> Words:
        tokens = self._made.get(("tokens", rule))
        if tokens is None or rule != "unicode":
            return split_words(self.texts, rule)
        kept = _only_words(self.texts.kinds, tokens.starts, tokens.ends, tokens.offsets, tokens.ids)
        return Words(*kept, tokens.vocabulary)

    def sentences(self, language: str | None = None) -> Spans:
        return self.once(("sentences", language), lambda: split_sentences(self.texts, language))

    def sentence_words(
        self, rule: WordRule = "unicode", stem: bool = True, language: str | None = None
    ) -> Ints:
        """Sentence j owns words [j]:[j + 1] of the result."""
        words, sentences = self.words(rule, stem), self.sentences(language)
        return self.once(("cuts", rule, language), lambda: first_words(words.starts, sentences.starts))

    def sentence_texts(self, text: int, language: str | None = None) -> list[str]:
        return [
            self.strings[text][start:end] for start, end in self.sentences(language).local(self.texts, text)
        ]

    def refuse(self, row: int, measure: str, advice: str = "Score it in parts.") -> None:
        """Raise for the row that a kernel gave up on, if it names one."""
        if row >= 0:
            raise InputError(
                f"Row {self.first_row + row + 1} is too long or too repetitive for {measure}: comparing its "
                f"texts would take over {MOST_STEPS:,} steps. {advice}"
            )


def _unmarked(text: str) -> str:
    """PEGASUS's and BERTSUM's sentence separators become a blank line of equal length, so offsets hold."""
    return text.replace("<n>", "\n\n ").replace("<q>", "\n\n ")


@kernel
def first_words(word_starts: Ints, span_starts: Ints) -> Ints:
    """The index of the first word from each span's start on, and then the number of words."""
    firsts = np.empty(len(span_starts) + 1, np.int64)
    word = 0
    for span in range(len(span_starts)):
        while word < len(word_starts) and word_starts[np.uint64(word)] < span_starts[span]:
            word += 1
        firsts[span] = word
    firsts[-1] = len(word_starts)
    return firsts


@kernel
def _only_words(
    kinds: Ints, starts: Ints, ends: Ints, bounds: Ints, ids: Ints
) -> tuple[Ints, Ints, Ints, Ints]:
    new_starts, new_ends, new_ids = np.empty_like(starts), np.empty_like(ends), np.empty_like(ids)
    offsets = np.zeros(len(bounds), np.int64)
    kept = np.uint64(0)
    for text in range(len(bounds) - 1):
        for i in range(np.uint64(bounds[text]), np.uint64(bounds[text + 1])):
            new_starts[kept], new_ends[kept], new_ids[kept] = starts[i], ends[i], ids[i]
            kept += np.uint64(kinds[np.uint64(starts[i])] <= UNSPACED)
        offsets[text + 1] = kept
    return new_starts[:kept], new_ends[:kept], offsets, new_ids[:kept]
