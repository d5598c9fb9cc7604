"""Folders that earlier releases wrote still give what they gave then. They were trained on made-up text."""

import json
import shutil
from pathlib import Path

import pytest

import sumkit
from sumkit.stored import FORMAT_VERSION, MANIFEST

VERSIONS = [Path(__file__).parent / f"v{version}" for version in range(1, FORMAT_VERSION + 1)]


def stored(*names):
    """Each version's folder holds the kinds whose format it changed."""
    found = [(folder, name) for folder in VERSIONS for name in names if name in recorded(folder)]
    return pytest.mark.parametrize(("folder", "name"), found, ids=lambda value: Path(value).name)


def recorded(folder):
    return json.loads((folder / "expected.json").read_bytes())


@stored("coverage", "puretext")
def test_a_filter_keeps_the_same_sentences(folder, name):
    expected = recorded(folder)
    kept = sumkit.Filter(folder / name).select(expected["document"], budget=40, tokenizer="words")
    assert kept.text == expected[name]["text"]
    assert [sentence.score for sentence in kept.sentences] == pytest.approx(
        expected[name]["scores"], abs=1e-3
    )


@stored("bertsum", "summarizer")
def test_a_model_writes_the_same_summary(folder, name):
    expected = recorded(folder)
    summary = sumkit.Summarizer(folder / name, precision="float32").summarize(expected["document"])
    assert {"read": summary.selection.text, "text": summary.text} == expected[name]


@stored("coverage")
def test_a_later_format_is_refused(folder, name, tmp_path):
    later = shutil.copytree(folder / name, tmp_path / "later")
    manifest = json.loads((later / MANIFEST).read_bytes())
    (later / MANIFEST).write_text(json.dumps(manifest | {"format_version": FORMAT_VERSION + 1}))
    with pytest.raises(sumkit.SumkitError, match="Upgrade sumkit"):
        sumkit.Filter(later)
