"""A study that release 0.1.0 ran on made-up text is picked up where it stands."""

import json
import os
import re
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import sumkit
from sumkit.models.checkpoint import Checkpoint
from sumkit.studies import lab

STORED = Path(__file__).parent / "v1"
RESULTS = STORED / "study" / "results"
WRITTEN_AT = 1_700_000_000


@pytest.fixture
def resume(tmp_path, monkeypatch):
    """Runs the study again in a copy, with the file times that git does not keep."""
    shutil.copytree(STORED, tmp_path / "v1")
    for file in tmp_path.rglob("*"):
        os.utime(file, (WRITTEN_AT, WRITTEN_AT))
    # A folder's revision holds its files' change times, which nothing can set.
    signature = json.loads((RESULTS / "results.json").read_bytes())["signatures"]["bertsum"]
    monkeypatch.setattr(Checkpoint, "revision", re.search(r"@(\w+)", signature)[1])
    monkeypatch.chdir(tmp_path / "v1" / "study")
    monkeypatch.setattr(lab, "train_by_method", lambda *_: pytest.fail("A model was trained again."))

    def run(release):
        for module in ("sumkit", "sumkit.summarizing.signature"):
            monkeypatch.setattr(f"{module}.__version__", release)
        return sumkit.study("filtering", "study.toml", "results")

    return run


def test_it_opens_whole_and_computes_no_cell_again(resume, monkeypatch):
    monkeypatch.setattr(lab, "progress", lambda *_: pytest.fail("A cell was summarized again."))
    monkeypatch.setattr(lab, "evaluate", lambda *_, **__: pytest.fail("A cell was scored again."))
    found, saved = resume("0.1.0"), json.loads((RESULTS / "results.json").read_bytes())
    assert found.findings == saved["findings"] != [] and found.signatures == saved["signatures"]
    assert list(found.comparisons) == list(saved["comparisons"])
    # Intervals are drawn again from each row's stored scores, by today's method.
    for title, comparison in saved["comparisons"].items():
        for system, figures in comparison["systems"].items():
            means = {
                name: estimate.mean for name, estimate in found.comparisons[title].estimates[system].items()
            }
            assert means == pytest.approx(
                {name: estimate["mean"] for name, estimate in figures["estimates"].items()}
            )
    assert pq.read_table("results/summaries.parquet") == pq.read_table(RESULTS / "summaries.parquet")


def test_a_later_release_keeps_its_trained_models(resume):
    assert "sumkit:9.0.0" in resume("9.0.0").signatures["bertsum"]
    assert len(list(Path("results/models").iterdir())) == 1
