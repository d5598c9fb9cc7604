"""The options of a check."""

from sumkit.options import PathLike, option, options
from sumkit.text.options import LanguageOptions

LEXICAL = "lexical"
DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


@options()
class CheckerOptions(LanguageOptions):
    model: PathLike = option(
        default=LEXICAL,
        kw_only=False,
        help="An entailment (NLI) model's name or folder, or lexical, which only compares words.",
    )
