"""A Word document as Markdown, by way of HTML."""

import io
import re
import zipfile

from sumkit.data.html_text import check_markup_size, html_text
from sumkit.errors import InputError, require

# The converter leaves out equations and simple fields, so they first become ordinary text.
_FIELD_TAG = re.compile(rb"</?w:fldSimple\b[^>]*>")
_EQUATION = re.compile(rb"<m:oMath(Para|)[ >](?:[^<]++|<(?!/?m:oMath\1[ >]))*+</m:oMath\1>")
_EQUATION_PART = re.compile(rb'<m:t\b[^>]*>([^<]*)|<m:chr m:val="([^"]*)|<(/?m:(?:num|den|sup|sub|rad|d))>')
_SIGNS = {
    b"m:num": b"(",
    b"m:den": b"/(",
    b"m:sup": b"^(",
    b"m:sub": b"_(",
    b"m:rad": "√(".encode(),
    b"m:d": b"(",
}


def word_text(data: bytes, name: str) -> str:
    mammoth = require("mammoth", "documents")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as packed:
            parts = [part for part in packed.infolist() if part.filename.endswith((".xml", ".rels"))]
            check_markup_size(sum(part.file_size for part in parts), name)
            with zipfile.ZipFile(plain := io.BytesIO(), "w") as repacked:
                for part in parts:
                    xml = _FIELD_TAG.sub(b"", packed.read(part))
                    repacked.writestr(part.filename, _EQUATION.sub(_as_one_line, xml))
        html = mammoth.convert_to_html(
            plain, convert_image=lambda image: [], style_map="p[style-name='Title'] => h1:fresh"
        ).value
    except InputError:
        raise
    except Exception as error:  # A damaged file fails in the zip, the XML or the converter.
        raise InputError(
            f"{name} cannot be read as a Word file ({error}). Save it again as .docx."
        ) from error
    return html_text(html, name)


def _as_one_line(equation: re.Match[bytes]) -> bytes:
    """A run of text such as x^(2)=(1)/(3)."""
    parts = _EQUATION_PART.findall(equation[0])
    line = b"".join(_SIGNS.get(tag, b")") if tag else text + operator for text, operator, tag in parts)
    return b'<w:r><w:t xml:space="preserve">' + line + b"</w:t></w:r>"
