"""Sentences with a known source or a known fault. A plant that finds no place gives None."""

import re
from functools import cache

from harness import corpus

from sumkit.text import Texts, split_sentences

_NUMBER = re.compile(r"(?<![\w.,:])\d+(?![\w:]|[.)]\s)")
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|will|would|should|could|(?:has|have|had)(?= been| \w+ed\b)) ")
_NEGATIVE = re.compile(r"\b(?:not|no|never)\b|n ?['’]t\b", re.IGNORECASE)
_OTHER_WORDS = ("notably", "various", "matter", "approach", "regarding", "outcome", "aspect", "indicated")


def sentences_of(text):
    texts = Texts([text])
    return [text[start:end] for start, end in split_sentences(texts).local(texts, 0)]


def _replaced(text, found, new):
    return text[: found.start()] + new + text[found.end() :]


def plant_number(document, summary, other_document, draw):
    """Another number of as many digits, which `document` does not have in digits."""
    if not (numbers := list(_NUMBER.finditer(summary))):
        return None
    number = draw.choice(numbers)
    new = str(draw.randrange(max(10 ** (len(number[0]) - 1), 2), 10 ** len(number[0])))
    return (
        None if new == number[0] or new in re.findall(r"\d+", document) else _replaced(summary, number, new)
    )


@cache
def _lower_case_words():
    return set(re.findall(r"\b[a-z]+\b", " ".join(corpus("cnndm/train")["document"])))


def _names_in(document):
    """Words that are capitalized within a sentence, and that 1,000 news stories never have in lower case."""
    words = set(re.findall(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b", document))
    return sorted(word for word in words if word.lower() not in _lower_case_words())


def plant_name(document, summary, other_document, draw):
    """A name of another document, in the place of any one, be it a sentence's first word."""
    names = set(_names_in(document))
    places = [word for word in re.finditer(r"\w+", summary) if word[0] in names]
    others = [name for name in _names_in(other_document) if name.lower() not in document.lower()]
    return _replaced(summary, draw.choice(places), draw.choice(others)) if places and others else None


def plant_address(document, summary, other_document, draw):
    word = draw.choice(re.findall(r"[a-z]{4,}", document) or ["example"])
    address = draw.choice(["www.{}.com", "https://{}.org/news", "info@{}.net", "{}.co.uk", "@{}"]).format(
        word
    )
    return f"{summary.rstrip(' .')} at {address}."


def negate(sentence):
    verb = None if _NEGATIVE.search(sentence) else _AUXILIARY.search(sentence)
    return verb and _replaced(sentence, verb, verb[0] + "not ")


def _words(sentence):
    return sentence.rstrip(" .").split()


def cut(sentence, draw):
    """Without a stretch of two fifths of its words."""
    words = _words(sentence)
    gap = len(words) * 2 // 5
    start = draw.randrange(len(words) - gap + 1)
    return " ".join(words[:start] + words[start + gap :]) + "."


def fuse(first, second, draw):
    """The first half of one and the second half of the other."""
    first, second = _words(first), _words(second)
    return " ".join([*first[: len(first) // 2], "and", *second[len(second) // 2 :]]) + "."


def reword(sentence, draw):
    """With its halves swapped, a fifth of its words dropped and a quarter of the rest replaced."""
    words = _words(sentence)
    words = [word for word in words[len(words) // 2 :] + words[: len(words) // 2] if draw.random() > 0.2]
    return " ".join(draw.choice(_OTHER_WORDS) if draw.random() < 0.25 else word for word in words) + "."
