"""Telling a news story from other prose. News leads with its point, so no filter beats its opening."""

import re
from itertools import pairwise

from sumkit.filtering.reading import parse_document

# Per word. These find nine in ten long CNN stories, and at most 2% of guides, posts, papers and fiction.
_FEWEST_NAMES, _FEWEST_QUOTATIONS = 0.03, 0.002
_QUOTATION = re.compile(r"""(?<!\w)["'“‘„«] ?\w""")


def is_news(text: str, language: str | None) -> bool:
    """Whether the text names and quotes people often, and has no headings, speakers or other structure."""
    words = text.split()
    names = sum(
        before[-1].isalpha() and word[0].isupper() and word[1:2].islower() for before, word in pairwise(words)
    )
    return (
        names >= _FEWEST_NAMES * len(words)
        and len(_QUOTATION.findall(text)) >= _FEWEST_QUOTATIONS * len(words)
        and bool(parse_document(text, language).is_content.all())
    )
