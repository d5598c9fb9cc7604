"""The Porter stemmer with NLTK's extensions, which is the one ROUGE uses, on arrays of code points."""

import numpy as np

from sumkit.jit import Ints, kernel

_E, _Y = ord("e"), ord("y")
# What must hold of the stem that is left when a suffix is taken off.
_ALWAYS, _WHOLE_WORD, _ONE_LETTER, _HAS_VOWEL, _MEASURE_1, _MEASURE_2, _AFTER_CONSONANT = range(7)
_IRREGULAR, _PLURAL, _PAST, _RESTORE_E, _FINAL_Y, _ADVERB, _DERIVED, _ADJECTIVE, _RESIDUAL = range(9)

# "suffix>replacement". Letters before a "|" belong to the stem, but must be there too.
_RULES = (
    (_IRREGULAR, _WHOLE_WORD, "skies>sky dying>die lying>lie tying>tie news>news innings>inning"),
    (_IRREGULAR, _WHOLE_WORD, "inning>inning outings>outing outing>outing cannings>canning canning>canning"),
    (_IRREGULAR, _WHOLE_WORD, "howe>howe proceed>proceed exceed>exceed succeed>succeed"),
    (_PLURAL, _ONE_LETTER, "ies>ie"),
    (_PLURAL, _ALWAYS, "sses>ss ies>i ss>ss s>"),
    (_PAST, _ONE_LETTER, "ied>ie"),
    (_PAST, _ALWAYS, "ied>i"),
    (_PAST, _MEASURE_1, "eed>ee"),
    (_PAST, _HAS_VOWEL, "ed> ing>"),
    (_RESTORE_E, _ALWAYS, "at>ate bl>ble iz>ize"),
    (_FINAL_Y, _AFTER_CONSONANT, "y>i"),
    (_ADVERB, _MEASURE_1, "alli>al"),
    (_DERIVED, _MEASURE_1, "ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble entli>ent eli>e"),
    (_DERIVED, _MEASURE_1, "ousli>ous ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful"),
    (_DERIVED, _MEASURE_1, "ousness>ous aliti>al iviti>ive biliti>ble fulli>ful l|ogi>og"),
    (_ADJECTIVE, _MEASURE_1, "icate>ic ative> alize>al iciti>ic ical>ic ful> ness>"),
    (_RESIDUAL, _MEASURE_2, "al> ance> ence> er> ic> able> ible> ant> ement> ment> ent> s|ion> t|ion>"),
    (_RESIDUAL, _MEASURE_2, "ou> ism> ate> iti> ous> ive> ize>"),
)
_CONDITION, _MATCHED, _REMOVED, _ADDED, _SUFFIX, _REPLACEMENT = 0, 1, 2, 3, 4, 12


def _rule_table() -> tuple[Ints, Ints]:
    """One row a rule, ordered by step and last letter, and where each such group begins."""
    groups, rows = [], []
    for step, condition, rules in _RULES:
        for rule in rules.split():
            suffix, replacement = rule.split(">")
            matched, removed = suffix.replace("|", ""), suffix.split("|")[-1]
            letters = (matched.ljust(8) + replacement.ljust(8)).encode()
            groups.append(128 * step + ord(matched[-1]))
            rows.append([condition, len(matched), len(removed), len(replacement), *letters])
    order = np.argsort(groups, kind="stable")
    return np.array(rows)[order], np.array(groups)[order].searchsorted(np.arange(128 * (_RESIDUAL + 1) + 1))


_TABLE, _GROUPS = _rule_table()
_VOWELS = np.array([chr(code) in "aeiou" for code in range(128)])


@kernel
def _shape(word: Ints, length: int) -> tuple[int, int]:
    """Porter's measure of `word[:length]`, and a bit for each of its last letters that is a vowel."""
    measure = vowels = 0
    for i in range(length):
        after_vowel = vowels & 1
        vowel = _VOWELS[word[i]] or (word[i] == _Y and i > 0 and not after_vowel)
        measure += after_vowel and not vowel
        vowels = (vowels << 1 | vowel) & 7
    return measure, vowels


@kernel
def _ends_short(word: Ints, length: int) -> bool:
    """Consonant, vowel, consonant, as in "hop": such a stem keeps its final e."""
    vowels = _shape(word, length)[1]
    return vowels == 2 and (length == 2 or not ord("w") <= word[length - 1] <= _Y)


@kernel
def _apply(word: Ints, length: int, step: int) -> tuple[int, int]:
    """Try a step's first matching rule: the new length, and the condition that was met or -1."""
    group = 128 * step + word[length - 1]
    for row in range(_GROUPS[group], _GROUPS[group + 1]):
        condition, matched = _TABLE[row, _CONDITION], _TABLE[row, _MATCHED]
        stem = length - _TABLE[row, _REMOVED]
        if (
            matched > length
            or (condition == _WHOLE_WORD and stem)
            or (condition == _ONE_LETTER and stem != 1)
        ):
            continue
        same = 0
        while same < matched and word[length - matched + same] == _TABLE[row, _SUFFIX + same]:
            same += 1
        if same < matched:
            continue
        measure, vowels = _shape(word, stem)
        if (
            (condition == _HAS_VOWEL and not (measure or vowels))
            or (condition == _MEASURE_1 and measure < 1)
            or (condition == _MEASURE_2 and measure < 2)
            or (condition == _AFTER_CONSONANT and (stem < 2 or vowels & 1))
        ):
            break
        for i in range(_TABLE[row, _ADDED]):
            word[stem + i] = _TABLE[row, _REPLACEMENT + i]
        return stem + _TABLE[row, _ADDED], condition
    return length, -1


@kernel
def _mend_past(word: Ints, length: int) -> int:
    """After "ed" or "ing" is gone: "hopp" becomes "hop", and "hop" becomes "hope"."""
    measure, vowels = _shape(word, length)
    last = word[length - 1]
    if length > 1 and last == word[length - 2] and not vowels & 1:
        return length if last in (ord("l"), ord("s"), ord("z")) else length - 1
    if measure == 1 and _ends_short(word, length):
        word[length] = _E
        return length + 1
    return length


@kernel
def _stem(word: Ints) -> int:
    length, met = len(word), -1
    for step in range(_RESIDUAL + 1):
        if step == _RESTORE_E and met != _HAS_VOWEL:
            continue
        length, met = _apply(word, length, step)
        if met == _WHOLE_WORD:
            return length
        if step == _RESTORE_E and met < 0:
            length = _mend_past(word, length)
    if word[length - 1] == _E:
        measure = _shape(word, length - 1)[0]
        if measure > 1 or (measure == 1 and not _ends_short(word, length - 1)):
            length -= 1
    if length > 1 and word[length - 1] == word[length - 2] == ord("l") and _shape(word, length - 1)[0] > 1:
        length -= 1
    return length


@kernel
def stem_spans(chars: Ints, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """The characters with each ASCII word of over three letters stemmed in place, and the new ends."""
    stems, stem_ends = chars.copy(), ends.copy()
    for i in range(len(starts)):
        word = stems[starts[i] : ends[i]]
        highest = 0
        for char in word:
            highest |= char
        if len(word) > 3 and highest < 128:
            stem_ends[i] = starts[i] + _stem(word)
    return stems, stem_ends
