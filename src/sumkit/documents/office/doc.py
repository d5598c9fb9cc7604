"""Rewrites a binary .doc so that its text is what Word shows. The names in brackets are those of [MS-DOC].

The text cannot grow, as everything else points into it. So a character that shows as something else
becomes a stand-in, a letter that the document does not use, which is translated after anydoc has read it.
"""

import io
import struct
from bisect import bisect_right
from collections.abc import Iterator

from sumkit.documents.archives import encrypted
from sumkit.documents.office.doc_formatting import formatted_runs
from sumkit.documents.office.styles import as_shown, changes_text
from sumkit.errors import require

# Places in the header [Fib], and its flags.
_FLAGS, _STYLES, _RUN_PAGES, _FONTS, _PIECES = 0x0A, 0xA2, 0xFA, 0x112, 0x1A2
_IS_ENCRYPTED, _USES_SECOND_TABLE, _WORD_97 = 0x100, 0x200, 0xA5EC
_IS_ONE_BYTE, _PRIVATE_USE = 1 << 30, 0xE800


def rewrite_doc(data: bytes, name: str) -> tuple[bytes, dict[int, str]]:
    """The new file, and what each stand-in shows as."""
    file = require("olefile", "documents").OleFileIO(packed := io.BytesIO(data), write_mode=True)
    if file.exists("EncryptedPackage"):  # This is how any newer Office file is encrypted.
        raise encrypted(name)
    word = bytearray(file.openstream("WordDocument").read())
    try:
        (version,), (flags,) = struct.unpack_from("<H", word), struct.unpack_from("<H", word, _FLAGS)
        if flags & _IS_ENCRYPTED:
            raise encrypted(name)
        if version != _WORD_97:
            raise ValueError("it is older than Word 97")
        stand_ins = _rewrite(
            word, file.openstream("1Table" if flags & _USES_SECOND_TABLE else "0Table").read()
        )
    except struct.error as error:
        raise ValueError("it is cut short") from error
    file.write_stream("WordDocument", bytes(word))
    return packed.getvalue(), stand_ins


def _rewrite(word: bytearray, table: bytes) -> dict[int, str]:
    def part(place: int) -> bytes:
        start, size = struct.unpack_from("<II", word, place)
        return table[start : start + size]

    pieces = _pieces(part(_PIECES), len(word))
    texts = (
        word[start:end].decode("latin-1" if width == 1 else "utf-16-le", "replace")
        for start, end, width in pieces
    )
    used = set().union(*texts)
    spare = [code for code in range(0xAE, 0x100) if chr(code) not in used]  # Latin-1's, after the soft hyphen
    codes: dict[tuple[str, int], int] = {}
    for start, end, formatting in formatted_runs(word, part(_RUN_PAGES), part(_FONTS), part(_STYLES)):
        if not (changes_text(formatting) or "symbol" in formatting):
            continue
        for place, width in _characters(start, end, pieces):
            code = int.from_bytes(word[place : place + width], "little")
            if code >= ord(" "):  # Those below mark paragraphs, cells and fields.
                character = bytes([code]).decode("cp1252", "replace") if width == 1 else chr(code)
                shown = as_shown(formatting.get("symbol", character), formatting)
                if shown != character:
                    stand_in = _stand_in(shown, width, codes, spare)
                    word[place : place + width] = stand_in.to_bytes(width, "little")
    return {code: shown for (shown, _), code in codes.items()}


def _stand_in(shown: str, width: int, codes: dict[tuple[str, int], int], spare: list[int]) -> int:
    if (shown, width) not in codes:
        if width == 1 and not spare:
            raise ValueError("it has too many kinds of raised and special characters for this format")
        codes[shown, width] = spare.pop() if width == 1 else _PRIVATE_USE + len(codes)
    return codes[shown, width]


def _pieces(clx: bytes, size: int) -> list[tuple[int, int, int]]:
    """Where each piece of text starts and ends, and the bytes in its characters [PlcPcd]."""
    start = 0
    while clx[start] == 1:  # Formatting comes first [Prc].
        start += 3 + struct.unpack_from("<H", clx, start + 1)[0]
    count = (struct.unpack_from("<I", clx, start + 1)[0] - 4) // 12
    positions = struct.unpack_from(f"<{count + 1}I", clx, start + 5)
    pieces = []
    for index in range(count):
        (place,) = struct.unpack_from("<I", clx, start + 5 + 4 * (count + 1) + 8 * index + 2)
        place, width = ((place - _IS_ONE_BYTE) // 2, 1) if place & _IS_ONE_BYTE else (place, 2)
        pieces.append((place, place + width * (positions[index + 1] - positions[index]), width))
    if sum(abs(end - start) for start, end, _ in pieces) > size or any(end > size for _, end, _ in pieces):
        raise ValueError("it is cut short")
    return sorted(pieces)


def _characters(start: int, end: int, pieces: list[tuple[int, int, int]]) -> Iterator[tuple[int, int]]:
    for index in range(max(bisect_right(pieces, (start,)) - 1, 0), bisect_right(pieces, (end,))):
        first, last, width = pieces[index]
        yield from ((place, width) for place in range(max(start, first), min(end, last), width))
