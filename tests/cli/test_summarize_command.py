"""`sumkit summarize` and `summarize_dataset`. The texts written here are made up."""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from pyarrow.json import read_json

import sumkit

EXAMPLES = Path(__file__).parents[2] / "examples"
MODEL = "google-t5/t5-small"
QUICK = ("--model", MODEL, "--num-beams", 1, "--max-words", 30)
BRIDGE = "The bridge closed on Monday after an inspection. Engineers found cracks in two pillars. "
STORM = "Rain fell all night on the northern hills. Three roads were closed by floods before dawn. "


def test_rows_get_a_prediction_and_an_empty_cell_stays_empty():
    rows = [{"text": BRIDGE, "n": 1}, {"text": None, "n": 2}]
    outcome = sumkit.summarize_dataset(rows, model=lambda text: text.split(". ")[0] + ".")
    assert outcome.table.to_pylist() == [
        rows[0]
        | {"prediction": "The bridge closed on Monday after an inspection.", "prediction_method": "function"},
        rows[1] | {"prediction": "", "prediction_method": "none"},
    ]
    assert outcome.stop_reasons == {"finished": 1, "empty": 1}


def test_a_shared_budget_gives_one_summary():
    seen = []

    def model(text):
        seen.append(text)
        return "Trouble."

    rows = [{"id": "bridge", "text": BRIDGE}, {"id": "storm", "text": STORM}]
    settings = {"budget": 24, "tokenizer": "words", "keep": "Monday|night"}
    outcome = sumkit.summarize_dataset(rows, model=model, shared_budget=True, **settings)
    assert outcome.result.text == "Trouble."
    (text,) = seen
    assert len(text.split()) <= 24 and "[bridge]" in text and "[storm]" in text


def test_a_missing_file_is_reported_before_a_model_loads(run):
    done = run("summarize", "missing.txt", "--model", "not a model")
    assert (done.returncode, done.stderr.count("\n")) == (
        1,
        1,
    ) and "missing.txt does not exist" in done.stderr


def test_a_long_document(run, tmp_path):
    pytest.importorskip("ctranslate2")
    document = (EXAMPLES / "harbour-report.md").read_text(encoding="utf-8")
    done = run("summarize", "-", *QUICK, "--json", "--html", tmp_path / "a.html", stdin=document)
    found = json.loads(done.stdout)
    assert 3 < len(found["text"].split()) <= 30 and "beams:1" in found["signature"]
    assert found["selection"]["tokens"] < 512 < found["selection"]["document_tokens"]
    assert "(encoder-decoder)" in done.stderr and all(sentence["sources"] for sentence in found["sentences"])
    assert max(found["text"].split(), key=len) in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_a_dataset_equals_the_python_result(run, tmp_path):
    pytest.importorskip("ctranslate2")
    done = run("summarize", EXAMPLES / "news.jsonl", "--limit", 3, *QUICK, "-o", tmp_path / "a.parquet")
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    written = pq.read_table(tmp_path / "a.parquet").to_pydict()
    summaries = sumkit.Summarizer(MODEL, num_beams=1, max_words=30).summarize_many(written["document"])
    assert written.pop("prediction") == [summary.text for summary in summaries]
    assert written.pop("prediction_method") == ["encoder-decoder"] * 3
    assert written == read_json(EXAMPLES / "news.jsonl")[:3].to_pydict()
