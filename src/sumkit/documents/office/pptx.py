"""Rewrites a .pptx so that its runs hold what a slide shows, and so that each slide's start can be found."""

import posixpath
import re
from collections.abc import Sequence
from typing import Any

from sumkit.documents.archives import parse_xml, xml_bytes
from sumkit.documents.office.styles import as_shown
from sumkit.documents.text import DocumentText

_SLIDE_MARK = "\ufdd4"  # No text holds it.
_SLIDE_START = re.compile(rf"(?:#+ |- )?{_SLIDE_MARK}(\d+)")
_MARK_SHAPE = """<p:sp xmlns:p="{p}" xmlns:a="{a}">
<p:nvSpPr><p:cNvPr id="0" name=""/><p:cNvSpPr/><p:nvPr><p:ph type="title"/></p:nvPr></p:nvSpPr><p:spPr/>
<p:txBody><a:bodyPr/><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"""


def rewrite_pptx(parts: dict[str, bytes]) -> list[str]:
    """Changes `parts` in place, and returns what will be unread."""
    links = {
        link.get("Id"): link.get("Target") for link in parse_xml(parts["ppt/_rels/presentation.xml.rels"])
    }
    presentation = parse_xml(parts["ppt/presentation.xml"])
    unread, seen = [], set()
    for number, entry in enumerate(presentation.findall("{*}sldIdLst/{*}sldId"), 1):
        link = next((value for key, value in entry.items() if key.endswith("}id")), None)
        name = posixpath.normpath(posixpath.join("/ppt", links[link])).lstrip("/")
        if name in seen:
            raise ValueError(f"{name} is listed twice")
        seen.add(name)
        slide = parse_xml(parts[name])
        if slide.get("show") in ("0", "false"):
            unread.append(f"slide {number} is hidden")
            entry.getparent().remove(entry)
        else:
            _rewrite(slide, number)
            parts[name] = xml_bytes(slide)
    parts["ppt/presentation.xml"] = xml_bytes(presentation)
    return unread


def _rewrite(slide: Any, number: int) -> None:
    for properties in slide.findall(".//{*}cNvPr[@hidden='1']"):
        properties.getparent().getparent().clear()
    for properties in slide.iter("{*}rPr"):
        if (text := properties.getnext()) is not None and text.text:
            font = properties.find("{*}latin")
            # The symbol font draws only the characters that are stored in the private use area.
            font = properties.find("{*}sym") if "\uf000" <= text.text[0] <= "\uf0ff" else font
            sign = properties.get("baseline", "0")[:1]
            formatting = {"raised": sign not in "-0", "lowered": sign == "-"}
            text.text = as_shown(text.text, formatting | {"font": font is not None and font.get("typeface")})
    namespace = slide.tag[1:].partition("}")[0]
    drawing = namespace.replace("presentationml", "drawingml")
    mark = _MARK_SHAPE.format(p=namespace, a=drawing, text=f"{_SLIDE_MARK}{number}")
    for shapes in slide.iterfind("{*}cSld/{*}spTree"):
        # The title is read first, wherever it is in the order of drawing.
        for placeholder in shapes.findall("{*}sp/{*}nvSpPr/{*}nvPr/{*}ph"):
            if placeholder.get("type") in ("title", "ctrTitle"):
                shapes.insert(0, placeholder.getparent().getparent().getparent())
        shapes.insert(0, parse_xml(mark.encode()))


def split_slides(blocks: Sequence[str], unread: Sequence[str]) -> DocumentText:
    slides: dict[int, list[str]] = {}
    current: list[str] = []
    for block in blocks:
        if start := _SLIDE_START.fullmatch(block):
            current = slides[int(start[1])] = []
        else:
            current.append(block)
    texts, pages, offset = [], [], 0
    for number, slide in slides.items():
        if slide:
            pages.append((offset, number))
            texts.append("\n\n".join(slide))
            offset += len(texts[-1]) + len("\n\n")
    blank = [f"slide {number} has no text" for number, slide in slides.items() if not slide]
    return DocumentText("\n\n".join(texts), pages=pages, unread=[*unread, *blank])
