"""The options that say how a model runs and decodes."""

from sumkit.errors import InputError
from sumkit.options import Options, option, options

PRECISIONS = {"ctranslate2": ("int8", "float32"), "torch": ("float32", "bfloat16", "float16")}


@options("Running the model")
class Runtime(Options):
    """Where and how the user asked to run a model. None picks what suits the machine."""

    engine: str | None = option(default=None, choices=tuple(PRECISIONS), help="What runs the model.")
    device: str | None = option(default=None, if_unset="a GPU if there is one", help="cpu or cuda.")
    precision: str | None = option(default=None, if_unset="the engine's", help="Such as int8 or float32.")
    batch_size: int | None = option(default=None, at_least=1, help="Inputs that the model takes at once.")
    threads: int | None = option(
        default=None, at_least=1, python_only=True, changes_result=False, help="The cores that it may use."
    )


@options("Decoding, by default the model's own")
class DecodingOptions(Options):
    """The names and meanings are those of transformers' `generate`."""

    num_beams: int | None = option(
        default=None, at_least=1, at_most=256, help="Beams to search; 1 is greedy."
    )
    length_penalty: float | None = option(default=None, help="Higher favours longer beams.")
    no_repeat_ngram_size: int | None = option(
        default=None, at_least=0, help="Never repeat this many tokens in a row."
    )
    repetition_penalty: float | None = option(
        default=None, at_least=0.01, help="Above 1 discourages repeats."
    )
    min_new_tokens: int | None = option(default=None, at_least=0, help="The fewest tokens to write.")
    max_new_tokens: int | None = option(default=None, at_least=1, help="The most tokens to write.")
    temperature: float | None = option(default=None, at_least=0, help="Above 0 samples.")
    top_p: float | None = option(
        default=None, at_least=0.001, at_most=1, help="Sample from this share of probability."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_order("min_new_tokens", "max_new_tokens")
        if self.top_p is not None and not self.temperature:
            raise InputError("`top_p` applies only to sampling. Set a `temperature` above 0 too.")
