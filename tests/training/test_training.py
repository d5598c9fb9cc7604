import inspect
import json
import signal
import socket
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file

import sumkit
from sumkit.models.checkpoint import Checkpoint
from sumkit.summarizing.backends.bertsum import BertSumWindow, block_trigrams
from sumkit.training.callback import CheckpointCallback
from sumkit.training.options import FineTuningOptions
from sumkit.training.pairs import open_data, validation_pairs
from sumkit.training.trainer import _rate_for, fit

EXACT = {"precision": "float32", "learning_rate": 1e-3, "warmup_steps": 0}


def weights(folder):
    # A key's bias cannot move a softmax, so its gradient is rounding noise, which Adam magnifies.
    return {
        name: tensor
        for name, tensor in load_file(folder / "model.safetensors").items()
        if "k_proj.bias" not in name
    }


@pytest.fixture(scope="module")
def encoder(build, tmp_path_factory):
    return build(
        "roberta", tmp_path_factory.mktemp("encoder"), initializer_range=0.05, max_position_embeddings=130
    )


@pytest.fixture(scope="module")
def steady(build, tmp_path_factory):
    """Without dropout, so that runs with other batches can be compared."""
    return build("bart", tmp_path_factory.mktemp("steady"), dropout=0.0, init_std=0.05)


@pytest.fixture(scope="module")
def puretext(encoder, pairs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "puretext"
    settings = {"model": encoder, "important_share": 0.15, "max_steps": 80}
    return sumkit.train_filter(
        pairs(200), folder, method="puretext", **settings, **EXACT | {"learning_rate": 3e-3}
    )


def test_puretext_learns_which_sentences_matter_and_scores_as_a_pipeline_does(puretext, pairs):
    rows, chooser = pairs(10, start=1000), sumkit.Filter(puretext.folder, gap=None)
    assert chooser.uses_knapsack
    kept = chooser.select_many([row["document"] for row in rows], budget=10, tokenizer="words")
    assert sum(row["summary"] in result.text for row, result in zip(rows, kept, strict=True)) >= 9
    pipeline = transformers.pipeline("text-classification", str(puretext.folder), top_k=None)
    sentences = [kept[0].document[sentence.start : sentence.end] for sentence in kept[0].sentences]
    expected = [
        next(one["score"] for one in scores if one["label"] == "important") for scores in pipeline(sentences)
    ]
    np.testing.assert_allclose([sentence.score for sentence in kept[0].sentences], expected, atol=1e-4)


def test_bertsum_learns_the_oracle_and_tunes_its_length(encoder, prose, tmp_path):
    parts = [[prose(1, 10 * row + index) for index in range(4)] for row in range(210)]
    made = [{"document": " ".join(sentences), "summary": sentences[1]} for sentences in parts]
    training, rows = made[:200], made[200:]
    result = sumkit.train_bertsum(training, tmp_path / "model", model=encoder, max_steps=60, **EXACT)
    assert result.settings["sentences"] == 1
    summaries = sumkit.Summarizer(result.folder).summarize_many([row["document"] for row in rows])
    assert sum(row["summary"] == result.text for row, result in zip(rows, summaries, strict=True)) >= 8
    assert sumkit.Summarizer(result.folder, sentences=2).summarize(rows[0]["document"]).text.count("\n") == 1


def test_bertsum_wraps_each_sentence_and_alternates_segments(encoder):
    (encoded,) = BertSumWindow(Checkpoint(encoder), 30, None).encode(["The road closed. " * 9])
    assert len(encoded.input_ids) <= 30
    assert [index for index, token in enumerate(encoded.input_ids) if token == 0] == encoded.openings
    assert (
        [encoded.segments[at] for at in encoded.openings]
        == [index % 2 for index in range(len(encoded.openings))]
        != [0]
    )
    assert block_trigrams(["The road closed today.", "Then the road closed.", "Road closed."], [1, 0, 2]) == [
        1,
        2,
    ]


def test_a_model_remembers_its_filter_and_learns_its_labels(steady, puretext, pairs, tmp_path):
    settings = {"model": steady, "max_steps": 40, "scorer": puretext.folder, "budget": 40, **EXACT}
    divergence = {
        copy: sumkit.train_summarizer(pairs(100), tmp_path / copy, copy=copy, **settings).validation["kl"]
        for copy in ("attention", "labels")
    }
    assert divergence["labels"] < divergence["attention"]
    moved = (tmp_path / "labels").rename(tmp_path / "moved")
    document = max((row["document"] for row in pairs(10, start=1000)), key=len)
    read = sumkit.Summarizer(moved, max_new_tokens=8).summarize(document).selection
    assert (
        read.text
        == sumkit.Filter(puretext.folder, gap=None).select(document, budget=40, tokenizer=steady).text
    )
    assert str(tmp_path.parent) not in "".join(
        (moved / name).read_text() for name in ("README.md", "sumkit.json")
    )


@pytest.mark.parametrize("copy", ["none", "labels"])
def test_accumulation_and_checkpointing_equal_a_larger_batch(steady, pairs, tmp_path, copy):
    settings = {"model": steady, "copy": copy, "max_steps": 3, "target_limit": 9, **EXACT}
    rows = [row | {"summary": row["summary"][: 9 + 3 * (index % 7)]} for index, row in enumerate(pairs(60))]
    sumkit.train_summarizer(rows, tmp_path / "large", batch_size=8, **settings)
    sumkit.train_summarizer(
        rows, tmp_path / "small", batch_size=2, accumulation=4, gradient_checkpointing=True, **settings
    )
    torch.testing.assert_close(weights(tmp_path / "small"), weights(tmp_path / "large"), atol=1e-4, rtol=0)
    with pytest.raises(AssertionError):
        torch.testing.assert_close(
            weights(tmp_path / "small"), weights(steady), atol=1e-4, rtol=0, check_stride=False
        )


@pytest.mark.parametrize("stop", [5, 7])
def test_ten_steps_equal_some_then_ctrl_c_then_the_rest(tiny, pairs, tmp_path, monkeypatch, caplog, stop):
    settings = {"model": tiny("bart"), "copy": "labels", "max_steps": 10, "batch_size": 4, **EXACT}
    sumkit.train_summarizer(pairs(21), tmp_path / "whole", **settings)

    def press(self, args, state, control, **_):
        if state.global_step == stop - 1:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(CheckpointCallback, "on_step_begin", press)
        sumkit.train_summarizer(pairs(21), tmp_path / "broken", **settings)
    assert not (tmp_path / "broken").exists()
    with caplog.at_level("INFO", "sumkit"):
        sumkit.train_summarizer(pairs(21), tmp_path / "broken", **settings)
    assert f"Resuming from step {stop}." in caplog.text
    torch.testing.assert_close(weights(tmp_path / "broken"), weights(tmp_path / "whole"), atol=0, rtol=0)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]


def test_it_stops_early_and_keeps_the_best_weights(steady, pairs, tmp_path):
    other = [{"document": "A crew.", "summary": "Zq xv 123 jjj"}]
    settings = {"model": steady, "validation": other, "eval_steps": 2, "patience": 2, **EXACT}
    result = sumkit.train_summarizer(pairs(40), tmp_path / "model", max_steps=200, **settings)
    assert result.steps == result.best_step + 4 < 200
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(result.folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(result.folder)
    inputs = tokenizer("A crew.", text_target="Zq xv 123 jjj", return_tensors="pt")
    assert model(**inputs).loss.item() == pytest.approx(result.validation["loss"], rel=1e-4)


def test_a_plain_model_keeps_its_prefix_and_runs_on_both_engines(tiny, pairs, tmp_path):
    sumkit.train_summarizer(
        pairs(20), tmp_path / "t5", model=tiny("t5"), max_steps=2, prefix="a road", target_limit=12
    )
    assert Checkpoint(tmp_path / "t5").prefix == "a road "
    settings = {"precision": "float32", "num_beams": 1, "raw": True}
    texts = [
        sumkit.Summarizer(tmp_path / "t5", engine=engine, **settings).summarize(pairs(1)[0]["document"]).text
        for engine in ("torch", "ctranslate2")
    ]
    assert texts[0] == texts[1] != ""


@pytest.mark.slow
def test_two_processes_match_one_with_the_doubled_batch(steady, pairs, tmp_path):
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, pairs(60))))
    settings = {"model": steady, "copy": "labels", "max_steps": 4, **EXACT}
    one = sumkit.train_summarizer(tmp_path / "pairs.jsonl", tmp_path / "one", batch_size=8, **settings)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    options = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    command = [
        "-m",
        "sumkit",
        "train",
        "summarizer",
        "pairs.jsonl",
        "-o",
        "two",
        "--batch-size=4",
        "--json",
        *options,
    ]
    done = subprocess.run([sys.executable, *launch, *command], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    two = json.loads(done.stdout)
    assert two["steps"] == 4
    for name in ("nll", "kl"):
        logged = [
            [entry[name] for entry in history if name in entry] for history in (one.history, two["history"])
        ]
        assert len(logged[0]) == 4 and logged[1] == pytest.approx(logged[0], rel=1e-3)
    assert all(word in done.stderr for word in ("nll", "kl", "gate", "left"))
    torch.testing.assert_close(weights(tmp_path / "two"), weights(tmp_path / "one"), atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("roberta", {}, "not an encoder-decoder"),
        ("bart", {"copy": "yes"}, "none, attention, labels"),
        ("bart", {"source_limit": 500}, "reads 128 at most"),
        ("bart", {"budget": 50, "truncate": True}, "uses no filter"),
        ("bart", {"scorer": "nowhere"}, "not a scorer"),
        ("bart", {"batch_size": 0}, "at least 1"),
    ],
)
def test_mistakes_leave_nothing_behind(tiny, pairs, tmp_path, kind, settings, message):
    with pytest.raises(sumkit.SumkitError, match=message):
        sumkit.train_summarizer(pairs(10), tmp_path / "model", model=tiny(kind), **settings)
    assert not list(tmp_path.iterdir())


def test_the_base_model_is_never_overwritten(build, pairs, tmp_path):
    with pytest.raises(sumkit.SumkitError, match="is an input"):
        sumkit.train_summarizer(pairs(10), tmp_path, model=build("bart", tmp_path))


def test_a_twentieth_of_the_rows_is_held_out_when_documents_have_several_summaries():
    rows = [{"document": f"Report {row % 40}.", "summary": f"Summary {row}."} for row in range(400)]
    assert len(validation_pairs(*open_data(FineTuningOptions(rows, "model")))) == 2


def test_other_results_inputs_and_datasets_are_not_lost(tiny, pairs, tmp_path):
    def train(data, output, **settings):
        sumkit.train_summarizer(data, tmp_path / output, model=tiny("bart"), max_steps=1, **settings)

    for name in ("train.jsonl", "extra.jsonl", "training.json"):
        (tmp_path / name).write_text("\n".join(map(json.dumps, pairs(9))))
    sumkit.train_filter(pairs(60), tmp_path / "mine", holdout=0)
    with pytest.raises(sumkit.SumkitError, match=r"training\.json is an input"):
        train(pairs(9), ".", validation=tmp_path / "training.json")
    with pytest.raises(sumkit.SumkitError, match="another kind"):
        train(pairs(9), "mine")
    with pytest.raises(sumkit.SumkitError, match="inside the filter"):
        train(pairs(9), "mine/model", scorer=tmp_path / "mine")
    with pytest.raises(sumkit.SumkitError, match="one dataset"):
        train([tmp_path / "train.jsonl", tmp_path / "extra.jsonl"], "model")


def test_a_model_keeps_its_language_and_a_scorers_name_is_no_folder(encoder, pairs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "coverage").mkdir()
    settings = {"max_steps": np.int64(2), "warmup_steps": 2, "language": "de", "sentences": 1}
    sumkit.train_bertsum(pairs(9), "model", model=encoder, scorer="coverage", **settings)
    summary = sumkit.Summarizer("model", raw=True).summarize("Er wurde 3. Sieger im Lauf.")
    assert summary.text == "Er wurde 3. Sieger im Lauf."


def test_a_taken_output_is_refused_before_any_download(pairs, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: pytest.fail("It asked the hub."))
    (tmp_path / "README.md").write_text("Mine.")
    for train in (sumkit.train_filter, sumkit.train_bertsum, sumkit.train_summarizer):
        with pytest.raises(sumkit.SumkitError, match=r"README\.md would be replaced"):
            train(pairs(60), tmp_path)


def test_help_shows_each_methods_defaults():
    def default(function, name):
        return inspect.signature(function).parameters[name].default

    trainers = sumkit.train_filter, sumkit.train_bertsum, sumkit.train_summarizer
    assert [default(train, "learning_rate") for train in trainers] == [None, 2e-5, 5e-5]
    assert default(sumkit.train_summarizer, "model") == "facebook/bart-base"
    assert FineTuningOptions([], "model", copy=None, epochs=None).changed() == {"data": [], "output": "model"}


def test_long_summaries_are_learned_whole_and_cut_documents_are_counted(tiny, prose, tmp_path, caplog):
    rows = [{"document": prose(9, seed), "summary": prose(35, seed)} for seed in range(3)]
    with caplog.at_level("INFO", "sumkit"):
        result = sumkit.train_summarizer(
            rows[:2],
            tmp_path / "model",
            validation=rows[2:],
            model=tiny("t5"),
            source_limit=16,
            max_steps=1,
            truncate=True,
        )
    checkpoint = Checkpoint(result.folder)
    longest = max(len(checkpoint.subwords.plain(row["summary"])) + 1 for row in rows[:2])
    assert checkpoint.generation["max_new_tokens"] == longest > 256
    assert "2 of 2 documents fill the model's 16 tokens" in caplog.text


@pytest.mark.parametrize("name", ["summarizer", "bertsum"])
def test_the_end_of_a_long_document_is_learned_from_unless_truncated(
    tiny, encoder, tmp_path, monkeypatch, name
):
    ending = "The council closed the river bridge after the storm."
    rows = [{"document": "The crew crossed. " * (60 + row) + ending, "summary": ending} for row in range(3)]
    model = tiny("bart") if name == "summarizer" else encoder
    tokenizer, read = transformers.AutoTokenizer.from_pretrained(model), []

    def spy(method, examples, *rest):
        read.append(tokenizer.decode(examples[0]["input_ids"]))
        return fit(method, examples, *rest)

    monkeypatch.setattr("sumkit.training.neural.fit", spy)
    for truncate in (True, False):
        result = getattr(sumkit, f"train_{name}")(
            rows, tmp_path / "out", model=model, source_limit=64, max_steps=1, truncate=truncate or None
        )
        assert (ending in read[-1]) != truncate
        assert result.settings.get("scorer") == (None if truncate else "coverage")


def test_a_short_puretext_run_gets_a_rate_that_it_can_learn_at(encoder, pairs, tmp_path):
    result = sumkit.train_filter(pairs(9), tmp_path / "mine", method="puretext", model=encoder, max_steps=1)
    assert result.settings["learning_rate"] == 5e-5
    assert [_rate_for(steps) for steps in (1000, 10_000, 90_000)] == pytest.approx([1e-5, 1e-6, 1e-6])
