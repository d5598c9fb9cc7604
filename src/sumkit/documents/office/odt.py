"""Rewrites an .odt so that its text is what a word processor shows."""

from typing import Any

from sumkit.documents.archives import parse_xml, xml_bytes
from sumkit.documents.office.styles import Formatting, as_shown, changes_text, inherited

_STYLE, _TEXT = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("style", "text"))
_FONT_FAMILY = "{urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0}font-family"
_NOT_SHOWN = ("{*}annotation", f"{_TEXT}tracked-changes", f"{_TEXT}hidden-text", f"{_TEXT}ruby-text")


def rewrite_odt(parts: dict[str, bytes]) -> list[str]:
    """Changes `parts` in place, and returns what will be unread."""
    content = parse_xml(parts["content.xml"])
    roots = [parse_xml(parts["styles.xml"]), content] if "styles.xml" in parts else [content]
    styles = inherited(
        {
            style.get(f"{_STYLE}name"): (style.get(f"{_STYLE}parent-style-name"), _stated(style))
            for root in roots
            for style in root.iter(f"{_STYLE}style")
        }
    )
    sections = [
        section for section in content.iter(f"{_TEXT}section") if section.get(f"{_TEXT}display") == "none"
    ]
    unseen = [*content.iter(_NOT_SHOWN), *sections]
    for element in unseen:
        element.clear(keep_tail=True)
        element.tag = f"{_TEXT}span"
    if is_formatted := any(map(changes_text, styles.values())):
        _show(content, {}, styles)
    if unseen or is_formatted:
        parts["content.xml"] = xml_bytes(content)
    return []


def _stated(style: Any) -> Formatting:
    stated: Formatting = {}
    for properties in style.iterchildren(f"{_STYLE}text-properties"):
        if display := properties.get(f"{_TEXT}display"):
            stated["hidden"] = display == "none"
        if position := properties.get(f"{_STYLE}text-position"):  # "super 58%", or the height: "33% 58%"
            stated["raised"] = not position.startswith(("sub", "-", "0"))
            stated["lowered"] = position.startswith(("sub", "-"))
        if font := properties.get(f"{_STYLE}font-name") or properties.get(_FONT_FAMILY):
            stated["font"] = font.rstrip("0123456789")  # A second face of one font is "Symbol1".
    return stated


def _show(element: Any, formatting: Formatting, styles: dict[str | None, Formatting]) -> None:
    if element.tag == f"{_TEXT}note":  # A note is not raised with its mark.
        formatting = {"hidden": formatting.get("hidden")}
    formatting = formatting | styles.get(element.get(f"{_TEXT}style-name"), {})
    if is_changed := changes_text(formatting):
        element.text = as_shown(element.text, formatting)
    for child in element:
        _show(child, formatting, styles)
        if is_changed:
            child.tail = as_shown(child.tail, formatting)
