"""One document from a file or standard input."""

import os
import sys
from pathlib import Path
from typing import IO

from sumkit.documents.decoding import MAX_TEXT_SIZE, decode, open_bytes
from sumkit.documents.html_text import html_text
from sumkit.documents.paths import suffix_of
from sumkit.documents.pdf.reading import pdf_text
from sumkit.documents.word_text import word_text
from sumkit.errors import InputError


def document_name(path: str | os.PathLike[str]) -> str:
    return "standard input" if path == "-" else str(path)


def read_document(path: str | os.PathLike[str]) -> str:
    """The text of a file, or of standard input for "-". Line endings are left as they are."""
    name = document_name(path)
    if path == "-":
        data = _read_within_limit(sys.stdin.buffer, name)
    else:
        with open_bytes(Path(path)) as file:
            data = _read_within_limit(file, name)
    if data.startswith(b"%PDF-") or (data and suffix_of(path) == ".pdf"):
        text: str = pdf_text(data, name)
    elif data and suffix_of(path) == ".docx":
        text = word_text(data, name)
    elif suffix_of(path) in (".html", ".htm"):
        text = html_text(decode(data, name), name)
    else:
        text = decode(data, name)
    if not text or text.isspace():
        raise InputError(f"{name} is empty. Give a document with some text in it.")
    return text


def _read_within_limit(file: IO[bytes], name: str) -> bytes:
    data = file.read(MAX_TEXT_SIZE + 1)
    if len(data) > MAX_TEXT_SIZE:
        raise InputError(
            f"{name} is over the limit of {MAX_TEXT_SIZE // 10**6} MB for one document. Split it into parts."
        )
    return data
