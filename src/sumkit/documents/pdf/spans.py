"""A page's characters, grouped into spans and turned upright."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sumkit.documents.markdown import struck
from sumkit.documents.office.symbols import symbol_table
from sumkit.documents.pdf.characters import Characters
from sumkit.documents.pdf.layout import BULLETS, RIGHT_TO_LEFT, UNSPACED, Cell, Page, Span
from sumkit.documents.pdf.strikes import struck_characters

# Shares of a character's height.
_SPACE_GAP = 0.15
_BREAK_GAP = 0.6

_SKEW = 0.1  # of a quarter turn: a crooked scan's text still counts as level
_SAMPLES = 15  # characters that vote on the page's direction
_UNMAPPED = re.compile("[\0\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
# What some programs give for a character in the Symbol font. F0B7 is a bullet in any font.
_SYMBOL_CODE = re.compile("[A-Za-z\uf020-\uf0b6\uf0b8-\uf0ff]+")
_UNUSUAL = re.compile("[\0-\x1f\x7f-\xa0\u200b\ud800-\uf8ff\ufb00-\ufb06\ufeff\ufffe\uffff]")
_REPLACEMENTS = {
    **dict.fromkeys([*range(1, 32), *range(0x7F, 0xA0), 0x200B, 0xFEFF, 0xFFFF], ""),
    0: "\ufffd",  # a glyph that names no character
    **dict.fromkeys([0x09, 0xA0], " "),
    **dict.fromkeys([0x02, 0xFFFE], "-"),  # PDFium's marks for a hyphen that ends a line
    **dict.fromkeys([0xF0B7, 0xF0A7, 0xF0D8, 0xF0FC, 0xF076], "•"),  # Word's bullets, from symbol fonts
    **dict(enumerate(["ff", "fi", "fl", "ffi", "ffl", "st", "st"], 0xFB00)),
}


def read_spans(
    characters: Characters,
    number: int,
    bounds: tuple[float, ...],
    drawn: NDArray[Any],
    annotated: NDArray[Any],
) -> tuple[Page, list[Span]]:
    """The page with its turned text, and its level text in the order in which it is drawn.

    `drawn` and `annotated` are the boxes of what may strike text out.
    """
    codes = characters.codes()
    text = codes.tobytes().decode("utf-32-le", "surrogatepass")
    inked = np.flatnonzero((codes != 32) & (codes != 13) & (codes != 10) & (codes != 9) & (codes != 0xA0))
    if not len(inked) or len(_UNMAPPED.findall(text)) > len(inked) / 2:
        return Page(number, 1, 1, is_garbled=bool(len(inked))), []
    boxes = characters.boxes(inked.tolist())
    votes = np.rint(_quarter_turns(characters.matrices(inked[:: len(inked) // _SAMPLES + 1].tolist())))
    turns = int(np.bincount(votes.astype(int) % 4).argmax())
    is_vertical = turns == 0 and bool(UNSPACED.search(text)) and _runs_downwards(boxes)
    turns = 3 if is_vertical else turns
    page_left, page_top, page_right, page_bottom = _upright_boxes(np.array(bounds), turns).tolist()
    left, top, right, bottom = boxes = _upright_boxes(boxes, turns)
    is_struck = struck_characters(
        boxes,
        _upright_boxes(drawn, turns),
        _upright_boxes(annotated, turns),
        lambda indices: _baselines(characters, inked[indices], turns),
    )
    left, right = left - page_left, right - page_left

    height = bottom - top
    shifts = np.abs(np.diff([top, bottom]))  # A tall letter moves one edge a little, and another font both.
    breaks = shifts.sum(0) > 0.12 * height[1:]
    if len(slight := np.flatnonzero(~breaks & (shifts.min(0) > 0.005 * height[1:]))):
        before, after = (characters.styles(inked[slight + step].tolist())[:, 2] for step in (0, 1))
        breaks[slight] = before != after  # into or out of the Symbol font
    breaks |= np.maximum(left[1:] - right[:-1], left[:-1] - right[1:]) > _BREAK_GAP * height[1:]
    breaks |= (codes[inked[1:] - 1] == 10) | np.diff(is_struck)
    breaks |= np.diff(codes[inked] >> 8 == 0xF0)  # where symbol fonts keep their characters
    has_reversed = bool(RIGHT_TO_LEFT.search(text))
    if has_reversed:  # PDFium's order is unreliable here, so each glyph is placed by its position.
        breaks |= left[1:] != left[:-1]
    is_spaced = (codes[inked[1:] - 1] == 32) & (left[1:] - right[:-1] > _SPACE_GAP * height[1:])
    is_cell_edge = _cell_edges(characters, inked, is_spaced & (not has_reversed))
    breaks |= is_cell_edge[1:]
    starts = np.flatnonzero(np.concatenate([[True], breaks]))
    firsts, lasts = inked[starts].tolist(), inked[np.append(starts[1:], len(inked)) - 1].tolist()

    matrices = characters.matrices(firsts)
    scales = np.abs(matrices[0] * matrices[3] - matrices[1] * matrices[2]) / np.maximum(
        np.hypot(*matrices[:2]), 1e-9
    )
    sizes = np.abs(characters.font_sizes(firsts)) * scales
    # A bitmap font's stated size can be anything.
    sizes = np.where(sizes < height[starts] / 4, height[starts], sizes).round(1).clip(0.1)
    x, y = characters.origins(firsts)
    origins, baselines = _upright(x, y, turns)
    baselines = bottom[starts] if is_vertical else baselines
    texts = [text[first : last + 1] for first, last in zip(firsts, lasts, strict=True)]
    is_bold, is_monospaced, is_symbol = (characters.styles(firsts) & characters.styles(lasts)).T
    for index in np.flatnonzero(is_symbol).tolist():
        texts[index] = _SYMBOL_CODE.sub(
            lambda code: code[0].translate(symbol_table("symbol") or {}), texts[index]
        )
    texts = [_plain(part) if _UNUSUAL.search(part) else part for part in texts]
    for index in np.flatnonzero(is_struck[starts]).tolist():
        # A bullet or a dash says nothing, and the rules that look for one need it bare.
        texts[index] = struck(texts[index]) if texts[index].strip(BULLETS + "-–—") else texts[index]
    fields = (
        (origins - page_left if has_reversed else np.minimum.reduceat(left, starts)).tolist(),
        np.maximum.reduceat(right, starts).tolist(),
        (baselines - page_top).tolist(),
        sizes.tolist(),
        texts,
        is_bold.tolist(),
        is_monospaced.tolist(),
        (codes[inked[starts] - 1] == 32).tolist(),
        is_cell_edge[starts].tolist(),
    )
    spans = list(map(Span._make, zip(*fields, strict=True)))
    is_level = (np.abs((_quarter_turns(matrices) - turns + 2) % 4 - 2) < _SKEW) | is_vertical
    page = Page(number, page_right - page_left, page_bottom - page_top)
    for run in _turned_runs(spans, np.flatnonzero(~is_level).tolist()):
        page.turned.append(
            _turned_cell([spans[index] for index in run], text[firsts[run[0]] : lasts[run[-1]] + 1])
        )
    page.turned = [cell for cell in page.turned if cell.text]
    return page, [span for span, level in zip(spans, is_level.tolist(), strict=True) if level and span.text]


def _baselines(characters: Characters, indices: NDArray[Any], turns: int) -> Any:
    x, y = characters.origins(indices.tolist())
    return _upright(x, y, turns)[1]


def _cell_edges(characters: Characters, inked: NDArray[Any], is_spaced: NDArray[Any]) -> NDArray[np.bool_]:
    """Where words are parted by space characters, even a narrow gap without one may part two cells."""
    edges = np.zeros(len(inked), bool)
    spaced = np.flatnonzero(is_spaced) + 1
    if len(spaced) and characters.are_guessed(inked[spaced[:: len(spaced) // _SAMPLES + 1]] - 1).mean() < 0.7:
        edges[spaced] = characters.are_guessed(inked[spaced] - 1)
    return edges


def _plain(text: str) -> str:
    """PDFium gives a character beyond 16 bits in two halves, which are joined here."""
    return text.translate(_REPLACEMENTS).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _turned_runs(spans: list[Span], turned: list[int]) -> list[list[int]]:
    """The spans of each piece of turned text. One of another size, or far from the last, starts a piece."""
    runs: list[list[int]] = []
    for index in turned:
        span, last = spans[index], spans[index - 1]
        is_near = abs(span.left - last.left) < 3 * span.size
        if runs and runs[-1][-1] == index - 1 and span.size == last.size and is_near:
            runs[-1].append(index)
        else:
            runs.append([index])
    return runs


def _turned_cell(spans: list[Span], text: str) -> Cell:
    left, right = min(span.left for span in spans), max(span.right for span in spans)
    return Cell(left, right, spans[0].baseline, spans[0].size, _plain(" ".join(text.split())), False, False)


def _quarter_turns(matrices: NDArray[Any]) -> NDArray[Any]:
    return np.arctan2(matrices[1], matrices[0]) / (np.pi / 2)


def _runs_downwards(boxes: NDArray[Any]) -> bool:
    across, down = np.abs(np.diff(boxes[:2]))
    return bool(np.count_nonzero(down > across) > 0.7 * len(down))


def _upright(x: Any, y: Any, turns: int) -> tuple[Any, Any]:
    """From the file's coordinates to those of text that is turned anticlockwise `turns` times."""
    for _ in range(turns):
        x, y = y, -x
    return x, -y


def _upright_boxes(boxes: NDArray[Any], turns: int) -> NDArray[Any]:
    first, second = _upright(boxes[0], boxes[1], turns), _upright(boxes[2], boxes[3], turns)
    return np.concatenate([np.minimum(first, second), np.maximum(first, second)])
