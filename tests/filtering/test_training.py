import json
import random
import subprocess
import sys

import lightgbm
import numpy as np
import pytest
import samples

import sumkit
from sumkit.filtering.coverage.trees import Trees


def made_up_pairs(count, related=True):
    """Only the sentence that begins "Verdict" reaches the summary, wherever it stands."""
    draw = random.Random(0)
    words = ["".join(draw.choices("bdfgklmnprst", k=5)) for _ in range(400)]

    def row():
        sentences = ["Also " + " ".join(draw.choices(words, k=9)) + "." for _ in range(30)]
        summary = "Verdict " + " ".join(draw.choices(words, k=9)) + "."
        sentences.insert(draw.randint(0, 30) if related else 0, summary)
        return {"document": " ".join(sentences), "summary": summary}

    return [row() for _ in range(count)]


def test_trees_predict_what_lightgbm_does():
    rows = np.random.default_rng(0).normal(size=(3000, 6)).astype(np.float32)
    labels = rows[:, 0] * rows[:, 1] + (rows[:, 2] > 1)
    booster = lightgbm.train({"max_depth": 5, "verbosity": -1}, lightgbm.Dataset(rows, labels), 20)
    np.testing.assert_allclose(
        Trees.from_lightgbm(booster, 5).predict(rows), booster.predict(rows), atol=1e-5
    )


def test_the_command_trains_a_better_filter_that_runs_without_lightgbm_or_torch(run, tmp_path):
    *rows, unseen = made_up_pairs(151)
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    done = run("train", "filter", "pairs.jsonl", "-o", "mine", "--tokenizer", "words", cwd=tmp_path)
    assert "is better than the built-in" in done.stdout, done.stderr
    assert "Word statistics of the training text are inside" in (tmp_path / "mine/README.md").read_text()
    program = (
        "import sumkit, sys; print(sumkit.Filter('mine').select(input(), budget=12, tokenizer='words'));"
        "assert not {'lightgbm', 'torch'} & set(sys.modules)"
    )
    kept = subprocess.check_output(
        [sys.executable, "-c", program], input=unseen["document"], text=True, cwd=tmp_path
    )
    assert kept.strip() == unseen["summary"]


def test_it_says_when_lead_is_as_good(tmp_path):
    result = sumkit.train_filter(made_up_pairs(80, related=False), tmp_path / "mine", tokenizer="words")
    assert result.verdict == "no better"


@pytest.mark.parametrize(
    ("count", "settings", "message"),
    [(20, {}, "at least 50"), (60, {"max_steps": 5}, "not a setting"), (60, {"method": "bert"}, "puretext")],
)
def test_mistakes_leave_nothing_behind(tmp_path, count, settings, message):
    with pytest.raises(sumkit.SumkitError, match=message):
        sumkit.train_filter(made_up_pairs(count), tmp_path / "mine", tokenizer="words", **settings)
    assert not list(tmp_path.iterdir())


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "sumkit.json").write_text('{"format_version": 99}')
    with pytest.raises(sumkit.SumkitError, match="Upgrade"):
        sumkit.Filter(tmp_path)


@pytest.mark.parametrize(
    ("summary", "message"), [("n/a", "every summary is 'n/a'"), ("zz{}", "shares a word")]
)
def test_placeholder_summaries_are_refused(tmp_path, summary, message):
    pairs = [
        {"document": text, "summary": summary.format(row)} for row, text in enumerate(samples.sentences(60))
    ]
    with pytest.raises(sumkit.SumkitError, match=message):
        sumkit.train_filter(pairs, tmp_path / "mine", tokenizer="words")
