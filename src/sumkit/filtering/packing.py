"""Taking ranked units until the budget is spent. The budget is checked on the final text itself."""

from typing import NamedTuple

import numpy as np

from sumkit.errors import InputError
from sumkit.filtering.document import SAME_LINE, Document, missing_for
from sumkit.filtering.joining import Joiner
from sumkit.filtering.outline import WHOLE
from sumkit.filtering.scorers import Ranking
from sumkit.filtering.unit_set import UnitSet
from sumkit.jit import Ints
from sumkit.text.tokens import TokenCounter

# Room that is left once a better sentence has been passed over is not filled with scraps such as "Mm-hmm."
_FEWEST_FILLER_WORDS = 5
# How far down the ranking to look for something that fits the last of the room.
_MOST_MISSES = 25
_LONGEST_CHAIN = 500
_MOST_ATTEMPTS = 40
# In characters. A longer text is counted in parts, since encoding takes hundreds of bytes a token.
_LONG_TEXT = 500_000
# Room this small is not worth a second attempt: some tokens, and a fiftieth of the budget.
_SPARE_TOKENS, _SPARE_PART = 4, 50
# Sizes are rough, so a unit that only just seems too large is counted all the same.
_SIZE_ERROR, _FIRST_UNIT_SLACK, _SLACK = 1.3, 20, 3
# The share of the room for which upcoming units are counted in advance.
_COUNT_AHEAD = 0.9
_MOST_COUNTED_AHEAD = 2000


class KeptText(NamedTuple):
    units: list[int]
    text: str
    tokens: int


class Packer:
    """Counts exactly only the units that are about to be taken, and each of those once."""

    def __init__(self, document: Document, counter: TokenCounter, gap: str | None) -> None:
        self._document, self._counter, self._joiner = document, counter, Joiner(document, gap)
        self._sizes = document.sizes.tolist()
        self._scraps = (np.diff(document.word_offsets) < _FEWEST_FILLER_WORDS).tolist()
        self._follows_a_space = (document.breaks == SAME_LINE).tolist()
        self._costs: dict[int, int] = {}
        self._counted_size = self._counted_tokens = 20  # their ratio calibrates the rough sizes
        self._found = np.empty(len(document), np.int64)

    def pack(self, ranking: Ranking, pinned: Ints, budget: int) -> KeptText:
        required = self._with_requirements(pinned)
        least = self._measure(required)
        if least.tokens > budget and required:
            raise InputError(
                f"The {len(pinned)} sentences that `keep` matches take {least.tokens:,} tokens with the "
                f"headings, labels and sentences they rest on, but the budget is {budget:,}. "
                "Raise it, or pin less."
            )
        return self._search(ranking, least, budget)

    def _search(self, ranking: Ranking, least: KeptText, budget: int) -> KeptText:
        best, allowance = least, budget
        # Parts counted apart may add up to more or less than the whole, so correct by the difference.
        for attempt in range(1, _MOST_ATTEMPTS):
            units, expected = self._fill(ranking, least.units, least.tokens, allowance)
            packed = best if units == best.units else self._measure(units)
            if packed.tokens > budget:
                if best is not least:
                    break
                allowance = min(expected - attempt, expected * budget // packed.tokens)
                continue
            best = packed
            if attempt > 1 or expected - packed.tokens <= _SPARE_TOKENS + budget // _SPARE_PART:
                break
            allowance = budget * expected // max(packed.tokens, 1)
        return best

    def _measure(self, units: list[int]) -> KeptText:
        text = self._joiner.join(units)
        count = self._counter.count_long if len(text) > _LONG_TEXT else self._counter
        return KeptText(units, text, count(text) if text else 0)

    def _with_requirements(self, units: Ints) -> list[int]:
        kept = np.zeros(len(self._document), np.bool_)
        for unit in units.tolist():
            kept[self._found[: missing_for(self._document.requires, kept, unit, self._found, len(kept))]] = (
                True
            )
        return kept.nonzero()[0].tolist()

    def _fill(
        self, ranking: Ranking, required: list[int], spent: int, allowance: int
    ) -> tuple[list[int], int]:
        """The units taken, in the document's order, and their expected count."""
        requires, order = self._document.requires, ranking.order
        chosen = UnitSet(len(requires), required)
        kept, misses = chosen.mask, 0
        for place, unit in enumerate(order.tolist()):
            room = allowance - spent
            if room <= 0 or misses > _MOST_MISSES:
                break
            if kept[unit] or (misses and chosen.count and self._scraps[unit]):
                continue
            slack = _FIRST_UNIT_SLACK if not chosen.count else 0 if misses else _SLACK
            plausible = (_SIZE_ERROR * room + slack) / self._rate
            size = self._sizes[unit]
            if size <= plausible:
                group = self._found[
                    : max(missing_for(requires, kept, unit, self._found, _LONGEST_CHAIN), 0)
                ].tolist()
                size = sum(self._sizes[member] for member in group) or len(self._document.text)
            if size <= plausible:
                if not self._costs.keys() >= set(group):
                    self._count(group, order[place:], room)
                cost = sum([self._insert(chosen, member) for member in group])
                if cost <= room:
                    spent += cost
                    continue
                for member in group:
                    chosen.remove(member)
            # A block that could never fit is no reason to stop, or to call the room nearly full.
            could_fit = size * self._rate <= allowance
            if spent >= ranking.enough * allowance and (could_fit or not self._document.roles[unit] & WHOLE):
                break
            misses += could_fit
        return kept.nonzero()[0].tolist(), spent

    @property
    def _rate(self) -> float:
        return self._counted_tokens / self._counted_size

    def _count(self, group: list[int], upcoming: Ints, room: int) -> None:
        """Count `group`, and in the same call the upcoming units that are likely to fit too."""
        document = self._document
        upcoming = upcoming[: min(room, _MOST_COUNTED_AHEAD)]
        likely = upcoming[: document.sizes[upcoming].cumsum().searchsorted(_COUNT_AHEAD * room / self._rate)]
        wanted, further = {*group, -1}, set(likely.tolist())
        while further:
            wanted |= further
            further = set(document.requires[list(further)].ravel().tolist()) - wanted
        wanted.remove(-1)
        units = [unit for unit in wanted if unit not in self._costs]
        counts = self._count_each(units)
        self._costs.update(zip(units, counts, strict=True))
        self._counted_tokens += sum(counts) or 1
        self._counted_size += sum([self._sizes[unit] for unit in units])

    def _count_each(self, units: list[int]) -> list[int]:
        # Most tokenizers fold a space into the word after it.
        texts = [" " * self._follows_a_space[unit] + self._joiner.unit(unit) for unit in units]
        return self._counter.count_many(texts)

    def _insert(self, chosen: UnitSet, unit: int) -> int:
        """Add `unit` to `chosen`, and give the tokens that this adds."""
        before, after = chosen.around(unit)
        cost, joint, between = self._costs[unit], self._counter.count_joint, self._joiner.between
        if before >= 0:
            cost += joint(between(before, unit))
        if after >= 0:
            cost += joint(between(unit, after))
        if before >= 0 and after >= 0:
            cost -= joint(between(before, after))
        chosen.add(unit)
        return cost
