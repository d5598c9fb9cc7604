"""The settings of a training run. Nothing here imports torch."""

from dataclasses import dataclass, fields, replace
from typing import Any

from sumkit.errors import InputError
from sumkit.models.options import PRECISIONS
from sumkit.options import check_number


@dataclass(frozen=True)
class Recipe:
    """AdamW, with a linear warm-up and a polynomial decay of degree one."""

    epochs: float
    learning_rate: float
    weight_decay: float
    batch_size: int  # on each device
    most_warmup_steps: int  # for a short run, a tenth of its steps
    warmup_steps: int | None = None
    max_steps: int | None = None  # replaces `epochs`
    accumulation: int = 1
    eval_steps: int | None = None  # None is once an epoch
    patience: int = 5
    gradient_checkpointing: bool = False
    precision: str | None = None
    device: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("batch_size", "max_steps", "accumulation", "eval_steps", "patience"):
            check_number(name, getattr(self, name), at_least=1)
        for name in ("warmup_steps", "seed"):
            check_number(name, getattr(self, name), at_least=0, at_most=2**32 - 1)
        check_number("epochs", self.epochs, at_least=1e-6, whole=False)
        check_number("learning_rate", self.learning_rate, at_least=1e-12, at_most=1, whole=False)
        check_number("weight_decay", self.weight_decay, at_least=0, whole=False)
        if self.precision not in (None, *PRECISIONS["torch"]):
            raise InputError(
                f"precision is {self.precision!r}. Choose from {', '.join(PRECISIONS['torch'])}."
            )
        if self.device not in (None, "cpu", "cuda"):
            raise InputError(
                f"device is {self.device!r}. Choose cpu or cuda; CUDA_VISIBLE_DEVICES picks a GPU."
            )

    def changed(self, settings: dict[str, Any]) -> "Recipe":
        """This recipe with the settings that are not None."""
        if unknown := sorted(settings.keys() - SETTINGS):
            raise InputError(f"{unknown[0]!r} is not a training setting. They include {', '.join(SETTINGS)}.")
        return replace(self, **{name: value for name, value in settings.items() if value is not None})


SETTINGS = [field.name for field in fields(Recipe) if field.name != "most_warmup_steps"]

PURETEXT = Recipe(5, 1e-6, 0.005, batch_size=32, most_warmup_steps=0, eval_steps=250)
BERTSUM = Recipe(5, 2e-5, 0.0, batch_size=8, most_warmup_steps=10_000, eval_steps=1000)
SUMMARIZER = Recipe(10, 5e-5, 0.01, batch_size=8, most_warmup_steps=500)
