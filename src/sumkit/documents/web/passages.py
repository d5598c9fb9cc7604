"""A page's text by the block that holds it, with how much of it is links."""

from dataclasses import dataclass, field
from typing import Any

HEADING_TAGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
BLOCK_TAGS = {
    *HEADING_TAGS,
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr"),
    *("legend", "li", "main", "menu", "nav", "ol", "p", "pre", "section", "summary", "table", "tbody", "td"),
    *("textarea", "tfoot", "th", "thead", "tr", "ul"),
}
_SHORTEST_PROSE = 60  # characters


@dataclass(eq=False)
class Passage:
    """The text of a block, without that of the blocks inside it."""

    block: Any
    text: str = ""
    size: int = 0  # characters, without the spaces around each run
    link_size: int = 0
    places: list[tuple[Any, str]] = field(default_factory=list)  # an element, and "text" or "tail"

    @property
    def is_prose(self) -> bool:
        return self.size >= _SHORTEST_PROSE and self.link_size <= self.size / 2

    @property
    def is_only_links(self) -> bool:
        """But for separators, or a label such as "Next:"."""
        return self.link_size >= 0.8 * self.size

    def ends_with(self, marks: str) -> bool:
        return self.text.rstrip()[-1] in marks

    def erase(self) -> None:
        for element, place in self.places:
            setattr(element, place, None)


def passages_in(root: Any) -> list[Passage]:
    """In the order in which they start."""
    passages: dict[Any, Passage] = {}

    def add(block: Any, element: Any, place: str, text: str, is_link: bool) -> None:
        size = len(text.strip())
        if (passage := passages.get(block)) is None:
            if not size:
                return
            passage = passages[block] = Passage(block)
        passage.places.append((element, place))
        passage.size += size
        passage.link_size += size * is_link

    def visit(element: Any, block: Any, is_link: bool) -> None:
        if text := element.text:
            add(block, element, "text", text, is_link)
        for child in element:
            tag = child.tag
            visit(
                child,
                child if tag in BLOCK_TAGS else block,
                is_link or (tag == "a" and "href" in child.attrib),
            )
            if text := child.tail:
                add(block, child, "tail", text, is_link)

    visit(root, root, is_link=False)
    for passage in passages.values():
        passage.text = "".join(getattr(element, place) for element, place in passage.places)
    return list(passages.values())
