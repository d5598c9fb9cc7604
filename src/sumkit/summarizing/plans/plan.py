"""What a plan is: it says what a backend is to write about, and joins the drafts."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, Protocol

from sumkit.errors import InputError
from sumkit.filtering.filter import Filter
from sumkit.filtering.options import Budget, Patterns, parse_budget
from sumkit.filtering.selection import Selection
from sumkit.summarizing.backends.backend import Backend, Passage
from sumkit.summarizing.drafting import CheckedDraft
from sumkit.summarizing.extracting.evidence import Evidence
from sumkit.summarizing.extracting.filling import fill
from sumkit.summarizing.lengths import about
from sumkit.summarizing.pieces import CheckedText
from sumkit.summarizing.request import Request

# Evidence that does not fit is shrunk by this factor.
_SHRINK = 0.8
_UNRELATED = "Nothing in the document seems to bear on the query, so the summary may not answer it."


class NoRoomError(InputError):
    """Not one whole sentence fits."""


class Written(NamedTuple):
    """A summary's text, and how many of the model's sentences were replaced, asked for again or left out."""

    text: CheckedText
    finished: bool = True
    replaced: int = 0
    retried: int = 0
    removed: int = 0
    stop_reason: Literal["short", "empty"] | None = None  # if nothing had to be written


class Plan(Protocol):
    @property
    def selection(self) -> Selection: ...

    @property
    def passages(self) -> list[Passage]:
        """What the backend is to write about."""

    def finish(self, drafts: Sequence[CheckedDraft]) -> Written:
        """Join the drafts of the passages."""


class Settings(NamedTuple):
    backend: Backend
    filter: Filter
    keep: Patterns
    budget: Budget | None
    style: str
    verbatim: bool = False

    def evidence(self, request: Request) -> Evidence:
        # A scorer that cannot follow a query leaves it to a model that reads it.
        leaves_query = self.backend.reads_query and not self.filter.ranker.follows_query
        query = None if leaves_query else request.query
        chooser = self.filter.chooser(self.backend.counter, self.keep, [query])
        evidence = Evidence(
            request.index.document, chooser, query, verbatim=self.verbatim, for_model=self.backend.reads_gaps
        )
        request.notes += [_UNRELATED] * evidence.ignores_query
        return evidence

    def selection(self, request: Request, evidence: Evidence, units: list[int]) -> Selection:
        document, counter = evidence.document, self.backend.counter
        return self.filter.selection_of(
            document, units, evidence.scores, counter, request.replaced_characters
        )


def shrinking(request: Request, evidence: Evidence, settings: Settings, words: int) -> Iterator[list[int]]:
    """The best units that have this many words and are within the budget, then ever fewer."""
    document, counter = evidence.document, settings.backend.counter
    limit = parse_budget(settings.budget) if settings.budget else None
    if isinstance(limit, float):
        limit = int(limit * counter.count_long(document.text))
    length = about(min(words, request.words, int(limit or words)))
    while length.aim:
        units = list(range(len(document))) if length.aim >= request.words else fill(evidence, length).units
        tokens = counter.count_long(settings.filter.joined(document, units)) if limit else 0
        if units and tokens <= (limit or 0):
            yield units
        length = about(
            min(int(length.aim * (limit / tokens if limit and tokens > limit else _SHRINK)), length.aim - 1)
        )
    raise NoRoomError(
        "No sentence of the document fits beside the instructions and the summary. "
        "Give a larger `budget` or `window`, a shorter `length`, or pin less with `keep`."
    )
