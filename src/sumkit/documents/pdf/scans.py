"""Pages that hold no text to read, though they may carry a stamp."""

import re
from collections import Counter
from itertools import groupby

from sumkit.documents.pdf.layout import CAPTION, Cell, Page, ends_sentence, merged

# Shares of the page's area that pictures cover.
_LOGO_SHARE = 0.03
_SCAN_SHARE = 0.25
_FULL_SHARE = 0.85  # Any text lies on the picture.
# Shares of the page's height, at the top and the bottom, where stamps are put.
_ZONE_BESIDE_PICTURE = 0.1
_ZONE_ON_PICTURE = 0.17

_MOST_STAMP_LINES = 4
_MOST_STAMP_LETTERS = 60
_TITLE_SIZE = 14  # points


def clear_scans(pages: list[Page]) -> None:
    """Take the stamps off each page that has nothing else but its picture."""
    covered = [(page, list(map(merged, page.lines))) for page in pages if page.image_share >= _SCAN_SHARE]
    repeats = Counter(key for _, cells in covered for key in set(map(_key, cells)))
    for page, cells in covered:
        if not _has_content(page, cells, [cell for cell in cells if repeats[_key(cell)] == 1]):
            page.lines, page.turned = [], []
        page.has_one_line = page.image_share >= _FULL_SHARE and len(page.lines) == 1 and not page.has_ocr
    # One line on a picture may be a title. If the file has no other text, it is a stamp.
    if len(written := [page for page in pages if page.lines]) == 1 and written[0].has_one_line:
        written[0].lines, written[0].turned = [], []


def _key(cell: Cell) -> str:
    return re.sub(r"\d+", "0", cell.text)


def _has_content(page: Page, cells: list[Cell], unique: list[Cell]) -> bool:
    """`unique` are the lines that no other such page has."""
    is_full = page.image_share >= _FULL_SHARE
    zone = page.height * (_ZONE_ON_PICTURE if is_full else _ZONE_BESIDE_PICTURE)
    middle = {cell for cell in cells if zone < cell.baseline < page.height - zone}
    if len(middle) > _MOST_STAMP_LINES or (page.has_ocr and (middle or len(unique) > 1)):
        return True
    plain = [cell for cell in unique if not cell.text.isupper()]
    if any(CAPTION.match(cell.text) and len(cell.text.split()) > 3 for cell in plain):
        return True
    titles = [cell for cell in plain if cell.size >= _TITLE_SIZE and cell.baseline < page.height - zone]
    if not is_full:
        is_prose = any(
            cell.baseline < zone and (cell.text[0].islower() or ends_sentence(cell.text)) for cell in plain
        )
        return (
            is_prose
            or bool(titles)
            or any(cell in middle for cell in cells if cell.size < _TITLE_SIZE or cell in plain)
        )
    texts = [cell.text for cell in unique if cell in middle]
    is_list = sum(not text.isupper() and not re.search(r"\d", text) for text in texts) > 1
    return is_list or sum(map(len, texts)) > _MOST_STAMP_LETTERS or any(" " in cell.text for cell in titles)


def unread_pages(pages: list[Page]) -> list[str]:
    """A phrase for each run of pages that show something and gave no text. A blank page is not one."""
    phrases = []
    for cause, group in groupby(pages, _cause):
        if cause:
            first, *others = (page.number for page in group)
            phrases.append(f"pages {first}-{others[-1]} {cause[1]}" if others else f"page {first} {cause[0]}")
    return phrases


def _cause(page: Page) -> tuple[str, str] | None:
    """In the singular and the plural."""
    if page.is_garbled:
        return "has a font that names no letters", "have a font that names no letters"
    if not page.lines and not page.turned and (page.image_share > _LOGO_SHARE or page.has_drawing):
        return "is only an image", "are only images"
    if page.has_one_line:
        return "is an image with one line of text", "are images with one line of text each"
    return None
