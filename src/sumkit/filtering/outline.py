"""A document's structure in one form for every format: blocks that stand alone, and what depends on what."""

from collections.abc import Iterable

# Roles of a unit, as bits.
CONTEXT = 1  # kept only when another unit requires it: a heading, a speaker's label
WHOLE = 2  # never cut, and never shares a line with a gap mark: code, a table row
MUTE = 4  # its words say nothing about the content: a subtitle's timing


class Outline:
    """What the format readers have found in a text. Positions index `view`."""

    def __init__(self, text: str) -> None:
        # The leading line break lets each pattern start with "\n", which `re` finds far faster than "^".
        self.view = "\n" + text
        self.blocks: list[tuple[int, int, int]] = []  # start, end, role: each is one unit
        self.scopes: list[tuple[int, int, int]] = []  # start, end, position of the unit that these require
        self.margins: list[tuple[int, int]] = []  # quote marks at line starts, which sentences run across
        self.timed = False  # subtitles, whose sentences run across cues

    def claim(self, blocks: Iterable[tuple[int, int, int]]) -> None:
        """Add ordered blocks, and hide them from later readers: context as blanks, the rest as filler."""
        parts, done = [], 0
        for start, end, role in blocks:
            block = self.view[start:end]
            start, end = end - len(block.lstrip()), start + len(block.rstrip())
            if start < end:
                self.blocks.append((start, end, role))
                parts += [self.view[done:start], (" " if role & CONTEXT else "\0") * (end - start)]
                done = end
        self.view = "".join([*parts, self.view[done:]])

    def govern(self, provider: int, start: int, end: int) -> None:
        """Units that begin in `start:end` require the one at `provider`. An inner scope hides an outer."""
        self.scopes.append((start, end, provider))

    def last_visible(self, position: int) -> int:
        """The position of the last character before `position` that is not blank or context."""
        while position and self.view[position - 1].isspace():
            position -= 1
        return position - 1

    def introduce(self, start: int, end: int) -> None:
        """A list, table or piece of code requires the sentence that announces it: "Never run this:"."""
        last = self.last_visible(start)
        if last > 0 and self.view[last] in ":：":
            self.govern(last, last + 1, end)
