"""Each line reads in the direction of its main script. A browser goes by a line's first letter alone."""

import re
from html import unescape

from markupsafe import Markup, escape

# The blocks of Hebrew, Arabic, Syriac, Thaana, N'Ko and the like, with their presentation forms.
_RIGHT_TO_LEFT = re.compile(
    "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)
_GAP = '<span class="gap">[^<]*</span>'
_TAG = re.compile(f"{_GAP}|<[^>]*>")
_LINE = re.compile(f"({_GAP})|(?:(?!{_GAP})<[^>]*>|[^<\n]+)+")


def direction(text: str) -> str:
    """ "rtl" or "ltr", for a text or for what `highlight` made of it."""
    if not _RIGHT_TO_LEFT.search(text):
        return "ltr"
    words = [word for word in unescape(_TAG.sub("", escape(text))).split() if any(map(str.isalpha, word))]
    # Words are counted, since these scripts leave out vowels and one address has many letters.
    return (
        "rtl" if 2 * sum(bool(_RIGHT_TO_LEFT.search(word)) for word in words) >= max(len(words), 1) else "ltr"
    )


def directed(text: str) -> Markup:
    """The text, escaped. page.css opens each line with a direction mark, which is not copied with it."""

    def marked(line: re.Match[str]) -> str:
        return line[0] if line[1] else f'<i class="{direction(Markup(line[0]))}"></i>{line[0]}'

    html = escape(text)
    return Markup(_LINE.sub(marked, str(html))) if _RIGHT_TO_LEFT.search(text) else html
