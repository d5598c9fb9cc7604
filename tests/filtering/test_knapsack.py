import itertools
import random
from dataclasses import dataclass

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer

import sumkit
from sumkit.filtering.knapsack import Knapsack
from sumkit.filtering.scorers import Ranking
from sumkit.filtering.silver import silver_labels


def best_total(values, weights, capacity):
    subsets = map(np.array, itertools.product([0, 1], repeat=len(values)))
    return max(values @ subset for subset in subsets if weights @ subset <= capacity)


def sentences(seed, count):
    draw = random.Random(seed)
    words = ["ferry", "harbour", "storm", "quay", "crane", "closed", "opened", "cargo"]
    return [" ".join(["Every", *draw.choices(words, k=draw.randint(1, 9))]) + "." for _ in range(count)]


@dataclass
class Given(sumkit.Scorer):
    values: np.ndarray

    def rank(self, document, query, pinned):
        return Ranking(np.argsort(-self.values), self.values, per_token=False)


def test_the_knapsack_equals_brute_force_at_every_capacity():
    draw = np.random.default_rng(0)
    for _ in range(30):
        values, weights = draw.random(8), draw.integers(1, 12, 8)
        knapsack = Knapsack(values, weights, 30)
        for capacity in range(0, knapsack.capacity + 1, 5):
            chosen = knapsack.best(capacity)
            assert weights[chosen].sum() <= capacity
            assert values[chosen].sum() == pytest.approx(best_total(values, weights, capacity))


def test_a_filter_keeps_the_most_valuable_set():
    for seed in range(15):
        parts, values = sentences(seed, 9), np.random.default_rng(seed).random(9)
        chooser = sumkit.Filter(Given(values), selector="knapsack", gap=None)
        kept = [unit.kept for unit in chooser.select(" ".join(parts), budget=20, tokenizer="words").sentences]
        weights = np.array([len(part.split()) for part in parts])
        assert values @ kept == pytest.approx(best_total(values, weights, 20))


@pytest.mark.parametrize("scorer", ["coverage", "lead", "head-tail", "random", "random-half"])
def test_the_joined_text_is_within_the_budget_with_any_scorer(scorer):
    for seed, budget in enumerate([9, 30, 77, 200]):
        turns = (
            f"{'Ann' if index % 2 else 'Bo'}: {sentence}"
            for index, sentence in enumerate(sentences(seed, 60))
        )
        kept = sumkit.Filter(scorer, selector="knapsack").select("\n".join(turns), budget=budget)
        assert budget / 3 < sumkit.Filter().select(kept.text, budget=10**6).tokens <= budget
        assert all(line.startswith(("Ann:", "Bo:")) for line in kept.text.splitlines())


def test_filtration_stays_under_the_limit_as_in_the_paper():
    kept = sumkit.Filter(filtration=20).select(" ".join(sentences(0, 300)), budget=512)
    assert 380 < kept.tokens <= kept.budget == 410


def test_the_random_baseline_drops_half_of_a_text_that_fits():
    kept = sumkit.Filter("random-half").select(" ".join(sentences(0, 400)), budget=10**6, tokenizer="words")
    assert 160 < sum(unit.kept for unit in kept.sentences) < 240


def test_a_table_that_would_be_too_large_is_refused():
    with pytest.raises(sumkit.SumkitError, match="greedy"):
        Knapsack(np.ones(100_000), np.full(100_000, 10), 500_000)


@pytest.mark.parametrize(("measure", "share"), [("f1", 0.5), ("precision", 0.3), ("recall", 0.5)])
def test_silver_labels_agree_with_googles_rouge(measure, share):
    parts, summary = sentences(1, 21), "The storm closed the quay and the harbour."
    scores = [RougeScorer(["rouge1"], True).score(summary, part)["rouge1"] for part in parts]
    values = np.array([getattr(score, "fmeasure" if measure == "f1" else measure) for score in scores])
    assert (silver_labels(parts, summary, share, measure) == (values > np.quantile(values, 1 - share))).all()


def test_an_extractive_summary_is_whole_sentences_of_the_document_one_a_line():
    parts = sentences(2, 80)
    lines = sumkit.Summarizer("extractive", max_words=30).summarize(" ".join(parts)).text.splitlines()
    assert len(lines) > 2
    assert set(lines) <= set(parts)
    assert len(" ".join(lines).split()) <= 30
