"""The manual's quick examples run, and its links lead somewhere."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from tokenizers import Tokenizer, models

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The files that the manual names."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    lines = (ROOT / "examples" / "news.jsonl").read_text(encoding="utf-8").splitlines()
    stories = list(map(json.loads, lines))
    (tmp_path / "notes").mkdir()
    for name, story in zip("ab", stories, strict=False):
        (tmp_path / "notes" / f"{name}.txt").write_text(story["document"], encoding="utf-8")
    pairs = (
        {"document": f"{first['document']}\n\n{second['document']}", "summary": first["summary"]}
        for first in stories
        for second in stories[:6]
    )
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, pairs)))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize("page", pages_with("sh"))
def test_the_commands_run(page, folder):
    script = "".join(blocks(page, "sh"))
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", pages_with("python"))
def test_the_python_runs(page, folder):
    exec("".join(blocks(page, "python")), {})


def test_the_trainer_example_scores_padded_predictions():
    names = {}
    exec(blocks(ROOT / "docs" / "trainer.md", "python")[0], names)
    words = Tokenizer(models.WordLevel({"<pad>": 0, "rain": 1, "fell": 2}))
    tokenizer = pytest.importorskip("transformers").PreTrainedTokenizerFast(
        tokenizer_object=words, pad_token="<pad>"
    )
    compute_metrics = names["rouge_metrics"](tokenizer, ["rain fell", "snow"])
    output = SimpleNamespace(predictions=np.array([[1, 2, 0], [1, -100, -100]]))
    assert compute_metrics(output)["rouge1"] == 50


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
