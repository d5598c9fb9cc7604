"""The one word tokenizer."""

import unicodedata
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from sumkit.errors import InputError
from sumkit.jit import Bools, Ints, kernel
from sumkit.text import characters as kind
from sumkit.text.characters import code_points, text_of
from sumkit.text.hashing import hash_spans, intern
from sumkit.text.porter import stem_spans
from sumkit.text.texts import Spans, Texts

WordRule = Literal["unicode", "rouge-score", "whitespace"]

# What a character does: part words, join a word, stand alone, or cling to the token before it.
_PARTS, _JOINS, _ALONE, _CLINGS = range(4)
# The only characters beyond ASCII whose lower case holds an ASCII letter.
_DOTTED_I, _KELVIN = 0x130, 0x212A
_END = ord("\n")


def _roles(rule: str, punctuation: bool) -> Ints:
    roles = np.full(kind.SYMBOL + 1, _JOINS, np.uint8)
    roles[: kind.NEWLINE + 1] = _PARTS
    if rule != "whitespace":
        roles[kind.UNSPACED] = _ALONE
        roles[[kind.MARK, kind.INVISIBLE]] = _CLINGS
        roles[kind.STOP :] = _ALONE if punctuation else _PARTS
    return roles


_ROLES = {(rule, marks): _roles(rule, marks) for rule in get_args(WordRule) for marks in (False, True)}


@dataclass(frozen=True)
class Vocabulary:
    """A batch's distinct words, lower-cased. Word w is spelled `chars[starts[w]:ends[w]]`."""

    chars: Ints
    starts: Ints
    ends: Ints
    hashes: Ints  # uint64, the same in every batch and run
    is_word: Bools  # false for a punctuation mark

    def __len__(self) -> int:
        return len(self.hashes)

    def spelling(self, word: int) -> str:
        return text_of(self.chars[self.starts[word] : self.ends[word]])


@dataclass(frozen=True)
class Words(Spans):
    """The tokens of a batch. Equal words have equal ids, from 0 to `len(vocabulary)`, across its texts."""

    ids: Ints
    vocabulary: Vocabulary

    def stemmed(self) -> Words:
        known = self.vocabulary
        chars, ends = stem_spans(known.chars, known.starts, known.ends)
        merged, vocabulary = _merge(chars, known.starts, ends, known.is_word)
        return replace(self, ids=merged.take(self.ids), vocabulary=vocabulary)

    def without_punctuation(self) -> Words:
        kept = np.flatnonzero(self.vocabulary.is_word.take(self.ids))
        offsets = kept.searchsorted(self.offsets)
        return Words(self.starts[kept], self.ends[kept], offsets, self.ids[kept], self.vocabulary)


def split_words(texts: Texts, rule: WordRule = "unicode", *, punctuation: bool = False) -> Words:
    """Split a batch into lower-cased words, with each punctuation mark as a token too if asked.

    "unicode": runs of letters and digits of any script, NFKC-normalized; one token a character in scripts
    written without spaces. "rouge-score": runs of a-z and 0-9. "whitespace": what `str.split` gives.
    """
    if rule not in get_args(WordRule):
        raise InputError(f"words={rule!r} is not known. Choose from: {', '.join(get_args(WordRule))}.")
    roles = _ROLES[rule, punctuation]
    starts, ends, offsets = _scan(texts.chars, texts.kinds, texts.offsets, roles, rule == "rouge-score")
    forms, firsts = intern(hash_spans(texts.chars, starts, ends))

    # Each distinct form is normalized once. Python is many times faster on a string that is all ASCII, so
    # those forms are listed first.
    listing, ascii_size, lines, is_word = _list_forms(
        texts.chars, texts.kinds, starts, ends, firsts, rule == "unicode"
    )
    others = text_of(listing[ascii_size:])
    others = (unicodedata.normalize("NFKC", others) if rule == "unicode" else others).lower()
    if rule == "rouge-score":
        others = others.encode("ascii", "ignore").decode()
    chars = code_points(text_of(listing[:ascii_size]).lower() + others)
    merged, vocabulary = _merge(chars, *_lines(chars, lines), is_word)
    return Words(starts, ends, offsets, merged.take(forms), vocabulary)


def _merge(chars: Ints, starts: Ints, ends: Ints, is_word: Bools) -> tuple[Ints, Vocabulary]:
    """One vocabulary entry for the forms that are now spelled alike, and each form's new id."""
    chars.flags.writeable = False  # as a text's are, so that kernels compile for one array type
    hashes = hash_spans(chars, starts, ends)
    ids, firsts = intern(hashes)
    return ids, Vocabulary(chars, starts[firsts], ends[firsts], hashes[firsts], is_word[firsts])


@kernel
def _scan(chars: Ints, kinds: Ints, bounds: Ints, roles: Ints, ascii_only: bool) -> tuple[Ints, Ints, Ints]:
    # Pages that are never written cost nothing, so room for the worst case is free.
    starts, ends = np.empty(len(chars) + 1, np.int64), np.empty(len(chars) + 1, np.int64)
    offsets = np.zeros(len(bounds), np.int64)
    opened = closed = np.uint64(0)
    for text in range(len(bounds) - 1):
        before = _PARTS
        for i in range(np.uint64(bounds[text]), np.uint64(bounds[text + 1])):
            role = after = int(roles[kinds[i]])
            if ascii_only and chars[i] >= 128:
                role = _JOINS if chars[i] == _KELVIN or chars[i] == _DOTTED_I else _PARTS
                after = _ALONE if chars[i] == _DOTTED_I else role
            elif role == _CLINGS:
                continue
            # No branch on word edges, which a processor cannot predict: always write, sometimes advance.
            edge = (role != _JOINS) | (before != _JOINS)
            starts[opened], ends[closed] = i, i
            opened += np.uint64(edge & (role != _PARTS))
            closed += np.uint64(edge & (before != _PARTS))
            before = after
        ends[closed] = bounds[text + 1]
        offsets[text + 1] = closed = opened
    return starts[:opened], ends[:opened], offsets


@kernel
def _list_forms(
    chars: Ints, kinds: Ints, starts: Ints, ends: Ints, chosen: Ints, visible_only: bool
) -> tuple[Ints, int, Ints, Bools]:
    """The chosen tokens, one a line; where the ASCII ones end; each one's line, and whether it is a word."""
    is_ascii, is_word = np.ones(len(chosen), np.bool_), np.zeros(len(chosen), np.bool_)
    size = ascii_size = ascii_count = 0
    for form in range(len(chosen)):
        start, end = starts[chosen[form]], ends[chosen[form]]
        bits, lowest = np.uint32(0), kind.SYMBOL
        for i in range(np.uint64(start), np.uint64(end)):
            bits, lowest = bits | chars[i], min(lowest, kinds[i])
        is_ascii[form], is_word[form] = bits < 128, lowest <= kind.UNSPACED
        size += end - start + 1
        ascii_size += (end - start + 1) * is_ascii[form]
        ascii_count += is_ascii[form]
    listing, lines = np.empty(size, np.uint32), np.empty(len(chosen), np.int64)
    places, next_lines = np.array([ascii_size, 0]), np.array([ascii_count, 0])
    for form in range(len(chosen)):
        side = int(is_ascii[form])
        place = places[side]
        for i in range(np.uint64(starts[chosen[form]]), np.uint64(ends[chosen[form]])):
            listing[place] = chars[i]
            place += side or not (visible_only and kinds[i] == kind.INVISIBLE)
        listing[place] = _END
        places[side], lines[form] = place + 1, next_lines[side]
        next_lines[side] += 1
    return listing[: places[0]], ascii_size, lines, is_word


@kernel
def _lines(chars: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    starts, line = np.zeros(len(wanted) + 1, np.int64), 0
    for i in range(len(chars)):
        starts[line + 1] = i + 1
        line += chars[i] == _END
    return starts[wanted], starts[wanted + 1] - 1
