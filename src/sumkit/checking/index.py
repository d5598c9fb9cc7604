"""A document, or several, prepared once for checking any number of summaries."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from sumkit.checking.claims import after_marker
from sumkit.checking.missing import Mentions
from sumkit.checking.sentences import SourceSpan
from sumkit.checking.sources import Postings, build_postings, find_copies
from sumkit.documents.text import DocumentText
from sumkit.filtering.document import GOVERNOR
from sumkit.filtering.outline import CONTEXT, WHOLE
from sumkit.filtering.reading import parse_document, parse_documents
from sumkit.jit import Ints

Source = str | Mapping[str, str]

# What a copy may differ in: blanks, Markdown's emphasis, the style of quotes, and a last full stop.
_DECORATION = re.compile(r"""[\s*_`"'“”‘’>]+|[.。]\W*$""")
_MOST_COPIES = 1000  # Places to compare, which bounds the time in a document that repeats itself.
_DEEPEST = 3  # A turn may hold a list, and the list an item.


class DocumentIndex:
    """Units are the filter's: sentences, and blocks such as a heading or a table's row."""

    def __init__(self, source: Source, language: str | None = None) -> None:
        source = source if len(source) or isinstance(source, str) else ""
        if isinstance(source, str):
            self.document = parse_document(str(source), language)
            self._parts: list[tuple[str | None, str]] = [(None, source)]
            self._origins = [0]
        else:
            self.document = parse_documents(source, language)
            self._parts = list(source.items())
            # Each text starts on the line after its name.
            self._origins = (self.document.units.ends[self.document.parts[:-1]] + 1).tolist()
        self.mentions = Mentions("\n\n".join(text for _, text in self._parts), language)
        self.language = self.mentions.spellings.language
        self.lengths = np.diff(self.document.word_offsets)
        self.labels = self._find_labels()
        self.postings = self._build_postings()

    def _find_labels(self) -> Ints:
        """For each unit, the one that names its speaker, or -1."""
        document, labels = self.document, np.full(len(self.document), -1)
        if document.speakers:
            is_label = np.isin(document.units.starts, list(document.speakers))
            above = governors = document.requires[:, GOVERNOR]
            for _ in range(_DEEPEST):
                labels = np.where((labels < 0) & (above >= 0) & is_label[above], above, labels)
                above = np.where(above >= 0, governors[above], -1)
        return np.where(document.is_content, labels, -1)

    def _build_postings(self) -> Postings:
        document, offsets = self.document, self.document.word_offsets
        is_source = document.is_content | (document.roles == CONTEXT | WHOLE)  # a heading is one too
        if self._parts[0][0] is not None:
            is_source[document.parts[:-1]] = False
        units = np.repeat(np.arange(len(document)), self.lengths)
        positions = np.flatnonzero(is_source[units])
        ids, units = document.words.ids[positions], units[positions]
        if len(spoken := np.flatnonzero(self.labels >= 0)):
            sizes = self.lengths[self.labels[spoken]]
            names = np.repeat(offsets[self.labels[spoken]] - sizes.cumsum() + sizes, sizes) + np.arange(
                sizes.sum()
            )
            ids, units = np.append(ids, document.words.ids[names]), np.append(units, np.repeat(spoken, sizes))
            positions = np.append(positions, np.full(len(names), -1))
        return Postings(*build_postings(ids, units, positions, len(document.words.vocabulary)))

    def word_ids(self, hashes: Ints) -> Ints:
        """The document's id for each word, or -1."""
        known, order = self.document.words.vocabulary.hashes, self._hash_order
        if not len(known):
            return np.full(len(hashes), -1)
        ids = order[known.searchsorted(hashes, sorter=order) % len(known)]
        return np.where(known[ids] == hashes, ids, -1)

    @cached_property
    def _hash_order(self) -> Ints:
        return self.document.words.vocabulary.hashes.argsort()

    def text(self, first: int, last: int | None = None) -> str:
        units = self.document.units
        return self.document.text[units.starts[first] : units.ends[first if last is None else last]]

    def neighbour(self, unit: int, steps: int) -> int:
        """The sentence so many steps after the unit, or before it, or -1. Labels and headings are skipped."""
        content = self._content
        place = content.searchsorted(unit, "right") - 1 if steps > 0 else content.searchsorted(unit)
        return int(content[place + steps]) if 0 <= place + steps < len(content) else -1

    @cached_property
    def _content(self) -> Ints:
        return np.flatnonzero(self.document.is_content)

    @cached_property
    def speakers(self) -> set[str]:
        """In lower case."""
        return {name.casefold() for name in self.document.speakers.values()}

    def copies(self, sentence: str, ids: Ints, after: int) -> Iterator[list[int]]:
        """Each run of whole units that reads as the sentence does, those past the unit `after` first."""
        if not len(ids) or ids.min() < 0:
            return
        document, wanted = self.document, _plain(sentence)
        starts = find_copies(ids, document.words.ids, self.postings)
        firsts, lasts = (
            document.word_offsets.searchsorted(at, "right") - 1 for at in (starts, starts + len(ids) - 1)
        )
        for copy in (firsts <= after).argsort(kind="stable")[:_MOST_COPIES]:
            first, last = int(firsts[copy]), int(lasts[copy])
            text = self.text(first, last)
            if _plain(text[after_marker(text, 0, len(text)) :]) == wanted:
                yield [unit for unit in range(first, last + 1) if document.roles[unit] != CONTEXT] or [first]

    def spans(self, units: Sequence[int]) -> tuple[SourceSpan, ...]:
        return tuple(map(self._span, sorted(units)))

    def _span(self, unit: int) -> SourceSpan:
        part = int(self.document.parts.searchsorted(unit, "right")) - 1 if len(self._parts) > 1 else 0
        (name, text), origin = self._parts[part], self._origins[part]
        start, end = (
            int(self.document.units.starts[unit]) - origin,
            int(self.document.units.ends[unit]) - origin,
        )
        page, time = (
            (text.page_at(start), text.time_at(start)) if isinstance(text, DocumentText) else (None, None)
        )
        return SourceSpan(start, end, name, page, time, self.document.speaker_of(unit))


def _plain(text: str) -> str:
    return _DECORATION.sub("", text).casefold()
