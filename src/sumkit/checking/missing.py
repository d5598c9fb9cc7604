"""The names, numbers, dates and addresses that a summary states and its document lacks."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from sumkit.auditing.numbers import unsupported_numbers
from sumkit.checking.claims import Claim
from sumkit.checking.languages import guess_language
from sumkit.checking.names import KnownNames

# Web and mail addresses, and handles. A bare domain needs a well-known ending, unlike "file.txt".
_ADDRESS = re.compile(
    r"""(?<![\w.@-])(?: (?:https?://|www\.)[!#-&*-;=?-Z_a-z~]*[\w/]
        | [\w.+-]*@\w(?:[\w.-]*\w)?
        | [\w.-]+\.(?:com|org|net|gov|edu|info|io|co\.[a-z]{2}|uk|de|fr|eu|jp|cn|ru)\b(?:/[\w./-]*\w)? )""",
    re.VERBOSE | re.ASCII,
)
_ADDRESS_SIGN = re.compile(r"@|://|\.[a-z]{2}")
_SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?")


class Missing(NamedTuple):
    """Offsets into the summary."""

    start: int
    end: int
    is_number: bool


class Mentions:
    """What one document mentions, for any number of summaries."""

    def __init__(self, document: str, language: str | None = None) -> None:
        self._document = document
        self.language = re.split("[-_]", language)[0].lower() if language else guess_language(document)
        self._names = KnownNames(document, self.language)

    def missing(self, summary: str, claims: Sequence[Claim]) -> list[list[Missing]]:
        """What each claim states and the document lacks, in order."""
        addresses = list(_ADDRESS.finditer(summary)) if _ADDRESS_SIGN.search(summary) else []
        found = [Missing(*address.span(), False) for address in addresses if not self._has(address[0])]
        if addresses:  # Their digits and capitals are no numbers or names.
            summary = _ADDRESS.sub(lambda address: "_" * len(address[0]), summary)
        found += [Missing(start, end, True) for start, end in unsupported_numbers(self._document, summary)]
        for claim in claims:
            if not claim.is_heading:
                names = self._names.missing(summary[claim.body : claim.end])
                found += [Missing(claim.body + start, claim.body + end, False) for start, end in names]
        by_claim: list[list[Missing]] = [[] for _ in claims]
        index = 0
        for item in sorted(found):
            while index < len(claims) and claims[index].end <= item.start:
                index += 1
            if index < len(claims) and claims[index].start <= item.start:
                by_claim[index].append(item)
        return by_claim

    def has_name(self, name: str) -> bool:
        return any(map(self._names.has, name.split()))

    def _has(self, address: str) -> bool:
        """A site's name is supported by any address on it. Tokenized text has spaces within addresses."""
        plain = re.escape(_SCHEME.sub("", address.lower()).rstrip("/"))
        return bool(re.search(rf"(?<![a-z0-9-]){plain}(?![a-z0-9-])", self._joined))

    @cached_property
    def _joined(self) -> str:
        lowered = self._document.lower()
        return lowered + "\n" + re.sub(r" ?([.@/]) ?", r"\1", lowered)
