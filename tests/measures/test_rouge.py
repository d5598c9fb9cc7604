"""ROUGE against Google's rouge-score, and on the inputs where that package misleads. Examples are made up."""

import random
import unicodedata

import pyarrow.parquet as pq
import pytest
from rouge_score.rouge_scorer import RougeScorer

import sumkit
from sumkit.errors import InputError

KINDS = ["rouge1", "rouge2", "rougeL", "rougeLsum"]
EXACT = {"words": "rouge-score", "sentences": "lines"}


def one(prediction, reference, **settings):
    return sumkit.rouge(predictions=[prediction], references=[reference], **settings).mean


def assert_equals_google(predictions, references, stem=True, settings=EXACT):
    google = RougeScorer(KINDS, use_stemmer=stem)
    rows = sumkit.rouge(
        predictions=predictions, references=references, stem=stem, **settings
    ).rows.to_pylist()
    for row, prediction, own in zip(rows, predictions, references, strict=True):
        for kind, expected in google.score_multi([own] if isinstance(own, str) else own, prediction).items():
            ours = row[f"{kind}_precision"], row[f"{kind}_recall"], row[kind]
            assert ours == pytest.approx(tuple(expected), abs=1e-9), (kind, prediction, own)


def generated(rng, pieces, most):
    return "".join(rng.choices(pieces, k=rng.randint(0, most)))


@pytest.mark.parametrize("stem", [True, False])
def test_equals_rouge_score_on_odd_characters(stem):
    rng = random.Random(0)
    pieces = [
        *"ab1 .\n\r_-éİKßя中\u0301\u00ad\u2028\ud83d",
        "<n>",
        "<q>",
        " running ",
        " ponies ",
        " a ",
        " b ",
    ]
    texts = [generated(rng, pieces, 30) for _ in range(1600)]
    assert_equals_google(texts[:800], texts[800:], stem)


@pytest.mark.parametrize(("line", "most", "pairs"), [(3, 25, 600), (40, 200, 60), (250, 500, 16)])
def test_equals_rouge_score_on_few_distinct_words(line, most, pairs):
    """Many equally long subsequences, so the order of the walk back matters, within and across blocks."""
    rng = random.Random(line)
    texts = []
    for pair in range(2 * pairs):
        words = [f"w{i} " for i in range((2, 5, 30)[pair // 2 % 3])]
        texts.append(generated(rng, words * line + ["\n"] * len(words), most))
    assert_equals_google(texts[::2], texts[1::2])


def test_equals_rouge_score_where_checkpoints_are_recomputed():
    rng = random.Random(1)
    reference = " ".join(f"w{rng.randrange(900)}" for _ in range(4000))
    prediction = "\n".join(" ".join(f"w{rng.randrange(900)}" for _ in range(30)) for _ in range(3))
    assert_equals_google([prediction, f"{prediction}\n{reference[::-1][:200]}"], [reference] * 2)


def test_takes_the_best_reference_for_each_kind():
    rng = random.Random(2)
    pieces = ["a ", "b ", "c ", "d ", "\n"]
    references = [[generated(rng, pieces, 12) for _ in range(rng.randint(1, 4))] for _ in range(300)]
    assert_equals_google([generated(rng, pieces, 12) for _ in references], [*references[:-1], "a b"])


def test_equals_rouge_score_on_real_outputs(corpora):
    """A few rows of each; `benchmarks/metrics_speed.py exact` compares them all."""
    compared = 0
    for name in ("cnndm", "xsum", "summeval", "orangesum_fr"):
        columns = pq.read_table(corpora / name / "test.parquet").slice(0, 10).to_pydict()
        for system in columns.keys() - {"id", "document", "summary", "references"}:
            assert_equals_google([text or "" for text in columns[system]], columns["summary"])
            compared += 1
    assert compared >= 11


def test_defaults_agree_with_rouge_score_on_ascii_lines():
    predictions = ["The dams were opened.\nTowns flooded, e.g. Ely.\n", "red blue\nred"]
    assert_equals_google(predictions, ["Towns flood.\nA dam opens.", "blue red"], settings={})
    assert one("blue red\nred", "red blue")["rougeLsum"] == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("prediction", "reference", "kind", "expected"),
    [
        ("Rain fell. Roads closed.", "Roads closed. Rain fell.", "rougeLsum", 1),
        ("Rain fell. Roads closed.\n", "\nRoads closed. Rain fell.", "rougeLsum", 1),
        ("Rain fell.<n>Roads closed.", "Rain fell. Roads closed.", "rouge2", 1),
        ("rain fell<q>roads closed", "Roads closed. Rain fell.", "rougeLsum", 1),
        ("Мост закрыт", "Мост закрыт", "rougeL", 1),
        ("Мост закрыт в 2020", "Кошка спит с 2020", "rouge1", 0.25),
        ("橋は閉鎖", "橋が閉鎖", "rouge1", 0.75),
        ("Bär", "Bör", "rouge1", 0),
        ("café", unicodedata.normalize("NFD", "café"), "rouge1", 1),
        ("go go go home", "go home", "rouge1", 2 / 3),
    ],
)
def test_defaults_are_right(prediction, reference, kind, expected):
    assert one(prediction, reference)[kind] == pytest.approx(expected)


def test_only_the_kinds_asked_for():
    assert one("a b c d", "a b x", kinds="rouge2") == pytest.approx(
        {"rouge2": 0.4, "rouge2_precision": 1 / 3, "rouge2_recall": 0.5}
    )
    assert one("a b", "b a", kinds=["rougeLsum", "rouge1"]).items() <= one("a b", "b a").items()


@pytest.mark.parametrize(
    "setting", [{"kinds": ["rouge3"]}, {"kinds": []}, {"words": "x"}, {"sentences": "x"}]
)
def test_unknown_settings_list_the_choices(setting):
    with pytest.raises(InputError, match="Choose from"):
        one("a", "a", **setting)


def test_a_pair_past_the_limit_is_refused_by_row():
    lines = "a b\n" * 100_000
    with pytest.raises(InputError, match="Row 2 is too long"):
        sumkit.rouge(predictions=["a", lines], references=["a", lines], kinds="rougeLsum")
