"""Training a neural model, from the user's data to its folder."""

import hashlib
import json
import logging
import os
import shutil
from contextlib import nullcontext
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from sumkit.errors import InputError
from sumkit.filtering.filter import Filter
from sumkit.filtering.named_scorers import scorer_folder
from sumkit.filtering.options import Budget
from sumkit.jobs.journal import fingerprint, state_of
from sumkit.jobs.ragged import Ragged, pack
from sumkit.jobs.runner import cached_runner
from sumkit.jobs.workspace import workspace, workspace_of
from sumkit.models.checkpoint import FILTER_FOLDER
from sumkit.models.loading import quietly, transformers
from sumkit.options import PathLike
from sumkit.outputs import atomic_folder
from sumkit.stored import write_manifest
from sumkit.training.bertsum import BertSumMethod
from sumkit.training.destination import check_destination
from sumkit.training.method import Method
from sumkit.training.model_card import model_card
from sumkit.training.pairs import Preparation, as_read, open_data, validation_pairs
from sumkit.training.puretext import PureTextMethod
from sumkit.training.recipe import Recipe
from sumkit.training.results import Training
from sumkit.training.summarizer import SummarizerMethod
from sumkit.training.trainer import fit

logger = logging.getLogger("sumkit")

_METHODS: dict[str, type[Method]] = {
    own.name: own for own in (PureTextMethod, BertSumMethod, SummarizerMethod)
}


@dataclass(frozen=True)
class Options:
    """The settings that belong to neither the method nor its recipe."""

    validation: Any = None
    scorer: PathLike | None = None
    budget: Budget | None = None
    notes: str = ""
    cache: PathLike | None = None
    document_column: str | None = None
    summary_column: str | None = None
    limit: int | None = None
    skip_bad_rows: bool = False
    config: str | None = None
    split: str | None = None
    workers: int | None = None
    ray: str | None = None


def sort_settings(name: str, settings: dict[str, Any]) -> tuple[Method, Options, Recipe]:
    """Check the settings, and give each to its owner. None means the default."""
    kind, given = _METHODS[name], {key: value for key, value in settings.items() if value is not None}
    given |= {key: value.item() for key, value in given.items() if isinstance(value, np.generic)}
    if "model" in given:
        given["model"] = os.fspath(given["model"])
    own, others = (
        {f.name: given.pop(f.name) for f in fields(owner) if f.name in given} for owner in (kind, Options)
    )
    options = Options(**others)
    if options.scorer is None and options.budget is not None:
        raise InputError("A budget is for a filter. Add --scorer, or cut documents with --source-limit.")
    if not isinstance(options.scorer, str | os.PathLike | None):
        raise InputError("The scorer is saved with the model, so give its name or folder, not an object.")
    method, recipe = kind(**own), kind.recipe.changed(given)
    if options.scorer is not None:
        Filter(options.scorer).select("", budget=options.budget or 1, tokenizer="words")
    method.check_model()
    method.check_limit()
    return method, options, recipe


def train(name: str, data: Any, output: PathLike, settings: dict[str, Any]) -> Training:
    method, options, recipe = sort_settings(name, settings)
    columns = {"document_column": options.document_column, "summary_column": options.summary_column}
    reading = {name: getattr(options, name) for name in ("limit", "skip_bad_rows", "config", "split")}
    training, validation = open_data(data, options.validation, columns, **reading)
    inputs = [path for own in (training, validation) if own for path in own.dataset.paths]
    check_destination(Path(output), name, inputs)
    own_filter = scorer_folder(options.scorer)
    if own_filter and own_filter.resolve() in Path(output).resolve().parents:
        raise InputError(
            f"{output} is inside the filter that it would hold a copy of. Choose another output."
        )
    if any(Path(own).resolve() == Path(output).resolve() for own in (method.model, own_filter) if own):
        raise InputError(f"{output} is an input, and inputs are never overwritten. Choose another output.")
    made_with = [method.checkpoint.revision, method.limit, state_of(options.scorer)]
    job = Preparation(method, options.scorer, options.budget, made_with, training.columns)
    reader = job.reader()

    # Under torchrun every process trains, and the first alone writes.
    is_first = os.environ.get("RANK", "0") == "0"
    with workspace(output) if is_first else nullcontext(workspace_of(output)) as folder:
        held_out = validation_pairs(training, validation)
        with cached_runner(
            options.workers, options.ray, options.cache or folder if is_first else None
        ) as runner:
            examples, pairs = replace(job, held_out=frozenset(held_out)).run(training.dataset, runner)
        validation_texts = as_read(reader, list(held_out.values()))
        validation_examples = Ragged([pack(method.examples(*validation_texts))])
        logger.info("Training on %s pairs, and validating on %s.", f"{pairs:,}", f"{len(held_out):,}")
        checkpoints = folder / _run_name(method, recipe, examples, validation_examples)
        if any(other != checkpoints for other in folder.glob("run-*")):
            logger.info("An unfinished run had other data or settings, so it is not continued.")
        done = fit(method, examples, validation_examples, recipe, checkpoints)

        stored = asdict(method) | {"model": _public_name(method.model), "source_limit": method.limit}
        stored |= method.finish(done.model, *validation_texts)
        if reader:
            stored |= {"scorer": FILTER_FOLDER if own_filter else options.scorer, "budget": reader.budget}
        best = next(own for own in done.history if own["step"] == done.best_step and "eval_loss" in own)
        result = Training(
            *(Path(output), method.name, Path(training.dataset.name).name, pairs, len(held_out)),
            *(done.steps, done.best_step),
            validation={name[5:]: value for name, value in best.items() if name.startswith("eval_")},
            settings=stored | asdict(replace(recipe, precision=done.precision)),
            history=done.history,
        )
        if is_first:
            _save(done.model, method, options, stored, result, inputs)
    return result


def _run_name(method: Method, recipe: Recipe, *examples: Ragged) -> str:
    processes = os.environ.get("WORLD_SIZE", "1")
    digest = hashlib.sha256(f"{fingerprint(method, method.checkpoint.revision, recipe, processes)}".encode())
    for array in (array for own in examples for array in own.arrays()):
        digest.update(array.data)
    return f"run-{digest.hexdigest()[:16]}"


def _public_name(model: str) -> str:
    """A card is often shared, so it gets no path of this machine."""
    return Path(model).resolve().name if Path(model).expanduser().is_dir() else model


def _save(
    model: Any, method: Method, options: Options, stored: dict[str, Any], result: Training, inputs: list[Path]
) -> None:
    with atomic_folder(result.folder, inputs=inputs) as folder, quietly():
        model.save_pretrained(folder)
        source = method.checkpoint.folder
        transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False).save_pretrained(folder)
        # transformers may rebuild a tokenizer a little differently from the one that made the examples.
        (folder / "tokenizer.json").write_text(str(method.checkpoint.counter.definition), encoding="utf-8")
        if own_filter := scorer_folder(options.scorer):
            shutil.copytree(own_filter, folder / FILTER_FOLDER)
        write_manifest(folder, method.name, stored)
        log = {name: value for name, value in result.to_dict().items() if name != "folder"}
        (folder / "training.json").write_text(json.dumps(log, indent=1) + "\n", encoding="utf-8")
        (folder / "README.md").write_text(model_card(method.title, result, options.notes), encoding="utf-8")
