"""The names in a sentence, and whether a document has them in any form."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property

from sumkit.checking.languages import FUNCTION_WORDS
from sumkit.filtering.coverage.model import built_in_model
from sumkit.filtering.coverage.statistics import COMMONNESS
from sumkit.text import Texts, split_words

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"[^\W\d_{_UNSPACED}]"
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_DATE_WORDS = frozenset([*_MONTHS, *_DAYS]) - {"march", "may"}
# A word that does not start with a-z, a run of katakana, or a month or day in lower-cased text.
_CANDIDATE = re.compile(
    rf"(?<!{_LETTER})(?:(?![a-z])(?:[A-Z]\.){{2,}}|(?![a-z])(?:{_LETTER}[\u0300-\u036f]*)+"
    rf"|(?:{'|'.join(sorted(_DATE_WORDS))})\b)|[ァ-ヺ][ァ-ヺー]{{2,}}"
)
_LOWER_CASE_WORD = re.compile(rf"(?<!{_LETTER})[^\W\d_A-Z]{{4}}")
_ACCENT = re.compile("[\u0300-\u036f]")
# Capitalized, but no names: titles, and abbreviations of common things.
_NOT_NAMES = frozenset(
    "mr mrs ms dr prof sir jr sr st inc ltd co corp tv ceo am pm ok id ai dna gdp covid president".split()  # noqa: SIM905
)
# A word after one of these is capitalized as a sentence's first is.
_OPENS_CLAUSE = re.compile(r"""(?:[:.!?"“„«|]|\s['‘]|^)[\s*_(\['‘¿¡#]*$""")
_AFTER_A_NAME = re.compile(
    r" ?['’]s\b|, (?:who|an?|\d+)\b| (?:and )?[A-Z]| (?:\w+ed|\w+[^s\W]s|had|will|would|can|could|did|also"
    r"|said|told|won|lost|made|met|took|gave|went|wrote|left|got|sent|paid|thought|became|began|found)\b"
)
_COMMON_ENDING = re.compile(r"(?:[^aeiou]s|ies|ing|ly|ed|tion|ment)$")
_COMMON = 0.65  # Words that the built-in filter's training text has more often than this are no names.
# Italy and Italian, China and Chinese, Democrat and Democratic.
_ENGLISH_ENDINGS = "(?:s|es|n|ns|an|ans|ian|ians|ish|ese|i|is|ic|ern|er|ers|a|ia|y|e|o|ain|on|ons|land|ey)"
_ENGLISH_ENDING = re.compile(rf"(?<=\w{{3}}){_ENGLISH_ENDINGS}$")
_SYNONYMS = (
    *("us usa america american americans", "uk britain british briton britons", "france french"),
    *("netherlands holland dutch", "wales welsh", "switzerland swiss", "greece greek", "denmark danish"),
    *("norway norwegian", "spain spanish", "poland polish", "ireland irish", "scotland scottish scots"),
)
_SAME_PLACE = {word: group.split() for group in _SYNONYMS for word in group.split()}
# German capitalizes every noun. A common one follows an article or an inflected word, or has a noun's ending.
_GERMAN_DETERMINER = re.compile(
    r"(?:\b(?:[Dd](?:as|ie|e[mnrs])|\w*[Ee]in|[IiAa]m|[Zz]u[mr]|[Vv]om|[Bb]eim|ins|[Ii]hr|viel|mehr|als|etwas"
    r"|[a-zäöü]\w{2,}e[mnrs]?"
    r"|(?:[Dd]ies|[Vv]iel|[Aa]ll|[Mm]anch|\w*[Ee]in|[Ii]hr|[Aa]nder|[Jj]ed)\w*)|\d\.?) $"
)
_GERMAN_NOUN = re.compile(r"(?:ung|heit|keit|schaft|tion|tät|nis|tum|ismus|ik|en|ern|[^i]e)$")
_CONTEXT = 30  # characters before a word that these patterns read


class KnownNames:
    """Looks names up in one document, whatever its case, accents and endings."""

    def __init__(self, document: str, language: str | None) -> None:
        self._document, self._language = document, language
        self._folded = _fold(document)
        self._verdicts: dict[str, bool] = {}

    def missing(self, sentence: str) -> Iterator[tuple[int, int]]:
        """Where the sentence has names that the document lacks. Adjacent ones are joined."""
        words = [word for word in _CANDIDATE.finditer(sentence) if _may_be_name(word[0])]
        lacking = [word for word in words if not self.has(word[0])]
        if not lacking or _is_title_case(sentence, len(words)):
            return
        for run in _runs(words, sentence):
            initials = "".join(word[0][0] for word in run if _fold(word[0]) != "the")
            if len(initials) > 1 and self._has_acronym(initials):
                continue
            names = [word for word in run if word in lacking and self._is_name(word, sentence, len(run) > 1)]
            yield from ((part[0].start(), part[-1].end()) for part in _runs(names, sentence))

    def has(self, name: str) -> bool:
        if name not in self._verdicts:
            word = _fold(name)
            self._verdicts[name] = self._has_word(word) or self._has_other_form(name, word.replace(".", ""))
        return self._verdicts[name]

    def _has_word(self, start: str, endings: str = "") -> bool:
        """Whether a word is `start`, perhaps with one of `endings`."""
        folded, at = self._folded, -1
        while (at := folded.find(start, at + 1)) >= 0:
            if _is_katakana(start):
                return True
            if not _is_letter(folded[at - 1 : at]):
                end = at + len(start)
                if not _is_letter(folded[end : end + 1]):
                    return True
                if endings and re.compile(rf"{endings}(?!{_LETTER})").match(folded, end):
                    return True
        return False

    def _has_other_form(self, name: str, word: str) -> bool:
        if word in _MONTHS or word in _DAYS:
            return self._has_date(word)
        if any(map(self._has_word, _SAME_PLACE.get(word, ()))) or self._has_word(".".join(word)):
            return True
        if word in _SAME_PLACE and re.search(
            r"u\.s\b|united states" if "us" in _SAME_PLACE[word] else "$^", self._folded
        ):
            return True
        if name.removesuffix("s").isupper():
            return self._has_word(word, "s") or name.removesuffix("s").replace(".", "") in self._initials
        if any(full.startswith(word) and self._has_word(full) for full in (*_MONTHS, *_DAYS)):
            return True
        if self._language == "en":
            roots = {word, word.removesuffix("s"), word.removesuffix("n"), _ENGLISH_ENDING.sub("", word)}
            return any(self._has_word(root, _ENGLISH_ENDINGS) for root in roots)
        root = word[: max(len(word) - 2, 4)]  # Many languages inflect names.
        return self._has_word(root, r"\w{1,4}") or (self._language == "de" and self._has_compound(word))

    def _has_date(self, word: str) -> bool:
        if self._has_word(word[:3], "(?:t|s|r|rs)"):
            return True
        month = f"0?{_MONTHS.index(word) + 1}" if word in _MONTHS else None
        pattern = rf"\b(?:\d{{4}}-{month}-\d|\d\d?[/.]{month}[/.]\d\d|{month}/\d\d?/\d\d)"
        return bool(month and re.search(pattern, self._folded))

    def _has_compound(self, word: str) -> bool:
        """The word is part of one of the document's, or opens or ends with five letters of one."""
        return word in self._folded or (
            len(word) > 8 and (word[:5] in self._folded or word[-5:] in self._folded)
        )

    def _has_acronym(self, initials: str) -> bool:
        dotted = ".".join(initials)
        found = (
            re.search(rf"\b{re.escape(form)}\b", self._document)
            for form in (initials, dotted)
            if form in self._document
        )
        return any(found)

    @cached_property
    def _initials(self) -> str:
        """The first letters of each run of capitalized words."""
        runs = re.findall(r"[A-Z][\w.]*(?:[ -](?:(?:of|for|and|the|on|&) )*[A-Z][\w.]*)+", self._document)
        return " ".join("".join(re.findall(r"\b[A-Z]", run)) for run in runs)

    def _is_name(self, word: re.Match[str], sentence: str, has_neighbour: bool) -> bool:
        name, before = word[0], sentence[max(word.start() - _CONTEXT, 0) : word.start()]
        if _is_katakana(name) or name.lower() in _DATE_WORDS or not name[1:].islower():
            return True
        is_first = _OPENS_CLAUSE.search(before)
        if self._language == "de":
            if has_neighbour:
                return not is_first and not _GERMAN_DETERMINER.search(before)
            return not (is_first or _GERMAN_DETERMINER.search(before) or _GERMAN_NOUN.search(name))
        if not is_first:
            return True
        if self._language != "en":
            return False
        is_ordinary = _COMMON_ENDING.search(name) or _commonness(name) > _COMMON
        return not is_ordinary and bool(_AFTER_A_NAME.match(sentence, word.end()))


def _may_be_name(word: str) -> bool:
    lowered = word.lower()
    if word[0].isupper():
        return (
            len(word) > 1 and lowered not in _NOT_NAMES and (lowered not in _FUNCTION_WORDS or word == "May")
        )
    return lowered in _DATE_WORDS or _is_katakana(word)


_FUNCTION_WORDS = frozenset().union(*FUNCTION_WORDS.values())


def _is_title_case(sentence: str, capitalized: int) -> bool:
    """In a headline, or in capitals throughout, a capital marks no name."""
    return (
        capitalized > 4
        and sentence.isascii()
        and not _LOWER_CASE_WORD.search(sentence)
        and "," not in sentence
    )


def _runs(words: list[re.Match[str]], sentence: str) -> Iterator[list[re.Match[str]]]:
    """The words in groups, with only a space or a hyphen between those of a group."""
    first = 0
    for index, word in enumerate(words, 1):
        if index == len(words) or sentence[word.end() : words[index].start()] not in (" ", "-"):
            yield words[first:index]
            first = index


def _fold(text: str) -> str:
    return text.lower() if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()


def _is_letter(character: str) -> bool:
    """Of a script that parts its words with spaces."""
    return character.isalpha() and character < "\u0e00"


def _is_katakana(word: str) -> bool:
    return "ァ" <= word[0] <= "ヺ"


def _commonness(word: str) -> float:
    hashes = split_words(Texts([word])).stemmed().vocabulary.hashes
    return float(built_in_model().statistics.look_up(hashes)[0, COMMONNESS])
