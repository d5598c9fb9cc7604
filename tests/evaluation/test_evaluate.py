import csv
import json
import os
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from rouge_score.rouge_scorer import RougeScorer
from scipy import stats

import sumkit
from sumkit.datasets.dataset import Dataset
from sumkit.errors import InputError
from sumkit.evaluation import comparison

NEWS = Path(__file__).parents[2] / "examples" / "news.jsonl"
ROWS = [json.loads(line) for line in NEWS.read_text().splitlines()]
COLUMNS = {name: [row[name] for row in ROWS] for name in ROWS[0]}
OUTPUTS = [{"id": row["id"], "prediction": row["rewriter"]} for row in ROWS]


def jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def lines(path, texts):
    path.write_text("".join(text + "\n" for text in texts))
    return path


def rouge1(data, source, **options):
    return sumkit.evaluate(data, {"a": source}, **options).rows["rouge1"].to_pylist()


@pytest.fixture(scope="module")
def expected():
    scorer = RougeScorer(["rouge1"], use_stemmer=True)
    return pytest.approx([scorer.score(row["summary"], row["rewriter"])["rouge1"].fmeasure for row in ROWS])


def test_every_measure_equals_its_own_function():
    result = sumkit.evaluate(NEWS, ["copier", "rewriter"], lead=True, oracle=True)
    documents, references = COLUMNS["document"], COLUMNS["summary"]
    outputs = {
        "copier": COLUMNS["copier"],
        "rewriter": COLUMNS["rewriter"],
        "lead-3": [extract.text for extract in sumkit.lead(documents=documents)],
        "oracle": [extract.text for extract in sumkit.oracle(documents=documents, references=references)],
    }
    assert list(result.mean) == list(outputs)
    for name, texts in outputs.items():
        alone = sumkit.rouge(predictions=texts, references=references).mean
        alone |= sumkit.extractivity(documents=documents, summaries=texts).mean
        alone |= sumkit.continuity(documents=documents, summaries=texts, references=references).mean
        assert {measure: result.mean[name][measure] for measure in alone} == alone


def test_every_kind_of_source_gives_the_same_scores(tmp_path, expected):
    shuffled = random.Random(0).sample(OUTPUTS, len(OUTPUTS))
    by_id = {row["id"]: row["prediction"] for row in shuffled}
    pd.DataFrame(shuffled).to_csv(tmp_path / "a.csv")
    (tmp_path / "list.json").write_text(json.dumps(COLUMNS["rewriter"], indent=1))
    (tmp_path / "dict.json").write_text(json.dumps(by_id))
    sources = [
        *("rewriter", " Rewriter", f"{NEWS}:rewriter", COLUMNS["rewriter"], by_id, shuffled),
        *(pd.DataFrame(shuffled), pd.Series(COLUMNS["rewriter"]), pa.array(COLUMNS["rewriter"])),
        *(tmp_path / "a.csv", tmp_path / "list.json", tmp_path / "dict.json"),
        jsonl(tmp_path / "a.jsonl", shuffled),
        jsonl(tmp_path / "bare.jsonl", [{"summary": text} for text in COLUMNS["rewriter"]]),
        lines(tmp_path / "test.hypo", [*COLUMNS["rewriter"], "", ""]),
    ]
    for source in sources:
        assert rouge1(NEWS, source) == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (OUTPUTS[1:-1], "no summary for 2 of the 12 ids of .*news.jsonl: 'bridge', 'clock'"),
        ([*OUTPUTS, OUTPUTS[2]], "repeats ids.*'otters'"),
        (COLUMNS["rewriter"][1:], "has 11 summaries, but .* has 12 rows"),
        ([*COLUMNS["rewriter"], "One more."], "has 13 summaries, but .* has 12 rows"),
        ("outputs/typo.txt", "neither a file nor a column.*'copier'"),
        ("A summary, not a name. " * 30, "neither a file nor a column"),
        (NEWS, "Cannot tell which column"),
        ([[1, 2]] * 12, "list as item 1"),
        ([], "has 0 summaries"),
    ],
)
def test_summaries_that_do_not_match_the_rows_are_refused(source, message):
    with pytest.raises(InputError, match=message):
        rouge1(NEWS, source)


def test_ids_that_cannot_be_joined_are_refused():
    with pytest.raises(InputError, match=r"the data repeats ids.*'bridge'"):
        rouge1([*ROWS, ROWS[0]], OUTPUTS)
    with pytest.raises(InputError, match="`id_column`"):
        rouge1({"summary": COLUMNS["summary"]}, OUTPUTS)


def test_ids_are_text_and_extra_ones_are_named(caplog):
    data = {"id": ["1.10", "1.1", "7"], "summary": ["rain", "snow", "hail"]}
    assert rouge1(data, {7: "hail", "1.1": "snow", "1.10": "rain", "spare": "fog"}) == [1, 1, 1]
    assert "'spare'" in caplog.text


def test_a_limit_takes_the_first_rows_of_every_source(expected):
    for source in (COLUMNS["rewriter"], OUTPUTS[::-1]):
        assert rouge1(NEWS, source, limit=3) == pytest.approx(expected.expected[:3])


def test_a_skipped_row_never_shifts_the_pairs(tmp_path, expected):
    data = lines(tmp_path / "data.jsonl", [json.dumps(ROWS[0]), "{broken", *map(json.dumps, ROWS[2:])])
    with pytest.raises(InputError, match="skipped rows would shift"):
        rouge1(data, COLUMNS["rewriter"], skip_bad_rows=True, limit=5)
    assert rouge1(data, OUTPUTS, skip_bad_rows=True) == pytest.approx(np.delete(expected.expected, 1))


def test_bad_rows_of_a_systems_file_can_be_skipped_only_if_it_has_ids(tmp_path, expected):
    with_ids = lines(tmp_path / "a.jsonl", ["// exported", *map(json.dumps, OUTPUTS)])
    assert rouge1(NEWS, with_ids, skip_bad_rows=True) == expected
    without = lines(tmp_path / "b.jsonl", ["{broken", *[json.dumps({"prediction": "rain"})] * 11])
    with pytest.raises(InputError, match="skipped rows would shift"):
        rouge1(NEWS, without, skip_bad_rows=True, limit=5)


def test_an_empty_prediction_scores_zero_and_is_counted(caplog):
    result = sumkit.evaluate({"summary": ["rain"] * 4}, {"a": ["rain", "", None, " . "]})
    assert result.mean["a"]["rouge1"] == 0.25
    assert result.to_dict()["systems"]["a"]["empty"] == 3
    assert "3 of 4 summaries have no words ('2', '3', '4')" in caplog.text
    assert "which score 0: a 3" in result.to_markdown()


def test_a_gap_in_the_data_is_named_and_not_held_against_the_system(caplog):
    data = {"document": ["rain fell", "rain fell", None], "summary": ["rain", "", "rain"], "a": ["rain"] * 3}
    rows = sumkit.evaluate(data, "a").rows
    assert (rows["rouge1"].to_pylist(), rows["coverage"].to_pylist()) == ([1, None, 1], [1, 1, None])
    assert "references have no words ('2')" in caplog.text and "documents have no words ('3')" in caplog.text


def test_the_prediction_column_needs_no_naming():
    assert sumkit.evaluate({"summary": ["rain"], "prediction": ["rain"]}).mean["prediction"]["rouge1"] == 1


def test_a_system_is_never_taken_for_the_reference():
    assert rouge1({"summary": ["rain"], "reference": ["snow"]}, "summary") == [0]
    assert list(sumkit.evaluate({"summary": ["rain"]}, "summary").mean["summary"]) == ["words"]


def test_several_references_and_lists_of_sentences(tmp_path):
    cells = [["Rain fell.", "Roads closed."]]
    assert rouge1({"references": cells}, ["Roads closed."]) == [1]
    assert rouge1({"summary": cells}, ["Roads closed."]) == [pytest.approx(2 / 3)]
    assert rouge1({"summary": cells}, ["Roads closed."], references="summary") == [1]
    second = lines(tmp_path / "second.txt", ["Roads closed."])
    assert rouge1({"gold": ["Rain fell."]}, ["Roads closed."], references=["gold", second]) == [1]


def test_several_references_from_a_file_stay_apart(tmp_path):
    references = jsonl(
        tmp_path / "r.jsonl", [{"id": "a", "refs": ["The storm closed the road.", "Rain fell."]}]
    )
    assert rouge1([{"id": "a"}], ["Rain fell."], references=f"{references}:refs") == [1]
    sentences = jsonl(tmp_path / "s.jsonl", [{"id": "a", "summary": ["Rain fell.", "Roads closed."]}])
    assert rouge1([{"id": "a"}], ["Rain fell. Roads closed."], references=sentences) == [1]


def test_pandas_objects_are_joined_by_their_ids(expected):
    data = pd.DataFrame(ROWS).assign(prediction="Nothing.")
    backwards = pd.DataFrame(OUTPUTS[::-1])
    series = backwards.set_index("id")["prediction"]
    for source in (series, series.rename_axis(None), data["rewriter"]):
        assert rouge1(data, source, references=data["summary"]) == expected
    assert sumkit.evaluate(data, backwards).rows["rouge1"].to_pylist() == expected
    assert list(sumkit.evaluate(data, data[["id", "copier", "rewriter"]]).mean) == ["copier", "rewriter"]
    assert rouge1(data, data["rewriter"].rename(lambda row: f"row {row}")) == expected
    assert rouge1(data[:1], pd.Series([None], dtype="string")) == [0]


def test_a_series_is_aligned_by_its_index_or_refused():
    data = pd.DataFrame(COLUMNS).drop(columns="id")
    labelled = data.rename(lambda row: 100 + 3 * row)
    shuffled, part = data.sample(frac=1, random_state=0), data.sample(5, random_state=0)
    for rows, source in [
        (labelled[::-1], labelled["summary"]),
        (labelled[::-1], labelled[["summary"]].rename(columns={"summary": "prediction"})),
        (shuffled, shuffled["summary"]),
        (part, data["summary"]),
        (part, pd.Series(part["summary"].tolist())),
        (data.assign(id=labelled.index), labelled["summary"][::-1]),
    ]:
        assert set(rouge1(rows, source)) == {1}
    # In these the index of one side is a plain count, which may or may not name the rows.
    for rows, source in [(shuffled, data), (data, shuffled), (ROWS, shuffled), (labelled[1:], labelled[:-1])]:
        with pytest.raises(InputError, match=r"\.loc\[data.index\]"):
            rouge1(rows, source["summary"])
    with pytest.raises(InputError, match="different orders"):
        sumkit.rouge(predictions=shuffled["summary"], references=data["summary"])


def test_texts_that_lose_letters_to_rouge_scores_rule_are_counted(caplog):
    data = {"summary": ["Кошка спит с 2020", "“Rain”"], "prediction": ["Мост закрыт в 2020", "Rain"]}
    result = sumkit.evaluate(data, words="rouge-score")
    assert result.mean["prediction"]["rouge1"] == 1
    for text in (caplog.text, result.to_text(), result.to_json(), result.to_html()):
        assert "2 of 4 texts lost letters" in text
    caplog.clear()
    assert not sumkit.evaluate(data).conclusions and not caplog.text
    sumkit.rouge(predictions=data["prediction"], references=data["summary"], words="rouge-score")
    assert "2 of 4 texts lost letters" in caplog.text


def test_another_language_gets_the_multilingual_bertscore(monkeypatch):
    def refuse(name):
        raise InputError(name)

    monkeypatch.setattr("sumkit.measures.bertscore.Checkpoint", refuse)
    for language, model in ((None, "roberta-large"), ("en", "roberta-large"), ("de", "multilingual")):
        with pytest.raises(InputError, match=model):
            sumkit.evaluate(NEWS, "copier", bertscore=True, language=language)


def test_a_shared_column_in_another_order_stops_pairing_by_position(expected):
    data, outputs = (pd.DataFrame(rows).rename(columns={"id": "url"}) for rows in (ROWS, OUTPUTS))
    assert rouge1(data, outputs) == expected
    with pytest.raises(InputError, match="`id_column='url'`"):
        rouge1(data, outputs[::-1].reset_index(drop=True))
    assert rouge1(data, outputs[::-1], id_column="url") == expected


def test_two_text_files_give_quality_alone(tmp_path, expected):
    references = lines(tmp_path / "test.target", COLUMNS["summary"])
    result = sumkit.evaluate(references, lines(tmp_path / "lr=0.1.txt", COLUMNS["rewriter"]))
    assert result.rows["rouge1"].to_pylist() == expected
    assert "coverage" not in result.mean["lr=0.1"] and list(result.slices) == ["reference_words"]
    with pytest.raises(InputError, match="lead-3 is made from documents"):
        sumkit.evaluate(references, lead=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to score"),
        ({"predictions": "copier", "baseline": "bart"}, "'bart' is not a system.*'copier'"),
        ({"predictions": ["a=copier", "a=rewriter"]}, "Two systems are called 'a'"),
        ({"predictions": "oracle=copier", "oracle": True}, "built-in"),
        ({"predictions": "copier", "output": NEWS}, "is a file"),
        ({"predictions": "copier", "idf": True}, "Add `bertscore=True`"),
    ],
)
def test_mistaken_settings_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        sumkit.evaluate(NEWS, **options)


def test_differences_are_paired_and_corrected():
    result = sumkit.evaluate(NEWS, ["copier", "rewriter"], baseline="rewriter")
    found = result.differences["copier"]
    gaps = result.systems["copier"].columns["rouge1"] - result.systems["rewriter"].columns["rouge1"]
    exact = stats.permutation_test((gaps,), np.mean, permutation_type="samples").pvalue
    assert found["rouge1"].mean == pytest.approx(gaps.mean())
    assert found["rouge1"].p == pytest.approx(exact, abs=0.015)
    smallest = min(found[measure][3:] for measure in ("rouge1", "rouge2", "rougeL", "rougeLsum", "words"))
    assert smallest[1] == pytest.approx(5 * smallest[0])
    assert found["density"].significant


def test_equal_systems_rarely_get_any_star_and_a_real_gain_shows_among_many():
    generator = np.random.default_rng(0)

    def systems(count):
        return {
            str(i): {"rouge1": generator.random(40), "rouge2": generator.random(40)} for i in range(count)
        }

    tables = [comparison.compare(systems(4), "0", seed=0) for _ in range(100)]
    assert (
        np.mean([any(d.significant for system in t.values() for d in system.values()) for t in tables]) <= 0.1
    )
    many = systems(300)
    many["7"]["rouge1"] += 1
    assert comparison.compare(many, "0", seed=0)["7"]["rouge1"].significant


def test_slices_share_out_every_row():
    result = sumkit.evaluate(NEWS, "copier")
    frame = result.rows.to_pandas()
    assert list(result.slices) == ["document_words", "reference_coverage"]
    for fact, parts in result.slices.items():
        assert len(parts) == 3 and sum(part.rows for part in parts) == len(ROWS)
        for part in parts:
            inside = frame[frame[fact].between(part.low, part.high)]
            assert part.estimates["copier"]["rouge2"].mean == pytest.approx(inside["rouge2"].mean())


def test_batches_and_workers_change_nothing(monkeypatch):
    data = [row | {"id": f"{row['id']}{copy}"} for copy in range(6) for row in ROWS]
    outputs = {"a": "copier", "b": {row["id"]: row["rewriter"] for row in data}}
    whole = sumkit.evaluate(data, outputs, workers=1)
    batches = Dataset.batches
    monkeypatch.setattr(Dataset, "batches", lambda self, *_, **__: batches(self, 7))
    parts = sumkit.evaluate(data, outputs, workers=3)
    assert (parts.to_json(), parts.to_html()) == (whole.to_json(), whole.to_html())
    assert len(whole.examples) < len(data)


@pytest.mark.parametrize("idf", [False, True])
def test_bertscore_in_batches_equals_its_function_on_the_rows_with_a_reference(tiny, prose, monkeypatch, idf):
    settings = {"layer": 2, "rescale": False, "idf": idf}
    references, outputs = [prose(2, row) for row in range(5)], [prose(1, 9 + row) for row in range(5)]
    alone = sumkit.bertscore(predictions=outputs, references=references, model=tiny("roberta"), **settings)
    batches = Dataset.batches
    monkeypatch.setattr(Dataset, "batches", lambda self, *_, **__: batches(self, 2))
    data = {"summary": [*references, ""], "prediction": [*outputs, "Rain."]}
    result = sumkit.evaluate(data, bertscore=str(tiny("roberta")), **settings)
    assert result.rows["bertscore"].to_pylist() == pytest.approx(
        [*alone.columns["bertscore"], None], abs=1e-6
    )
    assert alone.signature.rpartition("|")[0] in result.signature and "BERTScore" in result.to_text()


def test_the_command_prints_json_and_saves_every_form(run, tmp_path):
    outputs = jsonl(tmp_path / "out.jsonl", OUTPUTS[::-1])
    systems = ["--predictions", "copier", "--predictions", f"+mine={outputs}"]
    done = run("evaluate", NEWS, *systems, "--json", "-o", tmp_path / "report")
    printed, folder = json.loads(done.stdout), tmp_path / "report"
    assert printed == sumkit.evaluate(NEWS, {"copier": "copier", "+mine": "rewriter"}).to_dict()
    assert printed == json.loads((folder / "results.json").read_text())
    mean = printed["systems"]["+mine"]["mean"]["rouge1"]
    for name in ("report.html", "tables.md", "tables.tex"):
        text = (folder / name).read_text()
        assert f"{mean * 100:.2f}" in text and printed["signature"] in text
    scores = csv.DictReader((folder / "scores.csv").read_text().splitlines())
    assert {(row["system"], row["measure"]): row["mean"] for row in scores}[
        "'+mine", "rouge1"
    ] == f"{mean:.10g}"
    rows = pq.read_table(folder / "rows.parquet").to_pandas()
    assert rows[rows.system == "+mine"].rouge1.mean() == pytest.approx(mean)
    assert pd.read_csv(folder / "rows.csv").system.tolist() == ["copier"] * 12 + ["'+mine"] * 12


def test_the_command_prints_a_table_or_one_message(run):
    assert (
        "ROUGE-Lsum"
        in run("evaluate", NEWS, "-p", "copier", env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout
    )
    failed = run("evaluate", NEWS, "-p", "copyer")
    assert failed.returncode == 1 and not failed.stdout and len(failed.stderr.splitlines()) == 1


def test_an_input_is_never_overwritten(tmp_path):
    pd.DataFrame(OUTPUTS).to_csv(tmp_path / "rows.csv")
    with pytest.raises(InputError, match="never overwritten"):
        sumkit.evaluate(NEWS, tmp_path / "rows.csv", output=tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["rows.csv"]


def test_real_outputs_with_eleven_references_equal_rouge_score(corpus):
    data = {name: values[:10] for name, values in corpus("summeval/test").items()}
    result = sumkit.evaluate(data, "M22", references="references", words="rouge-score", sentences="lines")
    scorer = RougeScorer(["rouge2", "rougeLsum"], use_stemmer=True)
    theirs = list(map(scorer.score_multi, data["references"], data["M22"], strict=True))
    for kind in ("rouge2", "rougeLsum"):
        assert result.mean["M22"][kind] == pytest.approx(np.mean([score[kind].fmeasure for score in theirs]))
