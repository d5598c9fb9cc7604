"""The text of PDF, Word and HTML documents. Word and HTML become Markdown, which keeps their structure."""

import io
import logging
import re
import warnings
import zipfile
from itertools import pairwise
from types import ModuleType
from typing import Any, NamedTuple

from sumkit.data.decoding import replace_surrogates
from sumkit.errors import InputError, require

MAX_MARKUP_SIZE = 50_000_000
"""The most characters of HTML, or bytes of XML in a Word file."""

_NOT_CONTENT = "head, script, style, template, noscript, svg, nav, button, select, [hidden], body > footer"
_SPLIT_WORD = re.compile("[\x02\ufffe]")  # PDFium's mark for a hyphen at the end of a line.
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
    return replace_surrogates(_SPLIT_WORD.sub("", text))[0]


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
        return " "
    return "\f" if stands_apart else "\n"


def word_text(data: bytes, name: str) -> str:
    mammoth = require("mammoth", "documents")
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
        _check_size(sum(part.file_size for part in parts if part.filename.endswith(".xml")), name)
        html = mammoth.convert_to_html(
            io.BytesIO(data), convert_image=lambda image: [], style_map="p[style-name='Title'] => h1:fresh"
        ).value
    except InputError:
        raise
    except Exception as error:  # A damaged file fails in the zip, the XML or the converter.
        raise InputError(
            f"{name} cannot be read as a Word file ({error}). Save it again as .docx."
        ) from error
    return html_text(html, name)


def html_text(html: str, name: str) -> str:
    _check_size(len(html), name)
    bs4, markdownify = require("bs4", "documents"), require("markdownify", "documents")
    require("lxml", "documents")
    with warnings.catch_warnings(action="ignore"):  # It warns of XHTML, which it reads well.
        page = bs4.BeautifulSoup(html, "lxml")
    for element in page.select(_NOT_CONTENT):
        element.decompose()
    converter = markdownify.MarkdownConverter(
        heading_style="ATX",
        bullets="-",
        strip=["a", "img", "b", "strong", "i", "em"],
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    try:
        return str(converter.convert_soup(page)).strip()
    except RecursionError as error:
        raise InputError(f"{name} nests its tags too deeply to be read. Save it as plain text.") from error


def _check_size(size: int, name: str) -> None:
    if size > MAX_MARKUP_SIZE:
        raise InputError(
            f"{name} is over the limit of {MAX_MARKUP_SIZE // 10**6} MB of markup. Save it as plain text."
        )
