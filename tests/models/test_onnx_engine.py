"""The ONNX engine and its beam search, beside transformers' `generate`."""

import os
import random
import subprocess
import sys
from importlib.util import find_spec

import pytest
from tiny_models import edit_json, generated, texts_of

from sumkit import Summarizer

pytestmark = pytest.mark.skipif(not find_spec("onnxruntime"), reason="needs ONNX Runtime")


def exact(folder, **options):
    return Summarizer(folder, scorer="lead", engine="onnx", precision="float32", raw=True, **options)


def let_it_end(folder, bias):
    """A random model hardly ever writes its end token."""
    from safetensors.torch import load_file, save_file

    weights = {name: tensor.clone() for name, tensor in load_file(folder / "model.safetensors").items()}
    weights["final_logits_bias"][0, 2] = bias
    save_file(weights, folder / "model.safetensors")


@pytest.mark.parametrize("seed", range(24))
def test_float32_equals_generate_under_any_settings(build, tmp_path, prose, seed):
    draw = random.Random(seed)
    folder = build("bart", tmp_path, seed, scale_embedding=draw.random() < 0.3)
    let_it_end(folder, draw.choice([0, 4, 6]))
    edit_json(
        folder / "generation_config.json",
        early_stopping=[True, False, "never"][seed % 3],
        forced_bos_token_id=draw.choice([0, None]),
        suppress_tokens=draw.sample(range(5, 300), 60) if draw.random() < 0.3 else None,
    )
    options = {
        "num_beams": [1, 2, 4, 7][seed % 4],
        "length_penalty": draw.choice([-1.0, 0.5, 1.0, 2.0]),
        "no_repeat_ngram_size": draw.choice([0, 1, 2, 3]),
        "repetition_penalty": draw.choice([1.0, 1.5]),
        "min_new_tokens": draw.choice([0, 6]),
        "max_new_tokens": draw.choice([12, 50]),
    }
    documents = [prose(draw.randint(2, 8), draw.random()) for _ in range(6)]
    expected = [generated(folder, document, **options) for document in documents]
    assert texts_of(exact(folder, threads=seed % 2 + 1, **options).summarize_many(documents)) == expected


def test_a_long_output_of_many_beams_outgrows_the_first_cache(tiny, prose):
    options = {"num_beams": 16, "min_new_tokens": 125, "max_new_tokens": 127}
    summary = exact(tiny("bart"), **options).summarize(prose(5))
    assert summary.text == generated(tiny("bart"), prose(5), **options)
    assert summary.stop_reason == "length"


def test_a_banned_run_of_tokens_is_not_written(build, tmp_path, prose):
    folder = build("bart", tmp_path)
    summarizer = exact(folder, num_beams=2)
    backend = summarizer._writer.backend
    free = summarizer.summarize(prose(5)).text
    (output,) = backend._engine.generate([backend._request((prose(5), None, None, ()))])
    edit_json(folder / "generation_config.json", bad_words_ids=[output.ids[2:4]])
    assert (
        free
        != exact(folder, num_beams=2).summarize(prose(5)).text
        == generated(folder, prose(5), num_beams=2)
    )


def test_an_int8_summary_of_the_default_model_is_the_same_alone_and_among_others(prose):
    documents = [prose(count, count) for count in (6, 9, 12)]
    options = {"raw": True, "device": "cpu", "min_new_tokens": 20, "max_new_tokens": 24}
    summarizer = Summarizer(threads=2, **options)
    assert "engine:onnx|precision:int8" in summarizer.signature
    together = texts_of(summarizer.summarize_many(documents))
    assert together == texts_of(map(summarizer.summarize, documents))
    assert all(
        set(text.lower().split()) & set(source.split())
        for text, source in zip(together, documents, strict=True)
    )


def test_onnx_runtime_keeps_no_usage_records(tiny, tmp_path):
    script = (
        "import sys, sumkit; sumkit.Summarizer(sys.argv[1], scorer='lead', raw=True).summarize('A road.')"
    )
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"], str(tmp_path))
    subprocess.run([sys.executable, "-c", script, tiny("bart")], env=environment | homes, check=True)
    assert not [path for path in tmp_path.rglob("*") if "onnxruntime" in path.name.lower()]
