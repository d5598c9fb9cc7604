"""`reranker=`: functions, and tiny models with random weights. The texts are made up."""

import numpy as np
import pytest
import samples

from sumkit import Filter, SumkitError, Summarizer

FAVOURITE = "The crane by the quay was painted by a visiting uncle."
TEXT = "\n\n".join(
    [
        "The crane was painted in May. Red paint went on the crane first. The painted crane is tall.",
        FAVOURITE,
        samples.paragraphs(40),
    ]
)
ASKED = {"budget": 12, "tokenizer": "words", "query": "who painted the crane?"}


def likes_uncles(query, texts):
    return [20.0 * ("uncle" in text) for text in texts]


class CrossEncoder:
    def predict(self, pairs):
        return np.array(likes_uncles("", [text for _, text in pairs]))


class Embedder:
    def encode(self, texts):
        return [[3.0, 0.0] if "uncle" in text or "?" in text else [0.1, 1.0] for text in texts]


@pytest.mark.parametrize("selector", ["greedy", "knapsack"])
@pytest.mark.parametrize("reranker", [likes_uncles, CrossEncoder(), Embedder()])
def test_a_reranker_changes_the_choice(reranker, selector):
    assert FAVOURITE not in Filter(selector=selector).select(TEXT, **ASKED).text
    kept = Filter(reranker=reranker, selector=selector).select(TEXT, **ASKED)
    assert kept.text == FAVOURITE
    assert "reranker:" in kept.signature


def test_it_sees_only_candidates_and_only_for_a_query():
    seen = []
    sieve = Filter(reranker=lambda query, texts: seen.extend(texts) or [0] * len(texts))
    sieve.select(TEXT, budget=12, tokenizer="words")
    assert not seen
    kept = sieve.select(TEXT, **ASKED)
    assert 0 < len(seen) < len(kept.sentences) / 10


def test_it_reaches_the_summarizer():
    summary = Summarizer("extractive", length=12, reranker=likes_uncles).summarize(TEXT, query=ASKED["query"])
    assert "uncle" in summary.text
    assert "reranker:likes_uncles" in summary.signature


@pytest.mark.parametrize(
    "reranker",
    [7, lambda query, texts: 1.0, lambda query, texts: [1], lambda query, texts: [np.nan] * len(texts)],
)
def test_a_wrong_reranker_is_named(reranker):
    with pytest.raises(SumkitError, match="`reranker`"):
        Filter(reranker=reranker).select(TEXT, **ASKED)


def test_models_score_as_transformers_does(build, tmp_path):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    from sumkit.models.checkpoint import Checkpoint
    from sumkit.models.reranker import RerankerModel

    encoder, cross = build("roberta", tmp_path / "encoder"), build("roberta", tmp_path / "cross")
    classifier = transformers.AutoModelForSequenceClassification.from_pretrained(cross, num_labels=1).eval()
    classifier.save_pretrained(cross)
    tokenize = transformers.AutoTokenizer.from_pretrained(encoder)
    query, texts = "the crew", ["the ferry ran", "a storm closed the old harbour"]
    with torch.no_grad():
        pairs = [tokenize(query, text, return_tensors="pt", return_token_type_ids=True) for text in texts]
        logits = [classifier(**pair).logits.item() for pair in pairs]
        network = transformers.AutoModel.from_pretrained(encoder).eval()
        means = [
            network(tokenize(text, return_tensors="pt").input_ids)[0].mean(1) for text in [query, *texts]
        ]
    cosines = [torch.cosine_similarity(means[0], mean).item() for mean in means[1:]]
    for folder, expected in ((cross, logits), (encoder, cosines)):
        model = RerankerModel(Checkpoint(folder), str(folder), "float32")
        assert model.scores(query, texts) == pytest.approx(expected, abs=1e-3)
    assert 0 < Filter(reranker=cross).select(TEXT, **ASKED).tokens <= ASKED["budget"]
