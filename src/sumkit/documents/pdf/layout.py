"""What stands on a page. Positions are in points from its top left corner, with its text turned upright."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sumkit.documents.markdown import END_STRUCK

WORD_GAP = 0.17  # ems
BULLETS = "•◦▪▫■□●○‣⁃∙➢➤►▶✓"
CAPTION = re.compile(
    r"(?i:fig(?:ure|ura)?|tab(?:le|leau|elle|la|ela)?|chart|exhibit|listing|algorithm|scheme|photo|abb(?:ildung)?"
    r"|рис(?:унок)?|таблица|图|図|表)\.? ?[A-Z]?[\dIVX]+(?:[.-]\d+)*(?:[.:|：](?!\d)| [A-ZА-Я–—|-]|$)"
)
LEADER = re.compile(
    r"(?<![. ]) ?(?:\. ?){5,}+(?=[\w.,-]{0,8}$|[\d, ]+$)", re.M
)  # the dots in a list of contents
RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdcf\ufdf0-\ufdff\ufe70-\ufefc]")
UNSPACED = re.compile(
    "[\u0e00-\u0eff\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]"
)  # Thai, Lao, Chinese, Japanese
_STOP = re.compile(r"[.!?:。！？：؟।][\"'”’»)\]」）]*(?: ?\^\S+|\[[\d, –-]+\])?$")


def ends_sentence(text: str) -> bool:
    return bool(_STOP.search(text[-16:].rstrip(END_STRUCK)))


class Span(NamedTuple):
    """Neighbouring characters of one size on one baseline."""

    left: float
    right: float
    baseline: float
    size: float
    text: str
    is_bold: bool
    is_monospaced: bool
    follows_space: bool
    may_start_cell: bool


@dataclass(slots=True, eq=False)
class Cell:
    """A stretch of a line with no wide gap in it."""

    left: float
    right: float
    baseline: float
    size: float
    text: str
    is_bold: bool
    is_monospaced: bool
    in_table: bool = False


Line = list[Cell]


@dataclass(slots=True)
class Page:
    number: int
    width: float
    height: float
    lines: list[Line] = field(default_factory=list)  # in the order in which they are drawn
    turned: list[Cell] = field(default_factory=list)  # text at an angle to the rest
    image_share: float = 0.0  # this and the next two are measured only where there is little text
    has_drawing: bool = False
    has_ocr: bool = False
    has_one_line: bool = False  # on a picture that fills the page
    is_garbled: bool = False


@dataclass(slots=True)
class Block:
    """A paragraph or the like. A table has its Markdown in `text`; the others get theirs from `cells`."""

    cells: list[Cell]
    page: int
    kind: Literal["text", "item", "heading", "code", "table", "aside"] = "text"
    wraps: list[bool] = field(default_factory=list)  # for each cell after the first: the line before runs on
    text: str = ""


def usual_size(cells: Iterable[Cell]) -> float:
    """The font size that most characters have."""
    sizes: Counter[float] = Counter()
    for cell in cells:
        sizes[cell.size] += len(cell.text)
    return max(sizes, key=sizes.__getitem__, default=1.0)


def merged(line: Line) -> Cell:
    if len(line) == 1:
        return line[0]
    longest = max(line, key=lambda cell: len(cell.text))
    return Cell(
        min(cell.left for cell in line),
        max(cell.right for cell in line),
        longest.baseline,
        longest.size,
        " ".join(cell.text for cell in line),
        longest.is_bold and line[-1].is_bold,
        longest.is_monospaced and line[0].is_monospaced and line[-1].is_monospaced,
    )
