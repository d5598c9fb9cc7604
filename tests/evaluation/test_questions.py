"""Data without references, ratings, chosen columns, and which system is best."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sumkit
from sumkit.errors import InputError

NEWS = pd.read_json(Path(__file__).parents[2] / "examples" / "news.jsonl", lines=True)
SYSTEMS = ["copier", "rewriter"]
RATED = NEWS.assign(copier_rating=np.arange(12) % 5 + 0.5, rewriter_rating=np.arange(12) % 4 + 2.0)
LONG = pd.concat(
    RATED[["id", "document", "summary"]].assign(
        system=name, prediction=RATED[name], rating=RATED[f"{name}_rating"]
    )
    for name in SYSTEMS
).reset_index(drop=True)


def test_data_without_references_gets_length_and_copying(tmp_path):
    bare = NEWS.drop(columns="summary")
    result, whole = sumkit.evaluate(bare, SYSTEMS, lead=True, output=tmp_path), sumkit.evaluate(NEWS, SYSTEMS)
    for measure in ("words", "coverage", "continuity"):
        assert result.estimates["rewriter"][measure] == pytest.approx(whole.estimates["rewriter"][measure])
    assert result.differences["rewriter"]["density"].significant and list(result.slices) == ["document_words"]
    assert "ROUGE" not in result.to_text() and "rouge" not in result.signature
    assert "Words" in sumkit.evaluate(NEWS[SYSTEMS], SYSTEMS).to_html()
    for needs_them in ("oracle", "bertscore"):
        with pytest.raises(InputError, match="made from references"):
            sumkit.evaluate(bare, SYSTEMS, **{needs_them: True})


def test_scores_in_any_form_get_intervals_tests_and_slices(tmp_path):
    result = sumkit.evaluate(RATED, SYSTEMS, measures="{system}_rating", lead=True)
    gaps = RATED["rewriter_rating"] - RATED["copier_rating"]
    exact = stats.permutation_test((gaps,), np.mean, permutation_type="samples").pvalue
    assert result.differences["rewriter"]["rating"].p == pytest.approx(exact, abs=0.015)
    assert result.mean["lead-3"]["rating"] is None and "rating by the document's length" in result.to_text()

    files = [tmp_path / f"{name}.csv" for name in SYSTEMS]
    for name, file in zip(SYSTEMS, files, strict=True):
        LONG[LONG["system"] == name][["id", "prediction", "rating"]][::-1].to_csv(file, index=False)
    objects = {"copier": RATED["copier_rating"].tolist(), "rewriter": RATED["rewriter_rating"]}
    for other in (
        sumkit.evaluate(NEWS, files, measures="rating"),
        sumkit.evaluate(NEWS, SYSTEMS, measures={"rating": objects}),
        sumkit.evaluate(LONG, system_column="system", measures="rating"),
        sumkit.evaluate(LONG.assign(id=range(24)), system_column="system", measures="rating"),
    ):
        assert other.rows.select(["rating", "rouge1"]) == result.rows.select(["rating", "rouge1"])[:24]


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (RATED, {"predictions": SYSTEMS, "measures": "copier_rating"}, "Each system needs"),
        (RATED, {"predictions": "copier", "measures": "grade=id"}, "Row 1 has 'bridge' as the grade"),
        (LONG[1:], {"system_column": "system"}, "'copier' has no row for the id 'bridge'"),
        (pd.concat([LONG, LONG[:1]]), {"system_column": "system"}, "several rows"),
        (LONG.assign(document=LONG["prediction"]), {"system_column": "system"}, "different documents"),
        (NEWS, {"predictions": SYSTEMS, "columns": ","}, "is not a measure"),
        (NEWS, {"predictions": SYSTEMS, "columns": "rouge1,bleu"}, "'bleu' is not a measure.*rouge2"),
    ],
)
def test_mistakes_are_explained(data, settings, message):
    with pytest.raises(InputError, match=message):
        sumkit.evaluate(data, **settings)


def test_the_command_reports_agreement_with_ratings(run, tmp_path):
    LONG.to_csv(tmp_path / "rated.csv", index=False)
    flags = ["--system-column", "system", "--ratings", "rating", "--correlation", "spearman", "--json"]
    found = json.loads(run("evaluate", tmp_path / "rated.csv", *flags).stdout)["agreement"]["rating"]
    rouge = sumkit.rouge(predictions=LONG["prediction"], references=LONG["summary"]).columns["rouge1"]
    assert found["rouge1"]["pooled"]["correlation"] == pytest.approx(
        stats.spearmanr(rouge, LONG["rating"])[0]
    )
    assert found["rouge1"]["by_system"]["correlation"] is None


def test_agreement_with_real_ratings_equals_scipy(corpus):
    data = corpus("faith_summeval/test")
    result = sumkit.evaluate(data, system_column="system", ratings="score", columns="coverage")
    rows, found = result.rows.to_pandas(), result.agreement["score"]["coverage"]
    each = [stats.kendalltau(part["coverage"], part["score"])[0] for _, part in rows.groupby("id")]
    means = rows.groupby("system")[["coverage", "score"]].mean().round(12)
    assert found.by_summary.mean == pytest.approx(np.nanmean(each))
    assert found.by_system.mean == pytest.approx(stats.kendalltau(means["coverage"], means["score"])[0])


def test_chosen_columns_make_one_table_and_one_family():
    result = sumkit.evaluate(NEWS, SYSTEMS, columns="coverage, rouge1_recall,rouge2")
    assert result.to_latex().count(r"\begin{tabular}") == result.to_markdown().count("###") == 1
    assert "| System | Coverage | ROUGE-1 recall | ROUGE-2 |" in result.to_markdown()
    smallest = min(result.differences["rewriter"].values(), key=lambda found: found.p)
    assert smallest.p_holm == pytest.approx(3 * smallest.p)


def rated(**systems):
    rows = len(next(iter(systems.values())))
    data = {f"{name}_rating": list(values) for name, values in systems.items()} | {"text": ["Rain."] * rows}
    return sumkit.evaluate(data, {name: ["Rain."] * rows for name in systems}, ratings="{system}_rating")


def test_the_best_is_held_against_the_runner_up_and_not_the_baseline():
    random = np.random.default_rng(0)
    noise = random.normal(size=(3, 40))
    noise -= noise.mean(axis=1, keepdims=True)
    close = rated(weak=noise[0], good=noise[1] + 3, best=noise[2] + 3.1)
    assert close.differences["best"]["rating"].significant and not close.verdicts["rating"].significant
    assert "best is best on rating (+0.100, p = " in close.conclusions[0]
    assert all("runner-up, good, could be chance" in text for text in (close.to_markdown(), close.to_html()))
    clear = rated(good=noise[1] + 3, best=noise[2] + 5, wild=noise[0] * 50)
    assert "really beats the runner-up, good. Its lead over wild could be chance." in clear.conclusions[0]


def test_a_verdict_never_contradicts_a_star():
    result = sumkit.evaluate(NEWS, SYSTEMS, lead=True)
    for measure, verdict in result.verdicts.items():
        assert (verdict.best, verdict.runner_up) == ("rewriter", "copier")
        assert verdict.p_holm == result.differences["rewriter"][measure].p_holm


def test_a_missing_rating_is_left_out_and_counted():
    result = rated(a=[1, None, 3], b=[1, 1, 1])
    assert result.mean["a"]["rating"] == 2 and "a has no rating in 1 of 3 rows" in result.conclusions[-1]


def test_values_that_print_alike_are_bold_alike():
    result = rated(a=[1.0, 2.0], b=[1.0001, 2.0], c=[0.0, 1.0])
    assert result.to_markdown().split("### Difference")[0].count("**1.500**") == 2
    assert "a and b tie for best" in rated(a=[1, 2], b=[2, 1]).conclusions[0]


def test_every_system_has_its_example_of_copying():
    result = sumkit.evaluate(NEWS, dict.fromkeys("abc", "rewriter") | {"copier": "copier"})
    assert {one.system for one in result.examples if "copies" in one.reason} == {*"abc", "copier"}
    assert len({example.row for example in result.examples}) == len(result.examples) == 12
