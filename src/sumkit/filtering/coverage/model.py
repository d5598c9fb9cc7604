"""The coverage model as a scorer, and the folder that stores it."""

from dataclasses import asdict, dataclass, fields, replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from sumkit.errors import ModelError
from sumkit.filtering.coverage.columns import TERM_COMMONNESS
from sumkit.filtering.coverage.cover import rank_by_coverage
from sumkit.filtering.coverage.features import Features, add_chances, describe
from sumkit.filtering.coverage.matter import find_matter, read_form
from sumkit.filtering.coverage.relevance import Relevance, relevance_by_words
from sumkit.filtering.coverage.statements import rate_statements
from sumkit.filtering.coverage.statistics import COMMONNESS, TermStatistics
from sumkit.filtering.coverage.terms import Terms, find_terms
from sumkit.filtering.coverage.trees import Trees
from sumkit.filtering.document import Document
from sumkit.filtering.questions.answers import relevance_by_meaning
from sumkit.filtering.scorers import Ranking, Scorer
from sumkit.jit import Floats, Ints
from sumkit.stored import read_manifest, write_manifest

BUILT_IN = Path(__file__).parent / "built_in"
_WEIGHTS = "filter.safetensors"
_ANSWER_DISCOUNT = 0.35  # like `Settings.discount`
_MATTER_AS_ANSWER = 0.2  # a factor: a cited title repeats a query, but may also be what was asked for


@dataclass(frozen=True)
class Settings:
    """How the models' estimates become a ranking. The defaults fill what format 1 leaves unsaid."""

    bigram_weight: float = 2.0
    discount: float = 0.55  # what is left of a term's weight once it is covered
    quality_power: float = 0.75  # the weight of the sentence model
    overhead: float = 3.0  # tokens added to each sentence's cost
    enough: float = 1.0  # as in `Ranking`
    rarity_power: float = 0.0  # how far terms such as "of the" give way to those that carry meaning
    matter_power: float = 0.0  # the weight of the rules against references and small talk, and for decisions
    statement_power: float = 0.0  # the weight of the rules for whole sentences that state a finding
    follows_meaning: bool = False  # a query finds related words and a second hop too


GENERAL_SETTINGS = Settings(
    bigram_weight=4,
    discount=0.35,
    quality_power=0.65,
    rarity_power=0.25,
    matter_power=1,
    statement_power=0.3,
    follows_meaning=True,
)
# On the one domain that it was trained on, the term model can be trusted further.
IN_DOMAIN_SETTINGS = Settings(
    bigram_weight=6, discount=0.3, quality_power=0.4, matter_power=0.5, follows_meaning=True
)
# When the kept text is itself the summary, a repeat is worth less, and each sentence must stand alone.
EXTRACT_SETTINGS = replace(
    GENERAL_SETTINGS, discount=0.25, overhead=5, enough=0.75, rarity_power=0.75, statement_power=1
)


@dataclass(frozen=True)
class CoverageModel(Scorer):
    follows_query = True

    statistics: TermStatistics
    term_trees: Trees
    sentence_trees: Trees
    settings: Settings = Settings()

    def rank(self, document: Document, query: str | None, pinned: Ints) -> Ranking:
        terms, settings = find_terms(document), self.settings
        asked = self._relevance(document, terms, query)
        if settings.follows_meaning and asked.bearing.any():
            return self._rank_answers(document, terms, asked, pinned)
        features = describe(document, terms, self.statistics.look_up(terms.hashes))
        weights = predict_chances(self.term_trees, terms, features)
        weights[terms.word_count :] *= settings.bigram_weight
        weights *= (1.2 - features.terms[:, TERM_COMMONNESS]) ** settings.rarity_power
        boosts: Floats = np.exp(settings.quality_power * self.sentence_trees.predict(features.sentences))
        is_asked = asked.match.any()
        # Boilerplate, such as a footer or a log's routine line, gives way to what is said once.
        boosts = boosts * asked.boosts * (document.emphasis / terms.repeats) ** (1 - asked.match)
        # The answer to a query may well be a fragment, or a list of names.
        powers = (
            (settings.matter_power / 4, 0) if is_asked else (settings.matter_power, settings.statement_power)
        )
        boosts *= rate_statements(document, terms, features.sentences, *powers)
        if is_asked:
            # What a summary would hold matters less than what was asked.
            weights, first = np.sqrt(weights), np.append(pinned, asked.best)
        else:
            first = np.append(pinned, _best_of_each_source(document, terms, weights, boosts))
        ranking = rank_by_coverage(
            document, terms, weights, boosts, first, settings.discount, settings.overhead
        )
        return replace(ranking, enough=settings.enough, bearing=asked.bearing if query else None)

    def _rank_answers(self, document: Document, terms: Terms, asked: Relevance, pinned: Ints) -> Ranking:
        """The trees know what a summary would hold, which adds nothing here but time."""
        settings = self.settings
        boosts = asked.boosts * (document.emphasis / terms.repeats) ** (1 - asked.match)
        boosts[find_matter(document, read_form(document, terms.has_digit))] *= _MATTER_AS_ANSWER
        weights, first = np.ones(len(terms.hashes)), np.append(pinned, asked.best)
        ranking = rank_by_coverage(
            document, terms, weights, boosts, first, _ANSWER_DISCOUNT, settings.overhead
        )
        return replace(ranking, enough=settings.enough, bearing=asked.bearing)

    def _relevance(self, document: Document, terms: Terms, query: str | None) -> Relevance:
        if not query or not terms.word_count:
            return Relevance.none(len(document))
        if self.settings.follows_meaning:
            return relevance_by_meaning(document, terms, self.statistics, query)
        commonness = self.statistics.look_up(terms.hashes)[:, COMMONNESS]
        return relevance_by_words(document, terms, commonness, query)

    def for_extracts(self) -> CoverageModel:
        return replace(
            self, settings=replace(EXTRACT_SETTINGS, follows_meaning=self.settings.follows_meaning)
        )

    def save(self, folder: Path) -> None:
        arrays = {"keys": self.statistics.keys, "statistics": self.statistics.values.astype(np.float16)}
        for name, trees in (("term", self.term_trees), ("sentence", self.sentence_trees)):
            arrays |= {f"{name}_{field}": array for field, array in asdict(trees).items()}
        (folder / _WEIGHTS).write_bytes(save(arrays))
        write_manifest(folder, "coverage", asdict(self.settings))

    @classmethod
    def load(cls, folder: Path) -> CoverageModel:
        try:
            arrays = load((folder / _WEIGHTS).read_bytes())
            term_trees, sentence_trees = (
                Trees(*(arrays[f"{name}_{field.name}"] for field in fields(Trees)))
                for name in ("term", "sentence")
            )
            statistics = TermStatistics(arrays["keys"], arrays["statistics"])
            return cls(statistics, term_trees, sentence_trees, Settings(**read_manifest(folder)[1]))
        except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
            raise ModelError(
                f"{folder} does not hold a whole filter ({error}). Make one with `sumkit train filter`."
            ) from error


def _best_of_each_source(document: Document, terms: Terms, weights: Floats, boosts: Floats) -> Ints:
    """When several sources share a budget, these come first, so that none goes unheard."""
    if len(document.parts) <= 2:
        return np.empty(0, np.int64)
    gains = np.bincount(terms.owners, weights[terms.members], len(document)) * boosts * document.is_content
    values = gains / (document.sizes + 10)
    best = np.array([start + values[start:end].argmax() for start, end in pairwise(document.parts)])
    best = best[np.unique(terms.twins[best], return_index=True)[1]]
    best = best[values[best] > 0]
    return best[np.argsort(-values[best], kind="stable")]


def predict_chances(trees: Trees, terms: Terms, features: Features) -> Floats:
    """Each term's chance of reaching the summary. It also completes the sentences' features."""
    chances = 1 / (1 + np.exp(-trees.predict(features.terms)))
    add_chances(features.sentences, terms, chances)
    return chances


@cache
def built_in_model() -> CoverageModel:
    return CoverageModel.load(BUILT_IN)
