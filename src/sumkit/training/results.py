"""What training a neural model did. Nothing here imports torch."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Training:
    """`validation` holds the measures of the saved weights, and `history` every line of the log."""

    folder: Path
    method: str
    data: str
    pairs: int
    validation_pairs: int
    steps: int
    best_step: int
    validation: dict[str, float]
    settings: dict[str, Any]
    history: list[dict[str, float]] = field(repr=False)

    @property
    def flag(self) -> str:
        """The option that takes this folder."""
        return "--scorer" if self.method == "puretext" else "--model"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"folder": str(self.folder)}

    def __str__(self) -> str:
        return self.to_text()

    def to_text(self, *, color: bool = False) -> str:
        measures = ", ".join(f"{name} {value:.4g}" for name, value in self.validation.items())
        return (
            f"Trained for {self.steps:,} steps, and kept the weights of step {self.best_step:,} "
            f"(validation: {measures}).\nIt is saved in {self.folder}. Use it with {self.flag} {self.folder}"
        )
