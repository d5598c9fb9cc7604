import json
import math

import numpy as np
import pytest

import sumkit
from sumkit.errors import InputError, ModelError
from sumkit.measures.bertscore import bertscore_systems

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
NAMES = ("bertscore_precision", "bertscore_recall", "bertscore")


def table(scores):
    return np.column_stack([scores.columns[name] for name in NAMES])


@pytest.fixture
def options(tiny):
    return {"model": tiny("roberta"), "layer": 2, "rescale": False}


@pytest.fixture
def score(options):
    return lambda predictions, references, **more: table(
        sumkit.bertscore(predictions=predictions, references=references, **options | more)
    )


@pytest.mark.parametrize(
    ("idf", "expected"),
    [
        (False, [[0.8161, 0.70302, 0.75535], [0.65281, 0.66568, 0.65918], [0.38912, 0.47843, 0.42918]]),
        (True, [[0.74875, 0.66371, 0.70367], [0.58031, 0.63677, 0.60723], [0.32228, 0.39327, 0.35425]]),
    ],
)
def test_equals_the_bert_score_package(score, idf, expected):
    """The values are what bert-score 0.3.13 gives for these made-up pairs, with this model and layer."""
    pairs = {
        "The bridge closed on Monday.": "The bridge was shut at the start of the week.",
        "Otters returned to the river, and anglers cheered!": (
            "After forty years, the river has otters again."
        ),
        "Café prices rose 4.5% in Zürich.": "The council bought a clock.",
    }
    settings = {"model": "sentence-transformers/all-MiniLM-L6-v2", "layer": 4, "idf": idf}
    assert score([*pairs], [*pairs.values()], **settings) == pytest.approx(np.array(expected), abs=1e-4)


@pytest.mark.slow
def test_the_default_model_equals_that_package_on_news(corpora, corpus):
    file = corpora.parent / "expected" / "bertscore.json"
    if not file.exists():
        pytest.skip("needs the reference values beside the corpora")
    expected = dict(list(json.loads(file.read_text())["scores"].items())[:4])
    news = corpus("cnndm/test")
    rows = [news["id"].index(key) for key in expected]
    scores = sumkit.bertscore(
        predictions=[*(news["bart"][row] for row in rows), ""],
        references=[*(news["summary"][row] for row in rows), "Rain fell."],
    )
    baseline = np.array([0.83150584, 0.8314941, 0.83122575])
    assert table(scores)[:4] * (1 - baseline) + baseline == pytest.approx(
        np.array([*expected.values()]), abs=1e-4
    )
    assert table(scores)[4].tolist() == [0, 0, 0]
    assert "layer:17|idf:no|rescale:yes" in scores.signature


@pytest.mark.parametrize("idf", [False, True])
def test_equals_the_definition_on_the_whole_model(tiny, prose, score, idf):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny("roberta"))
    model = transformers.AutoModel.from_pretrained(tiny("roberta"))
    predictions, references = [prose(1 + n % 3, n) for n in range(5)], [prose(2, 9 + n) for n in range(5)]

    def read(text):
        ids = tokenizer(" " + text).input_ids
        states = model(torch.tensor([ids]), output_hidden_states=True).hidden_states[2][0].detach()
        counts = [
            sum(token in tokenizer(" " + other).input_ids for other in references) for token in ids[1:-1]
        ]
        return states / states.norm(dim=1, keepdim=True), [
            math.log(6 / (n + 1)) if idf else 1 for n in counts
        ]

    expected = []
    for (ours, our_weights), (theirs, their_weights) in zip(
        map(read, predictions), map(read, references), strict=True
    ):
        similarity = (ours @ theirs.T).numpy()
        precision = np.average(similarity.max(1)[1:-1], weights=our_weights)
        recall = np.average(similarity.max(0)[1:-1], weights=their_weights)
        expected.append([precision, recall, 2 * precision * recall / (precision + recall)])
    assert score(predictions, references, idf=idf) == pytest.approx(np.array(expected), abs=1e-5)


def test_a_pair_scores_the_same_in_any_batch(prose, score):
    alone = score(["The road."], [prose(2)])[0]
    assert score([prose(5, 1), "The road."], [prose(30, 2), prose(2)])[1] == pytest.approx(alone, abs=1e-6)


def test_text_past_the_window_counts(prose, score):
    opening = prose(30)
    same, other = score(
        [f"{opening} {prose(9, 1)}", f"{opening} {prose(9, 2)}"], [f"{opening} {prose(9, 1)}"] * 2
    )
    assert same == pytest.approx(1, abs=1e-5)
    assert (other < 0.999).all()


def test_empty_predictions_score_zero_and_are_counted(options, caplog):
    scores = sumkit.bertscore(
        predictions=["", None, " \n", "A \ud83d road."], references=["A road."] * 4, **options
    )
    assert scores.empty == 3 and "3 of 4" in caplog.text
    assert table(scores)[:3].tolist() == [[0, 0, 0]] * 3 and table(scores)[3, 2] > 0


def test_the_best_of_several_references_counts(prose, score):
    references = [prose(1, 1), prose(3, 2), prose(2, 3)]
    each = score([prose(2)] * 3, references)
    assert score([prose(2)], [[*references, ""]])[0] == pytest.approx(each.max(axis=0), abs=1e-6)


def test_idf_with_one_reference_is_defined(score):
    assert score(["A road."], ["A road."], idf=True) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("held", [50_000, 60])
def test_systems_share_their_encoding_in_bounded_memory(options, prose, score, monkeypatch, held):
    from sumkit.models import bertscore, token_vectors

    references = [prose(1, row % 2) for row in range(8)]
    systems = {"a": [prose(1, 10 + row) for row in range(8)], "b": references[::-1]}
    expected = {name: score(predictions, references) for name, predictions in systems.items()}
    calls, encode = [], token_vectors.TokenVectors.encode
    monkeypatch.setattr(bertscore, "_HELD_TOKENS", held)
    monkeypatch.setattr(
        token_vectors.TokenVectors,
        "encode",
        lambda self, texts: calls.append(len(texts)) or encode(self, texts),
    )
    for name, scores in bertscore_systems(systems=systems, references=references, **options).items():
        assert table(scores) == pytest.approx(expected[name], abs=1e-6)
    assert sum(calls) == 10 and (len(calls) > 1) == (held == 60)


def test_mistakes_are_explained(tiny, score):
    with pytest.raises(InputError, match="2 predictions and 1 references"):
        score(["a", "b"], ["a"])
    with pytest.raises(InputError, match=r"no baseline.*rescale=False"):
        sumkit.bertscore(predictions=["a"], references=["a"], model="distilbert-base-uncased")
    with pytest.raises(InputError, match="no known layer"):
        score(["a"], ["a"], layer=None)
    with pytest.raises(InputError, match="`layer` is 9"):
        score(["a"], ["a"], layer=9)
    with pytest.raises(ModelError, match="encoder like BERT"):
        score(["a"], ["a"], model=tiny("bart"))
