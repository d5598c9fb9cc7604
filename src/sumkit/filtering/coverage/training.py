"""Training the coverage model on pairs of documents and summaries."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sumkit.errors import ModelError
from sumkit.filtering.coverage.examples import Example, Tally
from sumkit.filtering.coverage.features import Features, describe
from sumkit.filtering.coverage.model import (
    GENERAL_SETTINGS,
    IN_DOMAIN_SETTINGS,
    CoverageModel,
    predict_chances,
)
from sumkit.filtering.coverage.statistics import TermStatistics
from sumkit.filtering.coverage.terms import Terms
from sumkit.filtering.coverage.trees import Trees
from sumkit.filtering.document import Document
from sumkit.jit import Floats, Ints
from sumkit.parallel import map_in_order, worker_count

_FOLDS = 5
_DEPTH = 5
_TERM_ROWS, _SENTENCE_ROWS = 500_000, 200_000
_TERM_TREES, _SENTENCE_TREES = 100, 150
_NEW_GENRE, _NEW_LANGUAGE = 0.42, 0.08  # shares of the examples
# Chances are those for a summary that holds this many of its document's words and bigrams.
_USUAL_HITS, _USUAL_LOG_ODDS = (55, 35), -3.5
# A document's terms weigh the share of them that reach its summary, plus the least rate, to minus this power.
_LEAST_RATE, _BALANCE = 0.015, 0.7


def train_coverage(
    domains: Sequence[Sequence[Example]], *, seed: int = 0, workers: int | None = None
) -> CoverageModel:
    """Train on one or more domains, which count equally. Several teach the model to expect unseen ones."""
    originals = [example for domain in domains for example in domain]
    domain_of = np.repeat(np.arange(len(domains)), [len(domain) for domain in domains])
    even_shares = 1 / (len(domains) * np.bincount(domain_of)[domain_of])
    tally = Tally(originals, even_shares * [example.weight for example in originals])

    examples = [example for original in originals for example in (original, *original.variants)]
    origins = np.repeat(np.arange(len(originals)), [1 + len(original.variants) for original in originals])
    shares = even_shares[origins] * [example.weight for example in examples]
    shares /= shares.sum()
    views = _views(tally, domain_of, origins, seed)

    def features_of(row: int) -> tuple[Document, Terms, Features]:
        document, terms = examples[row].read()
        return document, terms, describe(document, terms, views[row].look_up(terms.hashes))

    def term_rows(row: int) -> tuple[Floats, ...]:
        (_, terms, features), labels = features_of(row), examples[row].in_summary
        # Terms that reach the summary are few, so they are drawn more often and weigh less.
        chosen, weights = _sample(np.where(labels, 8.0, 1.0), shares[row], _TERM_ROWS, [seed, row])
        # A long summary must not outweigh a short one, nor the trees be spent on guessing its length.
        weights *= (labels.sum() / max(len(labels), 1) + _LEAST_RATE) ** -_BALANCE
        hits = np.array([labels[: terms.word_count].sum(), labels[terms.word_count :].sum()])
        offsets = np.log((hits + 2) / _USUAL_HITS)[(chosen >= terms.word_count) * 1]
        return features.terms[chosen], labels[chosen].astype(np.float32), weights, offsets + _USUAL_LOG_ODDS

    def sentence_rows(row: int) -> tuple[Floats, ...]:
        document, terms, features = features_of(row)
        predict_chances(term_trees, terms, features)
        chosen, weights = _sample(document.is_content * 1.0, shares[row], _SENTENCE_ROWS, [seed, row])
        return features.sentences[chosen], np.minimum(examples[row].quality[chosen], 8), weights, 0 * weights

    rows = range(len(examples))
    term_trees = _boost(list(map_in_order(term_rows, rows, workers)), "binary", _TERM_TREES, seed, workers)
    term_trees.leaves[0] += _USUAL_LOG_ODDS
    sentence_trees = _boost(
        list(map_in_order(sentence_rows, rows, workers)), "poisson", _SENTENCE_TREES, seed, workers
    )
    settings = IN_DOMAIN_SETTINGS if len(domains) == 1 else GENERAL_SETTINGS
    return CoverageModel(tally.statistics(domain_of >= 0), term_trees, sentence_trees, settings)


def _views(tally: Tally, domain_of: Ints, origins: Ints, seed: int) -> list[TermStatistics]:
    """The statistics that each example is described with, which its own summary never went into.

    Given several domains, many see none from their whole domain, and some none at all, as will be the case
    in use for a new genre and a new language.
    """
    folds = np.arange(len(domain_of)) % _FOLDS
    included, view_of = [folds != fold for fold in range(_FOLDS)], folds[origins]
    if domain_of.any():
        included += [*(domain_of != domain for domain in range(domain_of.max() + 1)), domain_of < 0]
        draws = np.random.default_rng(seed).random(len(origins))
        view_of = np.where(draws < _NEW_LANGUAGE + _NEW_GENRE, _FOLDS + domain_of[origins], view_of)
        view_of[draws < _NEW_LANGUAGE] = len(included) - 1
    views = list(map(tally.statistics, included))
    return [views[view] for view in view_of]


def _sample(priorities: Floats, share: float, total: int, seed: list[int]) -> tuple[Ints, Floats]:
    """A document's share of `total` rows, with weights that undo the sampling and add up to that share."""
    chances = np.minimum(priorities * share * total / max(priorities.sum(), 1), 1)
    chosen = np.flatnonzero(np.random.default_rng(seed).random(len(chances)) < chances)
    return chosen, share * total / (chances[chosen] * max(np.count_nonzero(priorities), 1))


def _boost(
    batches: list[tuple[Floats, ...]], objective: str, count: int, seed: int, workers: int | None
) -> Trees:
    lightgbm = _lightgbm()
    rows, labels, weights, offsets = (np.concatenate(column) for column in zip(*batches, strict=True))
    batches.clear()
    parameters = {
        "objective": objective,
        "max_depth": _DEPTH,
        "num_leaves": 2**_DEPTH,
        "learning_rate": 0.12,
        "min_data_in_leaf": int(np.clip(len(rows) // 1000, 20, 300)),
        "feature_fraction": 0.5,
        "lambda_l2": 10,
        "max_bin": 63,
        "seed": seed,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": worker_count(workers),
        "verbosity": -1,
    }
    data = lightgbm.Dataset(
        rows, labels.astype(np.float32), weight=weights / weights.mean(), init_score=offsets
    )
    return Trees.from_lightgbm(lightgbm.train(parameters, data, count), _DEPTH)


def _lightgbm() -> Any:
    try:
        import lightgbm
    except OSError as error:
        raise ModelError(
            "Training needs LightGBM, which could not find the system's OpenMP library. "
            "Install it with `apt install libgomp1` or `brew install libomp`."
        ) from error
    return lightgbm
