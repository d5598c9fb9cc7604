import json
import re

import numpy as np
import pyarrow.parquet as pq
import pytest
from safetensors.numpy import load_file

import sumkit
from sumkit.studies import lab
from sumkit.training import state_cache

DATA = '[data]\ntrain = "train.jsonl"\nvalidation_from_train = 6\ntest = "test.jsonl"\n'
FILTERING = """
budgets = ["100%", 20]
[scorers.puretext]
train = { method = "puretext", model = "ROBERTA", max_steps = 2 }
[scorers.built-in]
scorer = "coverage"
selector = "knapsack"
[models.bertsum]
train = { method = "bertsum", model = "ROBERTA", max_steps = 2 }
[models.bart]
model = "BART"
budgets = [20]
test_rows = 4
engine = "torch"
max_new_tokens = 5
"""
FINE_TUNING = """
models = ["BART"]
seeds = [0, 1]
bertscore = false
[training]
max_steps = 2
learning_rate = 1e-2
[decoding]
max_new_tokens = 6
"""


@pytest.fixture
def config(tiny, pairs, tmp_path):
    """Writes a study's file beside its data. One test document is among the training rows too."""
    training = [
        row | {"summary": row["summary"] + " Zq" * (index % 9)} for index, row in enumerate(pairs(37))
    ]
    for name, rows in (("train", training), ("test", pairs(8, start=36))):
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))

    def write(text):
        text = text.replace("ROBERTA", tiny("roberta").as_posix()).replace("BART", tiny("bart").as_posix())
        (tmp_path / "study.toml").write_text(text)
        return tmp_path / "study.toml"

    return write


@pytest.fixture
def spy(monkeypatch):
    """spy(owner, name) gives the list that will hold the arguments of each call."""

    def watch(owner, name):
        calls, function = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or function(*given))
        return calls

    return watch


def test_filtering_has_every_control_and_does_each_cell_once(config, pairs, tmp_path, spy):
    file, output = config(FILTERING + DATA), tmp_path / "out"
    result = sumkit.study("filtering", file, output)
    whole, long = (
        result.comparisons[f"bertsum, {subset}"]
        for subset in ("all test documents", "documents over the limit")
    )
    scorers = ["lead", "head-tail", "random", "puretext", "built-in"]
    cells = [f"{scorer} {budget}" for budget in ("100%", 20) for scorer in scorers]
    assert list(whole.systems) == ["truncation", "random-half", *cells[1:]]
    assert 0 < long.rows < whole.rows == 8
    assert result.facts["recommended"]["bertsum"]["puretext"]["budget"] in (20, 62)
    rows = pairs(8, start=36)
    (model,) = output.glob("models/bertsum-*")
    direct = sumkit.Summarizer(model, scorer="head-tail", budget=20).summarize_many(
        [row["document"] for row in rows]
    )
    expected = sumkit.rouge(
        predictions=[summary.text for summary in direct], references=[row["summary"] for row in rows]
    )
    assert whole.estimates["head-tail 20"]["rouge2"].mean == pytest.approx(expected.mean["rouge2"])
    assert pq.read_table(next(output.glob("data/train-*"))).num_rows == 30

    saved = (output / "results.json").read_text()
    trained, written = spy(lab, "train_by_method"), spy(sumkit.Summarizer, "write_many")
    assert sumkit.study("filtering", file, output).to_json() == saved
    assert not trained and not written
    sumkit.study("filtering", config(FILTERING.replace("new_tokens = 5", "new_tokens = 6") + DATA), output)
    assert not trained and written
    assert all(re.search(r"new_tokens:\d+-6", summarizer.signature) for summarizer, _ in written)


def test_extractivity_trains_on_thirds_and_pools_seeds(config, tmp_path):
    result = sumkit.study("extractivity", config(FINE_TUNING + 'engine = "torch"\n' + DATA), tmp_path / "out")
    assert result.facts["training_pairs"] == {"random third": 10, "T1": 10, "T2": 10, "T3": 10, "whole": 30}
    coverage = result.facts["training_coverage"]
    assert coverage["T1"] < coverage["T2"] < coverage["T3"]
    by_seed = result.facts["runs"]["bart"]["T2"]["rouge1_by_seed"]
    assert result.comparisons["bart"].estimates["T2"]["rouge1"].mean == pytest.approx(np.mean(by_seed))
    assert len(list((tmp_path / "out/models").glob("bart-*"))) == 10


@pytest.mark.slow
def test_a_retrained_filter_redoes_the_cells_that_it_fed(config, pairs, tmp_path, spy):
    settings = FINE_TUNING.replace("[0, 1]", "[0]") + 'scorer = "mine"\nbudget = 20\n'
    file = config('forms = "aligned"\n' + settings + DATA)
    sumkit.train_filter(pairs(60), tmp_path / "mine", holdout=0)
    sumkit.study("copying", file, tmp_path / "out")
    read = spy(sumkit.Summarizer, "read_many")
    sumkit.study("copying", file, tmp_path / "out")
    assert not read
    sumkit.train_filter(pairs(60, start=60), tmp_path / "mine", holdout=0)
    sumkit.study("copying", file, tmp_path / "out")
    assert len(read) == 5  # one for each condition


@pytest.mark.slow
def test_the_copying_command_writes_every_form(config, run, tmp_path):
    file = config('forms = "aligned"\n' + FINE_TUNING.replace("[0, 1]", "[3]") + DATA)
    done = run("study", "copying", file, "-o", tmp_path / "out", "--json")
    found = json.loads(done.stdout or pytest.fail(done.stderr))
    assert list(found["comparisons"]["bart"]["systems"]) == [
        "plain",
        "AttnCopy",
        "SAGCopy",
        "CoCoNet",
        "labels, aligned",
    ]
    assert all(
        "engine:torch" in line and "raw:yes" in line
        for name, line in found["signatures"].items()
        if "seed" in name
    )
    assert all(
        "Attention on gold" in (tmp_path / "out" / name).read_text()
        for name in ("report.html", "tables.md", "tables.tex")
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("budgets = [20]", "budgets = [0]", r"\[models.bart\]: budget cannot be 0"),
        ("max_new_tokens", "max_tokens", "max_tokens"),
        ("test_rows = 4", 'test_rows = "4"', "must be a whole number"),
        (
            '"bertsum", model',
            '"bertsum", epoch = 1, model',
            r"\[models.bertsum.train\]: epoch is not a setting here. Did you mean epochs",
        ),
        ("[models.bart]", "sentences = 0\n[models.bart]", r"\[models.bertsum\]: sentences is 0"),
        (
            '"bertsum", model',
            '"bertsum", source_limit = 4096, model',
            r"\[models.bertsum.train\]: source_limit",
        ),
        ('"coverage"', '"covrage"', "not a scorer"),
        ('"test.jsonl"', '"tset.jsonl"', r"\[data.test\]: tset.jsonl does not exist"),
        ('"train.jsonl"', '"$NO_SUCH_VARIABLE/train.jsonl"', "not set"),
        ('budgets = ["100%", 20]', "budget = 20", "budget is not a setting here"),
        ("test_rows = 4", "test_rows = 0", r"\[models.bart\]: test_rows is 0, but it must be .* 1"),
        ("budgets = [20]", "budgets = [20, 20]", "distinct"),
        ("budgets = [20]", "budgets = [true]", r"\[models.bart\]: budgets is True"),
        ('train = "train.jsonl"', "", r"\[data\]: train is missing"),
        (
            '"test.jsonl"',
            '{ path = "test.jsonl", spilt = "x" }',
            r"\[data.test\]: spilt .* Did you mean split",
        ),
        ('"bertsum", model', '"bertsum", limit = 9, model', "limit is set by the study"),
        ("[data]", "[data", "not valid TOML"),
    ],
)
def test_a_mistake_is_reported_before_any_work(config, tmp_path, old, new, message):
    with pytest.raises(sumkit.SumkitError, match=message):
        sumkit.study("filtering", config((FILTERING + DATA).replace(old, new)), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_heads_on_a_frozen_model_share_its_states_and_its_one_plain_run(config, tiny, spy, tmp_path):
    computed = spy(state_cache, "_computed")
    settings = FINE_TUNING.replace("max_steps = 2", 'tune = "head"\nepochs = 1').replace("1e-2", "1e-6")
    file = config('forms = "aligned"\n' + settings + DATA + "train_rows = 8\ntest_rows = 3\n")
    found = sumkit.study("copying", file, tmp_path / "out")
    assert len(computed) == 8 + 6
    runs = found.facts["runs"]["bart"]
    assert [len(facts["rouge1_by_seed"]) for facts in runs.values()] == [1, 2, 2, 2, 2]
    [plain] = (tmp_path / "out" / "models").glob("*plain*/model.safetensors")
    np.testing.assert_equal(load_file(plain), load_file(tiny("bart") / "model.safetensors"))
    assert (
        "scorer" not in json.loads(plain.with_name("sumkit.json").read_bytes())["settings"]
    )  # It truncates.
    assert "support" in found.comparisons["bart"].differences["CoCoNet"]
    assert "Support" in (tmp_path / "out" / "tables.md").read_text()
    assert "the gate stayed shut in a run of AttnCopy; SAGCopy; CoCoNet" in found.findings[0]
    with pytest.raises(sumkit.SumkitError, match="trains only a copy head"):
        sumkit.study("extractivity", config(settings + DATA), tmp_path / "other")
