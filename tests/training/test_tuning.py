"""Training only a head on a frozen model, and LoRA."""

import shutil
import signal
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file

import sumkit
from sumkit.jobs.ragged import Ragged, pack
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.loading import load_generator
from sumkit.training import state_cache
from sumkit.training.batching import collate
from sumkit.training.callback import CheckpointCallback
from sumkit.training.summarizer import SummarizerMethod
from sumkit.training.tuning import FrozenMethod

QUICK = {"precision": "float32", "learning_rate": 1e-3, "batch_size": 4, "workers": 1}


def examples_of(method, rows):
    examples = Ragged([pack(method.examples(*zip(*(row.values() for row in rows), strict=True)))])
    return examples, collate([examples[index] for index in range(len(examples))], method.padding)


def changed(folder, base):
    before, after = (load_generator(Checkpoint(path), "float32").state_dict() for path in (base, folder))
    return {name for name in after if name not in before or not after[name].equal(before[name])}


@pytest.fixture
def computed(monkeypatch):
    """Has an entry for each example that the frozen model runs on."""
    calls, compute = [], state_cache._computed
    monkeypatch.setattr(state_cache, "_computed", lambda *given: calls.append(1) or compute(*given))
    return calls


@pytest.mark.parametrize(("kind", "copy"), [("bart", "labels"), ("pegasus", "sagcopy"), ("t5", "coconet")])
def test_stored_states_give_the_losses_of_the_whole_model(tiny, pairs, tmp_path, kind, copy):
    frozen, whole = (method(model=str(tiny(kind)), copy=copy) for method in (FrozenMethod, SummarizerMethod))
    rows = [row | {"summary": row["summary"][: 12 + 9 * index]} for index, row in enumerate(pairs(3))]
    examples, batch = examples_of(frozen, rows)
    frozen.use_cache(tmp_path, examples)
    model = frozen.load().train()  # Dropout must not reach the states.
    torch.nn.init.constant_(model.copy_head.gate.bias, -12)
    found = frozen.losses(model, batch)
    torch.testing.assert_close(found, whole.losses(model.eval(), batch), rtol=5e-3, atol=1e-3)


def test_states_are_computed_once_for_all_epochs_heads_and_seeds(build, pairs, tmp_path, computed):
    base = build("bart", tmp_path / "base", init_std=0.05)

    def train(**settings):
        settings = QUICK | {"model": base, "tune": "head", "cache": tmp_path / "cache"} | settings
        return sumkit.train_summarizer(pairs(12), tmp_path / "out", validation=pairs(3, 50), **settings)

    result = train(copy="labels", epochs=12, eval_steps=18, learning_rate=1e-2)
    assert result.validation["gate"] < 0.9
    trained = changed(result.folder, base)
    assert trained and all(name.startswith("copy_head.") for name in trained)
    train(copy="coconet", epochs=1, seed=1)
    assert len(computed) == 15
    train(copy="sagcopy", epochs=1, precision="bfloat16")
    assert len(computed) == 30
    build("bart", base, seed=1)
    train(copy="labels", epochs=1)
    assert len(computed) == 45


@pytest.mark.parametrize(("kind", "copy"), [("bart", "none"), ("t5", "coconet")])
def test_lora_is_merged_into_a_model_with_the_validated_loss(tiny, pairs, tmp_path, kind, copy):
    settings = {"model": tiny(kind), "copy": copy, "tune": "lora", "lora_rank": 2, "max_steps": 3, **QUICK}
    held_out = pairs(3, 50)
    result = sumkit.train_summarizer(
        pairs(12), tmp_path / "out", validation=held_out, gradient_checkpointing=True, **settings
    )
    method = SummarizerMethod(model=str(result.folder), copy=copy)
    total, count = method.losses(method.load(), examples_of(method, held_out)[1])["loss"]
    assert (total / count).item() == pytest.approx(result.validation["loss"], rel=1e-3)
    before, after = (load_file(folder / "model.safetensors") for folder in (tiny(kind), result.folder))
    adapted = {name for name in changed(result.folder, tiny(kind)) if not name.startswith("copy_head.")}
    assert any("encoder." in name for name in adapted) and any("decoder." in name for name in adapted)
    assert {torch.linalg.matrix_rank(after[name] - before[name], rtol=1e-2).item() for name in adapted} <= {
        1,
        2,
    }


@pytest.mark.parametrize("tune", ["head", "lora"])
def test_a_resumed_run_equals_an_unbroken_one(tiny, pairs, tmp_path, monkeypatch, tune):
    settings = {"model": tiny("bart"), "copy": "sagcopy", "tune": tune, "max_steps": 4, **QUICK}
    sumkit.train_summarizer(pairs(13), tmp_path / "whole", **settings)

    def press(self, args, state, control, **_):
        if state.global_step == 1:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(CheckpointCallback, "on_step_begin", press)
        sumkit.train_summarizer(pairs(13), tmp_path / "broken", **settings)
    [saved] = tmp_path.rglob("checkpoint-2/model.safetensors")
    assert all("copy_head" in name or "lora" in name for name in load_file(saved))
    sumkit.train_summarizer(pairs(13), tmp_path / "broken", **settings)
    assert not changed(tmp_path / "broken", tmp_path / "whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]


def test_no_head_or_no_room_is_refused_before_any_state(tiny, pairs, tmp_path, monkeypatch, computed):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    for copy, message in {"none": "Choose one with `copy`", "labels": "states need"}.items():
        with pytest.raises(sumkit.SumkitError, match=message):
            sumkit.train_summarizer(pairs(9), tmp_path / "out", model=tiny("bart"), copy=copy, tune="head")
    assert not computed
