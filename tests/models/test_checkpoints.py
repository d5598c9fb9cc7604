"""Checkpoints as they are really published: old formats, sparse configs and saved settings."""

import json
import os
import sys

import pytest
from published_forms import DOCUMENTS, summaries, take_weights, with_sentencepiece_only
from tiny_models import edit_json, generated, texts_of

from sumkit import Summarizer, train_summarizer
from sumkit.errors import InputError, MissingExtraError, ModelError
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.engine_choice import allows_gpu
from sumkit.models.options import Runtime
from sumkit.stored import write_manifest

torch = pytest.importorskip("torch")
safetensors = pytest.importorskip("safetensors.torch")


def test_a_window_that_the_config_leaves_out_is_its_classes_default(build, tmp_path):
    config = json.loads((build("gemma3", tmp_path) / "config.json").read_text())
    del config["text_config"]["max_position_embeddings"]
    edit_json(tmp_path / "config.json", **config)
    assert Checkpoint(tmp_path).window == 131_072
    assert summaries(tmp_path)[0] == generated(tmp_path, DOCUMENTS[0])


@pytest.mark.parametrize(
    ("kind", "window"), [("longt5", 16_384), ("t5", 512), ("led", 256), ("bart", 128), ("roberta", 64)]
)
def test_each_familys_window(tiny, kind, window):
    assert Checkpoint(tiny(kind)).window == window


def test_a_chat_models_saved_lengths_are_not_its_answers(build, tmp_path):
    settings = build("llama", tmp_path, max_position_embeddings=4096) / "generation_config.json"
    edit_json(settings, max_new_tokens=None, max_length=4096, min_length=100)
    summarizer = Summarizer(tmp_path, scorer="lead")
    assert summarizer.room > 3700 and "new_tokens:0-256" in summarizer.signature


def test_led_attends_globally_from_its_first_token(tiny):
    def expected(document):
        subwords = Checkpoint(tiny("led")).subwords
        mask = torch.tensor([[1] + [0] * (len(subwords.framed(subwords.plain(document))) - 1)])
        return generated(tiny("led"), document, global_attention_mask=mask)

    without = [generated(tiny("led"), document) for document in DOCUMENTS]
    assert summaries(tiny("led")) == list(map(expected, DOCUMENTS)) != without


def test_led_is_trained_with_global_attention(tiny, pairs, tmp_path):
    train_summarizer(pairs(40), model=str(tiny("led")), output=tmp_path / "led", max_steps=2)
    name = "led.encoder.layers.0.self_attn.longformer_self_attn.value_global.bias"
    before, after = (
        safetensors.load_file(folder / "model.safetensors") for folder in (tiny("led"), tmp_path / "led")
    )
    assert not before[name].equal(after[name])


@pytest.mark.parametrize("kind", ["bart", "llama"])
@pytest.mark.parametrize(
    "setting",
    [
        {"encoder_no_repeat_ngram_size": 1},
        {"encoder_repetition_penalty": 3.0},
        {"begin_suppress_tokens": list(range(3, 290))},
    ],
)
def test_saved_settings_that_only_torch_has_are_applied(build, tmp_path, kind, setting):
    before = summaries(build(kind, tmp_path), engine="torch")
    edit_json(tmp_path / "generation_config.json", **setting)
    assert summaries(tmp_path) == [generated(tmp_path, document) for document in DOCUMENTS] != before
    with pytest.raises(InputError, match=next(iter(setting))):
        Summarizer(tmp_path, scorer="lead", engine="ctranslate2")


def test_saved_settings_that_do_nothing_keep_the_fast_engine(build, tmp_path):
    neutral = {
        "encoder_no_repeat_ngram_size": 0,
        "encoder_repetition_penalty": 1.0,
        "begin_suppress_tokens": [],
    }
    edit_json(build("bart", tmp_path) / "config.json", **neutral)
    assert "engine:ctranslate2" in Summarizer(tmp_path, scorer="lead", device="cpu").signature


@pytest.mark.parametrize(
    "setting",
    [{"repetition_penalty": 1.5}, {"repetition_penalty": 1.5, "num_beams": 2}, {"no_repeat_ngram_size": 2}],
)
def test_rules_against_repetition_keep_a_chat_models_batches(build, tmp_path, monkeypatch, setting):
    edit_json(build("llama", tmp_path) / "generation_config.json", **setting)
    summarizer = Summarizer(tmp_path, scorer="lead", engine="torch", batch_size=4, raw=True)
    engine, sizes = summarizer._writer.backend._engine, []
    run = engine._run
    monkeypatch.setattr(engine, "_run", lambda batch: sizes.append(len(batch)) or run(batch))
    assert texts_of(summarizer.summarize_many(DOCUMENTS)) == [generated(tmp_path, text) for text in DOCUMENTS]
    assert sizes == [4]


@pytest.mark.parametrize("engine", ["ctranslate2", "torch"])
def test_pegasus_needs_no_stored_positions(build, tmp_path, engine):
    expected = summaries(build("pegasus", tmp_path), engine="torch")
    weights = take_weights(tmp_path)
    kept = {name: tensor for name, tensor in weights.items() if "embed_positions" not in name}
    assert len(kept) == len(weights) - 2
    safetensors.save_file(kept, tmp_path / "model.safetensors")
    assert summaries(tmp_path, engine=engine, precision="float32") == expected


# PEGASUS puts 103 reserved tokens before the pieces.
@pytest.mark.parametrize(("kind", "offset"), [("t5", 0), ("pegasus", 103)])
def test_a_tokenizer_with_only_a_sentencepiece_model(build, tmp_path, kind, offset):
    pieces = with_sentencepiece_only(build(kind, tmp_path, vocab_size=200))
    assert Checkpoint(tmp_path).subwords.plain(DOCUMENTS[0]) == [
        offset + id for id in pieces.encode(DOCUMENTS[0])
    ]
    assert len(summaries(tmp_path)) == len(DOCUMENTS)


def test_the_package_that_such_a_tokenizer_needs_is_named(build, tmp_path, monkeypatch):
    with_sentencepiece_only(build("t5", tmp_path))
    monkeypatch.setitem(sys.modules, "sentencepiece", None)
    with pytest.raises(MissingExtraError, match="sentencepiece"):
        Summarizer(tmp_path, scorer="lead")


@pytest.mark.parametrize("form", ["whole", "sharded", "fairseq"])
def test_torch_weights_give_the_same_summaries(build, tmp_path, form):
    expected = summaries(build("bart", tmp_path), precision="float32")
    weights = take_weights(tmp_path)
    if form == "sharded":
        shards = {name: f"part-{index % 2}.bin" for index, name in enumerate(weights)}
        for shard in set(shards.values()):
            torch.save({name: weights[name] for name in weights if shards[name] == shard}, tmp_path / shard)
        (tmp_path / "pytorch_model.bin.index.json").write_text(
            json.dumps({"metadata": {}, "weight_map": shards})
        )
    elif form == "fairseq":  # the base model alone, with version marks
        base = {name.removeprefix("model."): weights[name] for name in weights if name.startswith("model.")}
        base |= {"encoder.version": torch.ones(1), "decoder.version": torch.ones(1)}
        torch.save(base, tmp_path / "pytorch_model.bin")
    else:
        torch.save(weights, tmp_path / "pytorch_model.bin")
    assert summaries(tmp_path, precision="float32") == expected


def test_code_in_torch_weights_is_not_run(build, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save(take_weights(build("bart", tmp_path)) | {"x": MakesAFolder()}, tmp_path / "pytorch_model.bin")
    with pytest.raises(ModelError, match="runs no code"):
        summaries(tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("size", [0, 1, 200, 50_000])
def test_truncated_torch_weights_get_a_message(build, tmp_path, size):
    torch.save(take_weights(build("bart", tmp_path)), tmp_path / "pytorch_model.bin")
    os.truncate(tmp_path / "pytorch_model.bin", size)
    with pytest.raises(ModelError, match="again"):
        summaries(tmp_path)


def test_a_folder_that_sumkit_trained_is_never_unpickled(build, tmp_path):
    torch.save(take_weights(build("bart", tmp_path)), tmp_path / "pytorch_model.bin")
    write_manifest(tmp_path, "summarizer", {})
    with pytest.raises(ModelError, match=r"no complete model\.safetensors\."):
        Checkpoint(tmp_path)


@pytest.mark.parametrize(
    "quantization",
    [{"quant_method": "bitsandbytes", "load_in_4bit": True}, {"quant_method": "gptq", "bits": 4}],
)
def test_a_quantized_checkpoint_names_its_method(build, tmp_path, quantization):
    edit_json(build("llama", tmp_path) / "config.json", quantization_config=quantization)
    with pytest.raises(ModelError, match=f"quantized with {quantization['quant_method']}"):
        summaries(tmp_path)


@pytest.mark.parametrize("options", [{"engine": "ctranslate2"}, {"precision": "int8"}, {"device": "cpu"}])
def test_a_model_that_is_meant_for_the_cpu_leaves_a_gpu_alone(tiny, monkeypatch, options):
    monkeypatch.setattr("sumkit.models.engine_choice.has_gpu", lambda: True)
    assert "engine:ctranslate2" in Summarizer(tiny("bart"), scorer="lead", **options).signature
    assert allows_gpu(Runtime()) and not allows_gpu(Runtime(**options))
