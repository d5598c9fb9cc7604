"""The formatting that changes what a run of text says, and how styles hand it down."""

from collections.abc import Mapping
from typing import Any

from sumkit.documents.markdown import lowered, raised
from sumkit.documents.office.symbols import symbol_table

Formatting = dict[str, Any]
"""Whichever of "hidden", "raised", "lowered" and "font" are stated."""


def as_shown(text: str, formatting: Formatting) -> str:
    if not text or formatting.get("hidden"):
        return ""
    if table := symbol_table(formatting.get("font")):
        text = text.translate(table)
    return raised(text) if formatting.get("raised") else lowered(text) if formatting.get("lowered") else text


def changes_text(formatting: Formatting) -> bool:
    return any(map(formatting.get, ("hidden", "raised", "lowered"))) or bool(
        symbol_table(formatting.get("font"))
    )


def inherited(styles: Mapping[str, tuple[str | None, Formatting]]) -> dict[str | None, Formatting]:
    """Each style's whole formatting, from its parent's name and what it states itself."""
    resolved: dict[str | None, Formatting] = {}
    for name in styles:
        lineage: dict[str, Formatting] = {}
        ancestor: str | None = name
        while ancestor and ancestor in styles and ancestor not in resolved and ancestor not in lineage:
            parent, lineage[ancestor] = styles[ancestor]
            ancestor = parent
        formatting = resolved.get(ancestor, {})
        for descendant, stated in reversed(lineage.items()):
            formatting = resolved[descendant] = formatting | stated
    return resolved
