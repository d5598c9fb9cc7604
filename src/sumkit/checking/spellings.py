"""Whether a document has a name in any form: another case, accent, ending or abbreviation."""

import re
import unicodedata
from functools import cached_property

from sumkit.checking.languages import guess_language

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
# Not of Thai, Lao, Japanese, Chinese or Korean, which set a Latin name directly against their own letters.
LETTER = r"[^\W\d_\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"

_LETTER = re.compile(LETTER)
_ACCENT = re.compile("[\u0300-\u036f]")
_WORD_END = re.compile(rf"(?!{LETTER})")
_PLURAL = re.compile(rf"s?(?!{LETTER})")
_SHORT_DATE_END = re.compile(rf"(?:t|s|rs?)?(?!{LETTER})")  # Sept, Tues, Thurs
_ANY_ENDING = re.compile(rf"{LETTER}{{0,4}}(?!{LETTER})")
# Italy and Italian, China and Chinese, Democrat and Democratic.
_ENDINGS = "(?:s|es|ns?|i?ans?|ish|ese|is?|ic|ern|a|ia|y|e|o|ity|ism|land|ey)"
_ENGLISH_ENDING = re.compile(rf"{_ENDINGS}?(?!{LETTER})")
_ENGLISH_ROOT = re.compile(rf"(\w{{4,}}?){_ENDINGS}")
_SAME_PLACE = {
    name: group.split("|")
    for group in (
        *(
            "us|u.s|usa|united states|america|american|americans",
            "uk|u.k|united kingdom|britain|british|briton",
        ),
        *("france|french", "netherlands|holland|dutch", "wales|welsh", "switzerland|swiss", "greece|greek"),
        *("denmark|danish", "norway|norwegian", "spain|spanish", "poland|polish", "ireland|irish"),
        *("scotland|scottish|scots", "finland|finnish", "portugal|portuguese", "thailand|thai"),
    )
    for name in group.split("|")
}
_CAPITALIZED_RUN = re.compile(r"\b[A-Z][\w.]*+(?:[ -](?:(?:of|for|and|the|on|de|du|für|&) )*[A-Z][\w.]*+)+")
_COMPOUND_PART = 5  # letters


class Spellings:
    def __init__(self, document: str, language: str | None) -> None:
        self._document, self._given_language = document, language
        self._verdicts: dict[str, bool] = {}

    @cached_property
    def language(self) -> str | None:
        given = self._given_language
        return re.split("[-_]", given)[0].lower() if given else guess_language(self._document)

    @cached_property
    def _folded(self) -> str:
        return folded(self._document)

    def has(self, name: str) -> bool:
        if name not in self._verdicts:
            self._verdicts[name] = (
                _find_word(self._document, name, _WORD_END)
                or self._has_word(word := folded(name))
                or self._has_other_form(name, word.replace(".", ""))
            )
        return self._verdicts[name]

    def has_short_form(self, words: list[str]) -> bool:
        """As "EU" is of "European Union"."""
        initials = "".join(word[0] for word in words)
        if any(map(self._has_word, _SAME_PLACE.get(" ".join(words).lower(), ()))):
            return True
        return any(_find_word(self._document, form, _PLURAL) for form in (initials, ".".join(initials)))

    def _has_word(self, start: str, ending: re.Pattern[str] = _WORD_END) -> bool:
        return _find_word(self._folded, start, ending)

    def _has_other_form(self, name: str, word: str) -> bool:
        if not _LETTER.match(word):  # It is in a script without spaces.
            return word in self._folded
        if word in MONTHS or word in DAYS:
            return self._has_date(word)
        if any(map(self._has_word, [".".join(word), *_SAME_PLACE.get(word, ())])):
            return True
        if (acronym := name.removesuffix("s").replace(".", "")).isupper():
            return self._has_word(folded(acronym), _PLURAL) or acronym in self._initials
        if any(full.startswith(word) and self._has_word(full) for full in (*MONTHS, *DAYS)):
            return True
        if self.language == "en":
            root = _ENGLISH_ROOT.fullmatch(word)
            roots = {word, word.removesuffix("s"), root[1] if root else word}
            return any(self._has_word(root, _ENGLISH_ENDING if len(root) > 3 else _PLURAL) for root in roots)
        # Many languages inflect names, and German joins them to other words.
        return self._has_word(word[: max(len(word) - 2, 4)], _ANY_ENDING) or (
            self.language == "de" and len(word) >= _COMPOUND_PART and word in self._folded
        )

    def _has_date(self, word: str) -> bool:
        if self._has_word(word[:3], _SHORT_DATE_END):
            return True
        month = f"0?{MONTHS.index(word) + 1}" if word in MONTHS else None
        in_digits = rf"\b(?:\d{{4}}-{month}-\d|\d\d?[/.]{month}[/.]\d\d|{month}/\d\d?/\d\d)"
        return bool(month and re.search(in_digits, self._folded))

    @cached_property
    def _initials(self) -> str:
        """The first letters of each run of capitalized words."""
        runs = set(_CAPITALIZED_RUN.findall(self._document))
        return " ".join("".join(re.findall(r"\b[A-Z]", run)) for run in runs)


def folded(text: str) -> str:
    """In lower case and without accents."""
    return text.lower() if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()


def _find_word(text: str, start: str, ending: re.Pattern[str]) -> bool:
    at = -1
    while (at := text.find(start, at + 1)) >= 0:
        if not (at and _LETTER.match(text, at - 1)) and ending.match(text, at + len(start)):
            return True
    return False
