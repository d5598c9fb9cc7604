"""The kind of each character, as the word and sentence kernels see it."""

import unicodedata

import numpy as np

from sumkit.jit import Ints, kernel

# The order lets kernels test ranges: blank up to NEWLINE, then word characters up to INVISIBLE.
UNSEEN, SPACE, NEWLINE, LOWER, UPPER, CASELESS, DIGIT, UNSPACED, MARK, INVISIBLE = range(10)
STOP, WIDE_STOP, CLOSER, BULLET, SYMBOL = range(10, 15)

_LISTED = {
    **dict.fromkeys("\n\v\f\x85\u2028\u2029", NEWLINE),
    **dict.fromkeys(".!?…‼⁇⁈⁉؟۔।॥։።፧။។\u037e", STOP),
    **dict.fromkeys("。！？｡．", WIDE_STOP),
    **dict.fromkeys("\"'“‘«‹*_", CLOSER),  # German closes a quotation with what opens an English one
    **dict.fromkeys("•‣⁃◦▪●", BULLET),
    **dict.fromkeys("\uff9e\uff9f", MARK),  # half-width voicing marks, which Unicode files as letters
    "\u200b": SYMBOL,  # unlike other invisible characters, the zero-width space parts words
}
_CATEGORIES = {"Ll": LOWER, "Lu": UPPER, "Lt": UPPER, "Cf": INVISIBLE, "Pe": CLOSER, "Pf": CLOSER}
_UNSPACED_SCRIPTS = (
    *("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "BOPOMOFO", "YI "),
    *("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "TAI ", "NEW TAI", "JAVANESE", "BALINESE"),
)


def _kind(character: str) -> int:
    if character in _LISTED:
        return _LISTED[character]
    if character.isspace():
        return SPACE
    category = unicodedata.category(character)
    if category in _CATEGORIES:
        return _CATEGORIES[category]
    if category[0] == "L":
        return UNSPACED if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS) else CASELESS
    return {"N": DIGIT, "M": MARK}.get(category[0], SYMBOL)


# Filled as characters turn up: classifying all of Unicode would add a second to every start.
_KINDS = np.zeros(0x110000, np.uint8)
_KINDS[:128] = [_kind(chr(code)) for code in range(128)]


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def text_of(chars: Ints) -> str:
    return chars.tobytes().decode("utf-32-le", "surrogatepass")


def kinds_of(chars: Ints) -> Ints:
    kinds, complete = _look_up(chars, _KINDS)
    if not complete:
        unseen = np.flatnonzero(kinds == UNSEEN)
        for code in np.unique(chars[unseen]).tolist():
            _KINDS[code] = _kind(chr(code))
        kinds[unseen] = _KINDS[chars[unseen]]
    return kinds


@kernel
def _look_up(chars: Ints, table: Ints) -> tuple[Ints, bool]:
    kinds = np.empty(len(chars), np.uint8)
    complete = True
    for i in range(len(chars)):
        kinds[i] = table[chars[i]]
        complete &= kinds[i] != UNSEEN
    return kinds, complete
