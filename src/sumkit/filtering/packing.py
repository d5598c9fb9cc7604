"""Taking ranked units until the budget is spent. The budget is checked on the final text itself."""

from bisect import bisect, insort
from typing import NamedTuple

import numpy as np

from sumkit.errors import InputError
from sumkit.filtering.document import SAME_LINE, Document, missing_for
from sumkit.filtering.joining import Joiner
from sumkit.filtering.scorers import Ranking
from sumkit.filtering.tokens import TokenCounter
from sumkit.jit import Ints

# Room that is left once a better sentence has been passed over is not filled with scraps such as "Mm-hmm."
_FEWEST_FILLER_WORDS = 5
# How far down the ranking to look for something that fits the last of the room.
_MOST_MISSES = 25
_LONGEST_CHAIN = 500


class Packed(NamedTuple):
    units: list[int]
    text: str
    tokens: int


class Packer:
    """Counts exactly only the units that are about to be taken, and each of those once."""

    def __init__(self, document: Document, counter: TokenCounter, gap: str | None) -> None:
        self._document, self._counter, self._joiner = document, counter, Joiner(document, gap)
        self._sizes = document.sizes.tolist()
        self._costs: dict[int, int] = {}
        self._counted_size = self._counted_tokens = 20  # their ratio calibrates the rough sizes
        self._found = np.empty(len(document), np.int64)

    def pack(self, ranking: Ranking, pinned: Ints, budget: int) -> Packed:
        required = self._with_requirements(pinned)
        least = self._measure(required)
        if least.tokens > budget and required:
            raise InputError(
                f"The {len(pinned)} sentences that `keep` matches take {least.tokens:,} tokens with the headings, "
                f"labels and sentences they rest on, but the budget is {budget:,}. Raise it, or pin less."
            )
        best, allowance = least, budget
        # Parts counted apart may add up to more or less than the whole, so correct by the difference.
        for attempt in range(1, 40):
            units, expected = self._fill(ranking, required, least.tokens, allowance)
            packed = best if units == best.units else self._measure(units)
            if packed.tokens > budget:
                if best is not least:
                    break
                allowance = min(expected - attempt, expected * budget // packed.tokens)
                continue
            best = packed
            if attempt > 1 or expected - packed.tokens <= 4 + budget // 50:
                break
            allowance = budget * expected // max(packed.tokens, 1)
        return best

    def _measure(self, units: list[int]) -> Packed:
        text = self._joiner.join(units)
        return Packed(units, text, self._counter(text) if text else 0)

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
        document, chosen, order = self._document, list(required), ranking.order.tolist()
        kept = np.zeros(len(document), np.bool_)
        kept[chosen] = True
        misses, passed_over = 0, False
        for place, unit in enumerate(order):
            room = allowance - spent
            if room <= 0 or misses > _MOST_MISSES:
                break
            if kept[unit] or (passed_over and chosen and self._is_scrap(unit)):
                continue
            count = missing_for(document.requires, kept, unit, self._found, _LONGEST_CHAIN)
            group = self._found[: max(count, 0)].tolist()
            if group and self._expected(group) <= 1.3 * room + 3 * (not passed_over) + 20 * (not chosen):
                if any(member not in self._costs for member in group):
                    self._count(group, order, place, room)
                cost = sum(self._insert(chosen, member) for member in group)
                if cost <= room:
                    spent += cost
                    kept[group] = True
                    continue
                for member in group:
                    del chosen[bisect(chosen, member) - 1]
            # A block that could never fit is no reason to stop, or to call the room nearly full.
            if group and self._expected(group) <= allowance:
                if ranking.unbroken and chosen:
                    break
                passed_over = True
                misses += 1
        return chosen, spent

    def _is_scrap(self, unit: int) -> bool:
        offsets = self._document.word_offsets
        return bool(offsets[unit + 1] - offsets[unit] < _FEWEST_FILLER_WORDS)

    def _expected(self, units: list[int]) -> float:
        rate = self._counted_tokens / self._counted_size
        return sum(self._costs.get(unit) or rate * self._sizes[unit] for unit in units)

    def _count(self, group: list[int], order: list[int], place: int, room: int) -> None:
        """Count `group`, and in the same call the next units that are likely to fit too."""
        wanted = dict.fromkeys(group)
        left = 0.9 * room - self._expected(group)
        for ahead in range(place + 1, len(order)):
            left -= self._expected([order[ahead]])
            if left < 0:
                break
            wanted[order[ahead]] = None
        for unit in list(wanted):
            wanted |= dict.fromkeys(other for other in self._document.requires[unit].tolist() if other >= 0)
        units = [unit for unit in wanted if unit not in self._costs]
        breaks = self._document.breaks
        # Most tokenizers fold a space into the word after it.
        texts = [" " * int(breaks[unit] == SAME_LINE) + self._joiner.unit(unit) for unit in units]
        counts = self._counter.count_many(texts)
        self._costs.update(zip(units, counts, strict=True))
        self._counted_tokens += sum(counts)
        self._counted_size += sum(self._sizes[unit] for unit in units)

    def _insert(self, chosen: list[int], unit: int) -> int:
        """Add `unit` to the ordered `chosen`, and give the tokens that this adds."""
        place = bisect(chosen, unit)
        run = [*chosen[max(place - 1, 0) : place], unit, *chosen[place : place + 1]]
        insort(chosen, unit)
        joint, between = self._counter.count_joint, self._joiner.between
        cost = self._costs[unit] + sum(joint(between(a, b)) for a, b in zip(run, run[1:], strict=False))
        return cost - (joint(between(run[0], run[2])) if len(run) == 3 else 0)
