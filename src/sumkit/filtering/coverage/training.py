"""Training the coverage model on pairs of documents and summaries."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sumkit.errors import ModelError
from sumkit.filtering.coverage.features import Features, describe
from sumkit.filtering.coverage.model import IN_DOMAIN_SETTINGS, CoverageModel, Settings, predict_chances
from sumkit.filtering.coverage.statistics import TermStatistics, keys_of
from sumkit.filtering.coverage.terms import Terms, find_terms, terms_shared_with
from sumkit.filtering.coverage.trees import Trees
from sumkit.filtering.document import Document
from sumkit.filtering.reading import parse_document
from sumkit.jit import Bools, Floats, Ints
from sumkit.parallel import map_in_order, worker_count
from sumkit.text.hashing import intern

_FOLDS = 5
_DEPTH = 5
_TERM_ROWS, _SENTENCE_ROWS = 700_000, 300_000
# Rarer terms say little, and could give away a name that only one document holds.
FEWEST_DOCUMENTS = 3
_MOST_TERMS = 250_000
_LIFT_PRIOR, _CUE_PRIOR = 1.0, 15.0
_TERM_TREES, _SENTENCE_TREES = 100, 150


@dataclass(frozen=True)
class Example:
    """A document, which of its terms its summary holds, and how close each sentence is to the summary."""

    text: str
    language: str | None
    hashes: Ints
    in_summary: Bools
    expected: Floats  # the share of this document's words, or bigrams, that its summary holds
    cues: Floats
    quality: Floats  # 1 for the document's average sentence

    def read(self) -> tuple[Document, Terms]:
        """Reading again is quick, and holding every document's arrays would take gigabytes."""
        document = parse_document(self.text, self.language)
        return document, find_terms(document)


def label(text: str, summary: str, language: str | None = None) -> Example:
    document = parse_document(text, language)
    terms = find_terms(document)
    in_summary = terms_shared_with(terms, summary)
    is_bigram = np.arange(len(in_summary)) >= terms.word_count
    rates = np.bincount(is_bigram, in_summary, 2) / np.maximum(np.bincount(is_bigram, minlength=2), 1)

    units = terms.owners
    hits = np.bincount(units, (in_summary * np.where(is_bigram, 1, 0.15))[terms.members], len(document))
    lengths = np.diff(document.word_offsets)
    precision = hits / (lengths + 5)
    quality = precision / ((precision * lengths).sum() / max(lengths.sum(), 1) or 1)
    counts = np.maximum(np.bincount(terms.members, minlength=len(in_summary)), 1)
    cues = np.bincount(terms.members, np.minimum(quality, 6)[units] - 1, len(in_summary)) / counts
    expected = rates[is_bigram.astype(np.int64)]
    return Example(
        text, language, terms.hashes, in_summary, *(a.astype(np.float16) for a in (expected, cues, quality))
    )


def train_coverage(
    domains: Sequence[Sequence[Example]], *, seed: int = 0, workers: int | None = None
) -> CoverageModel:
    """Train on one or more domains, which count equally. Several teach the model to expect unseen ones."""
    examples = [example for domain in domains for example in domain]
    domain_of = np.repeat(np.arange(len(domains)), [len(domain) for domain in domains])
    shares = 1 / (len(domains) * np.bincount(domain_of)[domain_of])
    tally = _Tally(examples, shares)

    # The trees must not see statistics that a document's own summary went into. Given several domains,
    # most documents see none from their whole domain, as will be the case in use.
    index = np.arange(len(examples))
    held_out = [index % _FOLDS == fold for fold in range(_FOLDS)]
    view_of = index % _FOLDS
    if len(domains) > 1:
        held_out += [domain_of == domain for domain in range(len(domains))]
        view_of = np.where(index % 3 == 0, view_of, _FOLDS + domain_of)
    views = [tally.statistics(~excluded) for excluded in held_out]

    def features_of(row: int) -> tuple[Document, Terms, Features]:
        document, terms = examples[row].read()
        return document, terms, describe(document, terms, views[view_of[row]].look_up(terms.hashes))

    def term_rows(row: int) -> tuple[Floats, Floats, Floats]:
        rows, labels = features_of(row)[2].terms, examples[row].in_summary
        # Terms that reach the summary are few, so they are drawn more often and weigh less.
        chosen, weights = _sample(np.where(labels, 6.0, 1.0), shares[row], _TERM_ROWS, [seed, row])
        return rows[chosen], labels[chosen].astype(np.float32), weights

    def sentence_rows(row: int) -> tuple[Floats, Floats, Floats]:
        document, terms, features = features_of(row)
        predict_chances(term_trees, terms, features)
        chosen, weights = _sample(document.is_content * 1.0, shares[row], _SENTENCE_ROWS, [seed, row])
        return features.sentences[chosen], np.minimum(examples[row].quality[chosen], 8), weights

    term_trees = _boost(
        list(map_in_order(term_rows, index.tolist(), workers)), "binary", _TERM_TREES, seed, workers
    )
    sentence_trees = _boost(
        list(map_in_order(sentence_rows, index.tolist(), workers)), "poisson", _SENTENCE_TREES, seed, workers
    )
    settings = IN_DOMAIN_SETTINGS if len(domains) == 1 else Settings()
    return CoverageModel(tally.statistics(index >= 0), term_trees, sentence_trees, settings)


class _Tally:
    """Sums over the documents that hold each term, from which the statistics of any subset follow."""

    def __init__(self, examples: Sequence[Example], shares: Floats) -> None:
        hashes = np.concatenate([example.hashes for example in examples])
        ids, firsts = intern(hashes)
        counts = np.bincount(ids)
        frequent = np.argsort(-counts, kind="stable")[: min(_MOST_TERMS, (counts >= FEWEST_DOCUMENTS).sum())]
        keys = keys_of(hashes[firsts[frequent]])
        self._keys = np.sort(keys)
        rows = np.full(len(counts), -1, np.int32)
        rows[frequent[keys.argsort()]] = np.arange(len(frequent))
        listed = rows[ids] >= 0
        self._rows, self._shares = rows[ids[listed]], shares
        sizes = [len(example.hashes) for example in examples]
        self._owners = np.repeat(np.arange(len(examples), dtype=np.int32), sizes)[listed]
        self._columns = [
            np.concatenate([getattr(example, name) for example in examples])[listed]
            for name in ("in_summary", "expected", "cues")
        ]

    def statistics(self, included: Bools) -> TermStatistics:
        entries = included[self._owners]
        rows, size = self._rows[entries], len(self._keys)
        counts = np.bincount(rows, minlength=size)
        share = np.bincount(rows, self._shares[self._owners[entries]], size) / self._shares[included].sum()
        hits, expected, cues = (np.bincount(rows, column[entries], size) for column in self._columns)
        values = np.column_stack(
            [
                np.log1p(200 * share) / np.log1p(200),
                np.log((hits + _LIFT_PRIOR) / (expected + _LIFT_PRIOR)),
                cues / (counts + _CUE_PRIOR),
            ]
        )
        known = counts >= FEWEST_DOCUMENTS
        return TermStatistics(self._keys[known], values[known].astype(np.float16))


def _sample(priorities: Floats, share: float, total: int, seed: list[int]) -> tuple[Ints, Floats]:
    """A document's share of `total` rows, with weights that undo the sampling and add up to that share."""
    chances = np.minimum(priorities * share * total / max(priorities.sum(), 1), 1)
    chosen = np.flatnonzero(np.random.default_rng(seed).random(len(chances)) < chances)
    return chosen, share * total / (chances[chosen] * max(np.count_nonzero(priorities), 1))


def _boost(
    batches: list[tuple[Floats, Floats, Floats]], objective: str, count: int, seed: int, workers: int | None
) -> Trees:
    lightgbm = _lightgbm()
    rows, labels, weights = (np.concatenate(column) for column in zip(*batches, strict=True))
    batches.clear()
    parameters = {
        "objective": objective,
        "max_depth": _DEPTH,
        "num_leaves": 2**_DEPTH,
        "learning_rate": 0.12,
        "min_data_in_leaf": int(np.clip(len(rows) // 1000, 20, 300)),
        "feature_fraction": 0.6,
        "lambda_l2": 10,
        "max_bin": 63,
        "seed": seed,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": worker_count(workers),
        "verbosity": -1,
    }
    data = lightgbm.Dataset(rows, labels.astype(np.float32), weight=weights / weights.mean())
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
