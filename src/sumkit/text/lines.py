"""Whether a line break ends a sentence, or only wraps it."""

from sumkit.jit import Ints, kernel
from sumkit.text.characters import BULLET, CLOSER, DIGIT, LOWER, NEWLINE, SPACE, STOP, UPPER, WIDE_STOP

_NARROWEST_WRAP, _WIDEST_WRAP = 20, 160
_LONGEST_WORD = 25
_FULL_LINE = 0.8  # of the paragraph's width
_WIDE_WRAP = 50  # at this width, a short paragraph that ends in a stop is prose without further signs
_MOST_MARKER_DIGITS = 3
_LETTERED = 1000  # added to a marker's letter, which keeps it apart from any number


@kernel
def skip_blanks(kinds: Ints, position: int, end: int) -> int:
    while position < end and kinds[position] <= NEWLINE:
        position += 1
    return position


@kernel
def next_line(kinds: Ints, start: int, end: int) -> tuple[int, int, int]:
    """For the line at `start`: where its text ends, where the next text begins, and the breaks between."""
    position = start
    while position < end and kinds[position] != NEWLINE:
        position += 1
    last, breaks = position, 0
    while last > start and kinds[last - 1] == SPACE:
        last -= 1
    while position < end and kinds[position] <= NEWLINE:
        breaks += kinds[position] == NEWLINE
        position += 1
    return last, position, breaks


@kernel
def item_marker(chars: Ints, kinds: Ints, start: int, end: int) -> tuple[int, int]:
    """Where a list marker such as "-", "2." or "(b)" ends (`start` if there is none), and its number."""
    position = start
    if kinds[start] == BULLET or (
        chars[start] in (ord("-"), ord("*"), ord("+"), ord("–"))
        and start + 1 < end
        and kinds[start + 1] == SPACE
    ):
        position = skip_blanks(kinds, start + 1, end)
    after_bullet, number = position, 0
    position += position < end and chars[position] == ord("(")
    first = position
    while position < min(end, first + _MOST_MARKER_DIGITS) and kinds[position] == DIGIT:
        number = 10 * number + (chars[position] & 15)  # a digit's value is its low four bits
        position += 1
    if position == first and position < end and ord("a") <= chars[position] <= ord("z"):
        number = _LETTERED + chars[position]
        position += 1
    counter_end = position
    position += position < end and chars[position] == ord(".")
    position += position < end and chars[position] == ord(")")
    if first < counter_end < position < end and kinds[position] == SPACE:
        return position, number
    return after_bullet, 0


@kernel
def _ends_with_stop(kinds: Ints, start: int, end: int) -> bool:
    while end - 1 > start and kinds[end - 1] in (CLOSER, SPACE):
        end -= 1
    return STOP <= kinds[end - 1] <= WIDE_STOP


@kernel
def _is_full(kinds: Ints, length: int, following: int, end: int, width: int) -> bool:
    """Whether the next line's first word would have brought this line close to the margin."""
    word = 0
    while following + word < end and word < _LONGEST_WORD and kinds[following + word] > NEWLINE:
        word += 1
    return length + 1 + word > _FULL_LINE * width


@kernel
def survey_paragraph(chars: Ints, kinds: Ints, start: int, end: int) -> tuple[int, int]:
    """Where the paragraph at `start` ends, and the width that it is wrapped to (0 if it is not)."""
    width, line, last, breaks, joints = 0, start, start, 1, -1
    while breaks == 1 and line < end:
        last, following, breaks = next_line(kinds, line, end)
        width, line, joints = max(width, last - line), following, joints + 1
    if not (joints and _NARROWEST_WRAP <= width <= _WIDEST_WRAP):
        return last, 0

    # Lists and logs can have even lines too. Prose also has stops, and lines that begin mid-sentence.
    unfinished = full = continued = 0
    line = start
    for _ in range(joints):
        line_end, following, _breaks = next_line(kinds, line, last)
        if not _ends_with_stop(kinds, line, line_end):
            unfinished += 1
            full += _is_full(kinds, line_end - line, following, last, width)
            in_capitals = kinds[following] == kinds[line_end - 1] == UPPER
            continued += in_capitals or (kinds[following] not in (UPPER, DIGIT) and kinds[following] < STOP)
        line = following
    closed = _ends_with_stop(kinds, start, last) or chars[last - 1] == ord(":")
    has_stop = closed
    for i in range(start + 1, last - 1):
        has_stop |= kinds[i] == WIDE_STOP or (
            kinds[i] == STOP and kinds[i + 1] <= NEWLINE and kinds[i - 2] != STOP
        )
    prose = (has_stop and 4 * continued >= max(unfinished, 1)) or (
        closed and unfinished <= 2 and width >= _WIDE_WRAP
    )
    return last, width if prose and 2 * full >= unfinished else 0


@kernel
def unwrapped_line(chars: Ints, kinds: Ints, start: int, end: int, width: int) -> int:
    """Where the line at `start` would end had its paragraph, which ends at `end`, never been wrapped."""
    is_item = item_marker(chars, kinds, start, end)[0] > start
    runs_on = (is_item or kinds[start] == UPPER) and _ends_with_stop(kinds, start, end)
    line = start
    while True:
        last, following, _ = next_line(kinds, line, end)
        if following >= end:
            return last
        stopped = _ends_with_stop(kinds, line, last) or chars[last - 1] == ord(":")
        opens_item = item_marker(chars, kinds, following, end)[0] > following
        if width and _is_full(kinds, last - line, following, end, width):
            if opens_item and (is_item or stopped):
                return last
        elif stopped or opens_item or not (runs_on and kinds[following] == LOWER):
            return last
        line = following
