"""Cleaning, on made-up pairs."""

import csv
import json

import pytest

import sumkit
from sumkit.errors import InputError


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_kept_plus_rejected_is_the_input(planted, tmp_path):
    rows = planted["train"]
    result = sumkit.clean(rows, tmp_path / "out.jsonl")
    rejected = {row["id"]: row for row in read(tmp_path / "out.rejected.jsonl")}
    assert read(tmp_path / "out.jsonl") == [row for row in rows if row["id"] not in rejected]
    assert {name: (row.pop("reasons"), row.pop("same_as")) for name, row in rejected.items()} == {
        "no-document": ("empty_document", None),
        "no-summary": ("empty_summary", None),
        "same": ("summary_is_document", None),
        "long": ("summary_too_long", None),
        "swapped": ("summary_too_long, swapped", None),
        "copy": ("duplicate", "a1"),
        "edited": ("near_duplicate", "a2"),
        **{f"canned-{i}": ("canned_summary", None) for i in range(3)},
    }
    assert list(rejected.values()) == [row for row in rows if row["id"] in rejected]
    assert (result.rows, result.kept, result.rejected) == (len(rows), len(rows) - 10, 10)
    assert sumkit.clean(tmp_path / "out.jsonl", tmp_path / "again.jsonl").rejected == 0


def test_the_only_sound_copy_is_kept(pairs, tmp_path):
    (row,) = pairs(1)
    sumkit.clean([row | {"id": "bad", "summary": ""}, row, row | {"id": "third"}], tmp_path / "out.jsonl")
    assert read(tmp_path / "out.jsonl") == [row]


def test_leaks_leave_the_training_split_in_any_order(planted, tmp_path):
    result = sumkit.clean(dict(reversed(planted.items())), tmp_path / "out", drop="leak")
    assert (result.splits["test"].rejected, result.splits["train"].rejected) == (0, 1)
    assert sumkit.audit(tmp_path / "out", tokenizer="words").faults["leak"] == 0


def test_against_other_data(planted, tmp_path):
    others = {"train": [{"id": row["id"], "document": row["document"]} for row in planted["train"]]}
    result = sumkit.clean(planted["test"], tmp_path / "out.jsonl", against=others, drop="none")
    assert result.reasons == {"leak": 1}
    assert [(row["id"], row["same_as"]) for row in read(tmp_path / "out.rejected.jsonl")] == [
        ("leaked", "train: a3")
    ]


@pytest.mark.parametrize(
    "name", ["summary_words", "coverage", "position", "oracle_rouge2", "truncation_loss"]
)
def test_thresholds_agree_with_the_audit(pairs, tmp_path, name):
    rows, window = pairs(40), {"window": 60, "tokenizer": "words"}
    values = sumkit.audit(rows, **window).rows[name].to_pylist()
    low, high = sorted(values)[5], sorted(values)[12]
    sumkit.clean(rows, tmp_path / "out.jsonl", minimum={name: low}, maximum={name: high}, **window)
    expected = [row for row, value in zip(rows, values, strict=True) if low <= value <= high]
    assert read(tmp_path / "out.jsonl") == expected != rows


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"minimum": {"coverage": 80}}, "share from 0 to 1"),
        ({"maximum": {"covrage": 1}}, "not a measure"),
        ({"minimum": {"density": 3}, "maximum": {"density": 2}}, "above its maximum"),
        ({"drop": "duplicates"}, "not a fault"),
        ({"rejected": "out.csv"}, "same file"),
    ],
)
def test_mistakes_write_nothing(pairs, tmp_path, monkeypatch, settings, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        sumkit.clean(pairs(2), "out.csv", **settings)
    assert not list(tmp_path.iterdir())


def test_the_command(run, tmp_path):
    data = tmp_path / "in.csv"
    data.write_text(
        "id,Text,Summary,reasons\n1.10,Rain fell all day.,Rain fell.,x\n007,Rain fell at noon.,Snow.,y\n"
    )
    assert "never overwritten" in run("clean", data, "-o", data).stderr
    done = run("clean", data, "-o", tmp_path / "out.csv", "--min", "coverage=0.6", "--json")
    assert json.loads(done.stdout)["reasons"] == {"coverage<0.6": 1}
    assert (tmp_path / "out.csv").read_text().splitlines() == data.read_text().splitlines()[:2]
    (row,) = csv.DictReader((tmp_path / "out.rejected.csv").read_text().splitlines())
    assert (row["id"], row["reasons"], row["reasons_"]) == ("007", "y", "coverage<0.6")


@pytest.fixture
def windows():
    """Overlapping parts of one text. Each is much like its neighbours, and nothing like those far off."""
    words = [f"w{number}" for number in range(1600)]
    return [
        {"id": str(i), "document": " ".join(words[40 * i : 40 * i + 400]), "summary": f"part w{40 * i}"}
        for i in range(30)
    ]


def test_a_row_is_dropped_only_for_a_kept_row_like_it(windows, tmp_path):
    sumkit.clean(windows, tmp_path / "out.jsonl")
    kept = {row["id"] for row in read(tmp_path / "out.jsonl")}
    rejected = read(tmp_path / "out.rejected.jsonl")
    assert len(rejected) >= 10
    assert all(row["same_as"] in kept and 0 < int(row["id"]) - int(row["same_as"]) <= 3 for row in rejected)


def test_a_leak_does_not_spread_along_a_chain(windows, tmp_path):
    sumkit.clean(windows[1:], tmp_path / "out.jsonl", against=windows[:1], drop=["leak"])
    assert 1 <= len(read(tmp_path / "out.rejected.jsonl")) <= 3
    flagged = sumkit.audit({"train": windows[1:], "test": windows[:1]}, tokenizer="words").flagged["leak"]
    assert flagged["test"] == ["0"] and "1" in flagged["train"] and len(flagged["train"]) <= 3
