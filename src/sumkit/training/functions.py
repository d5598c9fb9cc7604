"""`train_filter`, `train_bertsum` and `train_summarizer`."""

from typing import Any

from sumkit.options import takes
from sumkit.training.coverage import train_coverage_filter
from sumkit.training.filter_trial import FilterTraining
from sumkit.training.options import (
    METHODS,
    BertSumOptions,
    FilterTrainingOptions,
    FineTuningOptions,
    NeuralOptions,
)
from sumkit.training.results import Training


@takes(FilterTrainingOptions)
def train_filter(options: FilterTrainingOptions) -> FilterTraining | Training:
    """Train a filter, and save it to the folder `output` for `Filter(scorer=output)`.

    "coverage" takes a minute on a CPU. "puretext" fine-tunes a BERT sentence classifier, and alone takes
    a model, a schedule and a device.
    """
    return train_by_method(options.method, options.only(METHODS[options.method]))


@takes(BertSumOptions)
def train_bertsum(options: BertSumOptions) -> Training:
    """Train BERTSUM, an extractive summarizer, and save it to `output` for `Summarizer(output)`."""
    return _train_neural("bertsum", options)


@takes(FineTuningOptions)
def train_summarizer(options: FineTuningOptions) -> Training:
    """Fine-tune an encoder-decoder, and save it to the folder `output` for `Summarizer(output)`."""
    options.check_trains_something()
    return _train_neural("summarizer", options)


def train_by_method(method: str, options: Any) -> FilterTraining | Training:
    return train_coverage_filter(options) if method == "coverage" else _train_neural(method, options)


def _train_neural(method: str, options: NeuralOptions) -> Training:
    from sumkit.training.neural import train  # It imports torch, which a coverage filter does without.

    return train(method, options)
