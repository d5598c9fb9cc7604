"""The options of the training loop."""

from sumkit.options import Options, option, options


@options("Schedule")
class ScheduleOptions(Options):
    """AdamW, with a linear warm-up and decay."""

    epochs: float = option(default=10, at_least=1e-6, metavar="N", help="Passes over the data.")
    learning_rate: float | None = option(default=5e-5, at_least=1e-12, at_most=1, help="The peak rate.")
    weight_decay: float = option(default=0.01, at_least=0, help="AdamW's decay.")
    batch_size: int = option(default=8, at_least=1, help="Examples at once, on each device.")
    most_warmup_steps: int = option(default=500, at_least=0, help="The cap on the default warm-up.")
    warmup_steps: int | None = option(
        default=None, at_least=0, if_unset="a tenth of the run, up to the cap", help="Steps to the peak rate."
    )
    max_steps: int | None = option(default=None, at_least=1, help="Train for this many steps, not by epochs.")
    accumulation: int = option(default=1, at_least=1, help="Batches to a step.")
    eval_steps: int | None = option(
        default=None, at_least=1, if_unset="an epoch", help="Steps between validations."
    )
    patience: int = option(default=5, at_least=1, help="Stop after this many validations without a gain.")


@options("Where it runs")
class DeviceOptions(Options):
    gradient_checkpointing: bool = option(default=False, help="Trade time for memory.")
    precision: str | None = option(
        default=None,
        choices=("float32", "bfloat16", "float16"),
        if_unset="the fastest",
        help="The number type.",
    )
    device: str | None = option(
        default=None, choices=("cpu", "cuda"), if_unset="auto", help="CUDA_VISIBLE_DEVICES picks among GPUs."
    )


@options()
class SeedOptions(Options):
    seed: int = option(default=0, at_least=0, at_most=2**32 - 1, help="Fixes the training.")


@options()
class Recipe(SeedOptions, DeviceOptions, ScheduleOptions):
    """What the training loop reads."""
