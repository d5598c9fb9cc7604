"""A Word document as Markdown, by way of HTML."""

import io
import zipfile
from typing import Any

from sumkit.documents.html_text import check_markup_size, html_text
from sumkit.errors import InputError, require

_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# How each part of an equation is written on one line, and what stands between its own parts.
_FORMS = {"num": "({})", "den": "/({})", "sup": "^({})", "sub": "_({})", "lim": "_({})", "fName": "{} "}
_SEPARATORS = {"d": ", ", "mr": ", ", "m": "; ", "eqArr": "; "}


def word_text(data: bytes, name: str) -> str:
    mammoth = require("mammoth", "documents")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as packed:
            parts = [part for part in packed.infolist() if part.filename.endswith((".xml", ".rels"))]
            check_markup_size(sum(part.file_size for part in parts), name)
            with zipfile.ZipFile(plain := io.BytesIO(), "w") as repacked:
                for part in parts:
                    repacked.writestr(part.filename, _with_plain_runs(packed.read(part)))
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


def _with_plain_runs(xml: bytes) -> bytes:
    """The converter leaves out equations and simple fields, so they first become ordinary text."""
    if b"oMath" not in xml and b"fldSimple" not in xml:
        return xml
    etree = require("lxml.etree", "documents")
    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
    for equation in list(root.iter(f"{_MATH}oMath")):
        line = _as_one_line(equation) + " " * (equation.getparent().tag == f"{_MATH}oMathPara")
        equation.clear()
        equation.tag = f"{_WORD}r"
        etree.SubElement(equation, f"{_WORD}t").text = line
    etree.strip_tags(root, f"{_MATH}oMathPara", f"{_WORD}fldSimple")
    return etree.tostring(root, encoding="utf-8")


def _as_one_line(node: Any) -> str:
    """Text such as x^(2)=(1)/(3)."""

    def sign(name: str, usual: str) -> str:
        stated = node.find(f"{_MATH}{tag}Pr/{_MATH}{name}")
        return usual if stated is None else stated.get(f"{_MATH}val", "")

    tag = str(node.tag).rpartition("}")[2]
    if tag == "t":
        return node.text or ""
    parts = [] if tag == "del" else list(filter(None, map(_as_one_line, node)))
    if not parts:
        return ""
    if tag == "rad":
        return f"√({parts[0]})" if len(parts) == 1 else f"({parts[1]})^(1/{parts[0]})"
    text = _SEPARATORS.get(tag, "").join(parts)
    if tag == "d":
        return sign("begChr", "(") + text + sign("endChr", ")")
    return sign("chr", "∫") + text if tag == "nary" else _FORMS.get(tag, "{}").format(text)
