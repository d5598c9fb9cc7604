"""What the LangChain and LlamaIndex components share: their options, and the filtering itself."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, create_model

from sumkit.filtering.filter import Filter
from sumkit.filtering.options import FilterOptions
from sumkit.integrations.options import PassageOptions
from sumkit.options import declarations

SPANS_KEY = "sumkit_spans"


class KeptPassage(NamedTuple):
    text: str  # empty if nothing is kept
    metadata: dict[str, Any]


# Both frameworks build on pydantic, which prints, copies and saves a component by its fields.
if TYPE_CHECKING:
    _Fields = BaseModel
else:
    _Fields = create_model(
        "_Fields",
        **{
            declared.name: (
                Any,
                Field(... if declared.is_required else declared.default, description=declared.help),
            )
            for declared in declarations(PassageOptions)
        },
    )


class PassageFilter(_Fields):
    """Has a field for each of `PassageOptions`."""

    model_config = ConfigDict(extra="forbid")
    _filter: Filter | None = PrivateAttr(None)

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        if isinstance(keep := settings.get("keep"), Iterator):  # Every query reads it.
            self.keep = list(keep)
        self._filter_for(self._options())  # A wrong setting is reported here, and not by the first query.

    def _options(self) -> PassageOptions:
        names = (declared.name for declared in declarations(PassageOptions))
        return PassageOptions(**{name: getattr(self, name) for name in names})

    def _filter_for(self, options: PassageOptions) -> Filter:
        """Fields can be set at any time. The filter, which may hold a reranker, lasts until they are."""
        settings = options.values(FilterOptions)
        if self._filter is None or self._filter.values() != settings:
            self._filter = Filter(**settings)
        return self._filter

    def _select(
        self, texts: Sequence[str], query: str | None, usual_tokenizer: Any = None
    ) -> list[KeptPassage]:
        options = self._options()
        sentence_filter = self._filter_for(options)
        selection = sentence_filter.select_across(
            texts,
            budget=options.budget,
            tokenizer=usual_tokenizer if options.tokenizer is None else options.tokenizer,
            # A pipeline always passes its query, also to a baseline such as lead.
            query=query if sentence_filter.ranker.follows_query else None,
            keep=options.keep,
        )
        return [
            KeptPassage(passage.text, {SPANS_KEY: [[s.start, s.end] for s in passage.sentences if s.kept]})
            for passage in selection.passages
        ]
