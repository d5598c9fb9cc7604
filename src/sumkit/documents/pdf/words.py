"""Joining the lines of a paragraph, and the words that a line's end split."""

import re
from string import punctuation

from sumkit.documents.markdown import END_STRUCK, STRUCK
from sumkit.documents.pdf.layout import UNSPACED, Block, Page

_LAST_WORD = re.compile(r"[\w-]*$")
_FIRST_WORD = re.compile(r"\w*")
_OPEN_ADDRESS = re.compile(r"(?:https?:|www\.)\S*[/=_-]$|https?:$|(?:www|//[\w-]+)\.$")
_LONGEST_WORD = 40


class LineJoiner:
    """The rest of the document shows whether a hyphen at the end of a line belongs to the word."""

    def __init__(self, pages: list[Page]) -> None:
        text = " ".join([cell.text for page in pages for line in page.lines for cell in line])
        whole = text.lower().replace("- ", "\0")  # The halves of a split word are no evidence.
        self._words = {word.strip(punctuation + "“”‘’") for word in set(whole.split())}

    def text(self, block: Block) -> str:
        parts = [block.cells[0].text]
        for cell, wraps in zip(block.cells[1:], block.wraps, strict=True):
            parts[-1] = self.before(parts[-1], cell.text) if wraps else parts[-1] + "\n"
            parts.append(cell.text)
        return "".join(parts).replace("\xad", "")

    def before(self, text: str, following: str) -> str:
        """`text` as it must end for `following` to be added to it."""
        end = text[-1]
        if end == END_STRUCK and following[0] == STRUCK and len(text) > 1 and len(following) > 1:
            return self.before(text[:-1], following[1:]) + END_STRUCK
        if end == "\xad":
            return text[:-1]
        if end in "-‐" and text[-2:-1].isalnum():
            return self._hyphenated(text, following)
        if end in "—–" and text[-2:-1] != " ":
            return text
        if (
            end in "/=_:."
            and _OPEN_ADDRESS.search(text.rpartition(" ")[2][-200:])
            and not following[0].isupper()
        ):
            return text
        return text if UNSPACED.match(end) and UNSPACED.match(following) else text + " "

    def _hyphenated(self, text: str, following: str) -> str:
        """The hyphen stays beside a digit, where the case changes, and between two whole words."""
        left, right = text[-2], following[0]
        if left.isdigit() or not right.isalpha() or left.islower() != right.islower():
            return text
        first = _LAST_WORD.findall(text[-_LONGEST_WORD:-1].lower())[0]
        second = _FIRST_WORD.findall(following[:_LONGEST_WORD].lower())[0]
        if first + second in self._words:
            return text[:-1]
        if not first.isalpha():  # a code, or a chain such as "state-of-the-art"
            return text
        if second in ("and", "or", "und", "oder") and first in self._words:  # "short- and long-term"
            return text + " "
        are_words = all(len(half) > 3 and half in self._words for half in (first, second))
        return text if are_words or f"{first}-{second}" in self._words else text[:-1]
