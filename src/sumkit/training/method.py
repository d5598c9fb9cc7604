"""What sets one kind of trained model apart from another."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from sumkit.errors import InputError
from sumkit.jobs.ragged import Example
from sumkit.models.checkpoint import Checkpoint
from sumkit.options import check_number
from sumkit.summarizing.backends.backend import Window
from sumkit.text.lexicon import lexicon
from sumkit.training.recipe import Recipe

Batch = dict[str, Any]
# For each measure, a sum and the count that it is over. "loss" is the one that is minimized.
Sums = dict[str, tuple[Any, Any]]
_SHORTEST_SOURCE = 8


@dataclass(frozen=True)
class Method(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    recipe: ClassVar[Recipe]
    longest_source: ClassVar[int]
    # Fields that are not padded with 0.
    padding: ClassVar[dict[str, int]] = {"labels": -100}

    model: str
    source_limit: int | None = None
    language: str | None = None

    def __post_init__(self) -> None:
        check_number("source_limit", self.source_limit, at_least=_SHORTEST_SOURCE)
        lexicon(self.language)

    def __getstate__(self) -> dict[str, Any]:
        """Another machine finds the model for itself."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__ if name in vars(self)}

    @cached_property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.model)

    @cached_property
    def limit(self) -> int:
        """The most tokens of one input."""
        return self.source_limit or min(self.checkpoint.window, self.longest_source)

    def check_limit(self) -> None:
        positions = self.checkpoint.positions
        if self.source_limit and positions and self.source_limit > positions:
            raise InputError(
                f"source_limit is {self.source_limit:,}, but {self.model} reads {positions:,} at most."
            )

    def window(self) -> Window:
        """What a filter must fit each document to."""
        raise InputError(f"A {self.title} is itself a filter, so it takes no scorer.")

    @abstractmethod
    def check_model(self) -> None:
        """Refuse a model of the wrong kind, before any slow work."""

    @abstractmethod
    def examples(
        self, documents: Sequence[str], summaries: Sequence[str]
    ) -> Sequence[Example | dict[str, Any]]:
        """Each has `input_ids` and `labels`. The loss is a mean over the labels."""

    @abstractmethod
    def load(self) -> Any:
        """The network to train. It has `save_pretrained`."""

    @abstractmethod
    def sums(self, model: Any, batch: Batch) -> Sums: ...

    def fast_parameters(self, model: Any) -> list[tuple[list[Any], float]]:
        """Parameters that learn faster than the rest, and by what factor."""
        return []

    def finish(self, model: Any, documents: Sequence[str], summaries: Sequence[str]) -> dict[str, Any]:
        """Settings to store with the trained model. They may be tuned on these validation pairs."""
        return {}
