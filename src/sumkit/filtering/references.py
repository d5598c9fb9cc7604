"""Sentences that cannot be read without the one before: "This shows...", "He denied it", "However..."."""

import re

_OPENERS = """this that these those such it its they their he his she her both however but yet therefore thus
    hence consequently instead otherwise nevertheless nonetheless
    dies diese dieser dieses er dabei daher deshalb damit dadurch doch aber
    cela ceci cette ces celui celle elle elles ils cependant mais toutefois
    esto eso ella ellos pero ciò tuttavia isso это этот эта эти он она они однако поэтому но"""
_PHRASES = (
    r"as a result|in contrast|on the other hand|the (?:latter|former)|for (?:example|instance)|sin embargo"
)
_UNSPACED = "これ|それ|その|しかし|そのため|这|但是|因此|他|她"
# These only look like references: they point at the document itself, or at nothing.
_SELF_CONTAINED = r"""this\s+(?:\w+\s+)?(?:paper|article|study|work|report|document|chapter|section|guide|review|
    thesis|book|page|project|library|package|tool|agreement|meeting|morning|week|month|year|happened)
    | it(?:\s+(?:is|was|has\s+been|may\s+be|can\s+be)|\s?['’]s)\s+(?:\w+\s+){1,3}(?:that|to|whether)"""

REFERS_BACK = re.compile(
    rf"""["“‘'(*_]*(?!(?x:{_SELF_CONTAINED})\b)(?:(?:{"|".join(_OPENERS.split())}|{_PHRASES})\b|{_UNSPACED})""",
    re.IGNORECASE,
)
