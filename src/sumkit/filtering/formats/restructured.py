"""reStructuredText's code blocks, each of which stays whole. The Markdown reader finds its headings."""

import re

from sumkit.filtering.formats.statements import FENCE
from sumkit.filtering.outline import WHOLE, Outline

_DOUBLE_COLON = re.compile(r"::\s")
_CODE = re.compile(
    rf"\n(?P<indent>[ \t]*+)(?:{FENCE}"
    r"|(?:(?P<directive>\.\. (?:code|code-block|sourcecode|doctest|testcode|math|parsed-literal|ipython)::.*)"
    r"|(?!\.\. ).*::[ \t\r]*)(?P<body>(?:\n(?:[ \t\r]*+\n)*+(?P=indent)[ \t]++\S.*)++))"
)


def read_literal_blocks(outline: Outline) -> None:
    if not _DOUBLE_COLON.search(outline.view):
        return
    spans = [
        outline.trimmed(found.start("directive" if found["directive"] else "body"), found.end())
        for found in _CODE.finditer(outline.view)
        if found.start("body") >= 0
    ]
    spans = [span for span in spans if outline.is_unclaimed(*span)]
    for span in spans:
        outline.introduce(*span)
    outline.claim([(*span, WHOLE) for span in spans])
