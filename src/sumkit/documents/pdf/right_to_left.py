"""Hebrew and Arabic, from the order of the glyphs on the page to the order in which they are read."""

import re

from sumkit.documents.markdown import END_STRUCK, STRUCK
from sumkit.documents.pdf.layout import RIGHT_TO_LEFT, WORD_GAP, Span

# Over one letter for each piece: R is right to left, L is left to right, N is a digit.
_RUNS_IN_REVERSED = re.compile(r"L(?:[^R]*[LN])?|N(?:[.,:/-]?N)*%?|.")
_REVERSED_RUNS = re.compile(r"R(?:[^L]*R)?|.")
_BACKWARD_BRACKET = re.compile(r"(?<!\S)[)\]](?=\w)|(?<=\S)[(\[](?!\w)")  # Files differ in mirroring them.
_MIRRORED = str.maketrans("()[]", ")(][")
_LAM_ALEF = {alef + "ل": "ل" + alef for alef in "اأإآ"}  # One glyph, whose two letters can come back swapped.


def logical_text(spans: list[Span], main: Span) -> str:
    """`spans` are single glyphs, from left to right."""
    pieces = []
    right, was_raised = spans[0].left, False
    for span in spans:
        if span.left - right > WORD_GAP * main.size:
            pieces.append(" ")
        is_raised = span.text.isdigit() and main.baseline - span.baseline > 0.2 * main.size
        mark = (
            "^"
            if is_raised and not was_raised
            else " "
            if was_raised and not is_raised and span.text.isdigit()
            else ""
        )
        pieces.append(mark + _LAM_ALEF.get(span.text, span.text))
        right, was_raised = max(right, span.right), is_raised
    kinds = "".join(map(_kind, pieces))
    if kinds.count("L") > 2 * kinds.count("R"):
        runs = [pieces[slice(*match.span())] for match in _REVERSED_RUNS.finditer(kinds)]
        return "".join(map(_reversed, runs))
    return _reversed(pieces)


def _kind(piece: str) -> str:
    piece = piece.strip(STRUCK + END_STRUCK) or piece
    if RIGHT_TO_LEFT.search(piece):
        return "R"
    return "N" if piece[-1].isdigit() else "L" if piece[0].isalpha() else piece[0]


def _reversed(pieces: list[str]) -> str:
    """Numbers and Latin words keep their own direction."""
    runs = [
        "".join(pieces[slice(*match.span())])
        for match in _RUNS_IN_REVERSED.finditer("".join(map(_kind, pieces)))
    ]
    return _BACKWARD_BRACKET.sub(lambda match: match[0].translate(_MIRRORED), "".join(runs[::-1]))
