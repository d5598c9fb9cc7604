"""Turns a tiny model into the older forms in which real ones are published."""

import io

import pytest
from tiny_models import made_up_prose, texts_of

from sumkit import Summarizer

safetensors = pytest.importorskip("safetensors.torch")
DOCUMENTS = [made_up_prose(3 + seed, seed) for seed in range(4)]


def summaries(folder, **options):
    return texts_of(Summarizer(folder, scorer="lead", raw=True, **options).summarize_many(DOCUMENTS))


def take_weights(folder):
    weights = safetensors.load((folder / "model.safetensors").read_bytes())
    (folder / "model.safetensors").unlink()
    return weights


def with_sentencepiece_only(folder):
    """Swaps the model's tokenizer for one in T5's and PEGASUS's original format, and returns that."""
    sentencepiece, model = pytest.importorskip("sentencepiece"), io.BytesIO()
    ids = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(made_up_prose(9, seed) for seed in range(30)),
        **{"model_writer": model, "vocab_size": 50, "minloglevel": 2, "num_threads": 1} | ids,
    )
    for file in folder.glob("tokenizer*.json"):
        file.unlink()
    (folder / "spiece.model").write_bytes(model.getvalue())
    return sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
