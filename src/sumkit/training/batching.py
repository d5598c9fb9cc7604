"""Which examples make up each training step, and how they are padded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sumkit.jobs.ragged import Example
from sumkit.models.encoders import model_inputs, padded
from sumkit.training.method import Batch

_STEPS_PER_GROUP = 50  # Examples are sorted by length within this many steps.


def collate(examples: Sequence[Example], padding: dict[str, int]) -> Batch:
    batch = model_inputs([example["input_ids"] for example in examples])
    others = (name for name in examples[0] if name not in batch)
    return batch | {
        name: padded([example[name] for example in examples], padding.get(name, 0)) for name in others
    }


@dataclass
class GroupedOrder:
    """A seeded order in which each step's examples are of like length.

    It goes by whole steps, so accumulation and more processes give the same steps as a larger batch.
    """

    lengths: Any
    step_size: int
    seed: int
    epoch: int = 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[int]:
        random = np.random.default_rng([self.seed, self.epoch])
        order = random.permutation(len(self))
        whole = order[: len(order) // self.step_size * self.step_size]
        groups = np.arange(len(whole)) // (_STEPS_PER_GROUP * self.step_size)
        steps = whole[np.lexsort((self.lengths[whole], groups))].reshape(-1, self.step_size)
        return iter(np.append(random.permutation(steps), order[len(whole) :]).tolist())
