"""What a site puts around a page's content, as its markup names it."""

import re
from functools import lru_cache
from typing import Any

from sumkit.documents.web.page import remove, text_of
from sumkit.documents.web.passages import BLOCK_TAGS

_ROLES = {"navigation", "banner", "contentinfo", "search", "dialog", "alertdialog", "menu", "menubar"}
_CONSENT = {"cookie", "cookies", "consent", "gdpr", "onetrust", "cookiebot", "cookieconsent"}
_NOTICE = {"banner", "bar", "popup", "modal", "overlay", "dialog", "notice", "notification"}
_COMMENTS = {"comment", "comments", "commentlist", "disqus"}
_EXTRAS = {
    *("ad", "ads", "advert", "advertisement", "sponsored", "promo", "newsletter", "subscribe", "signup"),
    *("popup", "modal", "noprint"),
}
# These name content too: related parties, a menu of dishes, a share of the profit.
_EXTRAS_WITH_LINKS = {
    *("share", "sharing", "social", "related", "recommended", "trending", "popular", "sponsor", "sidebar"),
    *("widget", "menu", "nav", "navbar", "navigation", "breadcrumb", "breadcrumbs", "pagination", "toolbar"),
    *("masthead", "footer", "skip", "editsection", "navbox", "tags", "bio", "byline", "credit"),
}
_NOTES = {"note", "footnote", "warning", "caution", "danger", "tip", "admonition", "callout", "alert"}
_TABLE_PARTS = {"tr", "td", "th", "tbody", "thead", "tfoot"}
_DESCRIBING = ("tag-", "category-", "has-", "with-", "no-")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_LONGEST_NOTICE = 3000  # characters
_SHORTEST_ARTICLE, _SHORTEST_PARAGRAPH = 200, 40


def remove_furniture(root: Any) -> None:
    """Menus, banners and the readers' comments on an article, which are never its content."""
    # An unclosed menu, or a class such as "has-comments", may enclose the content.
    around_main, around_title = _around(root, "main"), _around(root, "h1")
    around_content = around_main | around_title | _around(root, "article")
    found, comments = [], []
    for element in root.iter(BLOCK_TAGS - {"body", "main"}):
        names = _names(element.get("class")) | _names(element.get("id"))
        if element in around_main:
            continue
        if element.tag == "nav" or _is_consent_notice(element, names):
            found += [element] * (element not in around_content)
        elif element.get("role") in _ROLES or _is_page_footer(element):
            found.append(element)
        elif not names.isdisjoint(_COMMENTS) and element not in around_title and _holds_comments(element):
            comments.append(element)
    remove(found)
    if comments and _has_an_article(root, set(comments)):
        remove(comments)
    elif comments:
        root.set("discussion", "")


def is_an_extra(element: Any, *, is_outside: bool, is_on_a_site: bool) -> bool:
    """An id may be a section's title, such as "share-capital", so it counts only outside the article."""
    tag = element.tag
    if tag not in BLOCK_TAGS or (tag in _TABLE_PARTS and not is_outside):
        return False
    names = _names(element.get("class")) | _names(element.get("id") if is_outside else None)
    if is_on_a_site and (tag == "aside" or element.get("role") == "complementary"):
        return is_outside or not (names & _NOTES or element.get("role") in ("note", "doc-footnote"))
    if not names.isdisjoint(_EXTRAS) or (is_outside and tag in ("header", "form")):
        return True
    if names.isdisjoint(_EXTRAS_WITH_LINKS):
        return False
    is_a_label = is_on_a_site and len(text_of(element).strip()) < _SHORTEST_PARAGRAPH
    return is_outside or is_a_label or element.find(".//a[@href]") is not None


def _around(root: Any, tag: str) -> set[Any]:
    return {outer for inner in root.iter(tag) for outer in inner.iterancestors()}


def _is_page_footer(element: Any) -> bool:
    owners = element.iterancestors("article", "main", "section", "blockquote")
    return element.tag == "footer" and next(owners, None) is None


@lru_cache(maxsize=4096)
def _names(attribute: str | None) -> frozenset[str]:
    """The words of a class or id, but not of a class that states a topic or a feature of the layout."""
    names = " ".join(name for name in (attribute or "").split() if not name.startswith(_DESCRIBING))
    return frozenset(word.lower() for word in _NAME_WORD.findall(names))


def _is_consent_notice(element: Any, names: frozenset[str]) -> bool:
    """A policy's section on cookies has no button."""
    if names.isdisjoint(_CONSENT):
        return False
    has_button = element.find(".//button") is not None
    return has_button or (not names.isdisjoint(_NOTICE) and len(text_of(element)) < _LONGEST_NOTICE)


def _holds_comments(element: Any) -> bool:
    """A manual's section on comments has that id too, but no class for them."""
    inner = element.iter("div", "section", "article", "li", "ol", "ul", "tr", "p", "aside")
    is_code = next(element.iterancestors("pre", "code"), None) is not None
    return not is_code and any(not _names(part.get("class")).isdisjoint(_COMMENTS) for part in inner)


def _has_an_article(root: Any, comments: set[Any]) -> bool:
    """Without one, or where the page says that it is a discussion, the comments are the content."""
    if root.get("discussion") is not None:
        return False
    in_comments: set[Any] = set()
    for element in root.iter():
        if element in comments or element.getparent() in in_comments:
            in_comments.add(element)
    sizes = [len(text_of(element)) for element in root.iter("p") if element not in in_comments]
    sizes = [size for size in sizes if size >= _SHORTEST_PARAGRAPH]
    return sum(sizes) >= _SHORTEST_ARTICLE and (len(sizes) > 2 or root.find(".//article") is not None)
