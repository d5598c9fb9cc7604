"""A document's text, with the places that a citation can name."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Self


class DocumentText(str):
    """What `read_document` returns: a string that also knows its pages or times, and what was left unread.

    pages: (offset, page number from 1) where each page or slide starts.
    times: (offset, seconds) where each caption starts.
    unread: a phrase for each part that gave no text, such as "page 3 is only an image".
    """

    pages: Sequence[tuple[int, int]]
    times: Sequence[tuple[int, float]]
    unread: Sequence[str]

    def __new__(
        cls,
        text: str,
        pages: Sequence[tuple[int, int]] = (),
        times: Sequence[tuple[int, float]] = (),
        unread: Sequence[str] = (),
    ) -> Self:
        document = super().__new__(cls, text)
        document.pages, document.times, document.unread = pages, times, unread
        return document

    def page_at(self, offset: int) -> int | None:
        return _value_at(self.pages, offset)

    def time_at(self, offset: int) -> float | None:
        return _value_at(self.times, offset)


class Places:
    """Names the places of a text, such as "page 3" or "12:05". One without pages or times has lines."""

    def __init__(self, text: str) -> None:
        self._text = text if isinstance(text, DocumentText) else DocumentText(text)
        self._offset, self._line = 0, 1

    def at(self, offset: int) -> str:
        if (page := self._text.page_at(offset)) is not None:
            return f"page {page}"
        if (time := self._text.time_at(offset)) is not None:
            minutes, seconds = divmod(int(time), 60)
            hours, minutes = divmod(minutes, 60)
            return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
        # Lines are counted from the place before, so that many places in order take one pass.
        self._line += self._text.count("\n", self._offset, offset) - self._text.count(
            "\n", offset, self._offset
        )
        self._offset = offset
        return f"line {self._line}"


def unread_parts(texts: Mapping[str, str]) -> dict[str, list[str]]:
    """By name, for the texts that have any."""
    return {
        name: list(text.unread)
        for name, text in texts.items()
        if isinstance(text, DocumentText) and text.unread
    }


def _value_at[Value](starts: Sequence[tuple[int, Value]], offset: int) -> Value | None:
    return starts[max(bisect_right(starts, offset, key=itemgetter(0)) - 1, 0)][1] if starts else None
