"""PureText's selector: the set of sentences with the highest total value that fits the budget."""

import numpy as np

from sumkit.errors import InputError
from sumkit.filtering.packing import KeptText, Packer
from sumkit.filtering.scorers import Ranking
from sumkit.jit import Floats, Ints, kernel

# The table takes a bit and a step for each sentence and capacity.
_MOST_CELLS = 4 * 10**9


class Knapsack:
    """The exact 0-1 knapsack, solved for every capacity up to the given one."""

    def __init__(self, values: Floats, weights: Ints, capacity: int) -> None:
        self.capacity = min(capacity, int(weights.sum()))
        if len(weights) * self.capacity > _MOST_CELLS:
            raise InputError(
                f"The exact knapsack over {len(weights):,} sentences and {self.capacity:,} tokens would take "
                f"over {_MOST_CELLS:,} steps. Choose the greedy selector."
            )
        self._weights = weights.astype(np.int64)
        self._taken = _fill_table(values.astype(np.float64), self._weights, self.capacity)

    def best(self, capacity: int) -> Ints:
        """The items of the most valuable set within `capacity`. Of equal items, the earlier are taken."""
        return _trace_back(self._taken, self._weights, capacity)


class KnapsackPacker(Packer):
    """Headings, labels and gap marks have no weight of their own: the capacity shrinks until they fit."""

    def _search(self, ranking: Ranking, least: KeptText, budget: int) -> KeptText:
        units = np.setdiff1d(ranking.order, least.units)
        weights = np.maximum(np.array(self._count_each(units.tolist()), np.int64), 1)
        values = ranking.scores[units] * (weights if ranking.per_token else 1)
        knapsack = Knapsack(values, weights, budget - least.tokens)
        best, fits, overflows = least, 0, knapsack.capacity + 1
        capacity = knapsack.capacity
        while fits < capacity < overflows:
            chosen = np.append(np.array(least.units, np.int64), units[knapsack.best(capacity)])
            packed = self._measure(self._with_requirements(chosen))
            if packed.tokens <= budget:
                best, fits = packed, capacity
            else:
                overflows = capacity
            capacity = min(max(capacity * budget // max(packed.tokens, 1), fits + 1), overflows - 1)
        return best


@kernel
def _fill_table(values: Floats, weights: Ints, capacity: int) -> Ints:
    """Bit c of row i says whether item i is in the best set of items 0 to i at capacity c."""
    totals, taken = np.zeros(capacity + 1), np.zeros((len(values), capacity // 8 + 1), np.uint8)
    for item in range(len(values)):
        for room in range(capacity, weights[item] - 1, -1):
            total = totals[room - weights[item]] + values[item]
            if total > totals[room]:
                totals[room] = total
                taken[item, room >> 3] |= 1 << (room & 7)
    return taken


@kernel
def _trace_back(taken: Ints, weights: Ints, room: int) -> Ints:
    chosen = np.zeros(len(weights), np.bool_)
    for item in range(len(weights) - 1, -1, -1):
        chosen[item] = taken[item, room >> 3] >> (room & 7) & 1
        room -= weights[item] * chosen[item]
    return chosen.nonzero()[0]
