"""Models and machines that need care. The GPUs are stand-ins on the CPU."""

import subprocess
import sys

import pytest
import torch
import transformers
from torch.nn.parallel import scatter_gather

import sumkit
from sumkit.training import trainer


class TwoDevices(torch.nn.Module):
    """Splits a batch as DataParallel does, and joins the outputs with its own `gather`."""

    def __init__(self, module):
        super().__init__()
        self.module = module

    def forward(self, **batch):
        halves = zip(*(tensor.chunk(2) for tensor in batch.values()), strict=True)
        return scatter_gather.gather(
            [self.module(**dict(zip(batch, half, strict=True))) for half in halves], 0
        )


@pytest.mark.parametrize("method", ["puretext", "bertsum"])
def test_two_gpus_without_torchrun_match_one_with_the_doubled_batch(
    build, pairs, tmp_path, monkeypatch, method
):
    model = build("roberta", tmp_path / "base", hidden_dropout_prob=0, attention_probs_dropout_prob=0)
    monkeypatch.setattr("sumkit.models.bertsum_network._DROPOUT", 0.0)

    def losses(name, batch_size):
        settings = {"model": model, "max_steps": 3, "batch_size": batch_size, "precision": "float32"}
        if method == "bertsum":
            result = sumkit.train_bertsum(pairs(30), tmp_path / name, sentences=1, **settings)
        else:
            result = sumkit.train_filter(pairs(30), tmp_path / name, method=method, **settings)
        return [entry[key] for entry in result.history for key in ("loss", "grad_norm") if key in entry]

    one = losses("one", 4)
    monkeypatch.setattr(transformers.TrainingArguments, "n_gpu", 2)
    monkeypatch.setattr(torch.nn, "DataParallel", TwoDevices)
    monkeypatch.setattr(scatter_gather.Gather, "apply", lambda device, dim, *parts: torch.hstack(parts))
    assert len(one) == 6 and losses("two", 2) == pytest.approx(one, rel=1e-3)


@pytest.mark.parametrize(
    ("model_type", "has_bfloat16", "expected"),
    [
        ("t5", False, "float32"),
        ("longt5", False, "float32"),
        ("t5-copy", False, "float32"),
        ("bart", False, "float16"),
        ("t5", True, "bfloat16"),
    ],
)
def test_t5_never_defaults_to_float16(monkeypatch, model_type, has_bfloat16, expected):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: has_bfloat16)
    assert trainer._fastest_precision(torch.device("cuda"), model_type) == expected


def test_led_trains_with_global_attention_on_its_first_token(tiny, pairs, tmp_path):
    (row,) = pairs(1, start=99)
    settings = {"model": tiny("led"), "validation": [row], "max_steps": 1, "precision": "float32"}
    result = sumkit.train_summarizer(pairs(8), tmp_path / "led", **settings)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(result.folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(result.folder)
    inputs = tokenizer(row["document"], text_target=row["summary"], return_tensors="pt")
    first = (torch.arange(inputs["input_ids"].shape[1]) == 0).long()[None]
    loss = pytest.approx(result.validation["loss"], rel=1e-4)
    assert model(**inputs, global_attention_mask=first).loss.item() == loss
    assert model(**inputs).loss.item() != loss


def test_lightgbm_stays_out_of_a_process_that_may_load_torch(pairs, tmp_path):
    program = f"import sumkit, sys; sumkit.train_filter({pairs(50)}, 'mine', holdout=0); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-"], input=program, text=True, cwd=tmp_path).split()
    assert "sumkit" in modules and "lightgbm" not in modules
    assert (tmp_path / "mine" / "filter.safetensors").exists()
