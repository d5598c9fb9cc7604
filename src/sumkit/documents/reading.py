"""One document from a file or standard input."""

import os
import sys
from pathlib import Path
from typing import IO

from sumkit.documents.archives import check_markup_size, check_pieces
from sumkit.documents.caption_text import caption_text
from sumkit.documents.decoding import MAX_TEXT_SIZE, decode, open_bytes
from sumkit.documents.formats import format_of
from sumkit.documents.mail_text import mail_text
from sumkit.documents.notebook_text import notebook_text
from sumkit.documents.office.office_text import office_text
from sumkit.documents.paths import suffix_of
from sumkit.documents.pdf.reading import pdf_text
from sumkit.documents.text import DocumentText
from sumkit.documents.web.epub_text import epub_text
from sumkit.documents.web.html_text import html_text
from sumkit.errors import InputError


def document_name(path: str | os.PathLike[str]) -> str:
    return "standard input" if path == "-" else str(path)


def read_document(path: str | os.PathLike[str], whole_page: bool = False) -> DocumentText:
    """The text of a file, or of standard input for "-", as a string with `.pages`, `.times` and `.unread`.

    Plain text comes back as it is, and formatted text as Markdown.
    whole_page: read all that a web page shows, not only its article.
    """
    name = document_name(path)
    if path == "-":
        data = _read_within_limit(sys.stdin.buffer, name)
    else:
        with open_bytes(Path(path)) as file:
            data = _read_within_limit(file, name)
    text = _text_of(data, format_of(data, suffix_of(path), name), name, whole_page)
    if not text or text.isspace():
        unread = f" (unread: {'; '.join(text.unread[:3])})" if text.unread else ""
        raise InputError(f"{name} is empty{unread}. Give a document with some text in it.")
    return text


def _text_of(data: bytes, format: str, name: str, whole_page: bool) -> DocumentText:
    match format:
        case "text":
            return DocumentText(decode(data, name))
        case "pdf":
            return pdf_text(data, name)
        case "html":
            check_markup_size(len(data), name)
            return DocumentText(html_text(decode(data, name), name, whole_page))
        case "epub":
            return epub_text(data, name)
        case "mail":
            check_pieces(data.count(b"\n"), "lines", name)
            return mail_text(data, name, whole_page)
        case "captions":
            check_pieces(data.count(b"\n"), "lines", name)
            return caption_text(decode(data, name), name)
        case "notebook":
            return notebook_text(decode(data, name), name)
        case _:
            return office_text(data, name, format)


def _read_within_limit(file: IO[bytes], name: str) -> bytes:
    data = file.read(MAX_TEXT_SIZE + 1)
    if len(data) > MAX_TEXT_SIZE:
        raise InputError(
            f"{name} is over the limit of {MAX_TEXT_SIZE // 10**6} MB for one document. Split it into parts."
        )
    return data
