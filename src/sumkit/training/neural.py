"""Training a neural model, from the user's data to its folder."""

import hashlib
import json
import logging
import os
import shutil
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from sumkit.errors import InputError
from sumkit.filtering.named_scorers import open_scorer, scorer_folder
from sumkit.jobs.journal import fingerprint, state_of
from sumkit.jobs.ragged import Ragged, pack
from sumkit.jobs.runner import cached_runner
from sumkit.jobs.workspace import workspace, workspace_of
from sumkit.models.checkpoint import FILTER_FOLDER
from sumkit.models.loading import quietly, transformers
from sumkit.options import PathLike, paths_in
from sumkit.stored import write_manifest
from sumkit.training.bertsum import BertSumMethod
from sumkit.training.cards import model_card
from sumkit.training.destination import training_folder
from sumkit.training.method import Method
from sumkit.training.options import FilteredInputOptions, FineTuningOptions, NeuralOptions
from sumkit.training.pairs import open_data, validation_pairs
from sumkit.training.preparation import Preparation, as_read
from sumkit.training.puretext import PureTextMethod
from sumkit.training.recipe import Recipe
from sumkit.training.results import Training
from sumkit.training.trainer import fit
from sumkit.training.tuning import SUMMARIZER_METHODS

logger = logging.getLogger("sumkit")

_METHODS: dict[str, type[Method]] = {"puretext": PureTextMethod, "bertsum": BertSumMethod}


def open_method(name: str, options: NeuralOptions) -> Method:
    """The method, once its scorer and its model are found to suit it. This may download the model."""
    if isinstance(options, FilteredInputOptions) and options.scorer is not None:
        open_scorer(options.scorer)
    kind = SUMMARIZER_METHODS[options.tune] if isinstance(options, FineTuningOptions) else _METHODS[name]
    method = options.only(kind, model=os.fspath(options.model))
    method.check()
    return method


def train(name: str, options: NeuralOptions) -> Training:
    output, recipe = Path(options.output), options.only(Recipe)
    scorer, budget = (
        (options.chosen_scorer, options.budget) if isinstance(options, FilteredInputOptions) else (None, None)
    )
    filter_folder = scorer_folder(scorer)
    if filter_folder and filter_folder.resolve() in output.resolve().parents:
        raise InputError(
            f"{output} is inside the filter that it would hold a copy of. Choose another output."
        )
    if any(Path(source).resolve() == output.resolve() for source in (options.model, filter_folder) if source):
        raise InputError(f"{output} is an input, and inputs are never overwritten. Choose another output.")
    given = paths_in(options.data) + paths_in(options.validation)
    destination = training_folder(output, name, given, holds_filter=bool(filter_folder))
    training, validation = open_data(options)
    inputs = [path for data in (training, validation) if data for path in data.dataset.paths]
    method = open_method(name, options)
    made_with = [method.checkpoint.revision, method.source_tokens, state_of(scorer)]
    job = Preparation(method, scorer, budget, made_with, training.columns)
    fitter = job.fitter()

    # Under torchrun every process trains, and the first alone writes.
    is_first = os.environ.get("RANK", "0") == "0"
    with workspace(output) if is_first else nullcontext(workspace_of(output)) as folder:
        held_out = validation_pairs(training, validation)
        with cached_runner(
            options.workers, options.ray, options.cache or folder if is_first else None
        ) as runner:
            examples, pairs = replace(job, held_out=frozenset(held_out)).run(training.dataset, runner)
        validation_texts = as_read(fitter, list(held_out.values()))
        validation_examples = Ragged([pack(method.examples(*validation_texts))])
        logger.info("Training on %s pairs, and validating on %s.", f"{pairs:,}", f"{len(held_out):,}")
        if not fitter and isinstance(options, FilteredInputOptions):
            _report_truncation(examples, method.source_tokens)
        method.use_cache(Path(options.cache or folder), examples, validation_examples)
        checkpoints = folder / _run_name(method, recipe, examples, validation_examples)
        if any(other != checkpoints for other in folder.glob("run-*")):
            logger.info("An unfinished run had other data or settings, so it is not continued.")
        done = fit(method, examples, validation_examples, recipe, checkpoints)

        resolved = {"model": _public_name(options.model), "source_limit": method.source_tokens}
        stored = resolved | {key: value for key, value in method.values().items() if key not in resolved}
        stored |= method.finish(done.model, examples, *validation_texts)
        if fitter:
            stored |= {"scorer": FILTER_FOLDER if filter_folder else scorer, "budget": fitter.budget}
        best = next(
            entry for entry in done.history if entry["step"] == done.best_step and "eval_loss" in entry
        )
        result = Training(
            *(output, name, Path(training.dataset.name).name, pairs, len(held_out)),
            *(done.steps, done.best_step),
            validation={key.removeprefix("eval_"): best[key] for key in best if key.startswith("eval_")},
            settings=stored | recipe.values() | done.chosen,
            history=done.history,
        )
        if is_first:
            with destination.replace(inputs) as saved:
                _save(saved, done.model, method, result, options.notes)
                write_manifest(saved, name, stored)
                if filter_folder:
                    shutil.copytree(filter_folder, saved / FILTER_FOLDER)
    return result


def _report_truncation(examples: Ragged, limit: int) -> None:
    if count := (examples.lengths("input_ids") >= limit).sum():
        logger.info(
            f"{count:,} of {len(examples):,} documents fill the model's {limit:,} tokens, "
            "so it reads only their start."
        )


def _run_name(method: Method, recipe: Recipe, *examples: Ragged) -> str:
    processes = os.environ.get("WORLD_SIZE", "1")
    digest = hashlib.sha256(f"{fingerprint(method, method.checkpoint.revision, recipe, processes)}".encode())
    for array in (array for ragged in examples for array in ragged.arrays()):
        digest.update(array.data)
    return f"run-{digest.hexdigest()[:16]}"


def _public_name(model: PathLike) -> str:
    """A card is often shared, so it gets no path of this machine."""
    return Path(model).resolve().name if Path(model).expanduser().is_dir() else os.fspath(model)


def _save(folder: Path, model: Any, method: Method, result: Training, notes: str) -> None:
    with quietly():
        model.save_pretrained(folder)
        source = method.checkpoint.folder
        transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False).save_pretrained(folder)
    # transformers may rebuild a tokenizer a little differently from the one that made the examples.
    (folder / "tokenizer.json").write_text(str(method.checkpoint.counter.definition), encoding="utf-8")
    log = {name: value for name, value in result.to_dict().items() if name != "folder"}
    (folder / "training.json").write_text(json.dumps(log, indent=1) + "\n", encoding="utf-8")
    (folder / "README.md").write_text(model_card(method.title, result, notes), encoding="utf-8")
