"""What all measures share: checked input, repeatable results, and batches. Examples are made up."""

import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sumkit
from sumkit.errors import InputError
from sumkit.measures.batch import Batch
from sumkit.measures.extractivity import Extractivity
from sumkit.measures.rouge import Rouge


@pytest.mark.parametrize(
    ("predictions", "references", "message"),
    [
        (["a", "b"], ["a"], "2 predictions and 1 references"),
        ("predictons.txt", "references.txt", "must be a list of texts, not str"),
        ({"7": "a"}, ["a"], "not dict"),
        (pd.DataFrame({"a": ["a"]}), ["a"], "not DataFrame"),
        ([[0, 713, 2]], ["a"], r"predictions\[0\] is list, not text"),
        (["a", "b"], ["a", None], r"references\[1\] is missing"),
        (["a"], [[]], r"references\[0\] is missing"),
        ([], [], "nothing to score"),
    ],
)
def test_mistakes_are_named(predictions, references, message):
    with pytest.raises(InputError, match=message):
        sumkit.rouge(predictions=predictions, references=references)


@pytest.mark.parametrize(
    "column", [tuple, iter, pd.Series, pl.Series, pa.array, lambda x: np.array(x, object)]
)
def test_any_column_type_will_do(column):
    scores = sumkit.rouge(predictions=column(["a b", None]), references=column([["x", "a b"], ["c"]]))
    assert scores.rows["rouge2"].to_pylist() == [1, 0]


def test_empty_predictions_score_zero_and_are_counted(caplog):
    scores = sumkit.rouge(predictions=["a", "", " ...", None], references=["a"] * 4)
    assert (scores.mean["rouge1"], scores.empty) == (0.25, 3)
    assert "3 of 4 predictions have no words" in caplog.text


def test_results_depend_on_neither_batches_nor_order_nor_workers():
    rng = random.Random(0)
    texts = [" ".join(rng.choices(["Rain", "fell.", "roads", "№", "no"], k=200)) for _ in range(1500)]
    forward = sumkit.rouge(predictions=texts[1:], references=texts[:-1], workers=1)
    backward = sumkit.rouge(predictions=texts[:0:-1], references=texts[-2::-1], workers=3)
    assert forward.mean == backward.mean
    assert forward.rows.to_pylist() == backward.rows.to_pylist()[::-1]
    assert forward.rows.to_pylist()[-1] == sumkit.rouge(predictions=texts[-1:], references=texts[-2:-1]).mean


@pytest.mark.parametrize("words", ["unicode", "rouge-score", "whitespace"])
def test_a_shared_batch_gives_the_same_scores(words):
    rng = random.Random(0)
    pieces = [*"ab .,№™中\u0301\u200d\n", " no ", " tm ", "<n>"]
    documents, references, summaries = (
        ["".join(rng.choices(pieces, k=30)) for _ in range(200)] for _ in range(3)
    )
    batch = Batch(documents, references, summaries)
    copying = Extractivity(words).score(batch, batch.columns[0], batch.columns[2])
    quality = Rouge(words=words, sentences="lines").score(batch, batch.columns[2], batch.columns[1])
    assert copying.rows == sumkit.extractivity(documents=documents, summaries=summaries, words=words).rows
    alone = sumkit.rouge(predictions=summaries, references=references, words=words, sentences="lines")
    assert quality.rows == alone.rows


def test_each_setting_shows_in_the_signature():
    settings = [{}, {"stem": False}, {"words": "rouge-score"}, {"sentences": "lines"}, {"language": "de"}]
    assert (
        len({sumkit.rouge(predictions=["a"], references=["a"], **setting).signature for setting in settings})
        == 5
    )


def test_intervals_are_seeded_and_hold_the_mean():
    scores = sumkit.rouge(predictions=["a b", "a", "c"] * 30, references=["a b"] * 90, kinds="rouge1")
    low, high = scores.interval()["rouge1"]
    assert low < scores.mean["rouge1"] < high < low + 0.25
    assert scores.interval() == scores.interval() != scores.interval(seed=1)


@pytest.mark.parametrize("kind", ["one word", "prose"])
def test_very_long_texts_against_themselves(kind):
    rng = random.Random(0)
    prose = " ".join(f"Then {' '.join(f'w{rng.randrange(5000)}' for _ in range(20))}." for _ in range(2000))
    texts = ["word " * 100_000 if kind == "one word" else prose]
    assert set(sumkit.rouge(predictions=texts, references=texts).mean.values()) == {1}
    assert len(sumkit.extractivity(documents=texts, summaries=texts).fragments[0]) == 1
    assert sumkit.continuity(documents=texts, summaries=texts).mean["continuity"] == (kind == "prose")
    assert sumkit.oracle(documents=texts, references=texts)[0].text.split() == texts[0].split()
