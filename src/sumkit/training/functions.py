"""`train_filter`, `train_bertsum` and `train_summarizer`. docs/train.md lists every setting."""

import inspect
from typing import Any

from sumkit.errors import InputError
from sumkit.options import PathLike
from sumkit.training.coverage import train_coverage_filter
from sumkit.training.filter_trial import FilterTraining
from sumkit.training.results import Training


def train_filter(
    data: Any, output: PathLike, *, method: str = "coverage", **settings: Any
) -> FilterTraining | Training:
    """Train a filter, and save it to the folder `output` for `Filter(scorer=output)`.

    "coverage" takes a minute on a CPU. Its settings: holdout, budgets, tokenizer, seed.
    "puretext" fine-tunes a BERT sentence classifier. Its settings: model, important_share, label_measure,
    and those of every neural model, such as max_steps, learning_rate, batch_size and validation.
    """
    if method not in ("coverage", "puretext"):
        raise InputError(f"The method {method!r} is not known. Choose 'coverage' or 'puretext'.")
    return train_by_method(method, data, output, settings)


def train_bertsum(data: Any, output: PathLike, **settings: Any) -> Training:
    """Train BERTSUM, an extractive summarizer, and save it to the folder `output` for `Summarizer(output)`.

    Its own settings: model, sentences (tuned on the validation data unless given), scorer, budget.
    """
    return _train_neural("bertsum", data, output, settings)


def train_summarizer(data: Any, output: PathLike, **settings: Any) -> Training:
    """Fine-tune an encoder-decoder, and save it to the folder `output` for `Summarizer(output)`.

    Its own settings: model, copy ("none", "attention" or "labels"), form, copy_weight, source_limit,
    target_limit, prefix, scorer, budget.
    """
    return _train_neural("summarizer", data, output, settings)


def train_by_method(
    method: str, data: Any, output: PathLike, settings: dict[str, Any]
) -> FilterTraining | Training:
    if method == "coverage":
        return train_coverage_filter(data, output, **_coverage_settings(settings))
    return _train_neural(method, data, output, settings)


def check_training(method: str, settings: dict[str, Any]) -> None:
    """Raise what training would for these settings, without doing any."""
    if method == "coverage":
        _coverage_settings(settings)
    else:
        from sumkit.training.neural import sort_settings

        sort_settings(method, settings)


def _train_neural(method: str, data: Any, output: PathLike, settings: dict[str, Any]) -> Training:
    from sumkit.training.neural import train

    return train(method, data, output, settings)


def _coverage_settings(settings: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in settings.items() if value is not None}
    if foreign := sorted(given.keys() - inspect.signature(train_coverage_filter).parameters.keys()):
        raise InputError(
            f"{foreign[0]} is not a setting of a coverage filter. Leave it out, or see --method."
        )
    return given
