"""Every input is done, or is listed with its reason. Every text here is made up."""

import io
import json
import os
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import sumkit
from sumkit.cli import app
from sumkit.datasets.sources import open_dataset, open_splits
from sumkit.errors import InputError

PART_SCAN = Path(__file__).parents[1] / "documents" / "pdfs" / "part-scan.pdf"
TEXT = "The bridge closed on Monday. Buses take a detour until May. The ferry is free."
WORDS = {"budget": 8, "tokenizer": "words"}
FLAGS = ["--budget", "8", "--tokenizer", "words"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, text=TEXT):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def command(*arguments):
    result = CliRunner().invoke(app, [*arguments, "--json"], catch_exceptions=False)
    return result.exit_code, json.loads(result.stdout)


def ids(data):
    return open_dataset(data).to_table()["id"].to_pylist()


def test_links_are_followed_and_loops_are_listed():
    for name in ("notes/a.txt", "notes/v2/b.txt", "elsewhere/c.txt"):
        save(name)
    for link, target in {"linked": "../elsewhere", "latest": "v2", "v2/loop": "..", "up": ".."}.items():
        Path("notes", link).symlink_to(target)
    assert ids("notes") == ["a.txt", "linked/c.txt", "v2/b.txt"]
    status, result = command("filter", "notes", *FLAGS, "-o", "out")
    assert status == 0
    assert sorted(message.split()[0] for message in result["skipped"]) == [
        "notes/latest",
        "notes/up",
        "notes/v2/loop",
    ]


@pytest.fixture
def faulty_folder(monkeypatch):
    for name in ("notes/a.txt", "notes/locked/b.txt", "summary.txt"):
        save(name)
    Path("notes/broken.txt").symlink_to("missing.txt")
    Path("notes/picture.png").write_bytes(bytes(range(256)))
    scandir = os.scandir

    def refuse(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", str(path))
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    return ["notes/broken.txt", "notes/locked", "notes/picture.png"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["filter", "notes", *FLAGS, "-o", "out"],
        ["filter", "notes", *FLAGS, "--shared-budget"],
        ["summarize", "notes", "--model", "extractive", "--shared-budget"],
        ["check", "notes", "summary.txt", "--model", "lexical"],
    ],
)
def test_unreadable_inputs_are_listed_and_fail_the_command(faulty_folder, arguments):
    status, result = command(*arguments)
    assert status == 4
    assert sorted(message.split()[0] for message in result["skipped"]) == faulty_folder
    assert "notes/locked cannot be read: Permission denied." in result["skipped"]


def test_a_json_list_has_an_entry_for_every_input(faulty_folder):
    status, rows = command("filter", "notes", *FLAGS)
    assert status == 4
    assert sorted((row["id"], row["filtered"] is None, "skipped" in row) for row in rows) == [
        ("a.txt", False, False),
        *((name.removeprefix("notes/"), True, True) for name in faulty_folder),
    ]


def test_rows_that_the_user_chose_to_skip_are_no_failure():
    save("a.csv", "text,id\nRain fell.,1\nstray, comma,2\n")
    status, result = command("filter", "a.csv", *FLAGS, "--skip-bad-rows", "-o", "out.csv")
    assert (status, result["rows"], len(result["skipped"])) == (0, 1, 1)


@pytest.mark.parametrize("name", ["package.json", "test.json"])
@pytest.mark.parametrize("other", ["maths.py", "notes.txt", "README.md"])
def test_one_json_object_makes_no_dataset_of_a_folder(name, other):
    save(f"project/{name}", '{"name": "x", "source": "src/index.js"}')
    save(f"project/{other}")
    assert ids("project") == sorted([name, other])


def test_files_beside_a_dataset_are_listed_once():
    for name in ("train", "test"):
        save(f"data/{name}.csv", "text,summary\nRain fell.,Rain.\n")
    save("data/notes.txt")
    save("data/README.md")
    skipped = [message for split in open_splits("data").values() for message in split.skipped]
    assert [message.split()[0] for message in skipped] == ["data/notes.txt"]


def test_a_hidden_sheet_is_listed_and_not_read():
    book = openpyxl.Workbook()
    for sheet, text in ((book.active, "old"), (book.create_sheet("Now"), "new")):
        sheet.append(["id", "text"])
        sheet.append([text, "Rain fell."])
    book["Sheet"].sheet_state, book.active = "hidden", 1
    book.save("a.xlsx")
    assert ids("a.xlsx") == ["new"]
    assert ids(open_dataset("a.xlsx", split="Sheet")) == ["old"]
    [message] = open_dataset("a.xlsx").skipped
    assert "hidden sheet 'Sheet'" in message


@pytest.mark.parametrize("empty", [pa.null(), pa.float64(), pa.string()])
def test_sparks_parts_are_one_dataset_whatever_an_empty_column_is_typed(empty):
    save("out.parquet/_SUCCESS", "")
    for part, notes in enumerate([pa.nulls(1, empty), ["late"]]):
        table = pa.table({"id": [str(part)], "note": notes})
        pq.write_table(table, f"out.parquet/part-0000{part}-5e1f-c000.snappy.parquet")
    dataset = open_dataset("out.parquet")
    assert (dataset.to_table().to_pydict(), dataset.skipped) == (
        {"id": ["0", "1"], "note": [None, "late"]},
        [],
    )
    pq.write_table(pa.table({"id": ["2"], "note": [7]}), "out.parquet/part-00002-5e1f-c000.snappy.parquet")
    with pytest.raises(InputError, match=r"'note' is int64 in .*part-00002"):
        open_dataset("out.parquet")


@pytest.mark.parametrize(
    "run",
    [
        lambda **given: sumkit.filter_dataset(budget=30, tokenizer="words", **given),
        lambda **given: sumkit.summarize_dataset(model="extractive", length=12, **given),
    ],
)
def test_documents_without_room_are_listed(caplog, run):
    texts = {
        f"{n:02}.txt": f"The crew of boat{n} landed cargo{n} at pier{n} before dawn.\n\n" for n in range(20)
    }
    for name, text in texts.items():
        save(f"notes/{name}", text)
    outcome = run(data="notes", shared_budget=True)
    absent = [name for name, text in texts.items() if text.strip() not in outcome.result.text]
    assert 0 < len(absent) < 20
    assert outcome.left_out == outcome.to_dict()["left_out"] == absent
    assert f"{len(absent)} of 20 documents got no room" in caplog.text


def test_unread_parts_and_pages_reach_the_result():
    save("notes/a.txt")
    Path("notes/scan.pdf").write_bytes(PART_SCAN.read_bytes())
    unread = list(sumkit.read_document(PART_SCAN).unread)
    assert unread
    assert command("filter", "notes/scan.pdf", *FLAGS)[1]["unread"] == {"notes/scan.pdf": unread}
    assert command("check", "notes", "notes/a.txt", "--model", "lexical")[1]["unread"] == {
        "notes/scan.pdf": unread
    }
    for shared in (False, True):
        assert sumkit.filter_dataset("notes", shared_budget=shared, **WORDS).unread == {"scan.pdf": unread}

    stream = io.BytesIO()
    sumkit.summarize_dataset("notes", model="extractive", output=stream, as_json=True)
    plain, scan = json.loads(stream.getvalue())
    assert ("unread" in plain, scan["unread"], "places" in scan) == (False, unread, False)
    assert scan["prediction_sentences"][0]["sources"][0]["page"] == 1
    together = sumkit.summarize_dataset(["notes/scan.pdf"], model="extractive", shared_budget=True).result
    assert together.sentences[0].sources[0].page == 1


def test_a_keep_pattern_that_matches_nothing_anywhere_is_reported_once(caplog):
    texts, keep = [TEXT] * 1100 + ["Warfarin thins blood. Take care."], ["Warfarin", "ferry", "FERRY"]
    few, rows = texts[-2:], [{"text": text} for text in texts]
    named, summarizer, raw = (
        dict(zip("ab", few, strict=True)),
        sumkit.Summarizer("extractive"),
        sumkit.Summarizer(str.upper, budget=20, tokenizer="words", raw=True),
    )
    limit = {"budget": 20, "tokenizer": "words", "keep": keep}
    calls = [
        lambda: sumkit.Filter().select(" ".join(few), **limit),
        lambda: sumkit.Filter().select_many(few, **limit)[0],
        lambda: sumkit.Filter().select_across(named, **limit),
        lambda: summarizer.summarize_many(few, keep=keep)[1],
        lambda: summarizer.summarize_across(named, keep=keep),
        lambda: raw.summarize(" ".join(few), keep=keep),
        lambda: sumkit.filter_dataset(rows, **limit),
        lambda: sumkit.filter_dataset(rows[-2:], shared_budget=True, **limit),
        lambda: sumkit.summarize_dataset(rows[-2:], model="extractive", keep=keep),
    ]
    for call in calls:
        caplog.clear()
        assert call().to_dict()["unmatched_keep"] == ["FERRY"]
        assert caplog.text.count("matches nothing") == caplog.text.count("'FERRY'") == 1
