"""A source sentence as a summary shows it. Words are only ever deleted, and only those that say nothing."""

import re

from sumkit.filtering.references import is_self_contained

_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*\)")
_EMPHASIS = re.compile(r"\*\*(?=\S)(.+?)(?<=\S)\*\*")
_FOOTNOTE_MARK = re.compile(r"(?<=[a-z)”][.,;])\^\d{1,3}(?= |$)")
_NUMBERED_CITATION = r"\[\d{1,3}(?:\s?[,;–-]\s?\d{1,3})*\]|\[\^\w{1,8}\]"
_AUTHOR_AND_YEAR = r"(?:e\.g\.,? |see )?[A-Z][^();\d]{1,50}?(?:,|al\.|&[^();\d]{2,30}),? (?:19|20)\d\d[a-z]?"
_FIGURE = r"(?:see )?(?:supplementary )?(?:fig(?:ure)?s?|tables?|appendix|para(?:graph)?s?)\b[^()]{1,20}"
# A citation that a sentence speaks of, as in "as shown in [3]", is part of its grammar and stays.
_CITATION = re.compile(
    r"(?<=\S)(?<!\bin)(?<!\bby)(?<!\bof)(?<!\bto)(?<!\bsee)(?<!\bfrom)(?<!\bwith)(?<!\band)"
    rf"(?:(?: |(?<=[.,;”\"]))(?:{_NUMBERED_CITATION})(?:\s?[,–-]?\s?(?:{_NUMBERED_CITATION}))*"
    rf"| \({_AUTHOR_AND_YEAR}(?:; {_AUTHOR_AND_YEAR})*\)| \((?i:{_FIGURE})\))"
)
# Corpora that were split into tokens have a blank before each mark and clitic.
_DETACHED = re.compile(r" (?=[,.](?: |$)|['’](?:s|re|ve|ll|d|m)\b|n't\b)")
_LEFT_BY_CITATIONS = re.compile(r"^\[\d{1,3}\] (?=[A-Z])|,+(?=\.$)| \((?:e\.g\.|see)?[,; ]*\)")
# These only tie a sentence to the one before, so the sentence is as true without them. "For example" and
# "Instead" are not among them.
CONNECTIVE = re.compile(
    r"""(?ix) (?:
        (?: however|moreover|furthermore|further|in\saddition|additionally|also|thus|therefore|hence|finally
          | consequently|accordingly|as\sa\sresult|nevertheless|nonetheless|indeed|in\sfact|similarly|likewise
          | meanwhile|(?:in|by)\scontrast|on\sthe\sother\shand|specifically|in\sparticular|interestingly
          | importantly|notably|(?:first|second|third|fourth)(?:ly)?|lastly|next|then|again|still|yet|so
          | in\sother\swords|in\s(?:conclusion|summary|sum)|to\s(?:conclude|summari[sz]e)|overall
          | (?:taken\s)?together|collectively|for\s(?:all\s)?(?:these|those|the\sabove)\sreasons )\s?,
        | but|and|yet(?!\sanother|\smore)|thus(?!\sfar)|hence|therefore|accordingly|moreover|nevertheless
        | for\s(?:all\s)?(?:these|those)\sreasons
    )\s(?=\w)"""
)

_PRONOUN = re.compile(r"(?i)(?:this|that|these|those|such|it|its|they|their|he|his|she|her|both)\b")

_NOISE = re.compile(
    r"(?i)(?:\{[a-z]+\}|\[(?:inaudible|crosstalk|laugh\w*|music|applause|pause)\]"
    r"|(?<![\w-])(?:u+m+|u+h+|erm|mm+(?:-hmm)?|hmm+)(?![\w-])|, (?:you know|i mean|like) ?(?=,)) ?,? ?"
)
_STUTTER = re.compile(
    r"(?i)(?<![\w'’-])(?!(?:that|had|very|no)\b)"
    r"((?:[^\W\d_][\w'’]* ){0,3}?[^\W\d_][\w'’]*),? (?=\1(?![\w'’-]))"
)
_WARM_UP = re.compile(
    r"(?i)(?:(?:so|and|but|yeah|okay|ok|oh|alright|anyway|i mean|(?:well|right|you know)(?= ?,))\b ?,? )+"
)


def tidy(sentence: str, *, is_speech: bool = False, follows_its_source: bool = True) -> str:
    """`follows_its_source` is false when the sentence before it in the document is not in the summary."""
    text = " ".join(sentence.split())
    if "[" in text or "(" in text:
        text = _CITATION.sub("", _MARKDOWN_LINK.sub(r"\1", text))
    text = _FOOTNOTE_MARK.sub("", text)
    if "**" in text:
        text = _EMPHASIS.sub(r"\1", text)
    if is_speech:
        text = _STUTTER.sub("", _DETACHED.sub("", _NOISE.sub("", text))).strip(" ,")
    text = _LEFT_BY_CITATIONS.sub("", _DETACHED.sub("", text))
    opening = _WARM_UP.match(text) if is_speech else None if follows_its_source else CONNECTIVE.match(text)
    rest = text[opening.end() :] if opening else text
    if (is_speech or (opening and text[0].isupper())) and rest.partition(" ")[0].islower():
        return rest[0].upper() + rest[1:]
    return rest


def opens_with_pronoun(sentence: str) -> bool:
    return bool(_PRONOUN.match(sentence)) and not is_self_contained(sentence)
