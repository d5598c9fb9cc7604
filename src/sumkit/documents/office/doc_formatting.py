"""The formatting of a binary .doc's characters. The names in brackets are those of [MS-DOC]."""

import struct
from collections.abc import Iterator

from sumkit.documents.office.styles import Formatting, inherited

_PAGE_SIZE, _FONT_NAME_OFFSET, _CHARACTER_STYLE = 512, 40, 2
# Properties [Sprm]. The top three bits give the operand's size, or say that it states its own.
_DELETED, _STRUCK, _HIDDEN, _POSITION, _DOUBLY_STRUCK = 0x0800, 0x0837, 0x083C, 0x2A48, 0x2A53
_STYLE, _FONT, _SYMBOL = 0x4A30, 0x4A4F, 0x6A09
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, None, 3)


def formatted_runs(
    word: bytearray, page_index: bytes, font_table: bytes, style_sheet: bytes
) -> Iterator[tuple[int, int, Formatting]]:
    """Each run's start, end and formatting, from the pages [ChpxFkp] that the index lists [PlcBteChpx]."""
    fonts = _fonts(font_table)
    styles = inherited(dict(_character_styles(bytearray(style_sheet), fonts)))
    pages, reached = max(len(page_index) - 4, 0) // 8, 0
    for number in struct.unpack_from(f"<{pages}I", page_index, 4 * (pages + 1)) if pages else ():
        page = number * _PAGE_SIZE
        count = word[page + _PAGE_SIZE - 1]
        places = struct.unpack_from(f"<{count + 1}I", word, page)
        starts = [page + 2 * offset for offset in word[page + 4 * count + 4 : page + 5 * count + 4]]
        stated = {start: _stated(word, start + 1, word[start], fonts) for start in set(starts) - {page}}
        for run, start in enumerate(starts):
            formatting = stated.get(start, {})
            yield (
                max(places[run], reached),
                places[run + 1],
                styles.get(formatting.get("style"), {}) | formatting,
            )
            reached = max(reached, places[run + 1])


def _fonts(table: bytes) -> dict[int, str]:
    """By number [SttbfFfn]."""
    fonts: dict[int, str] = {}
    start = 4
    while start < len(table):
        entry = table[start : start + table[start] + 1]
        fonts[len(fonts)] = entry[_FONT_NAME_OFFSET:].decode("utf-16-le", "replace").partition("\0")[0]
        start += len(entry)
    return fonts


def _character_styles(
    sheet: bytearray, fonts: dict[int, str]
) -> Iterator[tuple[str, tuple[str, Formatting]]]:
    """Each one's number, with its parent's and its own formatting [STSH]."""
    header_size, count, base_size = struct.unpack_from("<3H", sheet)
    start = 2 + header_size
    for number in range(count):
        if size := _short(sheet, start):
            parent, kind = divmod(_short(sheet, start + 4), 16)
            name = start + 2 + base_size
            properties = name + 4 + 2 * _short(sheet, name)
            if kind == _CHARACTER_STYLE:
                yield (
                    str(number),
                    (str(parent), _stated(sheet, properties + 2, _short(sheet, properties), fonts)),
                )
        start += 2 + size + size % 2


def _stated(stream: bytearray, place: int, size: int, fonts: dict[int, str]) -> Formatting:
    """Read a list of properties, and respell a double strike, which anydoc would miss."""
    stated: Formatting = {}
    end = place + size
    while place + 2 < end:
        kind, value = struct.unpack_from("<HB", stream, place)
        if kind in (_HIDDEN, _DELETED):
            stated["hidden"] = stated.get("hidden") or bool(value & 1)
        elif kind == _POSITION:
            stated["raised"], stated["lowered"] = value == 1, value == 2
        elif kind == _STYLE:
            stated["style"] = str(_short(stream, place + 2))
        elif kind == _FONT:
            stated.setdefault("font", fonts.get(_short(stream, place + 2)))
        elif kind == _SYMBOL:
            stated |= {"font": fonts.get(_short(stream, place + 2)), "symbol": chr(_short(stream, place + 4))}
        elif kind == _DOUBLY_STRUCK and value & 1:
            struct.pack_into("<H", stream, place, _STRUCK)
        place += 2 + (_OPERAND_SIZES[kind >> 13] or 1 + value)
    return stated


def _short(stream: bytearray, place: int) -> int:
    return int(struct.unpack_from("<H", stream, place)[0])
