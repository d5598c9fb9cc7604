"""The names, numbers, dates and addresses that a summary states and its document lacks."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from sumkit.checking.claims import Claim
from sumkit.checking.names import has_unknown_capital, missing_names
from sumkit.checking.spellings import Spellings
from sumkit.text.numbers import KnownNumbers

# Web and mail addresses, and handles. A bare domain needs a well-known ending, unlike "file.txt".
_ADDRESS = re.compile(
    r"""(?<![\w.@+-])(?: (?:https?://|www\.)[!#-&*-;=?-Z_a-z~]*[\w/]
        | [\w.+-]*@\w(?:[\w.-]*\w)?
        | [\w.-]+\.(?:com|org|net|gov|edu|info|io|co\.[a-z]{2}|uk|de|fr|eu|jp|cn|ru)\b(?:/[\w./-]*\w)? )""",
    re.VERBOSE | re.ASCII,
)
_DOMAIN_END = re.compile(r"\.[a-z]{2}")
_SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?")


class Missing(NamedTuple):
    """Offsets into the summary. What is no number is a name, a month, a day or an address."""

    start: int
    end: int
    is_number: bool


class Mentions:
    """What one document mentions, for any number of summaries."""

    def __init__(self, document: str, language: str | None = None) -> None:
        self._document, self._numbers = document, KnownNumbers(document)
        self.spellings = Spellings(document, language)

    def missing(
        self, summary: str, claims: Callable[[], Sequence[Claim]], names: bool = True, numbers: bool = True
    ) -> list[Missing]:
        """What the claims state and the document lacks, in order. Most summaries need no `claims`."""
        addresses = list(_ADDRESS.finditer(summary)) if may_have_address(summary) else []
        found = [Missing(*address.span(), False) for address in addresses if not self._has(address[0])]
        if addresses:  # Their digits and capitals are no numbers or names.
            summary = _ADDRESS.sub(lambda address: "_" * len(address[0]), summary)
        if numbers:
            found += [Missing(start, end, True) for start, end in self._numbers.missing(summary)]
        may_lack_names = names and has_unknown_capital(summary, self.spellings)
        if not (found or may_lack_names):
            return []
        found.sort()
        claimed = []
        for claim in claims():
            claimed += within(found, claim)
            if may_lack_names and not claim.is_heading:
                places = missing_names(summary[claim.body : claim.end], self.spellings)
                claimed += [Missing(claim.body + start, claim.body + end, False) for start, end in places]
        return sorted(claimed)

    def _has(self, address: str) -> bool:
        """A site's name is supported by any address on it. Tokenized text has spaces within addresses."""
        plain = re.escape(_SCHEME.sub("", address.lower()).rstrip("/"))
        return bool(re.search(rf"(?<![a-z0-9-]){plain}(?![a-z0-9-])", self._joined))

    @cached_property
    def _joined(self) -> str:
        lowered = self._document.lower()
        return lowered + "\n" + re.sub(r" ?([.@/]) ?", r"\1", lowered)


def within(found: list[Missing], claim: Claim) -> list[Missing]:
    """Those of the ordered `found` that start in the claim."""
    return found[bisect_left(found, (claim.start,)) : bisect_left(found, (claim.end,))]


def may_have_address(text: str) -> bool:
    return "@" in text or "://" in text or bool(_DOMAIN_END.search(text))
