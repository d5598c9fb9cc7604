"""Function words, which carry little of a sentence's content and tell its language."""

import re
from collections import Counter
from functools import cache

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

_WORD = re.compile(r"[^\W\d_]+")
_SAMPLE = 600  # characters from each of a text's start, middle and end
# Running English has 35% or more of its function words. Notes and lists have fewer, and other languages
# have a few by chance.
_LEAST_SHARE = 0.12
_FEWEST_WORDS = 12


def guess_language(text: str) -> str | None:
    """One of FUNCTION_WORDS' codes, or None for any other language."""
    if len(text) > 3 * _SAMPLE:
        text = " ".join(text[at : at + _SAMPLE] for at in (0, len(text) // 2, len(text) - _SAMPLE))
    words = _WORD.findall(text.lower())
    counts = Counter(words)
    hits = {
        language: sum(map(counts.__getitem__, listed & counts.keys()))
        for language, listed in FUNCTION_WORDS.items()
    }
    letters = "".join(words)
    latin = len(letters.encode("ascii", "ignore"))
    if 2 * latin < len(letters):
        return "ru" if hits["ru"] > _LEAST_SHARE * len(words) else None
    best = max(hits, key=hits.__getitem__)  # English wins a tie.
    if hits[best] >= _LEAST_SHARE * len(words):
        return best
    return "en" if best == "en" and len(words) < _FEWEST_WORDS and latin == len(letters) else None


@cache
def function_word_hashes(language: str | None) -> Ints:
    """The sorted hashes of their stems."""
    hashes = split_words(Texts([_LISTED.get(language or "", "")])).stemmed().vocabulary.hashes.copy()
    hashes.sort()
    return hashes
