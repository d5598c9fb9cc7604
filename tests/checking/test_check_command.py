"""`sumkit check`, `check_dataset`, and the checker in other commands. The texts are made up."""

import json
import subprocess
import sys

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import sumkit
from sumkit.checking import dataset
from sumkit.checking.checker import Checker
from sumkit.cli.check import check_command
from sumkit.errors import InputError

STORY = "The bridge closed on Monday.\nRepairs will cost 2 million euros.\nA ferry will run every hour."
SUMMARIES = [
    "A ferry will run.",
    "Repairs will cost 9 million euros.",
    "Ann Lee closed the bridge.",
    "Zebras graze.",
]
ROWS = [
    {"id": str(row), "document": f"{STORY} {'Rain fell. ' * row}", "summary": text}
    for row, text in enumerate(SUMMARIES)
]


def check(*arguments):
    return CliRunner().invoke(check_command, [*arguments, "--model", "lexical"], catch_exceptions=False)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").mkdir()
    texts = {
        "notes/story.txt": STORY,
        "notes/more.md": "Zebras graze.",
        "notes/summary.txt": "Zebras graze. Owls hunt.",
    }
    texts |= {
        "good.txt": SUMMARIES[0],
        "bad.txt": "\x1b[2J" + SUMMARIES[1],
        "rows.jsonl": "\n".join(map(json.dumps, ROWS)),
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)


def test_the_terminal_marks_an_unsupported_sentence_and_strict_fails():
    done = check("notes/story.txt", "bad.txt")
    assert done.exit_code == 0 and done.stdout.startswith("✗") and "\x1b" not in done.stdout
    assert "9 million\n" in done.stdout and "[line 2] Repairs will cost 2 million euros." in done.stdout
    assert [check("notes/story.txt", name, "--strict").exit_code for name in ("good.txt", "bad.txt")] == [
        0,
        3,
    ]


def test_a_folder_of_documents_leaves_out_its_own_summary():
    zebras, owls = json.loads(check("notes", "notes/summary.txt", "--json").stdout)["sentences"]
    assert zebras["sources"][0]["name"].endswith("more.md") and not owls["supported"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["good.txt"], "is one text"),
        (["rows.jsonl", "good.txt"], "is a dataset"),
        (["-", "-"], "only once"),
        (["bad.txt", "good.txt", "-o", "out.csv"], "is for a dataset"),
    ],
)
def test_mistakes(arguments, message):
    with pytest.raises(InputError, match=message):
        check(*arguments)


def test_the_lexical_strength_needs_no_torch():
    command = [sys.executable, "-X", "importtime", "-m", "sumkit", "check", "notes/story.txt", "good.txt"]
    done = subprocess.run([*command, "--model", "lexical"], capture_output=True, text=True, check=True)
    assert "sumkit.checking.checker" in done.stderr and " torch" not in done.stderr


def test_a_dataset_keeps_its_rows_and_gains_the_verdicts():
    done = check("rows.jsonl", "-o", "out.parquet", "--strict")
    assert done.exit_code == 3 and "Unsupported sentences: 3 of 4" in done.stdout
    rows = pq.read_table("out.parquet").to_pylist()
    assert [{key: row[key] for key in ROWS[0]} for row in rows] == ROWS
    assert [row["checked_sentences"][0]["missing"] for row in rows] == [[], ["9 million"], ["Ann Lee"], []]
    with pytest.raises(InputError, match="column_prefix"):
        check("out.parquet")


def test_an_interrupted_dataset_resumes(monkeypatch):
    seen, check_many = [], Checker.check_many

    def stop_once(self, documents, summaries):
        seen.extend(summaries)
        if len(seen) == 3:
            raise KeyboardInterrupt
        return check_many(self, documents, summaries)

    expected = sumkit.check_dataset("rows.jsonl", "lexical").table
    monkeypatch.setattr(dataset, "BATCH_ROWS", 1)
    monkeypatch.setattr(Checker, "check_many", stop_once)
    with pytest.raises(KeyboardInterrupt):
        sumkit.check_dataset("rows.jsonl", "lexical", output="out.parquet", workers=1)
    sumkit.check_dataset("rows.jsonl", "lexical", output="out.parquet", workers=1)
    assert seen == SUMMARIES[:3] + SUMMARIES[2:]
    assert pq.read_table("out.parquet").to_pylist() == expected.to_pylist()


def test_evaluate_tests_the_difference_in_support():
    rows = [{"document": STORY, "summary": STORY, "true": SUMMARIES[0], "false": SUMMARIES[1]}] * 20
    result = sumkit.evaluate(rows, ["true", "false"], check_model="lexical")
    assert [result.mean[name]["unsupported"] for name in ("true", "false")] == [0, 1]
    assert result.differences["false"]["support"].significant and "lexical" in result.signature
    assert "support" not in sumkit.evaluate(rows, "true").mean["true"]


def test_audit_flags_what_clean_can_drop():
    flagged = sumkit.audit(ROWS, check_model="lexical", tokenizer="words", similarity=1).flagged
    found = [next(iter(flagged[f"unsupported_{kind}"].values())) for kind in ("number", "name", "sentence")]
    assert found == [["1"], ["2"], ["1", "2", "3"]]
    choices = ({}, {"drop": "unsupported_name"}, {"drop": "all"}, {"check_model": "lexical"})
    assert [sumkit.clean(ROWS, "kept.jsonl", similarity=1, **choice).kept for choice in choices] == [
        4,
        3,
        2,
        1,
    ]
    with pytest.raises(InputError, match="check=True"):
        sumkit.clean(ROWS, "kept.jsonl", drop="unsupported_sentence")


def test_html_writes_a_page_and_never_over_an_input(tmp_path):
    assert check(str(tmp_path / "notes"), "bad.txt", "--html", "a.html", "--strict").exit_code == 3
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert ">9 million</mark>" in page and "story.txt, line 2" in page
    assert tmp_path.name not in page
    with pytest.raises(InputError, match="is an input"):
        check("notes", "bad.txt", "--html", "notes/story.txt")
    with pytest.raises(InputError, match="shows one summary"):
        check("rows.jsonl", "--html", "a.html")
