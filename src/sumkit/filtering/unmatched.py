"""Reporting the `keep` patterns that match nothing in the whole input, once."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from sumkit.filtering.pins import unmatched


class KeepReporter:
    """What `Filter` and `Summarizer` share."""

    language: str | None
    warns_of_keep = True  # Off where each call sees only a part of the user's input.

    def _with_unmatched[Result: Any](
        self, results: list[Result], patterns: Sequence[re.Pattern[str]]
    ) -> list[Result]:
        """The selections or summaries of one call, each with its `unmatched_keep`."""
        for result in results:
            missing = unmatched(patterns, result.document, self.language)
            if not (patterns := [pattern for pattern in patterns if pattern.pattern in missing]):
                return results
        written = tuple(dict.fromkeys(pattern.pattern for pattern in patterns))
        if self.warns_of_keep and results:
            warn_of_unmatched(written)
        return [replace(result, unmatched_keep=written) for result in results]


def warn_of_unmatched(patterns: Iterable[str]) -> None:
    message = "The `keep` pattern '%s' matches nothing. Check it, or start it with (?i) to ignore case."
    for pattern in patterns:
        logging.getLogger("sumkit").warning(message, pattern)
