"""A document's structure in one form for every format: blocks that stand alone, and what depends on what."""

import re
from bisect import bisect

# Roles of a unit, as bits.
CONTEXT = 1  # kept only when another unit requires it: a heading, a speaker's label
WHOLE = 2  # never cut, and never shares a line with a gap mark: code, a table row
MUTE = 4  # its words say nothing about the content: a subtitle's timing

_INDENTED = re.compile(r"\n[ \t]")
_COLON = re.compile(r"[:：][*_]{0,2}\Z")


class Outline:
    """What the format readers have found in a text. Positions index `view`."""

    def __init__(self, text: str) -> None:
        # The leading line break lets each pattern start with "\n", which `re` finds far faster than "^".
        self.source = "\n" + text
        self.view = self.source  # the same, less what readers have claimed
        self.has_indentation = bool(_INDENTED.search(self.source))
        self.blocks: list[tuple[int, int, int]] = []  # start, end, role: each is one unit
        self.scopes: list[tuple[int, int, int]] = []  # start, end, position of the unit that these require
        self.closers: list[tuple[int, int]] = []  # a line that opens a brace, and the line that closes it
        self.sections: list[tuple[int, int]] = []  # start and level of each Markdown heading
        self.margins: list[tuple[int, int]] = []  # quote marks at line starts, which sentences run across
        self.unbroken: list[tuple[int, int]] = []  # stretches inside which no sentence opens
        self.emphasis: list[tuple[int, float]] = []  # position of a unit, and a factor on its worth
        self.speakers: dict[int, str] = {}  # the name in each speaker's label, by the label's start
        self.headings: dict[int, str] = {}  # the words of each heading, by its start
        self.timed = False  # subtitles, whose sentences run across cues
        self.is_interview = False  # turns marked Q and A

    def claim(self, blocks: list[tuple[int, int, int]]) -> None:
        """Add ordered, trimmed blocks, and hide them."""
        self.blocks += blocks
        self.hide(blocks)

    def hide(self, blocks: list[tuple[int, int, int]]) -> None:
        """Later readers see context as blanks, and the rest as filler."""
        if not blocks:
            return
        view, done = self.view, 0
        parts: list[str] = []
        for start, end, role in blocks:
            parts += (view[done:start], (" " if role & CONTEXT else "\0") * (end - start))
            done = end
        self.view = "".join([*parts, view[done:]])

    def is_unclaimed(self, start: int, end: int) -> bool:
        return self.view is self.source or self.view[start:end] == self.source[start:end]

    def section_end(self, position: int) -> int:
        """Where the next Markdown heading starts, or the text ends."""
        following = bisect(self.sections, (position, 0))
        return self.sections[following][0] if following < len(self.sections) else len(self.view)

    def trimmed(self, start: int, end: int) -> tuple[int, int]:
        """The span without the blanks around it."""
        text = self.view[start:end]
        return end - len(text.lstrip()), start + len(text.rstrip())

    def govern(self, provider: int, start: int, end: int) -> None:
        """Units that begin in `start:end` require the one at `provider`. An inner scope hides an outer."""
        self.scopes.append((start, end, provider))

    def emphasize(self, pattern: re.Pattern[str], factor: float) -> None:
        """Mark the sentences that this format makes more or less important than their words suggest."""
        self.emphasis += [(found.start(), factor) for found in pattern.finditer(self.view)]

    def include(self, other: Outline, shift: int) -> None:
        """Add the outline of a text that stands `shift` characters into this one."""
        self.blocks += [(start + shift, end + shift, role) for start, end, role in other.blocks]
        self.scopes += [(start + shift, end + shift, at + shift) for start, end, at in other.scopes]
        self.closers += [(opener + shift, closer + shift) for opener, closer in other.closers]
        self.margins += [(start + shift, end + shift) for start, end in other.margins]
        self.unbroken += [(start + shift, end + shift) for start, end in other.unbroken]
        self.emphasis += [(at + shift, factor) for at, factor in other.emphasis]
        self.speakers |= {start + shift: name for start, name in other.speakers.items()}
        self.headings |= {start + shift: title for start, title in other.headings.items()}
        self.timed |= other.timed
        self.is_interview |= other.is_interview

    def last_visible(self, position: int) -> int:
        """The position of the last character before `position` that is not blank, context or a quote mark."""
        return _last_mark(self.view, position)

    def last_written(self, position: int) -> int:
        """The same, but it stops at context such as a heading."""
        return _last_mark(self.source, position)

    def announces(self, last: int) -> bool:
        """Whether the text up to and including `last` ends in a colon, which may be in bold."""
        return last > 0 and bool(_COLON.search(self.view, max(last - len("**"), 0), last + 1))

    def introduce(self, start: int, end: int) -> None:
        """A table or piece of code requires the line that announces it: "Never run this:", or "Don't"."""
        last = self.last_written(start)
        if self.announces(last) or (last > 0 and self.view[last].isalnum()):
            self.govern(last, last + 1, end)


def _last_mark(text: str, position: int) -> int:
    while position and (text[position - 1].isspace() or text[position - 1] == ">"):
        position -= 1
    return position - 1
