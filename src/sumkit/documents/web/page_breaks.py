"""A filing is a printed report as HTML: its page numbers stand in the text, often inside a sentence."""

import re

PAGE_BREAK = "\f"

_MARGIN_TEXT = re.compile(r"(?i)[-– ]*(?:page )?(?:[a-z]-)?(?:\d{1,3}|[ivx]{1,5})[-– ]*|table of contents")


def without_page_breaks(blocks: list[str]) -> list[str]:
    kept: list[str] = []
    is_new_page = False
    for block in blocks:
        if block == PAGE_BREAK:
            if kept and _MARGIN_TEXT.fullmatch(kept[-1]):
                kept.pop()
            is_new_page = True
        elif not (is_new_page and _MARGIN_TEXT.fullmatch(block)):
            if is_new_page and kept and block[0].islower() and _is_unfinished(kept[-1]):
                kept[-1] += block if kept[-1].endswith("-") else f" {block}"
            else:
                kept.append(block)
            is_new_page = False
    return kept


def _is_unfinished(block: str) -> bool:
    return not block.startswith("#") and (block[-1].isalnum() or block[-1] in ",-”’)")
