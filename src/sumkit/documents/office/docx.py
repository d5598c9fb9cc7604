"""Rewrites a .docx so that its runs hold what Word shows."""

import re
from itertools import islice
from typing import Any

from sumkit.documents.archives import parse_xml, xml_bytes
from sumkit.documents.office.equations import equation_text
from sumkit.documents.office.styles import Formatting, as_shown, changes_text, inherited
from sumkit.documents.office.symbols import symbol_table

_TEXT_PART = re.compile(r"(?:^|/)(?:document\d*|footnotes|endnotes)\.xml$")
_FORMATTING_SIGNS = (b"vanish", b"superscript", b"subscript", b'"Symbol"', b'"Wingdings"')
_OTHER_SIGNS = (
    b"oMath",
    b":sym ",
    b"noBreakHyphen",
    b":position ",
    b"rubyBase",
    b"checkBox",
    b"ddList",
    b":del ",
)
_LOWEST_RAISE, _LONGEST_RAISED_RUN = 6, 3  # half points, and characters
_OFF = ("0", "false", "off")
_KEEP_SPACES = {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}


def rewrite_docx(parts: dict[str, bytes]) -> list[str]:
    """Changes `parts` in place, and returns what will be unread."""
    styles = _styles(parts.get("word/styles.xml", b""))
    used = [f'"{name}"'.encode() for name, formatting in styles.items() if changes_text(formatting)]
    for name, xml in parts.items():
        if _TEXT_PART.search(name) and any(
            sign in xml for sign in (*_FORMATTING_SIGNS, *_OTHER_SIGNS, *used)
        ):
            root = parse_xml(xml)
            _rewrite(root, styles, with_styles=any(sign in xml for sign in used))
            parts[name] = xml_bytes(root)
    inserted = any(b"altChunk " in xml for name, xml in parts.items() if _TEXT_PART.search(name))
    return ["a part that was inserted in another format"] * inserted


def _styles(xml: bytes) -> dict[str | None, Formatting]:
    if not any(sign in xml for sign in _FORMATTING_SIGNS):
        return {}
    root = parse_xml(xml)
    word = _namespace(root)
    return inherited(
        {
            style.get(f"{word}styleId"): (_value(style, "basedOn", word), _stated(style, word))
            for style in root.iter(f"{word}style")
        }
    )


def _rewrite(root: Any, styles: dict[str | None, Formatting], with_styles: bool) -> None:
    word = _namespace(root)
    for equation in list(root.iter("{*}oMath")):
        is_displayed = equation.getparent().tag.endswith("oMathPara")
        text = equation_text(equation) + " " * is_displayed
        equation.clear()
        equation.tag = f"{word}r"
        equation.append(equation.makeelement(f"{word}t", _KEEP_SPACES))
        equation[0].text = text
    for display in root.iter("{*}oMathPara"):
        display.tag = f"{word}smartTag"  # It only groups runs.
    for sign in list(root.iter(f"{word}sym", f"{word}noBreakHyphen")):
        text = "-" if sign.tag.endswith("Hyphen") else _symbol(sign, word)
        sign.clear()
        sign.tag, sign.text = f"{word}t", text
    for deletion in list(root.iter(f"{word}del")):  # A deleted clause gives its number to the next.
        if deletion.getparent().tag == f"{word}rPr":
            for properties in deletion.iterancestors(f"{word}pPr"):
                paragraph = properties.getparent()
                if paragraph.find(f".//{word}t") is None and paragraph.getparent() is not None:
                    paragraph.getparent().remove(paragraph)
    for base in list(root.iter(f"{word}rubyBase")):  # The words under a guide to their pronunciation.
        for run in islice(base.iterancestors(f"{word}r"), 1):
            run.tag, run[:] = f"{word}smartTag", list(base)
    for control in list(root.iter(f"{word}checkBox", f"{word}ddList")):
        for field in control.iterancestors(f"{word}fldChar"):
            field.addprevious(field.makeelement(f"{word}t", _KEEP_SPACES))
            field.getprevious().text = _answer(control, word)
    marks = root.iter(f"{word}vanish", f"{word}vertAlign", f"{word}position", f"{word}rFonts")
    marked = (mark for mark in marks if mark.tag != f"{word}rFonts" or symbol_table(_font(mark, word)))
    runs = root.iter(f"{word}r") if with_styles else (mark.getparent().getparent() for mark in marked)
    for run in dict.fromkeys(runs):
        if run is not None and run.tag == f"{word}r":
            from_styles = _inherited_by(run, styles, word) if with_styles else {}
            _show(run, from_styles | _stated(run, word), word)


def _answer(control: Any, word: str) -> str:
    """What a form's tick box or drop-down list shows."""
    states = [
        *control.iterchildren(f"{word}checked", f"{word}result"),
        *control.iterchildren(f"{word}default"),
    ]
    state = states[0].get(f"{word}val", "1") if states else "0"
    if control.tag == f"{word}checkBox":
        return "☐" if state in _OFF else "☒"
    entries = enumerate(control.iterchildren(f"{word}listEntry"))
    return "".join(entry.get(f"{word}val", "") for number, entry in entries if str(number) == state)


def _show(run: Any, formatting: Formatting, word: str) -> None:
    if formatting.get("hidden"):
        run[:] = run.findall(f"{word}fldChar")  # A field must still end.
    elif changes_text(formatting):
        for text in run.iterfind(f"{word}t"):
            text.text = as_shown(text.text, formatting)
            text.attrib.update(_KEEP_SPACES)


def _inherited_by(run: Any, styles: dict[str | None, Formatting], word: str) -> Formatting:
    paragraph = next(run.iterancestors(f"{word}p"), run)
    properties = paragraph[0] if len(paragraph) else paragraph
    of_paragraph = styles.get(_value(properties, "pStyle", word), {})
    return of_paragraph | styles.get(_value(run, f"rPr/{word}rStyle", word), {})


def _stated(element: Any, word: str) -> Formatting:
    stated: Formatting = {}
    for mark in next(element.iterchildren(f"{word}rPr"), ()):
        if mark.tag == f"{word}vanish":
            stated["hidden"] = mark.get(f"{word}val") not in _OFF
        elif mark.tag == f"{word}vertAlign":
            stated["raised"] = mark.get(f"{word}val") == "superscript"
            stated["lowered"] = mark.get(f"{word}val") == "subscript"
        elif mark.tag == f"{word}position" and _is_raised_by_hand(element, mark, word):
            stated["raised"] = True
        elif mark.tag == f"{word}rFonts" and _font(mark, word):
            stated["font"] = _font(mark, word)
    return stated


def _is_raised_by_hand(run: Any, position: Any, word: str) -> bool:
    """A few characters well above the line. Converted PDFs nudge whole lines."""
    height, text = position.get(f"{word}val", ""), run.findtext(f"{word}t", "")
    return height.isdecimal() and int(height) >= _LOWEST_RAISE and 0 < len(text) <= _LONGEST_RAISED_RUN


def _font(fonts: Any, word: str) -> str | None:
    return fonts.get(f"{word}ascii") or fonts.get(f"{word}hAnsi")


def _symbol(sign: Any, word: str) -> str:
    character = chr(int(sign.get(f"{word}char", "20"), 16))
    shown = character.translate(symbol_table(sign.get(f"{word}font")) or {})
    return shown if shown.isprintable() else ""


def _value(element: Any, path: str, word: str) -> str | None:
    child = element.find(word + path)
    return None if child is None else child.get(f"{word}val")


def _namespace(root: Any) -> str:
    """Strict and transitional files have different ones."""
    return str(root.tag[: root.tag.find("}") + 1])
