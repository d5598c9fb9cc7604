"""The options of `sumkit mcp`, and of the LangChain and LlamaIndex components."""

from collections.abc import Sequence
from typing import Any

from sumkit.checking.options import LEXICAL, SupportOptions
from sumkit.documents.options import DocumentOptions
from sumkit.filtering.options import (
    BudgetOptions,
    FilterOptions,
    JobOptions,
    Patterns,
    ScorerOptions,
    parse_patterns,
)
from sumkit.options import PathLike, option, options, redeclared
from sumkit.summarizing.options import EXTRACTIVE, SummarizerOptions
from sumkit.text.options import TokenizerOptions

BYTES_A_TOKEN = 4


@options()
class ServerOptions(DocumentOptions, TokenizerOptions, ScorerOptions):
    """Whoever starts the server sets these. An agent cannot, since several of them name files to load."""

    folders: Sequence[PathLike] = option(
        default=(),
        is_argument=True,
        repeat=True,
        metavar="[FOLDER...]",
        help="The folders whose files an agent may read. Default: the current one.",
    )
    model: Any = redeclared(
        SummarizerOptions,
        "model",
        default=EXTRACTIVE,
        if_unset=None,
        help="What summarizes: a hub name or a folder.",
    )
    check_model: PathLike = redeclared(SupportOptions, "check_model", default=LEXICAL, if_unset=None)
    tokenizer: Any = redeclared(TokenizerOptions, "tokenizer", if_unset=f"{BYTES_A_TOKEN} bytes a token")


@options()
class PassageOptions(BudgetOptions, FilterOptions):
    keep: Patterns = redeclared(JobOptions, "keep", check=parse_patterns)
