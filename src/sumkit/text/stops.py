"""Whether a full stop, question mark or exclamation mark ends its sentence."""

from typing import NamedTuple

import numpy as np

from sumkit.jit import Ints, kernel
from sumkit.text.characters import (
    CASELESS,
    CLOSER,
    DIGIT,
    LOWER,
    MARK,
    NEWLINE,
    STOP,
    SYMBOL,
    UNSPACED,
    UPPER,
    WIDE_STOP,
)
from sumkit.text.hashing import hash_span
from sumkit.text.lexicon import (
    ABBREVIATION,
    AFTER_ORDINAL,
    BESIDE_ORDINAL,
    LOWER_CASED,
    NUMBERING,
    STARTER,
    TITLE,
)
from sumkit.text.lines import skip_blanks

_DOT, _COMMA = ord("."), ord(",")
# Bounds every look around a stop, so that no input takes quadratic time.
_REACH = 40
_CASE_SAMPLE = 20_000  # characters
_LOWER_CASE_BIT = 32  # of an ASCII letter
_MOST_OPENING_MARKS = 4  # quotes and brackets before a sentence's first word


class Clues(NamedTuple):
    """What is known about a text's language and habits."""

    hashes: Ints
    flags: Ints
    ordinals: bool
    cased: bool


@kernel
def is_cased(kinds: Ints, start: int, end: int) -> bool:
    """Whether the text starts its sentences with capitals, judging by its first few hundred."""
    upper, lower, expecting = 0, 0, True
    for i in range(start, min(end, start + _CASE_SAMPLE)):
        if expecting and LOWER <= kinds[i] <= UPPER:
            upper += kinds[i] == UPPER
            lower += kinds[i] == LOWER
            expecting = False
        elif kinds[i] == STOP and i + 1 < end and kinds[i + 1] <= NEWLINE:
            expecting = True
    return 2 * upper >= lower


@kernel
def _flags(chars: Ints, start: int, end: int, clues: Clues) -> int:
    key, low, high = hash_span(chars, start, end), 0, len(clues.hashes) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if clues.hashes[middle] < key else (low, middle)
    flags = clues.flags[low] if clues.hashes[low] == key else np.int64(0)
    return int(flags if clues.cased else flags | flags >> LOWER_CASED)


@kernel
def _word_before(chars: Ints, kinds: Ints, start: int, position: int) -> tuple[int, int]:
    """Where the word that ends at `position` begins, inner dots included, and its longest dotless part."""
    limit, longest, part = max(start, position - _REACH), 0, 0
    while position > limit and (
        LOWER <= kinds[position - 1] <= MARK or (part and chars[position - 1] == _DOT)
    ):
        position -= 1
        part = 0 if chars[position] == _DOT else part + 1
        longest = max(longest, part)
    return position, longest


@kernel
def _tail(chars: Ints, kinds: Ints, stop: int, end: int) -> tuple[int, int]:
    """The end of the stops, closing quotes and footnote marks from `stop` on, and the number of stops."""
    position, stops = stop, 0
    while position < end:
        ahead = skip_blanks(kinds, position, end)
        after = ahead + 1 + (ahead + 1 < end and chars[ahead] == chars[ahead + 1] == ord("'"))
        straight = after == ahead + 1 and chars[ahead] in (ord('"'), ord("'"), ord("*"), ord("«"), ord("“"))
        if STOP <= kinds[ahead] <= CLOSER and (
            (ahead == position and not (kinds[stop] == WIDE_STOP and chars[ahead] == ord("“")))
            or after >= end
            or (kinds[after] <= NEWLINE and not straight)
        ):
            stops += (kinds[ahead] != CLOSER) + 2 * (chars[ahead] == ord("…"))
            position = after
            continue
        while after < end and kinds[after] == DIGIT:
            after += 1
        if not (chars[position] == ord("[") and position + 1 < after < end and chars[after] == ord("]")):
            break
        position = after + 1
    return position, stops


@kernel
def _inside_a_name(chars: Ints, kinds: Ints, start: int, word: int, next_end: int, end: int) -> bool:
    """Whether the text around an unspaced stop looks like an address, a path or code."""
    if (
        word > start
        and kinds[word - 1] > NEWLINE
        and chars[word - 1] not in (ord("-"), ord("'"), ord("’"), _COMMA)
    ):
        return True
    if (
        next_end == end
        or kinds[next_end] <= NEWLINE
        or chars[next_end] in (_COMMA, ord("'"), ord("’"), ord("-"))
    ):
        return False
    return not (kinds[next_end] == STOP and (next_end + 1 == end or kinds[next_end + 1] <= NEWLINE))


@kernel
def judge_stop(chars: Ints, kinds: Ints, start: int, stop: int, end: int, clues: Clues) -> tuple[int, bool]:
    """For a stop in the sentence that began at `start`: where its tail ends, and if the sentence does."""
    tail, stops = _tail(chars, kinds, stop, end)
    if tail == end:
        return tail, False
    if kinds[stop] == WIDE_STOP:
        in_number = stop > start and kinds[stop - 1] == kinds[tail] == DIGIT
        quoted = tail > stop + 1 and chars[tail] in (ord("と"), ord("の"), ord("を"), ord("、"), ord("，"))
        return tail, not (in_number or quoted)

    word_end = stop - (stop > start and kinds[stop - 1] <= NEWLINE)
    word, longest = _word_before(chars, kinds, start, word_end)
    flags = _flags(chars, word, word_end, clues) if chars[stop] == _DOT and stops == 1 else 0
    plain = longest == word_end - word > 1 and kinds[word] == LOWER and not flags & (TITLE | ABBREVIATION)
    if chars[tail] == _COMMA and tail == stop + 1 and chars[stop] == _DOT and plain and longest > 3:
        tail += tail + 2 < end and kinds[tail + 1] <= NEWLINE and kinds[tail + 2] == UPPER

    following = first = skip_blanks(kinds, tail, end)
    while first < min(end - 1, following + _MOST_OPENING_MARKS) and (
        kinds[first] >= CLOSER or kinds[first] <= NEWLINE
    ):
        first += 1
    next_end = first
    while next_end < min(end, first + _REACH) and LOWER <= kinds[next_end] <= MARK:
        next_end += 1
    next_flags = _flags(chars, first, next_end, clues)
    is_initial = next_end == first + 1 and next_end < end and chars[next_end] == _DOT
    starter = kinds[first] == UPPER and next_flags & STARTER != 0 and not is_initial

    if following == tail:
        if kinds[tail] == UNSPACED:
            return tail, chars[stop] != _DOT or (stops == 1 and kinds[word] == UNSPACED)
        capitalized = next_end > first + 1 and kinds[first] == UPPER and kinds[first + 1] == LOWER
        likely = (
            first == tail and not flags & TITLE and ((plain and capitalized) or (starter and longest != 1))
        )
        return tail, likely and not _inside_a_name(chars, kinds, start, word, next_end, end)
    if chars[following] in (_COMMA, ord(";"), ord(":")) or flags & TITLE:
        return tail, False
    if stop > start and kinds[stop - 1] == SYMBOL and chars[stop - 1] in (ord("["), ord("("), ord("°")):
        return tail, False

    detached = word_end < stop  # tokenized text, where a stop that stands apart ends a sentence
    if stops == 3 and chars[stop] in (_DOT, ord("…")):
        return tail, kinds[first] == UPPER and not detached and next_end > first + 1
    if chars[stop] == _DOT and stops == 1 and word < word_end:
        alphabetic = kinds[word] <= CASELESS and kinds[word_end - 1] <= CASELESS
        free = (
            word == start or kinds[word - 1] <= NEWLINE or chars[word - 1] in (ord("("), ord("-"), ord('"'))
        )
        letter = alphabetic and word_end - word == 1 and free and not detached
        if letter and kinds[word] == LOWER and clues.cased and not is_initial:
            # German "s. Anlage" goes on, but "It took 5 s. Nobody minded." does not.
            is_unit = word - 2 >= start and kinds[word - 2] == DIGIT
            flags |= ABBREVIATION if clues.ordinals and not is_unit else NUMBERING
        elif letter or (alphabetic and longest <= 2 and word_end - word > longest):
            flags |= ABBREVIATION
        elif kinds[word] == DIGIT and longest <= 2 and free and not detached:
            cue_end = max(start, word - 1)
            cue = _flags(chars, _word_before(chars, kinds, start, cue_end)[0], cue_end, clues)
            has_cue = (cue | next_flags) & BESIDE_ORDINAL or next_flags & AFTER_ORDINAL
            if clues.ordinals or has_cue or _is_day(chars, start, word):
                flags |= ABBREVIATION
        if flags & ABBREVIATION:
            return tail, starter
        if flags & NUMBERING and kinds[first] == DIGIT:
            return tail, False
    return tail, kinds[first] != LOWER or not clues.cased or (detached and tail == stop + 1)


@kernel
def _is_day(chars: Ints, start: int, number: int) -> bool:
    """German "am 3.". The word is not in the lexicon, since "I am 30." is no ordinal."""
    before = number - 3
    if before < start or chars[before] | _LOWER_CASE_BIT != ord("a") or chars[before + 1] != ord("m"):
        return False
    return before == start or (
        chars[before - 1] <= ord(" ") and chars[max(start, before - 2)] | _LOWER_CASE_BIT != ord("i")
    )
