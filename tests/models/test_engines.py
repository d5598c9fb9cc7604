import json
import shutil
import subprocess
import sys

import pytest
from tiny_models import generated, texts_of

from sumkit import Summarizer
from sumkit.errors import InputError, ModelError
from sumkit.models import conversion
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.decoding import Decoding
from sumkit.models.engine import Request, batches

pytest.importorskip("transformers")


@pytest.mark.parametrize("kind", ["bart", "pegasus", "t5", "llama"])
def test_ctranslate2_in_float32_equals_greedy_generate(tiny, prose, kind):
    documents = [prose(3 + seed, seed) for seed in range(4)]
    summarizer = Summarizer(tiny(kind), scorer="lead", engine="ctranslate2", precision="float32", raw=True)
    expected = [generated(tiny(kind), document) for document in documents]
    assert len(set(expected)) > 1
    assert texts_of(summarizer.summarize_many(documents)) == expected


@pytest.mark.parametrize("kind", ["bart", "pegasus", "t5", "llama"])
def test_padded_batches_on_torch_equal_generate_with_beams(tiny, prose, kind):
    documents = [prose(3 + seed, seed) for seed in range(3)]
    summarizer = Summarizer(tiny(kind), scorer="lead", engine="torch", device="cpu", num_beams=3, raw=True)
    expected = [generated(tiny(kind), document, num_beams=3) for document in documents]
    assert texts_of(summarizer.summarize_many(documents)) == expected


def test_an_int8_summary_does_not_depend_on_its_neighbours(prose):
    # Padding only moves int8 results on inputs of several hundred tokens.
    documents = [prose(count, count) for count in (22, 27, 32, 37, 42)] + [prose(27, 27)]
    summarizer = Summarizer("google-t5/t5-small", scorer="lead", device="cpu", max_new_tokens=40)
    assert "precision:int8" in summarizer.signature
    assert texts_of(summarizer.summarize_many(documents)) == texts_of(map(summarizer.summarize, documents))


def test_long_chat_prompts_go_to_torch_and_keep_their_places(tiny, prose, monkeypatch):
    monkeypatch.setattr("sumkit.models.ctranslate2_engine._MAX_ATTENTION_BYTES", 4 * 2 * 120**2)
    documents = [prose(3), prose(14), prose(4, 1)]
    summarizer = Summarizer(tiny("llama"), scorer="lead", engine="ctranslate2", precision="float32", raw=True)
    assert "torch_above:120" in summarizer.signature
    assert texts_of(summarizer.summarize_many(documents)) == [
        generated(tiny("llama"), text) for text in documents
    ]
    assert "_torch" in vars(summarizer._writer.backend._engine)


def test_sampling_repeats_with_its_seed_in_any_batch(tiny, prose):
    def sample(seed, documents):
        summarizer = Summarizer(tiny("bart"), scorer="lead", temperature=2, seed=seed, raw=True)
        return summarizer.summarize_many(documents)[-1].text

    assert sample(1, [prose(5)]) == sample(1, [prose(6, 1), prose(5)]) != sample(2, [prose(5)])


def test_batches_are_sorted_bounded_and_never_mix_settings():
    sizes = [5, 90, 40, 41, 40, 7, 6, 4]
    requests = [Request([0] * size, Decoding(min_new_tokens=8 * (size == 6))) for size in sizes]
    assert batches(requests, 3, 100) == [[1], [3, 2], [4, 5], [6], [0, 7]]
    assert batches(requests, 3, 100, padding=False) == [[1], [3], [2, 4], [5], [6], [0], [7]]


SCRIPT = """
import logging, sys, sumkit
logging.basicConfig(level="INFO")
summarizer = sumkit.Summarizer(sys.argv[1], scorer="lead", device="cpu", raw=True)
print(ascii(summarizer.summarize("A road.").text))
print("torch" in sys.modules or "transformers" in sys.modules)
"""


def test_two_processes_convert_once_and_later_runs_import_no_torch(build, tmp_path):
    command = [sys.executable, "-c", SCRIPT, build("bart", tmp_path)]
    pair = [
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) for _ in "ab"
    ]
    (first, first_log), (second, second_log) = (process.communicate() for process in pair)
    assert (first_log + second_log).count("Converting") == 1
    later = subprocess.run(command, capture_output=True, text=True, check=True)
    assert later.stdout.splitlines() == [first.splitlines()[0], "False"] == [second.splitlines()[0], "False"]


def test_changed_weights_are_converted_again_and_the_old_copy_goes(build, tmp_path):
    old = conversion.converted(Checkpoint(build("bart", tmp_path)), "int8")
    weights = (old / "model.bin").read_bytes()
    new = conversion.converted(Checkpoint(build("bart", tmp_path, seed=1)), "int8")
    assert (new / "model.bin").read_bytes() != weights
    assert not old.exists()


def test_an_interrupted_or_damaged_conversion_is_made_again(build, tmp_path, monkeypatch):
    checkpoint = Checkpoint(build("bart", tmp_path))

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(conversion.Path, "rename", interrupt)
        conversion.converted(checkpoint, "int8")
    folder = conversion.converted(checkpoint, "int8")
    weights = (folder / "model.bin").read_bytes()

    (folder / "model.bin").write_bytes(weights[:100])
    shutil.copytree(folder, folder.with_name("partial"))
    assert (conversion.converted(checkpoint, "int8") / "model.bin").read_bytes() == weights
    assert not folder.with_name("partial").exists()


@pytest.mark.parametrize("engine", ["ctranslate2", "torch"])
@pytest.mark.parametrize(("change", "message"), [("add", "copy_head.weight"), ("drop", "lacks 1 weights")])
def test_no_engine_drops_or_invents_weights(build, tmp_path, prose, engine, change, message):
    from safetensors.torch import load_file, save_file

    file = build("bart", tmp_path) / "model.safetensors"
    weights = {name: tensor.clone() for name, tensor in load_file(file).items()}
    name = "model.decoder.layers.0.fc1.weight"
    weights = weights | {"copy_head.weight": weights[name].clone()} if change == "add" else weights
    save_file({key: value for key, value in weights.items() if change == "add" or key != name}, file)
    with pytest.raises(ModelError, match=message):
        Summarizer(tmp_path, scorer="lead", engine=engine).summarize(prose(5))


def test_remote_code_is_refused(build, tmp_path, prose):
    folder = build("bart", tmp_path)
    config = json.loads((folder / "config.json").read_text())
    config |= {"model_type": "homemade", "auto_map": {"AutoConfig": "homemade.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(ModelError, match="runs no code"):
        Summarizer(folder, scorer="lead").summarize(prose(5))


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_file_gets_a_message(tiny, tmp_path, prose, name):
    folder = shutil.copytree(tiny("bart"), tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    with pytest.raises(ModelError, match="again"):
        Summarizer(folder, scorer="lead").summarize(prose(5))


def test_a_cached_model_needs_no_network_and_another_says_why(monkeypatch, prose):
    import huggingface_hub

    Checkpoint("google-t5/t5-small")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match="cannot be reached"):
        Summarizer("nobody/no-such-model", scorer="lead")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: pytest.fail("asked the hub"))
    assert Summarizer("google-t5/t5-small", scorer="lead", max_new_tokens=20).summarize(prose(9)).text


@pytest.mark.parametrize(
    ("kind", "options", "error", "message"),
    [
        ("roberta", {}, ModelError, "no chat template"),
        ("bart", {"engine": "onnx"}, InputError, "`engine` cannot be"),
        ("bart", {"engine": "ctranslate2", "device": "cuda"}, InputError, "on the CPU"),
        ("bart", {"engine": "torch", "precision": "int8"}, InputError, "no precision"),
        ("bart", {"device": "toaster"}, InputError, "device 'toaster'"),
    ],
)
def test_impossible_choices_are_explained(tiny, kind, options, error, message):
    with pytest.raises(error, match=message):
        Summarizer(tiny(kind), scorer="lead", **options)
