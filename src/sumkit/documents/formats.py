"""Which format a document is in. Its content decides where it can, since names are often wrong or missing."""

import io
import re
import zipfile
from contextlib import suppress

from sumkit.documents.cues import TIMING
from sumkit.documents.paths import FORMAT_OF_SUFFIX
from sumkit.errors import InputError

_SAVE_AS_TEXT = "Save it as .docx, PDF or plain text."
_UNREAD = {
    ".ppt .pps .pot .odp .key": ("a presentation", "Save it as .pptx or PDF."),
    ".pages .wpd .wps .one .pub .fodt .sxw .abw": ("a word processor's own file", _SAVE_AS_TEXT),
    ".numbers .xlsb .xlsx .xls .xlsm .ods": ("a spreadsheet", "Save it as .xlsx, and give it as a dataset."),
    ".msg .pst .ost .olm": ("Outlook mail", "Save each message as .eml."),
    ".mobi .azw .azw3 .kfx .fb2 .chm": ("an e-book", "Convert it to .epub."),
    ".djvu .xps .oxps .ps .eps .dvi": ("a page description", "Convert it to PDF."),
    ".webarchive": ("a Safari web archive", "Save the page as HTML."),
    ".ass .ssa .ttml .dfxp .smi .scc": ("a caption file", "Convert it to .srt or .vtt."),
    ".xml": ("XML", "Convert it to HTML or plain text, or name it .txt to read its tags too."),
    ".png .jpg .jpeg .gif .bmp .tif .tiff .webp .heic .avif .svg .ico": ("an image", "Run OCR on it first."),
    ".mp3 .wav .m4a .aac .flac .ogg .opus .wma": ("audio", "Give its transcript or captions."),
    ".mp4 .mov .mkv .avi .webm .wmv .m4v": ("video", "Give its transcript or captions."),
    ".zip .tar .tgz .7z .rar .bz2 .xz .zst": ("an archive", "Unpack it, and give the folder."),
}
_UNREAD_BY_SUFFIX = {suffix: advice for suffixes, advice in _UNREAD.items() for suffix in suffixes.split()}

_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"  # the container of the binary Office formats
_OLE_STREAMS = {"EncryptedPackage": ".doc", "__properties_version1.0": ".msg", "WordDocument": ".doc"}
_OLE_STREAMS |= {"PowerPoint Document": ".ppt", "Workbook": ".xls"}
_ZIP_PARTS = {"word/": ".docx", "ppt/": ".pptx", "xl/": ".xlsx", "META-INF/container.xml": ".epub"}
_OPEN_DOCUMENT = re.compile(rb"mimetypeapplication/vnd\.oasis\.opendocument\.([tps])")
_RTF = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{\\rtf")
_HEAD_SIZE = 8192
_PROLOGUE = r"(?:\s|<\?[^<>]*>|<!--(?:(?!-->).)*+-->)*+"
_PAGE = re.compile(rf"{_PROLOGUE}<(?:!doctype\s+html|(?:html|head|body)[\s>])", re.IGNORECASE | re.DOTALL)
_FRAGMENT = re.compile(
    rf"{_PROLOGUE}<(?:meta|title|link|style|script|div|p|h[1-6]|article|main|section|header|nav|table|[uo]l"
    r"|span|a|b|blockquote|center|font)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_MARKDOWN_SIGN = re.compile(rb"\n\r?\n(?:#{1,6} |```)")
_CAPTIONS = re.compile(rf"\s*+(?:WEBVTT(?:[ \t].*)?[\r\n]|(?:\d+[ \t]*[\r\n]+){TIMING})")
_HEADER = re.compile(r"(?:From \S+ .*\n)?(?:[\w-]+:.*\n(?:[ \t]+\S.*\n)*+){2,}")
_MIME_FIELD = re.compile(
    r"^(?:MIME-Version|Content-Transfer-Encoding|Return-Path|DKIM-Signature):", re.I | re.M
)
_NOTEBOOK = re.compile(r'\s*\{\s*"(?:cells"\s*:\s*\[|nbformat(?:_minor)?")')


def format_of(data: bytes, suffix: str, name: str) -> str:
    """One of the values of `FORMAT_OF_SUFFIX`. A format that we know and do not read is refused."""
    if not data:
        return "text"
    is_refused = suffix in _UNREAD_BY_SUFFIX and suffix != ".xml"  # An .xml file may be XHTML.
    found = suffix if is_refused else _binary_suffix(data, suffix) or _text_suffix(data, suffix) or suffix
    if found in _UNREAD_BY_SUFFIX:
        kind, fix = _UNREAD_BY_SUFFIX[found]
        raise InputError(f"{name} is {kind} ({found}), which sumkit does not read. {fix}")
    return FORMAT_OF_SUFFIX.get(found, "text")


def _binary_suffix(data: bytes, suffix: str) -> str | None:
    if data.startswith(b"%PDF-"):
        return ".pdf"
    if _RTF.match(data):
        return ".rtf"
    if data.startswith(_OLE):
        streams = (found for stream, found in _OLE_STREAMS.items() if stream.encode("utf-16-le") in data)
        return next(streams, ".doc")
    if not data.startswith(b"PK\x03\x04"):
        return None
    if kind := _OPEN_DOCUMENT.search(data[:200]):
        return f".od{kind[1].decode()}"
    with suppress(zipfile.BadZipFile, ValueError, NotImplementedError):  # Its reader says what is wrong.
        parts = zipfile.ZipFile(io.BytesIO(data)).namelist()
        for start, found in _ZIP_PARTS.items():
            if any(part.startswith(start) for part in parts):
                return found
    return suffix if FORMAT_OF_SUFFIX.get(suffix) in ("docx", "pptx", "odt", "epub") else ".zip"


def _text_suffix(data: bytes, suffix: str) -> str | None:
    # Every sign is ASCII, so without its zeros and a byte order mark, UTF-16 shows them too.
    head = data[:_HEAD_SIZE].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").decode("latin-1")
    if _PAGE.match(head):
        return ".html"
    if _CAPTIONS.match(head):
        return ".vtt"
    if (header := _HEADER.match(head)) and _MIME_FIELD.search(header[0]):
        return ".eml"
    if _NOTEBOOK.match(head) and b"cell_type" in data:
        return ".ipynb"
    if suffix:
        return None
    # Markdown may open with a tag too.
    if _FRAGMENT.match(head) and b"</" in data and not _MARKDOWN_SIGN.search(data):
        return ".html"
    return ".xml" if head.lstrip().startswith("<?xml") else None
