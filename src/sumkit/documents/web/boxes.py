"""Which elements of a page hold its article, its posts, or teasers for other pages."""

from collections import Counter, defaultdict
from typing import Any

from sumkit.documents.web.passages import HEADING_TAGS, Passage

_ARTICLE_SHARE = 0.85  # of the extracted text, which the article's element must hold
_LONGEST_TEASER = 500  # characters
PARTS_OF_A_TEXT = ("p", "pre", "ul", "ol", "dl", "blockquote")


def sizes_by_element(root: Any, passages: list[Passage]) -> Counter[Any]:
    """The characters of `passages` in each element, without links."""
    sizes = Counter({passage.block: passage.size - passage.link_size for passage in passages})
    for element in list(root.iterdescendants())[::-1]:
        if element in sizes:
            sizes[element.getparent()] += sizes[element]
    return sizes


def article_holder(root: Any, sizes: Counter[Any]) -> Any:
    """The innermost element that holds the article, but not one of several sections or posts."""
    holder = root
    while len(holder) and holder.tag != "article":
        child = max(holder, key=sizes.__getitem__)
        is_most = sizes[child] > _ARTICLE_SHARE * sizes[root]
        if not is_most or child.tag in PARTS_OF_A_TEXT or _is_one_of_several(child):
            break
        holder = child
    return holder


def is_marked_as_article(holder: Any) -> bool:
    lineage = [holder, *holder.iterancestors()]
    return any(box.tag == "article" or box.get("itemprop") == "articleBody" for box in lineage)


def in_posts(root: Any, passages: list[Passage], sizes: Counter[Any]) -> set[Any]:
    """The elements in a thread's posts: boxes of one kind, each opening with a short line, its author."""
    first: dict[Any, Passage] = {}
    for passage in passages:
        box = passage.block
        while box is not None and box not in first:
            first[box], box = passage, box.getparent()
    kinds = defaultdict(list)
    for box, passage in first.items():
        if _is_named(box) and not passage.is_prose and passage.block is not box:
            kinds[box.getparent(), _kind(box)].append(box)
    threads = (boxes for boxes in kinds.values() if len(boxes) > 2)
    posts = max(threads, key=lambda boxes: sum(sizes[box] for box in boxes), default=[])
    is_a_thread = 2 * sum(sizes[post] for post in posts) > sizes[root]
    return {element for post in posts for element in post.iter()} if is_a_thread else set()


def in_teasers(root: Any, passages: list[Passage]) -> set[Any]:
    """The elements in boxes of a few lines under a heading that links to another page."""
    titles = [p.block for p in passages if p.block.tag in HEADING_TAGS and p.is_only_links]
    sizes = sizes_by_element(root, passages) if titles else Counter()
    teasers: set[Any] = set()
    for title in titles:
        links = [*title.iter("a"), *title.iterancestors("a")]
        if title not in teasers and not any("#" in link.get("href", "") for link in links):
            boxes = [title, *(box for box in title.iterancestors() if sizes[box] <= _LONGEST_TEASER)]
            teasers.update(boxes[-1].iter())
    return teasers


def _is_one_of_several(element: Any) -> bool:
    siblings = [sibling for sibling in element.getparent() if sibling is not element]
    if any(sibling.tag in ("h2", "h3") for sibling in siblings):
        return True
    return _is_named(element) and _kind(element) in map(_kind, siblings)


def _is_named(element: Any) -> bool:
    return bool(element.get("class")) or element.tag in ("section", "article")


def _kind(element: Any) -> tuple[str, str]:
    """Only the first class counts, since posts are "post odd" and "post even"."""
    return element.tag, element.get("class", "").strip().partition(" ")[0]
