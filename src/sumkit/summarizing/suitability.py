"""How well each sentence would stand in a summary, where the reader has none of the text around it.

The filter ranks by content. This is the other half: a fragment, a question or "Table 3 lists these" may be
full of the right words, and still tell a reader nothing.
"""

import re

import numpy as np

from sumkit.filtering.document import Document
from sumkit.filtering.outline import WHOLE
from sumkit.jit import Bools, Floats

# A sentence with this factor or less is used only when nothing better is left.
UNSUITABLE = 0.05
_FEWEST_WORDS, _FEWEST_SPOKEN_WORDS, _MOST_WORDS = 7, 10, 55

_ENDING = re.compile(r"[.!。！।۔։።؟?？][\s\"'”’»」』)\]*_~]*(?:\[[\d,\s–-]+\]|\^\w+)?$")
_QUESTION = re.compile(r"[?？؟][\s\"'”’»」』)]*$")
_DIALOGUE = re.compile(r"""^["“«„]|["”] (?:he|she|I|they) (?:said|asked)|[,!?]["”] \w""")
_NARRATION = re.compile(r"""[,!?]["”] (?:he|she|I) \w+""")
# What an English sentence may say, and the factor on its worth.
_CUES = {
    # It points to a place in the document.
    r"""\b(?:fig(?:ure)?s?\.?|tables?|appendix|chart|exhibit|paras?|paragraphs?|slide|file)\s[\d<]
        | \b(?:discussed|described|shown|mentioned|noted|stated|set\sout|given|quoted|see|explained)
            \s(?:above|below|earlier|later)\b
        | \bthe\s(?:next|previous)\ssection\b | ^(?:see|cf)\b | \bhttps?:// | \bwww\.""": 0.15,
    # It leans on something that was said before.
    r"\bthe\s(?:former|latter|(?:first|second|third|other)\s(?:of\sthese|is|was))\b": 0.4,
    r"^(?:\w+,?\s){1,6}(?:these|those|such|this(?!\s(?:paper|study|work|report|article|case|appeal)))\b": 0.6,
    # It tells how the work was done.
    r"\bwe\s(?:interviewed|reviewed|obtained|conducted)|\bwere\s(?:purchased|incubated|performed)": 0.6,
    # It states a finding or a decision.
    r"""\bwe\s(?:\w+\s)?(?:found|find|show(?:ed|n)?|demonstrated?|conclude|recommend|propose)\b
        | \b(?:results|findings|data|analys[ie]s|study)\s(?:\w+\s)?(?:suggest|show|indicate|demonstrate)
        | \b(?:have|has|we|was|were)\s(?:decided|agreed|resolved|voted)\b""": 1.6,
}
_CUE_PATTERNS = [(factor, re.compile(cue, re.IGNORECASE | re.VERBOSE)) for cue, factor in _CUES.items()]


def suitability(document: Document, sentences: list[str], is_speech: Bools, is_item: Bools) -> Floats:
    """A factor on each unit's worth. `sentences` holds the units' tidied texts."""
    words = np.diff(document.word_offsets)
    factors = np.where(words < np.where(is_speech, _FEWEST_SPOKEN_WORDS, _FEWEST_WORDS), 0.3, 1.0)
    factors[is_item] = 1.0
    spaced_words = np.array([text.count(" ") for text in sentences])
    factors *= np.minimum(1, _MOST_WORDS / np.maximum(spaced_words, 1)) ** 2

    is_prose = document.is_content & ~is_item
    ends = np.array([bool(_ENDING.search(text[-20:])) for text in sentences])
    is_lower = np.array([text[:2].islower() for text in sentences])
    # A chat may have no full stops and a corpus no capitals. Where most sentences do, the rest are fragments.
    for is_odd in (~ends, is_lower):
        if words[is_prose & is_odd].sum() < words[is_prose].sum() / 2:
            factors[is_prose & is_odd] *= UNSUITABLE

    is_fiction = is_story(document)
    for unit in np.flatnonzero(document.is_content).tolist():
        text = sentences[unit]
        if _QUESTION.search(text[-6:]) or is_unbalanced(text):
            factors[unit] *= UNSUITABLE if not is_fiction else 0.3
        if is_fiction and _DIALOGUE.search(text):
            factors[unit] *= 0.5
        for factor, pattern in _CUE_PATTERNS:
            if pattern.search(text):
                factors[unit] *= factor
    factors[document.roles & WHOLE > 0] = UNSUITABLE**2
    return factors


def is_story(document: Document) -> bool:
    return len(_NARRATION.findall(document.text)) > len(document.words) / 1000 + 1


def is_unbalanced(text: str) -> bool:
    """Half of a quotation or of a bracket."""
    return text.count("(") > text.count(")") or sum(map(text.count, '"“”')) % 2 == 1
