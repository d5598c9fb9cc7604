from dataclasses import dataclass

import numpy as np
import pytest

import sumkit
from sumkit.errors import InputError

ROWS = {
    "document": ["Rain fell on the hills all night.", "Two roads closed at noon today.", ""],
    "summary": ["Rain?", "Roads closed?? Yes.", "Snow."],
}


def questions(summary):
    return summary.count("?")


@dataclass(frozen=True)
class Shrinkage(sumkit.Measure):
    metrics = (sumkit.Metric("shrinkage", "Shrinkage", "Characters saved.", share=False, table="Size"),)

    def build(self):
        def lengths(batch, column):
            return np.array([len(text) for (text,) in batch.cells(column)])

        return lambda batch, systems: [
            {"shrinkage": lengths(batch, documents) - lengths(batch, summaries)}
            for documents, summaries in systems
        ]


def test_one_measure_serves_every_command(tmp_path):
    measures = [questions, Shrinkage()]
    evaluation = sumkit.evaluate(ROWS, {"a": ROWS["summary"], "b": ["?"] * 3}, measures=measures)
    audit = sumkit.audit(ROWS, measures=measures, tokenizer="words")
    assert (
        evaluation.rows["shrinkage"].to_pylist()[:3] == audit.rows["shrinkage"].to_pylist() == [28, 12, None]
    )
    assert evaluation.rows["questions"].to_pylist() == [1, 2, 0, 1, 1, 1]
    assert evaluation.differences["b"]["shrinkage"].mean == 11
    assert all("Shrinkage" in text for one in (evaluation, audit) for text in (one.to_text(), one.to_html()))
    cleaned = sumkit.clean(
        ROWS, tmp_path / "a.jsonl", drop="none", measures=measures, maximum={"questions": 1}
    )
    assert cleaned.reasons == {"questions>1": 1}
    parts = sumkit.split(ROWS, tmp_path / "parts", by="shrinkage", measures=measures).manifest["parts"]
    assert [part["max"] for part in parts.values()] == [None, 12, 28]


@pytest.mark.parametrize(
    ("measures", "message"),
    [
        ({"coverage": questions}, "'coverage' is taken"),
        ({"a": lambda text: 1}, "must name its parameters"),
        ({"a": lambda summary: "high"}, "gave 'high' for row 1"),
        ({"a": lambda summary: float("inf")}, "gave inf"),
    ],
)
def test_a_mistaken_measure_is_explained(measures, message):
    with pytest.raises(InputError, match=message):
        sumkit.evaluate(ROWS, {"a": ROWS["summary"]}, measures=measures)
