"""The options that say how text is split and counted."""

from typing import Any

from sumkit.options import Options, option, options

DEFAULT_TOKENIZER = "facebook/bart-large-cnn"
_GROUP = "Splitting and counting text"


def _check_language(code: str) -> None:
    from sumkit.text.lexicon import lexicon

    lexicon(code)


@options(_GROUP)
class LanguageOptions(Options):
    language: str | None = option(
        default=None,
        check=_check_language,
        metavar="CODE",
        help="The text's language, such as de, which sharpens sentence splitting.",
    )


@options(_GROUP)
class TokenizerOptions(Options):
    tokenizer: Any = option(
        default=None,
        if_unset=DEFAULT_TOKENIZER,
        help="What counts tokens: a hub name, a folder, a tiktoken encoding or model such as gpt-4o, "
        "or words. In Python also a tokenizer or a function.",
    )
