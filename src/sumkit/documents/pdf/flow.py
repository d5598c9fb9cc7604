"""Blocks into one Markdown text, with sentences rejoined across columns, pages and asides."""

import re
from collections.abc import Iterator

from sumkit.documents.markdown import STRUCK, with_tildes
from sumkit.documents.pdf.blocks import BodyStyle, is_full, is_long, same_size
from sumkit.documents.pdf.layout import BULLETS, LEADER, Block, ends_sentence
from sumkit.documents.pdf.words import LineJoiner

_MOST_INTERRUPTIONS = 200  # blocks; each label of a chart is one
_BULLET = re.compile(rf"^[{BULLETS}] *")
_NOTE = re.compile(r"[*∗†‡¹²³]|\[?\d{1,3}[.)\]]? [A-Z]")
_MARKUP = re.compile(r"^(?=#{1,6} |```|~~~)", re.M)


def markdown(blocks: list[Block], body: BodyStyle, joiner: LineJoiner) -> tuple[str, list[tuple[int, int]]]:
    """The text, and each offset at which its page changes."""
    sizes = sorted({round(block.cells[0].size) for block in blocks if block.kind == "heading"}, reverse=True)
    levels = {size: min(level, 6) for level, size in enumerate(sizes, 1)}
    parts: list[str] = []
    pages: list[tuple[int, int]] = []
    offset, previous = 0, None
    for paragraph in _paragraphs(blocks, body):
        if previous:
            parts.append("\n" if previous.kind == paragraph[0].kind == "item" else "\n\n")
            offset += len(parts[-1])
        for index, block in enumerate(paragraph, 1):
            text = with_tildes(_marked_up(block, levels))
            parts.append(joiner.before(text, paragraph[index].text) if index < len(paragraph) else text)
            if not pages or pages[-1][1] != block.page:
                pages.append((offset, block.page))
            offset += len(parts[-1])
        previous = paragraph[0]
    return "".join(parts), pages


def _marked_up(block: Block, levels: dict[int, int]) -> str:
    if block.kind == "heading":
        return "#" * levels[round(block.cells[0].size)] + " " + block.text.replace("\n", " ")
    if block.kind == "code":
        left = min(cell.left for cell in block.cells)
        width = max(
            (block.cells[0].right - block.cells[0].left) / len(block.cells[0].text), block.cells[0].size / 2
        )
        lines = (" " * min(round((cell.left - left) / width), 40) + cell.text for cell in block.cells)
        fence = "~~~~" if "```" in block.text else "```"
        return "\n".join([fence, *lines, fence])
    text = LEADER.sub(" … ", block.text) if ". . " in block.text or "...." in block.text else block.text
    return _BULLET.sub("- ", text) if block.kind == "item" else _MARKUP.sub(r"\\", text)


def _paragraphs(blocks: list[Block], body: BodyStyle) -> Iterator[list[Block]]:
    """The blocks of each paragraph. What interrupted one comes after it."""
    taken = [False] * len(blocks)
    for start in range(len(blocks)):
        index = None if taken[start] else start
        paragraph = []
        while index is not None:
            taken[index] = True
            paragraph.append(blocks[index])
            index = _continuation(blocks, index, taken, body)
        if paragraph:
            yield paragraph


def _continuation(blocks: list[Block], index: int, taken: list[bool], body: BodyStyle) -> int | None:
    """The block that goes on with this one's last sentence, in a later column or after an aside."""
    block = blocks[index]
    last = block.cells[-1]
    is_closed = ends_sentence(last.text) and last.text[-1] != "."  # A full stop may end an abbreviation.
    if block.kind not in ("text", "item") or is_closed or LEADER.search(last.text):
        return None
    must_move = True  # What stands lower in the same column is a new paragraph, unless an aside parts them.
    for later in range(index + 1, min(index + _MOST_INTERRUPTIONS, len(blocks))):
        other = blocks[later]
        first, is_prose = other.cells[0], other.kind in ("text", "item")
        if other.kind == "heading" or (other.kind == "code" and first.size > 0.8 * last.size):
            return None
        if not is_prose or taken[later] or not same_size(first.size, last.size):
            if is_prose and not taken[later] and same_size(first.size, body.size):
                return None  # Small print does not run on over the body.
            must_move &= other.kind == "table" and same_size(first.size, last.size)  # perhaps equations
            continue
        has_moved = other.page != block.page or first.baseline < last.baseline
        if (
            other.kind == "text"
            and (has_moved or not must_move)
            and _runs_on(block, other, later > index + 1)
        ):
            return later
        if not _is_interruption(block, other):
            return None
    return None


def _is_interruption(block: Block, other: Block) -> bool:
    """A note or a loose line in the body's own type, after a line that is plainly unfinished."""
    last = block.cells[-1]
    if len(block.cells) == 1 or not is_long(last) or not is_full(last, last, block.cells[-4:]):
        return False
    if other.page == block.page and _NOTE.match(other.text):
        return not ends_sentence(last.text)
    return other.kind == "text" and len(other.cells) == 1 and not ends_sentence(other.text)


def _runs_on(block: Block, other: Block, is_interrupted: bool) -> bool:
    last, first = block.cells[-1], other.cells[0]
    is_line_full = is_long(last) and is_full(last, first, block.cells[-4:])
    if first.text.lstrip(STRUCK)[:1].islower():
        is_open = last.text[-1].isalpha() or last.text[-1] in ",-\xad"
        return is_line_full or (
            is_open and (is_long(last) or (not is_interrupted and block.text.count(" ") > 1))
        )
    if ends_sentence(last.text) or not is_line_full or first.is_bold != last.is_bold:
        return False
    is_indented = len(other.cells) > 1 and first.left - other.cells[1].left > 0.7 * first.size
    is_prose = all(block.wraps[-2:]) and (len(block.cells) > 1 or len(last.text) > 45)
    return is_prose and not is_indented and (len(other.cells) > 1 or ends_sentence(first.text))
