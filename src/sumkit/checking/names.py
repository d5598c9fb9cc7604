"""Which words of a sentence are names, by their capitals and their neighbours. There is no tagger."""

import re
from collections.abc import Iterator

from sumkit.checking.languages import FUNCTION_WORDS, is_ordinary
from sumkit.checking.spellings import DAYS, LETTER, MONTHS, Spellings

Word = re.Match[str]

_DATE_WORDS = frozenset([*MONTHS, *DAYS]) - {"march", "may"}
_KATAKANA = "[ァ-ヺ][ァ-ヺー]++"
_CANDIDATE = re.compile(
    rf"""(?<!{LETTER}) (?: (?:[A-Z]\.){{2,}} | (?![a-z])(?:{LETTER}[\u0300-\u036f]*)+
                         | (?:{"|".join(sorted(_DATE_WORDS))})\b )  # in lower-cased text
    # Japanese and Chinese have no capitals, but a title or a dot between its parts marks a name.
    | (?P<titled> (?<![ァ-ヺー]){_KATAKANA}(?:(?:・{_KATAKANA})+|(?=氏|さん|社|市|州|大統領|首相|選手|監督))
                | [一-鿿]{{2}}(?=氏|容疑者|首相|選手|先生|女士) )""",
    re.VERBOSE,
)
# Capitalized, but they name nobody: titles, kinds of place and body, and abbreviations of common things.
_NOT_NAMES = frozenset(
    """mr mrs ms dr prof sir jr sr st inc ltd co corp tv tvs ceo am pm ok id ids ai dna gdp covid president
    governor senator mayor minister prime secretary chief judge officer director professor doctor captain
    government department ministry police council committee court university college school library hospital
    airport company group city county state republic street road north south east west central national
    herr frau""".split(),  # noqa: SIM905
)
_FUNCTION_WORDS = frozenset().union(*FUNCTION_WORDS.values()) - {"may"}
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_FEWEST_HEADLINE_WORDS = 5

# A word after one of these is capitalized as a sentence's first is.
_OPENS_CLAUSE = re.compile(r"""(?:[:;.!?"“„«|]|\s['‘]|^)[\s*_(\['‘¿¡#-]*$""")
_AFTER_TITLE = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof|St|Sen|Gov|Rep|Gen|[A-Z])\. $")
# An ordinary word that the list lacks is mostly a plural, a participle or an adverb, or it is a command.
_ORDINARY_ENDING = re.compile(r"\w{3}(?:ers|ors|ists|ees|ies|ing|lly|ely|[^r]ed|ions?|ments?|ness|ous|ive)$")
_AFTER_PERSON = re.compile(r" (?:said|says|told|wrote|asks|asked|and [A-Z]\w+)\b| ?, (?:who|\d\d ?,)")
_AFTER_COMMAND = re.compile(r" (?:the|an?|your|it|them)\b")

# German capitalizes every noun. A common one follows an article or an inflected adjective.
_BEFORE_GERMAN_NOUN = re.compile(
    r"(?:\b(?:[Dd](?:as|ie|e[mnrs])|\w*[Ee]in|[IiAa]m|[Zz]u[mr]|[Vv]om|[Bb]eim|ins|[Ii]hr|[Vv]iel|[Mm]ehr|als"
    r"|(?![a-zäöü]+te )[a-zäöü]\w{2,}e[mnrs]?"
    r"|(?:[Dd]ies|[Vv]iel|[Aa]ll|\w*[Ee]in|[Ii]hr|[Jj]ed)e\w?)|\d\.?) $"
)
_GERMAN_SPEECH = "(?:sagte?|erklärte?|betonte?|meinte?|berichtete?|teilte|forderte?|schrieb)"
_BEFORE_GERMAN_NAME = re.compile(
    rf"\b(?:[Ii]n|[Aa]us|[Nn]ach|[Ll]aut|so|Herrn?|Frau|namens|{_GERMAN_SPEECH}) $"
)
_AFTER_GERMAN_NAME = re.compile(rf" (?:{_GERMAN_SPEECH}|zufolge)\b")
_GERMAN_NOUN_ENDING = re.compile(r"(?:ung|heit|keit|schaft|tion|tät|nis|tum|ismus|ik|ungen|ionen|ern|[^i]e)$")
_CONTEXT = 30  # The characters before a word that these patterns read.


def has_unknown_capital(text: str, known: Spellings) -> bool:
    """A quick first look. If it is false, `missing_names` finds nothing in the text."""
    return any(_may_be_name(word) and not known.has(word[0]) for word in _CANDIDATE.finditer(text))


def missing_names(sentence: str, known: Spellings) -> Iterator[tuple[int, int]]:
    """Where the sentence has names that the document lacks. Adjacent ones are joined."""
    words = list(filter(_may_be_name, _CANDIDATE.finditer(sentence)))
    for run in _runs(words):
        # Most capitals only open a sentence, which is quicker to see than whether the document has them.
        names = [
            word
            for word in run
            if word[0].lower() not in _NOT_NAMES
            and _is_name(word, run, known.language)
            and not known.has(word[0])
        ]
        if not names or _is_headline(sentence, len(words)):
            continue
        if len(run) > 1 and known.has_short_form([word[0] for word in run]):
            continue
        yield from ((part[0].start(), part[-1].end()) for part in _runs(names))


def is_unusual(label: str) -> bool:
    """Whether a label reads as a person's name, not as a topic such as "Budget"."""
    return all(word.istitle() and not _is_ordinary(word) for word in label.split())


def _may_be_name(word: Word) -> bool:
    text = word[0]
    if text[0].isupper():
        return len(text) > 1 and (text.isupper() or text.lower() not in _FUNCTION_WORDS)
    return text in _DATE_WORDS or bool(word["titled"])


def _is_name(word: Word, run: list[Word], language: str | None) -> bool:
    name, before = word[0], word.string[max(word.start() - _CONTEXT, 0) : word.start()]
    if name.lower() in _DATE_WORDS or not name[1:].islower():
        return True
    is_first = _OPENS_CLAUSE.search(before) and not _AFTER_TITLE.search(before)
    if language == "de":
        return _is_german_name(word, run, before, bool(is_first))
    if language != "en":
        return not is_first
    if not is_first or (
        _AFTER_PERSON.match(word.string, word.end()) and not name.endswith(("s", "one", "body"))
    ):
        return True
    return not (_is_ordinary(name) or _AFTER_COMMAND.match(word.string, word.end()))


def _is_ordinary(word: str) -> bool:
    return is_ordinary(word) or bool(_ORDINARY_ENDING.search(word))


def _is_german_name(word: Word, run: list[Word], before: str, is_first: bool) -> bool:
    if _GERMAN_NOUN_ENDING.search(word[0]) or "-" in word.string[run[0].start() : run[-1].end()]:
        return False
    if _BEFORE_GERMAN_NAME.search(before) or _AFTER_TITLE.search(before):
        return True
    if _BEFORE_GERMAN_NOUN.search(before):
        return False
    if len(run) > 1 and not is_first:
        return True
    return bool(_AFTER_GERMAN_NAME.match(word.string, run[-1].end()))


def _is_headline(sentence: str, capitalized: int) -> bool:
    """In title case, or in capitals throughout, a capital marks no name. A list of names has commas."""
    is_prose = "," in sentence or any(word == word.lower() for word in _LONG_WORD.findall(sentence))
    return capitalized >= _FEWEST_HEADLINE_WORDS and not is_prose


def _runs(words: list[Word]) -> Iterator[list[Word]]:
    """The words in groups, with only a space or a hyphen between those of a group."""
    first = 0
    for index, word in enumerate(words, 1):
        if index == len(words) or word.string[word.end() : words[index].start()] not in (" ", "-"):
            yield words[first:index]
            first = index
