"""How well each sentence would stand in a summary, where the reader has none of the text around it.

The filter rates what a sentence says. This is what only a summary needs: "As described above, these two
differ" may be full of the right words, and still tell its reader nothing.
"""

import re

import numpy as np

from sumkit.filtering.document import SAME_LINE, Document
from sumkit.filtering.outline import WHOLE
from sumkit.jit import Bools, Floats

# A sentence with this factor or less is used only when nothing better is left.
UNSUITABLE = 0.05
_MOST_WORDS = 55
# The first sentence of a paragraph takes the least for granted.
_TOPIC_SENTENCE = 1.15
# An item brings its lead-in, and reads oddly without the rest of its list.
_LONE_ITEM = 0.5

_ENDING = re.compile(r"[.!。！।۔։።][\s\"'”’»」』)\]*_~]*(?:\[[\d,\s–-]+\]|\^\w+)?$")
_DIALOGUE_TAG = re.compile(r"""[,!?]["”] [A-Za-z]""")
# News quotes people as often as fiction does, but it also gives figures, dates and sources.
_REPORTED_FACT = re.compile(
    r"""(?x) \d+ | \b(?: (?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day | (?:Jan|Febr)uary | April | July | August
        | (?:Septem|Octo|Novem|Decem)ber | according\sto | per\s?cent | officials? | spokes\w+ | statement
        | reported | announced | police )\b"""
)
_WORDS_A_TAG, _WORDS_A_FACT = 1000, 150
_POINTS_TO_A_PLACE = re.compile(
    r"""(?ix) \b(?: (?:fig(?:ure)?s?\.?|tables?|appendix|chart|exhibit|paras?|paragraphs?|slide)\s[\d<]
        | (?:discussed|described|shown|mentioned|noted|stated|set\sout|given|quoted|see|explained)
            \s(?:above|below|earlier|later)\b
        | ^the\sfollowing\b | th(?:is|e\snext|e\sprevious)\ssection\b | https?:// | www\. )"""
)
_POINTS_BACK = re.compile(
    r"""(?ix) \bthe\s(?:former|latter|(?:first|second|third|other)\s(?:of\sthese|is|was|concerns))\b
        | ^(?:\S+\s){0,6} (?:these|those|such|he|she|his|her|they|their|another
            |this(?!\s(?:paper|study|work|report|article|case|appeal)))\b
        | ^(?:an(?:other)?\sexample|by\scomparison|in\sturn|in\sthat|other|the\ssame|similar)\b"""
)
# In speech, a word that was begun and dropped, or a sentence that starts again.
_BROKEN_OFF, _FALSE_START = (
    re.compile(r"(?<!\S)[b-hj-z](?= )|\w-(?= )|(?<=[a-z] )(?:You|We|The|It|That|So)\b"),
    0.5,
)
_ENDS_AN_ARGUMENT = re.compile(r"(?i)\b(?:follows|reasons?|therefore|accordingly|thus|also|too|agree)\b")
_FEWEST_OPENING_WORDS = 15
# A party's argument has a ruling's words, and is not the ruling.
_ARGUES = re.compile(r"\b(?:submit(?:s|ted)|contend(?:s|ed))\b")
_ONLY_POINTS = re.compile(r"(?i)^(?:\S+\s){1,6}(?:that|this|it)[.!]$")  # "Let's go with that."
_CUES = ((_POINTS_TO_A_PLACE, 0.2), (_POINTS_BACK, 0.6), (_ARGUES, 0.2), (_ONLY_POINTS, 0.1))


def suitability(document: Document, sentences: list[str], is_speech: Bools, is_item: Bools) -> Floats:
    """A factor on each unit's worth. `sentences` holds the units' tidied texts."""
    words, is_prose = np.diff(document.word_offsets), document.is_content & ~is_item
    factors = np.minimum(1, _MOST_WORDS / np.array([text.count(" ") + 1 for text in sentences])) ** 2
    for cue, factor in _CUES:
        factors[[bool(cue.search(text)) for text in sentences]] *= factor
    for unit in np.flatnonzero(is_speech).tolist():
        factors[unit] *= _FALSE_START ** len(_BROKEN_OFF.findall(sentences[unit]))
    factors[list(map(is_unbalanced, sentences))] *= UNSUITABLE

    is_unfinished = np.array([not _ENDING.search(text[-20:]) for text in sentences], np.bool_)
    is_lower = np.array([text[:2].islower() for text in sentences], np.bool_)
    # A chat may have no full stops and a corpus no capitals. Where most sentences do, the rest are fragments.
    for is_odd in (is_unfinished, is_lower):
        if words[is_prose & is_odd].sum() < words[is_prose].sum() / 2:
            factors[is_prose & is_odd] *= UNSUITABLE

    opens_paragraph = (document.breaks != SAME_LINE) & np.append(document.breaks[1:] == SAME_LINE, False)
    factors[opens_paragraph & is_prose & ~is_speech & (factors > UNSUITABLE)] *= _TOPIC_SENTENCE
    factors[is_item] *= _LONE_ITEM
    factors[document.roles & WHOLE > 0] = UNSUITABLE**2
    return factors


def can_open(sentence: str) -> bool:
    """Whether a summary could begin with it: it is full enough, and rests on no argument before it."""
    return len(sentence.split()) >= _FEWEST_OPENING_WORDS and not (
        _POINTS_BACK.search(sentence) or _ENDS_AN_ARGUMENT.search(sentence)
    )


def is_story(document: Document) -> bool:
    text, words = document.text, len(document.words)
    has_dialogue = len(_DIALOGUE_TAG.findall(text)) > words / _WORDS_A_TAG + 1
    return has_dialogue and len(_REPORTED_FACT.findall(text)) < words / _WORDS_A_FACT


def is_unbalanced(text: str) -> bool:
    """Half of a quotation or of a bracket."""
    return text.count("(") > text.count(")") or sum(map(text.count, '"“”„')) % 2 == 1
