"""Finding a page's article.

trafilatura says which text is the article, but it loses list numbers, struck text and parts of tables. So its
answer locates the article in our tree, and what stands there is dropped only on other evidence too.
"""

from collections import Counter
from itertools import pairwise
from typing import Any

from sumkit.documents.web import boxes
from sumkit.documents.web.extraction import extracted_passages
from sumkit.documents.web.furniture import is_an_extra, remove_furniture
from sumkit.documents.web.passages import HEADING_TAGS, Passage, passages_in

_LARGEST_EXTRA = 1 / 3  # of the extracted text. A class such as "sidebar-layout" encloses more.
_MOST_PROSE_OUTSIDE = 0.3  # for each character inside, or the page has no single article
_TEXT_TAGS = {*boxes.PARTS_OF_A_TEXT, "li", "dt", "dd", "td", "th", "caption", "address"}


def keep_the_article(root: Any) -> None:
    """Erase the text around the article. A page without a single one loses only its menus and extras."""
    remove_furniture(root)
    passages = passages_in(root)
    extracted = extracted_passages(root, passages)
    sizes = boxes.sizes_by_element(root, [p for p in passages if p in extracted or not extracted])
    holder = boxes.article_holder(root, sizes) if extracted else root
    inside = set(holder.iter())
    extras = _extras(root, sizes, inside, is_on_a_site=bool(extracted))
    kept = [passage for passage in passages if passage.block not in extras]
    title = _title(passages, inside, extras)
    if extracted:
        teasers = boxes.in_teasers(root, kept)
        kept = [p for p in kept if p.block not in teasers or (p in extracted and p.block in inside)]
        is_article = boxes.is_marked_as_article(holder)
        posts = set() if is_article else boxes.in_posts(root, kept, sizes)
        if is_article or not _has_prose_elsewhere(kept, inside):
            kept = [
                p
                for p in kept
                if p.block in inside or p.block in posts or (p in extracted and not p.is_only_links)
            ]
        content = extracted | {passage for passage in kept if passage.block in posts}
        kept = _without_labels(_without_links(kept, content), content, is_article)
    else:
        kept = _without_menus_at_the_ends(kept)
    if kept:
        for passage in set(passages) - {*kept, title}:
            passage.erase()


def _without_links(passages: list[Passage], content: set[Passage]) -> list[Passage]:
    siblings = Counter(passage.block.getparent() for passage in passages)

    def holder(block: Any) -> Any:
        """The cell or list item of which `block` is the only paragraph, or else `block`."""
        parent = block.getparent()
        return (
            parent
            if block.tag == "p" and siblings[parent] == 1 and parent.tag in ("td", "th", "li")
            else block
        )

    # A list of links is content if it has other items, or if a line such as "It affects:" introduces it.
    lists = {
        holder(item.block).getparent()
        for before, item in pairwise(passages)
        if holder(item.block).tag == "li"
        and (item in content or (before in content and before.ends_with(":")))
    }

    def is_content(passage: Passage) -> bool:
        block = holder(passage.block)
        is_structure = not {passage.block.tag, block.tag}.isdisjoint((*HEADING_TAGS, "td", "th", "pre", "dt"))
        return passage in content or is_structure or block.getparent() in lists or passage.ends_with(".")

    return [passage for passage in passages if not passage.is_only_links or is_content(passage)]


def _without_labels(passages: list[Passage], content: set[Passage], is_article: bool) -> list[Passage]:
    """A few loose words are a button or a counter: after the text, above an article, or recurring in it."""
    labels = {
        p
        for p in passages
        if not (p in content or p.block.tag in _TEXT_TAGS or p.is_prose or p.ends_with(".!?。"))
    }
    text = [index for index, passage in enumerate(passages) if passage not in labels] or [0]
    repeats = Counter(label.text for label in labels)
    return [
        passage
        for index, passage in enumerate(passages[: text[-1] + 1])
        if not (is_article and passage in labels and (index < text[0] or repeats[passage.text] > 1))
        or passage.block.tag in HEADING_TAGS
    ]


def _extras(root: Any, sizes: Counter[Any], inside: set[Any], is_on_a_site: bool) -> set[Any]:
    """The elements in sidebars, advertisements and the like."""
    extras = set()
    for element in root.iterdescendants():
        if element.getparent() in extras or (
            sizes[element] <= _LARGEST_EXTRA * sizes[root]
            and is_an_extra(element, is_outside=element not in inside, is_on_a_site=is_on_a_site)
        ):
            extras.add(element)
    return extras


def _has_prose_elsewhere(passages: list[Passage], inside: set[Any]) -> bool:
    prose: Counter[bool] = Counter()
    for passage in passages:
        prose[passage.block in inside] += passage.size * passage.is_prose
    return prose[False] > _MOST_PROSE_OUTSIDE * prose[True]


def _title(passages: list[Passage], inside: set[Any], extras: set[Any]) -> Passage | None:
    """The article's main heading, which often stands above its element."""
    above = None
    for passage in passages:
        if passage.block.tag == "h1" and passage.block in inside:
            return passage
        if passage.block in inside and passage.is_prose and passage.block not in extras:
            break
        if passage.block.tag == "h1":
            above = passage
    return above


def _without_menus_at_the_ends(passages: list[Passage]) -> list[Passage]:
    text = [index for index, p in enumerate(passages) if not p.is_only_links or p.block.tag in HEADING_TAGS]
    is_an_index = 2 * sum(p.link_size for p in passages) > sum(p.size for p in passages)
    return passages[text[0] : text[-1] + 1] if text and not is_an_index else passages
