"""What an entailment model reads for one sentence: a premise of a few sentences, and the hypothesis."""

import re
from collections.abc import Iterable

from sumkit.checking.evidence import Evidence
from sumkit.checking.index import DocumentIndex
from sumkit.checking.sources import choose_units
from sumkit.filtering.document import AFTER, BEFORE

_MOST_UNITS = 16
# Tokenized text has spaces that the model never saw in training.
_LOOSE_SPACE = re.compile(r" (?=[.,;:!?%)](?:\s|$)|(?:['’](?:s|re|ve|ll|d|m)|n['’]t)\b)|(?<=[($£]) |\*\*")


def hypothesis(evidence: Evidence) -> str:
    return _tidied(evidence.text)


def narrow_premise(evidence: Evidence, words: int = 110) -> str:
    """The sources, and the sentences that they refer back to."""
    index = evidence.index
    linked = index.document.requires[list(evidence.units)][:, [BEFORE, AFTER]].ravel().tolist()
    return _premise(index, [*evidence.units, *linked], words)


def wide_premise(evidence: Evidence, words: int = 190) -> str:
    """The sources, their neighbours, and other sentences on the same things."""
    index, sources = evidence.index, list(evidence.units)
    related = choose_units(*evidence.terms(), index.lengths, _MOST_UNITS, 0.5)[0].tolist()
    best = sources or related[:1] or [0]
    near = [index.neighbour(unit, step) for step in (-1, 1) for unit in best[:2]]
    far = [
        index.neighbour(best[0], step) for distance in range(2, _MOST_UNITS) for step in (-distance, distance)
    ]
    return _premise(
        index, [*sources, *near[:1], *related[:4], index.neighbour(-1, 1), *near, *related[:6], *far], words
    )


def _premise(index: DocumentIndex, wanted: Iterable[int], words: int) -> str:
    """As many of the units as fit, in the document's order, each under its speaker's name."""
    kept: list[int] = []
    for unit in dict.fromkeys(wanted):
        if unit >= 0 and (not kept or index.lengths[unit] <= words):
            kept.append(unit)
            words -= index.lengths[unit]
    parts, last_speaker = [], None
    for unit in sorted(kept):
        speaker = index.document.speaker_of(unit)
        parts.append(
            f"{speaker}: {index.text(unit)}" if speaker and speaker != last_speaker else index.text(unit)
        )
        last_speaker = speaker
    return _tidied(" ".join(parts))


def _tidied(text: str) -> str:
    return _LOOSE_SPACE.sub("", " ".join(text.split()))
