"""The audit, on made-up pairs with planted faults and on real corpora."""

import json
import random
import shlex

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sumkit
from sumkit.errors import InputError
from sumkit.measures.position import TokenLimit
from sumkit.text.tokens import token_counter


def audit(data, **settings):
    return sumkit.audit(data, tokenizer="words", **settings)


def test_finds_every_planted_fault_and_nothing_else(planted):
    result = audit(planted)
    assert result.flagged == {
        "empty_document": {"train": ["no-document"]},
        "empty_summary": {"train": ["no-summary"]},
        "summary_is_document": {"train": ["same"]},
        "summary_too_long": {"train": ["long", "swapped"]},
        "swapped": {"train": ["swapped"]},
        "duplicate": {"train": ["copy"]},
        "near_duplicate": {"train": ["edited"]},
        "canned_summary": {"train": ["canned-0", "canned-1", "canned-2"]},
        "leak": {"train": ["a3"], "test": ["leaked"]},
        "unsupported_number": {"train": ["number"]},
        "unsupported_name": {},
    }
    rows = {row["id"]: row for row in result.rows.to_pylist()}
    assert (rows["copy"]["duplicate_of"], rows["edited"]["duplicate_of"]) == ("a1", "a2")
    assert (rows["leaked"]["leak_split"], rows["leaked"]["leak_id"], rows["leaked"]["row"]) == (
        "train",
        "a3",
        11,
    )
    assert rows["no-summary"]["coverage"] is None


@pytest.mark.parametrize(
    ("words", "changed", "low", "high"), [(400, 0.03, 0.98, 1), (40, 0.025, 0.95, 1), (400, 0.2, 0, 0)]
)
def test_near_duplicates_are_told_from_related_texts(words, changed, low, high):
    rng, rows = random.Random(0), []
    for _ in range(200):
        original = [f"w{rng.randrange(9999)}" for _ in range(words)]
        places = set(rng.sample(range(words), round(changed * words)))
        edited = ["other" if i in places else word for i, word in enumerate(original)]
        rows += [{"document": " ".join(words), "summary": "x"} for words in (original, edited)]
    assert low <= audit(rows).faults["near_duplicate"] / 200 <= high
    assert audit(rows, similarity=1).faults["near_duplicate"] == 0


def test_measures_equal_the_library_functions(pairs):
    rows = pairs(30)
    documents, summaries = ([row[name] for row in rows] for name in ("document", "summary"))
    expected = sumkit.extractivity(documents=documents, summaries=summaries).mean
    expected |= sumkit.continuity(documents=documents, summaries=summaries).mean
    extracts = {
        "lead": sumkit.lead(documents=documents),
        "oracle": sumkit.oracle(documents=documents, references=summaries),
    }
    for name, own in extracts.items():
        scores = sumkit.rouge(predictions=[extract.text for extract in own], references=summaries)
        expected |= {f"{name}_{kind}": value for kind, value in scores.mean.items()}
    mean = audit(rows).mean
    shared = mean.keys() & expected.keys()
    assert len(shared) == 16
    assert {name: mean[name] for name in shared} == pytest.approx({name: expected[name] for name in shared})


def test_position_and_truncation_loss():
    words = [f"w{i}" for i in range(101)]
    row = {"document": " ".join(words), "summary": "w4 w5 and w90 w91 w92 w93"}
    result = audit([row], window=50)
    assert result.splits["data"].content_by_tenth == [0.25, *[0] * 8, 0.75]
    assert result.mean["position"] == pytest.approx((4.5 + 90.5 + 91.5 + 92.5) / 400)
    assert (result.mean["over_window"], result.mean["truncation_loss"]) == (1, 0.75)
    assert audit([row], window=101).mean["over_window"] == 0


def test_the_cut_is_within_a_few_tokens(corpus):
    window = TokenLimit(256, token_counter(None))
    for text in corpus("cnndm/test")["document"][:20] + corpus("wikihow_ja/test")["document"][:20]:
        assert window.counter(text[: window.cut(text)]) == pytest.approx(
            min(256, window.counter(text)), abs=8
        )


def test_groups_equal_audits_of_their_rows(pairs):
    rows = [row | {"desk": ["sport", None, "law"][i % 3]} for i, row in enumerate(pairs(30))]
    result = audit(rows, group_by="Desk")
    assert list(result.groups) == ["sport", "(empty)", "law"]
    assert result.groups["law"].mean == pytest.approx(audit(rows[2::3]).mean)
    assert [part.rows for part in audit(pairs(60), group_by="id").groups.values()] == [1] * 50 + [10]


def test_the_sample_is_seeded_and_declared(pairs):
    first, again, other = (audit(pairs(50), sample=10, seed=seed) for seed in (0, 0, 1))
    assert first.rows == again.rows != other.rows
    assert first.rows["over_window"].null_count == 40
    assert "sample of 10 rows" in " ".join(str(first).split())


@pytest.mark.parametrize(
    ("sentences", "title", "command"),
    [(slice(0, 2), "content comes early", "summarize"), (slice(-2, None), "train a filter", "train filter")],
)
def test_findings_follow_the_data(pairs, sentences, title, command):
    rows = [row | {"summary": ". ".join(row["document"].split(". ")[sentences])} for row in pairs(20)]
    copying, length = audit(rows, window=50).findings
    assert copying.command.endswith("--copy labels")
    assert title in length.title
    assert length.command.startswith(f"sumkit {command} DATA")


def test_suggested_commands_run(run, planted, tmp_path):
    path = tmp_path / "my data.jsonl"
    path.write_text(
        "\n".join(json.dumps({"a": row["document"], "b": row["summary"]}) for row in planted["train"])
    )
    (swapped,) = audit(path, document_column="b", summary_column="a").findings
    again = run(*shlex.split(swapped.command)[1:], "--json", "--tokenizer", "words")
    command = json.loads(again.stdout)["findings"][0]["command"]
    assert run(*shlex.split(command)[1:], cwd=tmp_path).returncode == 0
    assert len((tmp_path / "cleaned.jsonl").read_text().splitlines()) == len(planted["train"]) - 10


def test_the_command_writes_everything(run, planted, tmp_path):
    for name, rows in planted.items():
        pq.write_table(pa.Table.from_pylist(rows), tmp_path / f"{name}.parquet")
    files = [tmp_path / f"{name}.parquet" for name in planted]
    done = run("audit", *files, "--tokenizer", "words", "--json", "-o", tmp_path / "out")
    printed, result = json.loads(done.stdout), audit(planted, workers=1)
    assert printed == json.loads((tmp_path / "out/audit.json").read_text())
    assert (printed["rows"], printed["mean"]) == (len(result.rows), result.mean)
    assert pq.read_table(tmp_path / "out/rows.parquet").to_pylist() == result.rows.to_pylist()


def test_data_with_no_words_at_all():
    result = audit([{"document": "", "summary": None}] * 2)
    assert (result.mean["coverage"], result.faults["empty_document"], result.faults["duplicate"]) == (
        None,
        2,
        0,
    )
    assert "NaN" not in result.to_json() + str(result)
    assert "empty_summary" in result.to_html()


@pytest.mark.parametrize("setting", [{"window": 0}, {"sample": 0}, {"similarity": 70}, {"group_by": "x"}])
def test_bad_settings_are_refused(pairs, setting):
    with pytest.raises(InputError):
        audit(pairs(2), **setting)


def test_the_page_is_bounded_and_keeps_text_as_text(planted):
    marked = "<script>alert(1)</script>"
    for rows in planted.values():
        for row in rows:
            row |= {name: f"{marked}{row[name]} " * 100 for name in row}
    page = audit(planted, group_by="id").to_html()
    assert marked not in page
    assert "&lt;script&gt;alert" in page
    assert len(page.encode()) < 2_000_000


def test_real_news(corpora):
    result = audit(corpora / "cnndm")
    assert result.splits["train"].faults["duplicate"] == 41
    assert sum(n for name, n in result.splits["test"].faults.items() if "unsupported" not in name) < 15


@pytest.mark.parametrize(
    ("names", "advised"),
    [(["test"], "TRAINING_DATA"), (["dev", "test"], "TRAINING_DATA"), (["test", "testimony"], "testimony")],
)
def test_no_command_trains_on_a_held_out_split(names, advised):
    row = {
        "document": "Heavy rain fell on the hills. Roads closed.",
        "summary": "Heavy rain fell on the hills.",
    }
    findings = sumkit.audit({name: [row] for name in names}, tokenizer="words").findings
    training = [finding.command.split() for finding in findings if "sumkit train" in finding.command]
    assert training and all(advised in words and "test" not in words for words in training)
