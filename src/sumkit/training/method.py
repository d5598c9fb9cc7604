"""What sets one kind of trained model apart from another."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from sumkit.errors import InputError
from sumkit.jobs.ragged import Example, Ragged
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.copy_model import IGNORED
from sumkit.summarizing.backends.backend import Window
from sumkit.training.options import ModelSettings

Batch = dict[str, Any]
# For each measure, a sum and the count that it is over. "loss" is the one that is minimized.
Losses = dict[str, tuple[Any, Any]]


class Method(ModelSettings, ABC):
    title: ClassVar[str]
    max_source_tokens: ClassVar[int]  # unless `source_limit` is set
    # Fields that are not padded with 0.
    padding: ClassVar[dict[str, int]] = {"labels": IGNORED}

    def __getstate__(self) -> dict[str, Any]:
        """Another machine finds the model for itself."""
        return self.values()

    @cached_property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.model)

    @cached_property
    def source_tokens(self) -> int:
        """The most tokens of one input."""
        return self.source_limit or min(self.checkpoint.window, self.max_source_tokens)

    def check(self) -> None:
        """Refuse a model that does not suit the method or its settings, before any slow work."""
        self.check_model()
        positions = self.checkpoint.positions
        if self.source_limit and positions and self.source_limit > positions:
            raise InputError(
                f"`source_limit` is {self.source_limit:,}, but {self.model} reads {positions:,} at most."
            )

    def window(self) -> Window:
        """What a filter must fit each document to."""
        raise InputError(f"A {self.title} is itself a filter, so it takes no scorer.")

    @abstractmethod
    def check_model(self) -> None: ...

    @abstractmethod
    def examples(
        self, documents: Sequence[str], summaries: Sequence[str]
    ) -> Sequence[Example | dict[str, Any]]:
        """Each has `input_ids` and `labels`. The loss is a mean over the labels."""

    @abstractmethod
    def load(self) -> Any:
        """The network to train. It has `save_pretrained`."""

    @abstractmethod
    def losses(self, model: Any, batch: Batch) -> Losses: ...

    def use_cache(self, folder: Path, *examples: Ragged) -> None:
        """Where to keep what is computed for these examples while training."""

    def fast_parameters(self, model: Any) -> list[Any]:
        """Parameters that learn faster than the rest, since they start from nothing."""
        return []

    def merged(self, model: Any) -> Any:
        """The trained network as it is saved."""
        return model

    def finish(
        self, model: Any, examples: Ragged, documents: Sequence[str], summaries: Sequence[str]
    ) -> dict[str, Any]:
        """Settings to store with the trained model. They may be tuned on these validation pairs."""
        return {}
