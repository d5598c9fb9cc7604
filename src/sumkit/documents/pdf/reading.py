"""The text of a PDF as its reader sees it."""

import logging

from sumkit.documents.pdf.blocks import BodyStyle, body_style, build_blocks
from sumkit.documents.pdf.flow import markdown
from sumkit.documents.pdf.layout import Block, Page
from sumkit.documents.pdf.line_numbers import remove_line_numbers
from sumkit.documents.pdf.margins import remove_running_text, remove_stamps
from sumkit.documents.pdf.order import in_reading_order
from sumkit.documents.pdf.pages import read_pages
from sumkit.documents.pdf.roles import assign_roles
from sumkit.documents.pdf.scans import clear_scans, unread_pages
from sumkit.documents.pdf.tables import gather_tables, table_cells
from sumkit.documents.pdf.words import LineJoiner
from sumkit.documents.text import DocumentText
from sumkit.errors import InputError


def pdf_text(data: bytes, name: str) -> DocumentText:
    pages = read_pages(data, name)
    clear_scans(pages)
    body = body_style(pages)
    for page in pages:
        remove_stamps(page, body.size)
    remove_running_text(pages, body.size)
    remove_line_numbers(pages)
    joiner = LineJoiner(pages)
    text, starts = markdown([block for page in pages for block in _blocks(page, body, joiner)], body, joiner)
    if not text and any(page.is_garbled for page in pages):
        raise InputError(f"{name} has fonts that do not say which letters they draw. Run OCR on it first.")
    if not text:
        raise InputError(f"{name} has no text layer, so it is probably a scan. Run OCR on it first.")
    if unread := unread_pages(pages):
        logging.getLogger("sumkit").warning("%s is not read in full: %s.", name, "; ".join(unread))
    return DocumentText(text, pages=starts, unread=unread)


def _blocks(page: Page, body: BodyStyle, joiner: LineJoiner) -> list[Block]:
    cells = table_cells(in_reading_order(page.lines))
    blocks = gather_tables(build_blocks(cells, page.number, body), joiner.text)
    blocks += [Block([cell], page.number, "aside") for cell in page.turned]
    for block in blocks:
        block.text = block.text or joiner.text(block)
    blocks = [block for block in blocks if block.text]
    assign_roles(blocks, body)
    return blocks
