"""The options of `Summarizer`, `summarize_dataset` and `sumkit summarize`."""

from itertools import combinations
from typing import Any

from sumkit.filtering.options import CHOOSING, Budget, JobOptions, ScorerOptions, parse_budget
from sumkit.models.options import DecodingOptions, Runtime
from sumkit.options import Options, PathLike, option, options
from sumkit.summarizing.backends.options import ServiceOptions
from sumkit.text.options import TokenizerOptions

DEFAULT_MODEL = "facebook/bart-large-cnn"
EXTRACTIVE = "extractive"


@options()
class _CommonOptions(Options):
    model: Any = option(
        default=None,
        kw_only=False,
        if_unset=f"{DEFAULT_MODEL} where it writes well, and otherwise the extract",
        help="A hub name, a folder, the name at an `endpoint`, or extractive. In Python also a function.",
    )
    length: int | None = option(
        default=None,
        at_least=5,
        if_unset="80 for 1,000 words, 250 for 10,000",
        help="The summary's length in words.",
    )
    style: str | None = option(
        default=None, choices=("paragraphs", "bullets", "lines"), help="How the summary is laid out."
    )
    check: bool = option(
        default=False, help="Check sentences with an entailment model, not only by their words."
    )
    check_model: PathLike | None = option(default=None, help="Check with this entailment model instead.")
    min_words: int | None = option(
        default=None, at_least=0, help="Write at least this many words, or say that it failed."
    )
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
        for shorter, longer in combinations(("min_words", "length", "max_words"), 2):
            self.check_order(shorter, longer)


@options()
class SummarizerOptions(
    Runtime, DecodingOptions, TokenizerOptions, ScorerOptions, ServiceOptions, _CommonOptions
):
    @property
    def calls_its_model(self) -> bool:
        """Whether the model is a service or a function. A `Backend`, which can write, is neither."""
        return self.endpoint is not None or (callable(self.model) and not hasattr(self.model, "write"))

    @property
    def states_one_call(self) -> bool:
        """Whether the settings describe one call of a model, as the papers' methods do, and no length."""
        reading = self.budget or self.selector or self.filtration
        return self.length is None and bool(reading or self.min_new_tokens or self.max_new_tokens)


@options()
class SummarizeDatasetOptions(SummarizerOptions, JobOptions):
    sources: bool = option(default=False, help="Add each sentence's sources as numbered notes.")
