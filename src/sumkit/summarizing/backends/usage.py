"""What a summary cost, and a count of tokens for a model whose tokenizer is not at hand."""

import re
from collections import Counter
from dataclasses import asdict, dataclass

from sumkit.text.tokens import TokenCounter

# About one token of a chat model: a short word, two digits, two letters of another alphabet, or any sign.
_TOKEN = re.compile(r"[A-Za-z]{1,9}|\d{1,2}|[\u0370-\u07ff]{1,2}|\S|\n+")


def _estimate(text: str) -> int:
    return len(_TOKEN.findall(text))


def estimating_counter() -> TokenCounter:
    return TokenCounter("estimate", _estimate)


@dataclass
class Usage:
    """Tokens are as the service counts them. Where it does not, and in a dry run, they are estimated.

    requests: those that were answered, and so paid for.
    reused: the answers that an earlier run paid for. Their tokens count neither as sent nor as received.
    tokens_saved: how many fewer were sent than the whole document has.
    """

    requests: int = 0
    reused: int = 0
    tokens_sent: int = 0
    tokens_received: int = 0
    tokens_saved: int = 0

    def to_dict(self) -> dict[str, int]:
        return asdict(self)

    def counts(self) -> Counter[str]:
        return Counter({f"usage:{name}": count for name, count in asdict(self).items()})
