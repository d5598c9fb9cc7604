"""The text of PDF, Word and HTML documents. Word and HTML become Markdown, which keeps their structure."""

import io
import logging
import re
import warnings
import zipfile

from sumkit.data.decoding import replace_surrogates
from sumkit.errors import InputError, require

MAX_MARKUP_SIZE = 50_000_000
"""The most characters of HTML, or bytes of XML in a Word file."""

_NOT_CONTENT = "head, script, style, template, noscript, svg, nav, button, select, [hidden], body > footer"
_SPLIT_WORD = re.compile("[\x02\ufffe]")  # PDFium's mark for a hyphen at the end of a line.

logger = logging.getLogger("sumkit")


def pdf_text(data: bytes, name: str) -> str:
    pdfium = require("pypdfium2", "documents")
    pages = []
    try:
        with pdfium.PdfDocument(data) as pdf:
            for page in pdf:
                pages.append(page.get_textpage().get_text_range().strip())
                page.close()
    except pdfium.PdfiumError as error:
        raise InputError(f"{name} cannot be read as a PDF: {error} Save an unlocked copy.") from error
    if not any(pages):
        raise InputError(f"{name} has no text layer, so it is probably a scan. Run OCR on it first.")
    if blank := pages.count(""):
        logger.warning("%s: %d of %d pages have no text layer and were left out.", name, blank, len(pages))
    text = "\n".join(filter(None, pages)).replace("\r\n", "\n")
    return replace_surrogates(_SPLIT_WORD.sub("", text))[0]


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
