"""Whether an encoder-decoder's sentence may stand in for its source.

Away from news, such a model mostly shortens sentences. It errs by fusing two that have nothing to do with
each other, and by dropping the "if", "not" or "argued that" on which the rest depends.
"""

import re
from collections.abc import Sequence

from sumkit.checking.sentences import CheckedSentence
from sumkit.summarizing.extracting.evidence import Evidence
from sumkit.summarizing.extracting.suitability import is_unbalanced
from sumkit.summarizing.extracting.tidying import opens_with_pronoun

_WORD = re.compile(r"\w+")
_QUALIFIER = re.compile(
    r"""(?ix) \b(?: not|no|never|neither|nor|none|without|cannot|\w+n['’]t|only|if|unless|whether|except|until
        |may|might|could|alleged(?:ly)?|argue[ds]|claim(?:ed|s)|submit(?:ted|s)|contended|suggested|denied
        |assum(?:e|ing)|suppose|according|proposed )\b"""
)
# What may go from a sentence's start: a phrase that a comma sets off, or a report of the writer's own.
_LEAD_IN = re.compile(
    r"(?i)(?:^\W*|,|\b(?:found|shows?|showed|shown|demonstrated?|revealed|concluded?) that)\s*$"
)
_CLAUSE_END = re.compile(r"\s*(?:[^\w\s]|$|and\b|which\b)")
_STRAY_STOP = re.compile(r"\w\. [a-z]")
_COPIED_WORDS = 3


def is_sound(sentence: CheckedSentence, units: Sequence[int], evidence: Evidence) -> bool:
    """`units` are the sentence's sources."""
    text, source = sentence.text, " ".join(evidence.sentences[unit] for unit in units)
    is_whole = text.rstrip("\"'”’)").endswith((".", "!")) and not is_unbalanced(text)
    if (
        not sentence.supported
        or not is_whole
        or opens_with_pronoun(text)
        or units[-1] - units[0] >= len(units)
    ):
        return False
    if set(_QUALIFIER.findall(text.casefold())) != set(_QUALIFIER.findall(source.casefold())):
        return False
    if len(_STRAY_STOP.findall(text)) > len(_STRAY_STOP.findall(source)):
        return False
    # Where it starts or ends by copying, it must do so at a place where a sentence can.
    words = _WORD.findall(text)
    opening, ending = _find(words[:_COPIED_WORDS], source), _find(words[-_COPIED_WORDS:], source)
    starts_well = not opening or _LEAD_IN.search(source, 0, opening.start())
    return bool(starts_well and (not ending or _CLAUSE_END.match(source, ending.end())))


def _find(words: list[str], source: str) -> re.Match[str] | None:
    return re.search(r"\W+".join(map(re.escape, words)), source, re.IGNORECASE)
