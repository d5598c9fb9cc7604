"""Signs that a page draws without holding them as text: letters in a symbol font, and tick boxes."""

import re
from typing import Any

from sumkit.documents.office.symbols import symbol_table

_FAMILY = re.compile(r"""(?<![\w-])font(?:-family)?\s*:\s*["']?([^,;"']*)""", re.IGNORECASE)
_FONT_NAME_ENDS = ("ymbol", "YMBOL", "ingdings", "INGDINGS")  # A search without case is far slower.


def show_symbols(root: Any, html: str) -> None:
    """Word saves 5 µg as "5 mg" with the "m" in Symbol, and filings draw their ticks in Wingdings."""
    if not any(end in html for end in _FONT_NAME_ENDS):
        return
    for element in root.iter("span", "font"):
        if table := symbol_table(_font(element)):
            _translate(element, table)


def _font(element: Any) -> str | None:
    family = _FAMILY.search(element.get("style", ""))
    return family[1].strip() if family else element.get("face")


def _translate(element: Any, table: dict[int, str]) -> None:
    def shown(text: str | None) -> str | None:
        return text and " ".join(part.translate(table) for part in text.split("\xa0"))

    element.text = shown(element.text)
    for child in element:
        child.tail = shown(child.tail)
        if not _font(child):
            _translate(child, table)


def show_tick_boxes(root: Any) -> None:
    """A box with an id that can be clicked is more often the hidden switch of a menu or a tab."""
    boxes = [
        box
        for box in root.iter("input")
        if box.get("type", "").lower() in ("checkbox", "radio")
        and ("disabled" in box.attrib or "id" not in box.attrib)
    ]
    if any("checked" in box.attrib for box in boxes):
        for box in boxes:
            box.tag, box.text = "span", "☒ " if "checked" in box.attrib else "☐ "
