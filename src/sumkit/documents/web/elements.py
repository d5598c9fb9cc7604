"""How an element of a parsed page is set."""

from typing import Any

from sumkit.documents import markdown

_STRIKING_TAGS = {"s", "strike", "del"}


def strikes(element: Any) -> bool:
    return element.tag in _STRIKING_TAGS or element.get("struck") is not None


def text_run(text: str, is_struck: bool) -> str:
    text = text.replace("\n", " ")
    return markdown.struck(text) if is_struck else text


def number_in(element: Any, attribute: str, default: int) -> int:
    written = element.get(attribute)
    return int(written.strip()[:9]) if written and written.strip()[:9].isdecimal() else default


def is_a_bold_line(block: Any) -> bool:
    return _is_all_bold(block, False) and next(block.iterancestors("td", "th", "li"), None) is None


def _is_all_bold(element: Any, is_bold: bool) -> bool:
    is_bold = (
        is_bold or element.tag in ("b", "strong") or "bold" in element.attrib
    ) and "regular" not in element.attrib
    if not is_bold and (element.text or "").strip():
        return False
    return all(
        _is_all_bold(child, is_bold) and (is_bold or not (child.tail or "").strip()) for child in element
    )
