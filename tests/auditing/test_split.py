"""Splitting, on made-up pairs."""

import json
import random

import numpy as np
import pyarrow.parquet as pq
import pytest

import sumkit
from sumkit.auditing.assignment import by_ratios
from sumkit.errors import InputError


def read(result):
    return {name: pq.read_table(path).to_pylist() for name, path in result.paths.items()}


def assert_is_partition(parts, rows):
    positions = [[rows.index(row) for row in part] for part in parts.values()]
    assert all(part == sorted(part) for part in positions)
    assert sorted(position for part in positions for position in part) == list(range(len(rows)))


def test_thirds_by_coverage(pairs, tmp_path):
    rows = pairs(31)
    result = sumkit.split(rows, tmp_path, by="coverage")
    parts = read(result)
    assert_is_partition(parts, rows)
    assert list(map(len, parts.values())) == [11, 10, 10]
    previous = 0
    for name, own in parts.items():
        texts = {"documents": [row["document"] for row in own], "summaries": [row["summary"] for row in own]}
        coverage = sumkit.extractivity(**texts).columns["coverage"]
        assert previous <= coverage.min() == result.manifest["parts"][name]["min"]
        previous = coverage.max()


def test_ratios_are_exact_and_seeded(pairs, tmp_path):
    rows = [{"text": row["document"]} for row in pairs(100)]
    first, again, other = (read(sumkit.split(rows, tmp_path, ratios=(80, 10, 10), seed=n)) for n in (0, 0, 1))
    assert {name: len(part) for name, part in first.items()} == {"train": 80, "validation": 10, "test": 10}
    assert first == again != other
    assert_is_partition(first, rows)


@pytest.mark.parametrize("seed", range(3))
def test_duplicates_and_groups_stay_on_one_side(pairs, tmp_path, seed):
    originals = [row | {"author": f"author {i % 20}"} for i, row in enumerate(pairs(60))]
    edited = [row | {"document": "Update. " + row["document"], "author": None} for row in originals[:20]]
    rows = originals + edited + [originals[0] | {"author": "author 1"}]
    parts = read(sumkit.split(rows, tmp_path, ratios="50,25,25", group_by="author", seed=seed))
    assert_is_partition(parts, rows)
    assert sum(len({row["author"] for row in part} - {None}) for part in parts.values()) == 20
    assert sumkit.audit(tmp_path, tokenizer="words").faults["leak"] == 0


def test_no_split_is_empty_however_uneven_the_groups():
    rng = random.Random(0)
    for seed in range(200):
        sizes = [rng.choice([1, 2, 50]) for _ in range(rng.randint(3, 7))]
        assert set(by_ratios(np.repeat(range(len(sizes)), sizes), np.array([0.98, 0.01, 0.01]), seed)) == {
            0,
            1,
            2,
        }


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "either"),
        ({"by": "coverage", "ratios": "1,1"}, "either"),
        ({"by": "length"}, "not a measure"),
        ({"by": "coverage", "parts": 9}, "cannot make 9 parts"),
        ({"ratios": "80,x"}, "two or more numbers"),
        ({"ratios": "1,1", "names": "a,../b"}, "2 different ones"),
        ({"ratios": "1,1,1,1,1"}, "too few for 5 splits"),
    ],
)
def test_mistakes_write_nothing(pairs, tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        sumkit.split(pairs(4), tmp_path / "out", **settings)
    assert not list(tmp_path.iterdir())


def test_the_command_and_a_folder_with_older_parts(run, pairs, tmp_path):
    lines = [json.dumps(row) for row in pairs(10)]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    done = run("split", "in.jsonl", "--ratios", "60,20,20", "-o", "out", "--json", cwd=tmp_path)
    assert json.loads(done.stdout) == json.loads((tmp_path / "out/manifest.json").read_text())
    assert (
        sorted(line for path in tmp_path.glob("out/*.jsonl") for line in path.read_text().splitlines())
        == lines
    )
    (tmp_path / "out" / "validation.jsonl").write_text("edited")
    refused = run("split", "in.jsonl", "--ratios", "80,20", "-o", "out", cwd=tmp_path)
    assert refused.returncode and "validation.jsonl is from another split" in refused.stderr


def test_a_split_by_truncation_records_its_tokenizer(tmp_path):
    rows = [
        {"document": "Rain fell. " * count + "Roads closed.", "summary": "Roads closed."} for count in (1, 9)
    ]
    manifest = sumkit.split(
        rows, tmp_path, by="truncation_loss", parts=2, window=8, tokenizer="words"
    ).manifest
    assert (manifest["window"], manifest["tokenizer"]) == (8, "words")
    assert [part["mean"] for part in manifest["parts"].values()] == [0, 1]
