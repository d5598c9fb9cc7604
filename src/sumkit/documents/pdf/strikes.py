"""Struck-out text. A PDF only knows a line that happens to cross it, or a reviewer's annotation."""

import ctypes
from collections import deque
from collections.abc import Callable, Iterator
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sumkit.documents.pdf.characters import addresses, bounded, pdfium_function

# Shares of a character's height, which is about 1.15 ems.
_OFF_CENTRE = 0.3
_LOWEST, _HIGHEST = 0.1, 0.43  # above the baseline: an underline is lower, and a bar over a letter higher
_THICKEST = 0.4  # PDFium's bounds are twice as thick as the stroke
_OVERHANG = 0.8  # past the first or last letter: a table's rule or a chart's grid goes further

_DEEPEST_FORM = 8
_NO_BOXES = np.zeros((4, 0))


def drawn_boxes(page: Any, raw: Any) -> NDArray[Any]:
    """Left, bottom, right and top of each path on a page."""
    return _paths(ctypes.cast(page.raw, ctypes.c_void_p).value, raw, depth=0)


def _paths(parent: int | None, raw: Any, depth: int) -> NDArray[Any]:
    pointer, kind = ctypes.c_void_p, "FPDFFormObj" if depth else "FPDFPage"
    count = pdfium_function(f"{kind}_CountObjects", ctypes.c_int)(parent)
    object_at = pdfium_function(f"{kind}_GetObject", pointer, ctypes.c_ulong)
    objects = np.fromiter(map(object_at, repeat(parent), range(count)), np.uintp)
    types = np.fromiter(map(pdfium_function("FPDFPageObj_GetType", ctypes.c_int), objects.tolist()), int)
    paths = objects[types == raw.FPDF_PAGEOBJ_PATH].tolist()
    boxes = np.zeros((4, len(paths)), np.float32)
    get_bounds = pdfium_function("FPDFPageObj_GetBounds", None, *[pointer] * 4)
    deque(map(get_bounds, paths, *map(addresses, boxes), strict=True), 0)
    found = [bounded(boxes)]
    for form in objects[types == raw.FPDF_PAGEOBJ_FORM].tolist() if depth < _DEEPEST_FORM else ():
        if (inner := _paths(form, raw, depth + 1)).size:
            matrix = np.zeros((3, 2), np.float32)
            pdfium_function("FPDFPageObj_GetMatrix", None, pointer)(form, matrix.ctypes.data)
            matrix = bounded(matrix)
            corners = matrix[:2].T @ inner.reshape(2, 2, -1) + matrix[2, :, None]
            found.append(bounded(corners.reshape(4, -1)))
    return np.concatenate(found, axis=1)


def annotations(page: Any, raw: Any) -> Iterator[tuple[int, Any]]:
    """Each one that is shown, after its kind. It is valid until the next."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            if not raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
                yield raw.FPDFAnnot_GetSubtype(annotation), annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def annotated_boxes(page: Any, raw: Any) -> NDArray[Any]:
    """Two opposite corners of each stretch that a StrikeOut annotation covers."""
    boxes = []
    for kind, annotation in annotations(page, raw):
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            for part in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                raw.FPDFAnnot_GetAttachmentPoints(annotation, part, corners := raw.FS_QUADPOINTSF())
                points = np.frombuffer(corners, np.float32).reshape(4, 2)
                boxes.append([*points.min(0), *points.max(0)])
    return bounded(np.array(boxes).T) if boxes else _NO_BOXES


def struck_characters(
    boxes: NDArray[Any],
    drawn: NDArray[Any],
    annotated: NDArray[Any],
    baselines_of: Callable[[NDArray[Any]], NDArray[Any]],
) -> NDArray[np.bool_]:
    """Which characters are struck. All boxes are upright: left, top, right and bottom."""
    is_struck = np.zeros(boxes.shape[1], bool)
    if not drawn.size and not annotated.size:
        return is_struck
    across, down = (boxes[:2] + boxes[2:]) / 2
    heights = boxes[3] - boxes[1]
    order = down.argsort()
    for left, top, right, bottom in annotated.T.tolist():
        row = order[slice(*down.searchsorted([top, bottom], sorter=order))]
        is_struck[row[(left < across[row]) & (across[row] < right)]] = True

    lines = drawn[:, drawn[2] - drawn[0] > drawn[3] - drawn[1]]
    levels = (lines[1] + lines[3]) / 2
    # Most lines pass between the rows of text, and are dismissed here all at once.
    firsts = np.maximum.accumulate((down + _OFF_CENTRE * heights)[order]).searchsorted(levels)
    ends = np.minimum.accumulate((down - _OFF_CENTRE * heights)[order][::-1])[::-1].searchsorted(levels)
    for index in np.flatnonzero(firsts < ends).tolist():
        left, top, right, bottom = lines[:, index].tolist()
        row = order[firsts[index] : ends[index]]
        row = row[(left < across[row]) & (across[row] < right) & (bottom - top < _THICKEST * heights[row])]
        if not len(row):
            continue
        rise = (baselines_of(row) - levels[index]) / heights[row]
        if len(row := row[(rise > _LOWEST) & (rise < _HIGHEST)]):
            overhang = max(boxes[0, row].min() - left, right - boxes[2, row].max())
            is_struck[row] |= overhang < _OVERHANG * heights[row].max()
    return is_struck
