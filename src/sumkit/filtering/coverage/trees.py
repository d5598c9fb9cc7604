"""Boosted trees as plain arrays, so that running a filter needs neither LightGBM nor a pickle."""

from typing import Any, NamedTuple

import numpy as np

from sumkit.jit import Floats, Ints, kernel

_BLOCK = 128


class Trees(NamedTuple):
    """Complete binary trees. The root is node 1, and node n has children 2n and 2n + 1."""

    features: Ints  # trees × nodes
    thresholds: Floats  # a value above it goes right
    leaves: Floats

    def predict(self, rows: Floats) -> Floats:
        return _predict(rows, *self)

    @classmethod
    def from_lightgbm(cls, booster: Any, depth: int) -> "Trees":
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
def _predict(rows: Floats, features: Ints, thresholds: Floats, leaves: Floats) -> Floats:
    totals = np.zeros(len(rows), np.float32)
    nodes = np.empty(_BLOCK, np.uint32)
    width = np.uint32(leaves.shape[1])
    # A block of rows descends a tree level by level, so that no step waits for the one before it.
    for start in range(0, len(rows), _BLOCK):
        block, block_totals = rows[start : start + _BLOCK], totals[start : start + _BLOCK]
        for tree in range(len(leaves)):
            tested, limits, values = features[tree], thresholds[tree], leaves[tree]
            for row in range(len(block)):
                nodes[row] = 2 + (block[row, tested[1]] > limits[1])
            while nodes[0] < width:
                for row in range(len(block)):
                    node = nodes[row]
                    nodes[row] = 2 * node + (block[row, tested[node]] > limits[node])
            for row in range(len(block)):
                block_totals[row] += values[np.uint32(nodes[row] - width)]
    return totals
