"""The options of `copy_labels`."""

from collections.abc import Sequence

from sumkit.jobs.options import RunnerOptions
from sumkit.options import Options, PathLike, option, options
from sumkit.text.options import LanguageOptions, TokenizerOptions

FORMS = ("aligned", "paper")
# Token matrices and covers grow with the product of the two lengths.
MAX_SOURCE_TOKENS, MAX_TARGET_TOKENS = 65_536, 4_096


@options()
class FormOptions(Options):
    form: str = option(
        default="aligned",
        choices=FORMS,
        help="What a token's copy label points at: its own place in its fragment, or the whole fragment.",
    )


@options()
class CopyLabelOptions(RunnerOptions, LanguageOptions, FormOptions, TokenizerOptions):
    documents: Sequence[str] = option(help="The source texts.")
    summaries: Sequence[str] = option(help="One for each document.")
    source_limit: int = option(default=1024, help="The most tokens of a document, special ones included.")
    target_limit: int = option(default=MAX_TARGET_TOKENS, help="The most tokens of a summary.")
    prefix: str | None = option(default="", help="What the model reads first, such as T5's 'summarize: '.")
    cache: PathLike | None = option(default=None, help="A folder that keeps the labels for the next call.")
