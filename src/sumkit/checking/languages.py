"""What is known of words: function words, ordinary English words, and the language that they point to."""

import re
from collections import Counter
from functools import cache, lru_cache
from pathlib import Path

from sumkit.jit import Ints
from sumkit.text import Texts, split_words

_LISTED = {
    "en": """the of and to a in is was for that on with as by at it from be are were has have had an this
        his her he she they their its or but which who will would been also after about into than then so
        there these those we you i my our your him them me do does did can could should may might being
        while when where what how if up out over s t said says""",
    "de": """der die das und ist von zu den mit sich des auf für im dem nicht ein eine als auch es an werden
        aus er hat dass sie nach wird bei einer um am sind noch wie einem über einen so zum war haben oder
        aber vor zur bis durch man wurde wurden in""",
    "fr": """le la les de des du un une et est en que qui dans pour pas au aux sur par il elle ce cette avec
        ne se son sa ses sont ont été a l d à on""",
    "es": "el la los las de del un una y es en que por con para se su sus al lo como más ha han fue a no",
    "it": "il lo la gli le di del della dei un una e è che per con non si sono ha nel alla da in a i",
    "pt": "o os a as de do da dos das um uma e é que em no na para com não se por foi ao",
    "nl": "de het een van en is dat op te in zijn met voor niet aan er ook als bij door werd was",
    "ru": "и в на с что по не к из за от о для как это он она они был была были",
}
FUNCTION_WORDS = {language: frozenset(words.split()) for language, words in _LISTED.items()}
ORDINARY_WORDS = Path(__file__).with_name("ordinary_words.txt")

_WORD = re.compile(r"[^\W\d_]+")
_SAMPLE = 400  # characters from each of a text's start, middle and end
# Running text has 30% or more of its language's function words, and another language's a few by chance.
_LEAST_SHARE, _CLEAR_SHARE = 0.12, 0.25
# Notes and lists have few function words, but most of their words are still ordinary English.
_ENGLISH_SHARE = 0.4
_CHARACTERS_A_THE = 250  # A quick test, which most English passes: it has a "the" in every 110 or so.
_ACCENTED = 0.03  # The share of letters beyond ASCII that English stays under.
_SHORT = 20  # words
_TOO_FEW_WORDS = 5  # So short a text in plain Latin letters is taken for English.


def guess_language(text: str) -> str | None:
    """One of FUNCTION_WORDS' codes, or None for any other language."""
    if len(text) > 3 * _SAMPLE:
        text = " ".join(text[at : at + _SAMPLE] for at in (0, len(text) // 2, len(text) - _SAMPLE))
    if text.count(" the ") * _CHARACTERS_A_THE > len(text):
        return "en"
    words = _WORD.findall(text.lower())
    counts, letters = Counter(words), "".join(words)
    hits = {
        code: sum(map(counts.__getitem__, listed & counts.keys())) for code, listed in FUNCTION_WORDS.items()
    }
    beyond_ascii = 1 - len(letters.encode("ascii", "ignore")) / len(letters) if letters else 0
    if beyond_ascii > 0.5:
        return "ru" if hits["ru"] > _LEAST_SHARE * len(words) else None
    best = max(hits, key=hits.__getitem__)  # English wins a tie.
    if (
        best == "en"
        and hits["en"] >= _CLEAR_SHARE * len(words)
        and (beyond_ascii < _ACCENTED or "the" in counts)
    ):
        return best
    if best != "en" and hits[best] >= max(_LEAST_SHARE * len(words), hits["en"] + 2):
        return best
    if beyond_ascii >= _ACCENTED:
        return None
    if len(words) <= _TOO_FEW_WORDS:
        return "en"
    stems = stems_of(" ".join(word for word in words if len(word) > 3))
    return "en" if sum(stem in _ordinary_stems() for stem in stems) >= _ENGLISH_SHARE * len(stems) else None


def may_be_english(summary: str) -> bool:
    """For the summary of an English document. A short one may be all names, so its words prove little."""
    language = guess_language(summary)
    return language == "en" or (language is None and summary.isascii() and len(summary.split()) <= _SHORT)


@lru_cache(maxsize=4096)
def is_ordinary(word: str) -> bool:
    """Whether English mostly writes the word in lower case."""
    return _ordinary_stems().issuperset(stems_of(word))


def stems_of(text: str) -> list[str]:
    words = split_words(Texts([text])).stemmed()
    return list(map(words.vocabulary.spelling, words.ids))


@cache
def _ordinary_stems() -> frozenset[str]:
    return frozenset(ORDINARY_WORDS.read_text(encoding="utf-8").splitlines())


@cache
def function_word_hashes(language: str | None) -> Ints:
    """The sorted hashes of their stems."""
    hashes = split_words(Texts([_LISTED.get(language or "", "")])).stemmed().vocabulary.hashes.copy()
    hashes.sort()
    return hashes
