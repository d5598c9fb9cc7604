"""One training loop for every method: transformers' Trainer, given a sampler, a collator and a loss."""

import json
import math
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sumkit.errors import InputError, ModelError, require
from sumkit.jobs.ragged import Ragged
from sumkit.models.encoders import by_length
from sumkit.models.loading import quietly, torch, torch_device, transformers
from sumkit.training.batching import GroupedOrder, collate
from sumkit.training.callback import CheckpointCallback, is_finished
from sumkit.training.method import Batch, Losses, Method
from sumkit.training.recipe import Recipe

require("accelerate", "models")
tensor_files = require("safetensors.torch", "models")

_WEIGHTS, _STATE = "model.safetensors", "trainer_state.json"
_MAX_VALIDATION_EXAMPLES = 2000
_PURETEXT_RATE, _PURETEXT_STEPS, _HIGHEST_RATE = 1e-6, 10_000, 5e-5
# At a fine-tuning rate, a gate that starts closed would stay so for thousands of steps.
_FAST_FACTOR = 10.0
# Their activations pass float16's range, and the loss becomes NaN. "t5" also matches mT5 and LongT5.
_OVERFLOW_FLOAT16 = ("t5", "pegasus")


@dataclass(frozen=True)
class Fit:
    model: Any
    steps: int
    best_step: int
    chosen: dict[str, Any]  # the settings that were left to this loop
    history: list[dict[str, float]]


def fit(method: Method, train: Ragged, validation: Ragged, recipe: Recipe, folder: Path) -> Fit:
    """Train, from the last checkpoint in `folder` if it has one, and load the best weights."""
    with quietly():
        trainer = build_trainer(method, train, validation, recipe, folder)
        if not _trained_weights(trainer.model):
            trainer.evaluate()
            return _result(trainer, best_step=0)
        checkpoint, state = _last_checkpoint(folder)
        if state and is_finished(state, recipe.patience):
            trainer.state = state
        else:
            with trainer.checkpoints.saving_on_interrupt():
                trainer.train(resume_from_checkpoint=checkpoint)
    trainer.accelerator.wait_for_everyone()
    state = trainer.state
    if not state.best_global_step:
        fix = "Use `precision='float32'`, or lower" if trainer.args.fp16 else "Lower"
        raise ModelError(f"Training diverged: the validation loss is not a number. {fix} `learning_rate`.")
    best = tensor_files.load_file(folder / f"checkpoint-{state.best_global_step}" / _WEIGHTS)
    trainer.model.load_state_dict(best, strict=False)
    trainer.accelerator.wait_for_everyone()
    return _result(trainer, state.best_global_step)


def _trained_weights(model: Any) -> dict[str, Any]:
    """A checkpoint holds only these."""
    return {
        name: weight.detach().contiguous()
        for name, weight in model.named_parameters()
        if weight.requires_grad
    }


def _result(trainer: Any, best_step: int) -> Fit:
    state, learner = trainer.state, trainer.model
    precision = "bfloat16" if trainer.args.bf16 else "float16" if trainer.args.fp16 else "float32"
    chosen = {"precision": precision, "learning_rate": trainer.args.learning_rate}
    history = [entry for entry in state.log_history if "loss" in entry or "eval_loss" in entry]
    return Fit(learner.method.merged(learner.network).eval(), state.global_step, best_step, chosen, history)


def build_trainer(method: Method, train: Ragged, validation: Ragged, recipe: Recipe, folder: Path) -> Any:
    device = torch_device(recipe.device)
    precision = recipe.precision or _fastest_precision(device, method.checkpoint.model_type)
    if precision == "float16" and device.type == "cpu":
        raise InputError("float16 training needs a GPU. Choose bfloat16 or float32.")
    arguments = transformers.TrainingArguments(
        output_dir=str(folder),
        use_cpu=device.type == "cpu",
        bf16=precision == "bfloat16",
        fp16=precision == "float16",
        seed=recipe.seed,
        per_device_train_batch_size=recipe.batch_size,
        gradient_accumulation_steps=recipe.accumulation,
        weight_decay=recipe.weight_decay,
        lr_scheduler_type="linear",
        # `CheckpointCallback` asks for each log, validation and checkpoint.
        logging_strategy="no",
        save_steps=10**9,  # never
        save_total_limit=2,
        metric_for_best_model="eval_loss",
        greater_is_better=False,
        remove_unused_columns=False,
        dataloader_pin_memory=device.type == "cuda",
        disable_tqdm=True,
        report_to=[],
    )
    step_size = arguments.train_batch_size * recipe.accumulation * arguments.world_size
    epoch = math.ceil(len(train) / step_size)
    arguments.max_steps = steps = recipe.max_steps or math.ceil(recipe.epochs * epoch)
    arguments.learning_rate = recipe.learning_rate or _rate_for(steps)
    usual_warmup = min(recipe.most_warmup_steps, steps // 10)
    arguments.warmup_steps = usual_warmup if recipe.warmup_steps is None else recipe.warmup_steps

    transformers.set_seed(recipe.seed)
    network = method.load().train()
    if recipe.gradient_checkpointing:
        network.activation_checkpointing_enable()
    collator = partial(collate, padding=method.padding)
    trainer = _Trainer(_Learner(network, method), arguments, collator, train)
    trainer.model.autocast = trainer.accelerator.autocast
    trainer.model_accepts_loss_kwargs = True  # The loss is divided by the labels of the whole step.
    trainer.sampler = GroupedOrder(train.lengths("input_ids"), step_size, recipe.seed)
    sample = np.random.default_rng(0).permutation(len(validation))[:_MAX_VALIDATION_EXAMPLES]
    trainer.validation = [validation[index] for index in sample]
    trainer.checkpoints, trainer.means = (
        CheckpointCallback(recipe.eval_steps or epoch, recipe.patience),
        _Means(),
    )
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.add_callback(trainer.checkpoints)
    return trainer


class _Learner(torch.nn.Module):  # type: ignore[name-defined]
    """The network with its loss, so that mixed precision and process groups wrap both."""

    _keys_to_ignore_on_save = None  # Trainer reads this on finding weights left out of a checkpoint.

    def __init__(self, network: Any, method: Method) -> None:
        super().__init__()
        self.network, self.method = network, method
        self.autocast: Any = nullcontext

    def forward(self, **batch: Any) -> Losses:
        # DataParallel runs this on each GPU's thread, outside autocast, and gathers only vectors.
        with self.autocast():
            losses = self.method.losses(self.network, batch)
        vector = partial(torch.as_tensor, dtype=torch.float32, device=batch["input_ids"].device)
        return {name: (vector(total)[None], vector(count)[None]) for name, (total, count) in losses.items()}


class _Means:
    def __init__(self) -> None:
        self._totals: defaultdict[str, list[Any]] = defaultdict(lambda: [0, 0])

    def add(self, losses: Losses) -> None:
        for name, pair in losses.items():
            for index, value in enumerate(pair):
                self._totals[name][index] += value.detach().sum()

    def take(self, across: Any = None) -> dict[str, float]:
        """`across` is an accelerator, all of whose processes call this and get the means of them all."""
        pairs = [[float(value) for value in pair] for pair in self._totals.values()]
        if across is not None and across.num_processes > 1:
            pairs = across.reduce(torch.tensor(pairs, device=across.device), "sum").tolist()
        means = {
            name: total / max(count, 1) for name, (total, count) in zip(self._totals, pairs, strict=True)
        }
        self._totals.clear()
        return means


class _Trainer(transformers.Trainer):  # type: ignore[name-defined]
    control: Any

    def _get_train_sampler(self, train_dataset: Any = None) -> Any:
        return self.sampler

    def create_optimizer(self, model: Any = None) -> Any:
        optimizer = super().create_optimizer(model)
        if parameters := self.model.method.fast_parameters(self.model.network):
            fast = set(map(id, parameters))
            for group in optimizer.param_groups:
                group["params"] = [parameter for parameter in group["params"] if id(parameter) not in fast]
            optimizer.add_param_group({"params": parameters, "lr": _FAST_FACTOR * self.args.learning_rate})
        return optimizer

    def compute_loss(
        self, model: Any, inputs: Batch, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        losses = model(**inputs)
        self.means.add(losses)
        # Gradients are averaged over the processes, and each has only its share of the step's labels.
        return losses["loss"][0].sum() / num_items_in_batch * self.accelerator.num_processes

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        """Exact means over the labels. Every process reads it all, so they agree on when to stop."""
        means, lengths = _Means(), [len(example["input_ids"]) for example in self.validation]
        self.model.eval()
        with torch.no_grad():
            for batch in by_length(lengths, self.args.device, self.args.per_device_train_batch_size):
                inputs = self._prepare_inputs(self.data_collator([self.validation[index] for index in batch]))
                means.add(self.model(**inputs))
        metrics = {f"eval_{name}": mean for name, mean in means.take().items()}
        self.log(dict(metrics))
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        super().log(self.means.take(self.accelerator) | logs if "loss" in logs else logs, start_time)

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        if self.args.should_save:
            Path(str(output_dir)).mkdir(parents=True, exist_ok=True)
            tensor_files.save_file(_trained_weights(self.model), f"{output_dir}/{_WEIGHTS}")


def _rate_for(steps: int) -> float:
    """PureText's rate suits its long run. A shorter one gets a higher rate, so that it moves as far."""
    return min(_PURETEXT_RATE * max(_PURETEXT_STEPS / steps, 1), _HIGHEST_RATE)


def _fastest_precision(device: Any, model_type: str) -> str:
    if device.type == "cuda":
        if torch.cuda.is_bf16_supported(including_emulation=False):
            return "bfloat16"
        return "float32" if any(family in model_type for family in _OVERFLOW_FLOAT16) else "float16"
    # A CPU without these instructions would emulate bfloat16, slowly.
    is_native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)
    return "bfloat16" if device.type == "cpu" and is_native() else "float32"


def _last_checkpoint(folder: Path) -> tuple[str | None, Any]:
    """Its state is the last file that a checkpoint gets, so one with a readable state is whole."""
    for checkpoint in sorted(folder.glob("checkpoint-*"), key=lambda path: -int(path.name.split("-")[1])):
        try:
            return str(checkpoint), transformers.TrainerState.load_from_json(checkpoint / _STATE)
        except OSError, json.JSONDecodeError:
            continue
    return None, None
