"""Taking the best sentences until a summary has its length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sumkit.checking.sentences import CheckedSentence
from sumkit.errors import InputError
from sumkit.summarizing.endings import count_words
from sumkit.summarizing.extracting.evidence import Evidence
from sumkit.summarizing.extracting.layout import Labels
from sumkit.summarizing.lengths import Length

# How far down the ranking to look for a sentence that fits the last of the room.
_MOST_MISSES = 60
# A sentence that needs others may take this share of the summary, unless nothing else is in it.
_LARGEST_SHARE = 0.5


class Wording(NamedTuple):
    """A model's sentence and the units that it stands for. With no sentence, the units stand as they are."""

    units: tuple[int, ...]
    sentence: CheckedSentence | None = None


class Filled(NamedTuple):
    units: list[int]  # in order, with their headings and labels
    wordings: dict[int, Wording]  # by their first unit


def fill(evidence: Evidence, length: Length, wordings: Sequence[Wording] = ()) -> Filled:
    """Pinned sentences first, then a model's, then the best of the document's own."""
    labels = Labels(evidence)
    kept = evidence.with_needs(evidence.pinned)
    used: dict[int, Wording] = {}
    said: dict[tuple[str, str | None], list[int]] = {}
    spent, misses = _cost(evidence, kept) + labels.words(kept), 0
    if spent > length.limit:
        raise InputError(
            f"The sentences that `keep` matches take {spent:,} words with those that they rest on, "
            f"but `max_words` is {length.limit:,}. Raise it, or pin less."
        )
    for wording, is_filler in _candidates(evidence, wordings):
        if spent >= (length.aim + length.least) / 2 or (misses > _MOST_MISSES and spent >= length.least):
            break
        first = wording.units[0]
        if not kept.isdisjoint(wording.units) or (is_filler and misses and not evidence.is_suitable[first]):
            continue
        # The same words are news only from another speaker, or under another label.
        saying, under = (evidence.sentences[first], evidence.speakers[first]), labels.above(first)
        if saying in said and not (under and said[saying] and under != said[saying]):
            continue
        group = evidence.with_needs(wording.units, kept)
        cost = _cost(evidence, group) + labels.words(group)
        if wording.sentence:
            cost += count_words(wording.sentence.text) - _cost(evidence, set(wording.units))
        is_outsized = kept and cost > _LARGEST_SHARE * length.aim and cost > 2 * evidence.words[first]
        if spent + cost > length.most or is_outsized:
            misses += 1
            continue
        kept |= group
        for unit in group:
            said[evidence.sentences[unit], evidence.speakers[unit]] = labels.above(unit)
        spent += cost
        if wording.sentence:
            used[first] = wording
    return Filled(sorted(kept), used)


def _candidates(evidence: Evidence, wordings: Sequence[Wording]) -> Iterator[tuple[Wording, bool]]:
    for wording in sorted(wordings, key=lambda wording: -evidence.scores[list(wording.units)].max()):
        yield wording, False
    for unit in evidence.order:
        yield Wording((unit,)), True


def _cost(evidence: Evidence, units: set[int]) -> int:
    return sum(evidence.words[unit] for unit in units if evidence.is_statement[unit])
