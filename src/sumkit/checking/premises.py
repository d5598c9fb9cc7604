"""What an entailment model reads for one sentence: a premise of a few sentences, and the hypothesis."""

import re
from collections.abc import Iterable

from sumkit.checking.evidence import Evidence
from sumkit.checking.index import DocumentIndex
from sumkit.checking.sources import choose_units
from sumkit.documents.decoding import replace_surrogates
from sumkit.filtering.document import AFTER, BEFORE

_NARROW_WORDS, _WIDE_WORDS = 110, 190
# How many related sentences come before the document's opening and the neighbours, and how many in all.
_FIRST_RELATED, _RELATED = 4, 6
_DISCOUNT = 0.5  # A covered term keeps this much weight, so that other sentences on it are found too.
_FARTHEST = 16  # sentences from the best source
# Tokenized text has spaces that the model never saw in training.
_LOOSE_SPACE = re.compile(r" (?=[.,;:!?%)](?:\s|$)|(?:['’](?:s|re|ve|ll|d|m)|n['’]t)\b)|(?<=[($£]) |\*\*")


def hypothesis(evidence: Evidence) -> str:
    return _tidied(evidence.text)


def narrow_premise(evidence: Evidence) -> str:
    """The sources, and the sentences that they refer back to."""
    index = evidence.index
    linked = index.document.requires[list(evidence.units)][:, [BEFORE, AFTER]].ravel().tolist()
    return _premise(index, [*evidence.units, *linked], _NARROW_WORDS)


def wide_premise(evidence: Evidence) -> str:
    """The sources, other sentences on the same things, the document's opening, and the neighbours."""
    index = evidence.index
    related = choose_units(*evidence.terms(), index.lengths, _RELATED, _DISCOUNT)[0].tolist()
    opening = index.neighbour(-1, 1)
    best = evidence.units or related[:1] or [0]
    near = [index.neighbour(unit, step) for step in (-1, 1) for unit in best[:2]]
    far = [index.neighbour(best[0], step) for away in range(2, _FARTHEST) for step in (-away, away)]
    wanted = [*evidence.units, near[0], *related[:_FIRST_RELATED], opening, *near, *related, *far]
    return _premise(index, wanted, _WIDE_WORDS)


def _premise(index: DocumentIndex, wanted: Iterable[int], words: int) -> str:
    """As many of the units as fit, in the document's order, each under its speaker's name."""
    kept: list[int] = []
    for unit in dict.fromkeys(wanted):
        if unit >= 0 and (not kept or index.lengths[unit] <= words):
            kept.append(unit)
            words -= index.lengths[unit]
    parts, last_speaker = [], None
    for unit in sorted(kept):
        speaker, text = index.document.speaker_of(unit), index.text(unit)
        # Without a stop, a caption or a chat message would run into the next sentence.
        text += "." * text[-1].isalnum()
        parts.append(f"{speaker}: {text}" if speaker and speaker != last_speaker else text)
        last_speaker = speaker
    return _tidied(" ".join(parts))


def _tidied(text: str) -> str:
    return _LOOSE_SPACE.sub("", " ".join(replace_surrogates(text)[0].split()))
