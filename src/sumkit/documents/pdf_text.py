"""The text layer of a PDF, with its wrapped lines joined."""

import logging
import re
from itertools import pairwise
from types import ModuleType
from typing import Any, NamedTuple

from sumkit.documents.decoding import replace_surrogates
from sumkit.errors import InputError, require

# PDFium's mark for a hyphen that ends a line, with the letters on either side.
_SPLIT_WORD = re.compile(r"(\w{0,40}+)[\x02\ufffe](?=(\w{0,40}))")
_COMPOUND = re.compile(r"\b(?=(\w{1,40}+-\w{1,40}))")
_ITEM = re.compile(r"[•◦▪*–-]|\w{1,2}[.)] ")
# A sentence runs on over a paragraph or page break if no stop comes before it and a small letter after it.
_RUNS_ON = re.compile(r"(?<=[^\W\d]|,)\f(?=[a-zß-öø-ÿа-я])")

logger = logging.getLogger("sumkit")


def pdf_text(data: bytes, name: str) -> str:
    pdfium = require("pypdfium2", "documents")
    pages = []
    try:
        with pdfium.PdfDocument(data) as pdf:
            for page in pdf:
                pages.append(_page_text(page.get_textpage(), pdfium))
                page.close()
    except pdfium.PdfiumError as error:
        raise InputError(f"{name} cannot be read as a PDF: {error} Save an unlocked copy.") from error
    if not any(pages):
        raise InputError(f"{name} has no text layer, so it is probably a scan. Run OCR on it first.")
    if blank := pages.count(""):
        logger.warning("%s: %d of %d pages have no text layer and were left out.", name, blank, len(pages))
    text = _RUNS_ON.sub(" ", "\f".join(filter(None, pages))).replace("\f", "\n\n")
    return replace_surrogates(_mend_split_words(text))[0]


def _mend_split_words(text: str) -> str:
    """The hyphen stays beside a digit, where the case changes, and in a word that has it elsewhere too."""
    compounds = set(_COMPOUND.findall(text.lower()))

    def mend(split: re.Match[str]) -> str:
        before, after = split.groups()
        left, right = before[-1:], after[:1]
        is_meant = left.isdigit() or right.isdigit() or left.islower() != right.islower()
        is_meant |= f"{before}-{after}".lower() in compounds
        return before + "-" * is_meant

    return _SPLIT_WORD.sub(mend, text)


class _Line(NamedTuple):
    text: str
    left: float
    right: float
    top: float
    bottom: float
    height: float


def _page_text(page: Any, pdfium: ModuleType) -> str:
    """A PDF has lines but no paragraphs, so those are found from where the lines stand."""
    lines, offset = [], 0
    for text in page.get_text_range(errors="replace").split("\r\n"):
        length = len(text.encode("utf-16-le")) // 2
        ends = [
            pdfium.raw.FPDFText_GetCharIndexFromTextIndex(page, at) for at in (offset, offset + length - 1)
        ]
        offset += length + 2
        if text.strip():
            first, last = (page.get_charbox(end, loose=True) if end >= 0 else (0, 0, 0, 0) for end in ends)
            lines.append(_Line(text.strip(), first[0], last[2], first[3], last[1], first[3] - first[1]))
    return "".join(
        [line.text + _between(line, below) for line, below in pairwise(lines)]
        + [line.text for line in lines[-1:]]
    )


def _between(line: _Line, below: _Line) -> str:
    """A space where prose wraps, a form feed between paragraphs, and otherwise a line break."""
    height = max(below.height, 1)
    stands_apart = line.bottom - below.top > height * 0.45
    is_full = line.right - line.left > 15 * height and line.right > below.right - 6 * height
    if (
        is_full
        and not line.text[-1].isdigit()
        and not _ITEM.match(below.text)
        and not (stands_apart and line.text[-1] in ".:?!")
    ):
        return "" if line.text[-1] == "-" and line.text[-2:-1].isalnum() else " "
    return "\f" if stands_apart else "\n"
