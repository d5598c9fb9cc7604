"""The tokenizers of hosted models: tiktoken's, and those that are not public."""

import re
from typing import Any

from sumkit.errors import InputError, ModelError

# A model's name as its vendor, Bedrock or a router spells it. Open models such as Gemma are on the hub.
_UNPUBLISHED = re.compile(
    r"(?:(?:\w+\.)?anthropic[./]|google/|models/|x-ai/|amazon\.)?"
    r"(?:(?:claude|gemini|grok)[^/]*|(?:sonnet|opus|haiku)(?:-\d[^/]*)?|nova-(?:micro|lite|pro)[^/]*)",
    re.IGNORECASE,
)
NO_DOWNLOAD = "A budget in words needs no download: `tokenizer='words'`."


def tiktoken_encoding(name: str) -> Any:
    """The encoding of this name, or of the OpenAI model of this name. None if there is neither."""
    if _UNPUBLISHED.fullmatch(name):
        raise InputError(
            f"'{name}' has no public tokenizer. Use `tokenizer='o200k_base'` with a budget a third below "
            "your limit, since that model may count more tokens, and check the result with its vendor's "
            "token-counting API."
        )
    if "/" in name or name == "gpt2":  # The hub has the same GPT-2, and gives offsets too.
        return None

    import tiktoken

    try:
        known = name in tiktoken.list_encoding_names()
        encoding = name if known else tiktoken.encoding_name_for_model(name.lower())
    except KeyError:
        if re.fullmatch(r"\w+_base|(chat)?gpt-?\d.*|o\d(-.*)?", name) and not name.startswith("gpt2-"):
            raise InputError(
                f"tiktoken {tiktoken.__version__} knows no encoding or model '{name}'. Upgrade it, or give "
                f"`tokenizer` one of {', '.join(tiktoken.list_encoding_names())}."
            ) from None
        return None
    try:
        return tiktoken.get_encoding(encoding)
    except (OSError, ValueError) as error:  # The errors of requests are OSErrors; a bad hash is a ValueError.
        raise ModelError(
            f"Cannot download tiktoken's encoding '{encoding}' ({type(error).__name__}). Connect once, or "
            f"set TIKTOKEN_CACHE_DIR to a copy of that folder from a machine that has it. {NO_DOWNLOAD}"
        ) from error
