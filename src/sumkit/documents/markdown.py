"""Writing the Markdown that every reader of formatted text returns: structure, but no links or emphasis."""

import re
from collections.abc import Sequence

# Unicode keeps these for a program's internal use. They enclose runs until their paragraph is whole.
RAISED, END_RAISED, STRUCK, END_STRUCK = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
_LOWERED, _END_LOWERED = "\ufdda", "\ufddb"

_LOWERED_DIGIT = re.compile(rf"{_LOWERED}(?<=\d.)(?=\d)")
_DIGIT_AFTER_LOWERED = re.compile(rf"{_END_LOWERED}(?<=\d.)(?=\d)")
_RAISED_RUN = re.compile(f"{RAISED}([^{RAISED}{END_RAISED}]*){END_RAISED}")
_STRUCK_RUN = re.compile(f"{STRUCK}([^{STRUCK}{END_STRUCK}]*){END_STRUCK}")
_BETWEEN_STRUCK_RUNS = re.compile(rf"{END_STRUCK}(\s*){STRUCK}")
_UNSEEN = re.compile("[\xad\u200b\ufeff\ufdd0-\ufdd3\ufdda\ufddb]")
# Not the letters that end ordinals and abbreviations: 1st, 2e, 3a, No, Dr, Mc.
_EXPONENT = re.compile(r"[-+−–]?\d|(?![acdeorè])[^\W\d_](?:$|[-+−/\d])")
_MARKDOWN_MARKER = re.compile(r"-|\d{1,9}[.)]")
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10}
_ROMAN |= {"ix": 9, "v": 5, "iv": 4, "i": 1}
_LARGEST_ROMAN = 3999
_LONGEST_BOLD_HEADING = 150  # characters
_TITLE = re.compile(r"(?=.*[^\W\d_]{2})\w.*[^.,;:!?。]")


class ListBlock(str):
    """A list, which follows the item that holds it without an empty line."""


def struck(text: str) -> str:
    return STRUCK + text + END_STRUCK


def raised(text: str) -> str:
    return RAISED + text + END_RAISED


def lowered(text: str) -> str:
    """Only a digit needs it: 101_2 is not 1012, while H2O is plain enough."""
    return _LOWERED + text + _END_LOWERED if text[:1].isdigit() or text[-1:].isdigit() else text


def paragraph(text: str) -> str:
    """Runs as finished text: 10^6, since 106 is another number, and ~~not~~. Line breaks stay."""
    if not text.isascii() and _UNSEEN.search(text):
        text = text.replace(END_RAISED + RAISED, "").replace(_END_LOWERED + _LOWERED, "")
        if _LOWERED in text:
            text = _LOWERED_DIGIT.sub("_", _DIGIT_AFTER_LOWERED.sub(" ", text))
        text = _RAISED_RUN.sub(_superscript, text)
        text = _UNSEEN.sub("", with_tildes(text))
    if "\n" not in text:
        return _single_spaced(text)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(map(_single_spaced, text.split("\n")))).strip()


def with_tildes(text: str) -> str:
    """Neighbouring struck runs become one."""
    return _STRUCK_RUN.sub(_strike, _BETWEEN_STRUCK_RUNS.sub(r"\1", text)) if STRUCK in text else text


def _single_spaced(line: str) -> str:
    return line.strip() if line.isprintable() and "  " not in line else " ".join(line.split())


def _superscript(run: re.Match[str]) -> str:
    text = run[1].strip()
    joins_a_digit = (run[1][-1:] + run.string[run.end() : run.end() + 1].ljust(1)).isdigit()
    return run[1].replace(text, f"^{text}", 1) + " " * joins_a_digit if _EXPONENT.match(text) else run[1]


def _strike(run: re.Match[str]) -> str:
    return re.sub(r"\S(?:.*\S)?", r"~~\g<0>~~", run[1])


def heading(level: int, text: str) -> str:
    return text and f"{'#' * level} {' '.join(text.split())}"


def bold_line(text: str) -> str:
    """In a document without heading styles, a short bold paragraph that is no sentence is a heading."""
    is_a_title = (
        len(text) <= _LONGEST_BOLD_HEADING
        and "\n" not in text
        and _TITLE.fullmatch(text.rstrip(".") if text.isupper() else text)
    )
    return heading(2, text) if is_a_title else text


def quotation(blocks: Sequence[str]) -> str:
    return "\n".join(f"> {line}".rstrip() for line in "\n\n".join(blocks).splitlines())


def code_block(code: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    code = code.strip("\r\n").rstrip()
    return code and f"{fence}{language}\n{code}\n{fence}"


def list_block(items: Sequence[tuple[str, Sequence[str]]]) -> ListBlock:
    """Each item is its marker, such as "-", "7.2" or "(a)", and its blocks."""
    lines = []
    for marker, blocks in items:
        if not blocks:
            continue
        # Under a marker that Markdown does not know, an indented line after an empty one would be code.
        gap, indent = ("\n\n", len(marker) + 1) if _MARKDOWN_MARKER.fullmatch(marker) else ("\n", 2)
        rest = "".join(("\n" if isinstance(block, ListBlock) else gap) + block for block in blocks[1:])
        text = blocks[0] + rest
        if text.startswith("#"):
            hashes, _, text = text.partition(" ")
            lines.append(f"{hashes} {text}\n" if marker == "-" else f"{hashes} {marker} {text}\n")
        else:
            lines.append(
                f"{marker} " + (re.sub(r"\n(?=.)", "\n" + " " * indent, text) if "\n" in text else text)
            )
    return ListBlock("\n".join(lines).rstrip())


def list_marker(number: int, style: str) -> str:
    """`style` is as in HTML: "1", "a", "A", "i" or "I"."""
    label = ""
    if style in ("a", "A"):
        while number > 0:
            number, letter = divmod(number - 1, 26)
            label = chr(ord("a") + letter) + label
    elif style in ("i", "I") and 0 < number <= _LARGEST_ROMAN:
        for digits, value in _ROMAN.items():
            count, number = divmod(number, value)
            label += digits * count
    return f"{(label.upper() if style.isupper() else label) or number}."
