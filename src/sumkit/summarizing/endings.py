"""Ends a draft on a whole sentence, within its limits."""

from sumkit.text import Texts, split_sentences, split_words
from sumkit.text.characters import CLOSER, STOP, WIDE_STOP


def count_words(text: str) -> int:
    return len(split_words(Texts([text])))


def end_cleanly(
    text: str, finished: bool, max_words: int | None, max_characters: int | None, language: str | None
) -> str:
    """The whole sentences that fit. If there are none, the words that fit and an ellipsis."""
    texts = Texts([text])
    word_ends = split_words(texts).ends
    limit = len(text) if max_characters is None else max_characters
    if max_words is not None and len(word_ends) > max_words:
        limit = min(limit, int(word_ends[max_words]) - 1)
    if finished and len(text) <= limit:
        return text

    ends = split_sentences(texts, language).ends
    if not finished and not _ends_with_stop(texts):
        ends, word_ends = ends[:-1], word_ends[:-1] if len(word_ends) > 1 else word_ends
    ends = ends[ends <= limit]
    # The number of a list's next item looks like a sentence.
    while len(ends) and text[: ends[-1]].rpartition("\n")[2].strip(" .)").isdecimal():
        ends = ends[:-1]
    if len(ends):
        return text[: ends[-1]]
    word_ends = word_ends[word_ends < limit + (max_characters is None)]
    return text[: word_ends[-1]] + "…" if len(word_ends) else ""


def _ends_with_stop(texts: Texts) -> bool:
    marks = texts.kinds[texts.kinds != CLOSER]
    return bool(len(marks)) and marks[-1] in (STOP, WIDE_STOP)
