"""Boosted trees as plain arrays, so that running a filter needs neither LightGBM nor a pickle."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sumkit.jit import Floats, Ints, kernel

_BLOCK = 1024
_LANES = 32  # the bytes that one vector instruction takes


@dataclass(frozen=True)
class Trees:
    """Complete binary trees. The root is node 1, and node n has children 2n and 2n + 1."""

    features: Ints  # trees × nodes
    thresholds: Floats  # a value above it goes right
    leaves: Floats

    def predict(self, rows: Floats) -> Floats:
        return _predict(rows, *self._as_ranks, self.features, self.leaves)

    @cached_property
    def _as_ranks(self) -> tuple[Floats, Ints, Ints]:
        """Each feature's distinct thresholds in order, their offsets, and each node's rank among them."""
        cuts, ranks = [], np.zeros(self.features.shape, np.uint8)
        for feature in range(int(self.features.max()) + 1):
            tested = self.features == feature
            distinct, ranks[tested] = np.unique(self.thresholds[tested], return_inverse=True)
            cuts.append(distinct)
        offsets = np.cumsum([0, *map(len, cuts)])
        assert np.diff(offsets).max() < 256, "training allows a feature only so many thresholds"
        return np.concatenate(cuts), offsets, ranks

    @classmethod
    def from_lightgbm(cls, booster: Any, depth: int) -> Trees:
        roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
        shape = (len(roots), 2**depth)
        trees = cls(np.zeros(shape, np.uint8), np.zeros(shape, np.float32), np.zeros(shape, np.float32))
        for tree, root in enumerate(roots):
            level = [root]
            for _ in range(depth):
                for index, node in enumerate(level, len(level)):
                    trees.features[tree, index] = node.get("split_feature", 0)
                    trees.thresholds[tree, index] = _rounded_down(node.get("threshold", 0))
                # An early leaf stands in for both of its children.
                level = [node.get(side, node) for node in level for side in ("left_child", "right_child")]
            trees.leaves[tree] = [node["leaf_value"] for node in level]
        return trees


def _rounded_down(threshold: float) -> np.float32:
    """The float32 that parts float32 values just as the float64 does."""
    near = np.float32(np.clip(threshold, -3e38, 3e38))
    return near if float(near) <= threshold else np.nextafter(near, np.float32(-np.inf))


@kernel
def _predict(
    rows: Floats, cuts: Floats, offsets: Ints, ranks: Ints, features: Ints, leaves: Floats
) -> Floats:
    """Every node tests every row. That is six times the steps of a descent, but on 32 rows at a time.

    Nodes that no row of a block can reach are skipped, as when a test is on the whole document.
    """
    totals, width = np.zeros(len(rows), np.float32), leaves.shape[1]
    bins, nodes = np.zeros((len(offsets) - 1, _BLOCK), np.uint8), np.empty(_BLOCK, np.uint8)
    spans, reached = np.empty((len(bins), 2), np.uint8), np.ones(2 * width, np.bool_)
    for start in range(0, len(rows), _BLOCK):
        block, block_totals = rows[start : start + _BLOCK], totals[start : start + _BLOCK]
        padded = -(-len(block) // _LANES) * _LANES
        _count_cuts_below(block, cuts, offsets, bins, spans)
        for tree in range(len(leaves)):
            for row in range(padded):
                nodes[row] = 1
            for node in range(1, width):
                feature, rank, here = features[tree, node], ranks[tree, node], np.uint8(node)
                reached[2 * node] = reached[node] and spans[feature, 0] <= rank
                reached[2 * node + 1] = reached[node] and spans[feature, 1] > rank
                for row in range(padded if reached[node] else 0):
                    nodes[row] += np.uint8(here + (bins[feature, row] > rank)) * np.uint8(nodes[row] == here)
            for row in range(len(block)):
                block_totals[row] += leaves[tree, np.uint8(nodes[row] - width)]
    return totals


@kernel
def _count_cuts_below(rows: Floats, cuts: Floats, offsets: Ints, bins: Ints, spans: Ints) -> None:
    """Write each value's bin, and each feature's lowest and highest bin."""
    padded = -(-len(rows) // _LANES) * _LANES
    column, counts = np.zeros(padded, np.float32), np.empty(padded, np.int32)
    for feature in range(len(bins)):
        if offsets[feature] == offsets[feature + 1]:
            continue
        for row in range(len(rows)):
            column[row] = rows[row, feature]
        for row in range(padded):
            counts[row] = 0
        for cut in cuts[offsets[feature] : offsets[feature + 1]]:
            for row in range(padded):
                counts[row] += column[row] > cut
        lowest = highest = counts[0]
        for row in range(len(rows)):
            bins[feature, row] = counts[row]
            lowest, highest = min(lowest, counts[row]), max(highest, counts[row])
        spans[feature, 0], spans[feature, 1] = lowest, highest
