"""Which of a page's passages trafilatura takes for its article."""

import re
import warnings
from collections.abc import Iterable
from typing import Any

from sumkit.documents.web.passages import Passage
from sumkit.errors import require

_FEWEST_LINKS = 3  # With fewer, no site surrounds the text.
_MOST_PASSAGES, _MOST_CHARACTERS = 4000, 300_000  # More is no article, and would take trafilatura seconds.
_SMALLEST_ARTICLE = 0.1  # of the page's prose. Less means that trafilatura missed it.
_PHRASE_WORDS = 4
_WORD = re.compile(r"\w+")


def extracted_passages(root: Any, passages: list[Passage]) -> set[Passage]:
    """Empty for a page that is no article on a site."""
    size, links = sum(p.size for p in passages), sum(p.link_size > 0 for p in passages)
    if len(passages) > _MOST_PASSAGES or size > _MOST_CHARACTERS or links < _FEWEST_LINKS:
        return set()
    if root.get("discussion") is not None:
        return set()
    with warnings.catch_warnings(action="ignore"):  # Its downloader, which we never call, may warn on import.
        trafilatura = require("trafilatura", "documents")
    html = require("lxml.html", "documents")
    page = html.document_fromstring(html.tostring(root, encoding="unicode"))
    text = trafilatura.extract(page, fast=True, include_comments=False) or ""
    lines = {tuple(_WORD.findall(line)) for line in re.split(r"[\n|]", text)}
    phrases = set(_phrases(_WORD.findall(text)))

    def is_extracted(passage: Passage) -> bool:
        words = _WORD.findall(passage.text)
        if len(words) < _PHRASE_WORDS:
            return bool(words) and tuple(words) in lines
        return 2 * sum(map(phrases.__contains__, _phrases(words))) > len(words) - _PHRASE_WORDS + 1

    extracted = set(filter(is_extracted, passages))
    found, total = (sum(p.size for p in some if p.is_prose) for some in (extracted, passages))
    return extracted if found > _SMALLEST_ARTICLE * total else set()


def _phrases(words: list[str]) -> Iterable[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(_PHRASE_WORDS)), strict=False)
