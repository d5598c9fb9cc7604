"""A file's pages, through PDFium."""

import threading
from typing import Any

from sumkit.documents.pdf.characters import Characters
from sumkit.documents.pdf.layout import Page
from sumkit.documents.pdf.lines import build_lines
from sumkit.documents.pdf.spans import read_spans
from sumkit.documents.pdf.strikes import annotated_boxes, annotations, drawn_boxes
from sumkit.errors import InputError, require

MAX_PAGES = 20_000
MAX_CHARACTERS = 50_000_000

_PDFIUM_LOCK = threading.Lock()  # PDFium must not be in two threads at once, even for different files.
_LONGEST_STAMP = 1000  # characters
_DRAWING_PATHS = 20  # more than a page's rules and frames


def read_pages(data: bytes, name: str) -> list[Page]:
    pdfium = require("pypdfium2", "documents")
    with _PDFIUM_LOCK:
        try:
            with pdfium.PdfDocument(data) as pdf:
                return _read_all(pdf, name, pdfium.raw)
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise InputError(f"{name} is encrypted. Save a copy without the password.") from error
            raise InputError(
                f"{name} cannot be read as a PDF: it is damaged, cut short or of another format. "
                "Download or export it again."
            ) from error


def _read_all(pdf: Any, name: str, raw: Any) -> list[Page]:
    pages: list[Page] = []
    characters, is_form = 0, pdf.get_formtype() != raw.FORMTYPE_NONE
    for index in range(len(pdf)):
        source = pdf[index]
        annotated = annotated_boxes(source, raw)
        # What is typed onto a page is no part of it until it is flattened, in memory, and loaded again.
        is_typed_on = is_form or any(kind == raw.FPDF_ANNOT_FREETEXT for kind, _ in annotations(source, raw))
        if is_typed_on and raw.FPDFPage_Flatten(source, raw.FLAT_NORMALDISPLAY) == raw.FLATTEN_SUCCESS:
            source.close()
            source = pdf[index]
        text_page = source.get_textpage()
        characters += text_page.count_chars()
        if len(pdf) > MAX_PAGES or characters > MAX_CHARACTERS:
            raise InputError(
                f"{name} is over the limit of {MAX_PAGES:,} pages or {MAX_CHARACTERS:,} characters "
                "for one PDF. Split it into parts."
            )
        pages.append(_read_page(source, text_page, index + 1, annotated, raw))
        source.close()
    return pages


def _read_page(source: Any, text_page: Any, number: int, annotated: Any, raw: Any) -> Page:
    bounds = source.get_bbox()
    page, spans = read_spans(Characters(text_page), number, bounds, drawn_boxes(source, raw), annotated)
    if source.get_mediabox(fallback_ok=False) not in (None, bounds):  # What a crop hides is not read.
        spans = [
            span
            for span in spans
            if span.right > 0 and span.left < page.width and 0 < span.baseline < page.height
        ]
    page.lines = build_lines(spans)
    if not spans or text_page.count_chars() < _LONGEST_STAMP:
        _measure_pictures(source, page, raw)
    return page


def _measure_pictures(source: Any, page: Page, raw: Any) -> None:
    area, paths = 0.0, 0
    for item in source.get_objects():
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            matrix, container = item.get_matrix(), item.container
            while container is not None:
                matrix, container = matrix.multiply(container.get_matrix()), container.container
            area += abs(matrix.a * matrix.d - matrix.b * matrix.c)
        elif item.type == raw.FPDF_PAGEOBJ_TEXT:
            page.has_ocr |= raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        else:
            paths += 1
    width, height = source.get_size()
    page.image_share, page.has_drawing = area / max(width * height, 1), paths > _DRAWING_PATHS
