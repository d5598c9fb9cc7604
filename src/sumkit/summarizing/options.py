"""The options of `Summarizer`, `summarize_dataset` and `sumkit summarize`."""

from typing import Any

from sumkit.filtering.options import CHOOSING, Budget, JobOptions, ScorerOptions, parse_budget
from sumkit.models.options import DecodingOptions, Runtime
from sumkit.options import Options, option, options
from sumkit.text.options import TokenizerOptions

DEFAULT_MODEL = "facebook/bart-large-cnn"
EXTRACTIVE = "extractive"


@options()
class _CommonOptions(Options):
    model: Any = option(
        default=DEFAULT_MODEL,
        kw_only=False,
        help="A hub name, a model's folder, or extractive for no model at all. In Python also a function.",
    )
    min_words: int | None = option(default=None, at_least=0, help="Aim for at least this many words.")
    max_words: int | None = option(default=None, at_least=1, help="Never write more words than this.")
    prompt: str | None = option(
        default=None, metavar="TEXT", help="A chat model's instruction, or another model's task prefix."
    )
    raw: bool = option(default=False, help="Return what the model wrote, even a cut sentence. For research.")
    budget: Budget | None = option(
        default=None,
        check=parse_budget,
        group=CHOOSING,
        metavar="N",
        help="The most tokens that the model reads, or a share such as 30%.",
    )
    sentences: int | None = option(
        default=None, at_least=1, group=CHOOSING, if_unset="as tuned", help="How many a BERTSUM model takes."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_order("min_words", "max_words")


@options()
class SummarizerOptions(Runtime, DecodingOptions, TokenizerOptions, ScorerOptions, _CommonOptions):
    pass


@options()
class SummarizeDatasetOptions(SummarizerOptions, JobOptions):
    pass
