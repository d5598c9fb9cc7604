"""`sumkit filter` and `filter_dataset`. The texts are made up."""

import io
import json
import os
import pickle
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

import sumkit
from sumkit.errors import InputError
from sumkit.filtering.dataset import FilterTask
from sumkit.filtering.options import BudgetOptions, FilterOptions
from sumkit.text.tokens import token_counter

SENTENCES = [
    "The old bridge in Zürich closed on Monday after an inspection.",
    "Engineers found deep cracks in two of its northern pillars.",
    "Buses will take a detour through the industrial park until May.",
    "A ferry will carry cyclists across the river every hour.",
    "Shop owners fear that they will lose their winter trade.",
    "The council expects the repairs to cost four million francs.",
]
TEXT = " ".join(SENTENCES)
WORDS = ("--tokenizer", "words", "--budget", 25)
SETTINGS = {"tokenizer": "words", "budget": 25}


def expected(text=TEXT, **options):
    return sumkit.Filter().select(text, **SETTINGS | options).text


@pytest.fixture
def document(tmp_path):
    (tmp_path / "bridge.txt").write_text(TEXT, encoding="utf-8")
    return tmp_path / "bridge.txt"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "notes/old").mkdir(parents=True)
    (tmp_path / "notes/a.txt").write_text(TEXT, encoding="utf-8")
    (tmp_path / "notes/old/b.html").write_text("<p>Rain fell.</p>")
    (tmp_path / "notes/photo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\r")
    return tmp_path / "notes"


def test_a_document_and_standard_input(run, document):
    done = run("filter", document, *WORDS)
    assert done.stdout == run("filter", "-", *WORDS, stdin=TEXT).stdout == expected()
    assert "of 6 sentences" in done.stderr and "of 25 tokens" in done.stderr


def test_output_is_verbatim_utf8_in_any_locale_and_needs_no_pyarrow():
    text = "Мост закрыт.\r\nZürich\r\n".encode()
    command = [sys.executable, "-X", "importtime", "-m", "sumkit", "filter", "-", *map(str, WORDS)]
    environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    done = subprocess.run(command, input=text, capture_output=True, env=environment)
    assert done.stdout == text
    assert b"numpy" in done.stderr and b"pyarrow" not in done.stderr and b"pandas" not in done.stderr


def test_a_file_json_and_a_page_at_once(run, document, tmp_path):
    steering = ("--keep", "ferry", "--keep", "francs", "--gap", "<cut>")
    done = run(
        "filter", document, *WORDS, *steering, "--json", "-o", "out.txt", "--html", "a.html", cwd=tmp_path
    )
    found = json.loads(done.stdout)
    assert found["text"].encode() == (tmp_path / "out.txt").read_bytes()
    assert [sentence["kept"] for sentence in found["sentences"]] == [False, False, False, True, False, True]
    assert "<cut>" in found["text"] and "&lt;cut&gt;" in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_a_share_without_gaps(run, document):
    done = run("filter", document, "--tokenizer", "words", "--budget", "35%", "--scorer", "lead", "--no-gap")
    assert done.stdout == " ".join(SENTENCES[:2])


def test_a_dataset_keeps_its_rows_and_follows_each_query(run, tmp_path):
    rows = [
        {"id": "1.10", "Body": TEXT, "ask": "ferry for cyclists", "n": 1},
        {"id": "1.1", "Body": None, "ask": "", "n": 2},
        {"id": "T-9", "Body": TEXT, "ask": "cost of repairs", "n": 3},
    ]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    wanted = [row | {"short": expected(row["Body"] or "", query=row["ask"])} for row in rows]
    assert wanted[0]["short"] != wanted[2]["short"]
    command = ("filter", tmp_path / "in.jsonl", *WORDS, "--query-column", "ask", "--output-column", "short")
    assert list(map(json.loads, run(*command).stdout.splitlines())) == wanted
    assert json.loads(run(*command, "--json", "--limit", 2).stdout) == wanted[:2]
    report = json.loads(run(*command, "--json", "-o", tmp_path / "out.parquet").stdout)
    assert (report["rows"], report["empty_rows"]) == (3, 1)
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == wanted


def test_a_folder_lists_what_it_cannot_read(run, folder, tmp_path):
    done = run("filter", folder, *WORDS, "-o", tmp_path / "out")
    assert done.returncode == 4 and "photo.png is an image" in done.stderr
    written = {file.name: file.read_text(encoding="utf-8") for file in (tmp_path / "out").rglob("*.txt")}
    assert written == {"a.txt": expected(), "b.html.txt": "Rain fell."}
    stream = io.BytesIO()
    sumkit.filter_dataset(folder, output=stream, **SETTINGS)
    assert stream.getvalue().decode() == f"==> a.txt <==\n{expected()}\n\n==> old/b.html <==\nRain fell.\n\n"
    with pytest.raises(InputError, match="is an input"):
        sumkit.filter_dataset(folder, output=folder, **SETTINGS)


def test_documents_share_a_budget_under_their_names(run, document, tmp_path):
    (tmp_path / "storm.txt").write_text("Rain fell all night. " + "Roads closed across the north. " * 9)
    shared = ("--budget", 30, "--shared-budget", "--keep", "Rain|ferry")
    text = run("filter", document, tmp_path / "storm.txt", "--tokenizer", "words", *shared).stdout
    assert len(text.split()) <= 30
    assert text.index("[bridge.txt]") < text.index("ferry") < text.index("[storm.txt]") < text.index("Rain")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.txt"], "missing.txt does not exist"),
        (["-"], "standard input is empty"),
        (["bridge.txt", "missing.txt"], "missing.txt does not exist"),
        (["bridge.txt", "--budget", 0], "budget cannot be 0"),
        (["bridge.txt", "-o", "bridge.txt"], "is an input"),
    ],
)
def test_a_mistake_gets_one_message(run, document, arguments, cause):
    done = run("filter", *WORDS, *arguments, cwd=document.parent)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"keep": "."}, r"^the data, row 2 \(b\): "),
        ({"keep": "("}, "^`keep` is"),
        ({"query": "bridge", "scorer": "lead"}, "^Only a coverage filter"),
        ({"query": "a", "query_column": "id"}, "not both"),
        ({"output_column": "text"}, "already has a column 'text'"),
        ({"html": "a.html"}, "`html` shows one document"),
        ({"output": "out.txt"}, r"\.jsonl"),
    ],
)
def test_dataset_mistakes(tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    rows = [{"id": "a", "text": "Short."}, {"id": "b", "text": TEXT}]
    with pytest.raises(InputError, match=cause):
        sumkit.filter_dataset(rows, **SETTINGS | {"output": "out.csv"} | options)
    assert not list(tmp_path.iterdir())


def test_one_document_can_become_a_row(document, tmp_path):
    outcome = sumkit.filter_dataset(document, output=tmp_path / "a.parquet", **SETTINGS)
    assert (
        pq.read_table(tmp_path / "a.parquet")["filtered"].to_pylist() == [outcome.result.text] == [expected()]
    )


def test_a_task_survives_pickling():
    task = pickle.loads(pickle.dumps(FilterTask(FilterOptions(), BudgetOptions(**SETTINGS))))
    assert task.load(None).each([TEXT], [None], None)[0].text == expected()


@pytest.mark.parametrize("name", ["qmsum/test", "wikihow_ja/test"])
def test_real_corpora_stay_within_budget(run, corpora, corpus, tmp_path, name):
    done = run("filter", corpora / f"{name}.parquet", "--budget", 300, "-o", tmp_path / "out.parquet")
    assert "facebook/bart-large-cnn" in done.stderr
    written = pq.read_table(tmp_path / "out.parquet").to_pydict()
    filtered = written.pop("filtered")
    assert written == corpus(name)
    assert all(0 < count <= 300 for count in token_counter().count_many(filtered))
    alone = sumkit.filter_dataset(corpora / f"{name}.parquet", budget=300, workers=1)
    assert alone.table["filtered"].to_pylist() == filtered


def test_redirected_input_is_not_overwritten_and_a_folder_name_makes_no_file(run, tmp_path):
    text, options = "Rain fell all night. Roads closed.", ["--budget", "4", "--tokenizer", "words", "-o"]
    (path := tmp_path / "a.txt").write_text(text)
    with path.open() as file:
        command = [sys.executable, "-m", "sumkit", "filter", "-", *options, path]
        assert b"never overwritten" in subprocess.run(command, stdin=file, capture_output=True).stderr
    assert "names a folder" in run("filter", path, *options, f"{tmp_path}/short/").stderr
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == text
