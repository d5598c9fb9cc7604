"""The one place where a model's name, folder or function becomes a backend."""

from typing import Any, NamedTuple

from sumkit.errors import InputError
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.options import DecodingOptions, Runtime
from sumkit.summarizing.backends.backend import Backend
from sumkit.summarizing.backends.extract import ExtractBackend
from sumkit.summarizing.backends.function import FunctionBackend
from sumkit.summarizing.backends.model import ModelBackend
from sumkit.summarizing.options import DEFAULT_MODEL, EXTRACTIVE, SummarizerOptions

_GENERATING = {*DecodingOptions().values(), "prompt", "engine"}
_NEURAL = {*_GENERATING, "precision", "sentences"}


class Opened(NamedTuple):
    """A backend, and the options with what its model was trained with filled in."""

    backend: Backend
    options: SummarizerOptions


def open_backend(options: SummarizerOptions) -> Opened:
    model = DEFAULT_MODEL if options.model is None else options.model
    if isinstance(model, Backend):
        _refuse(options, _NEURAL | {"tokenizer"})
        return Opened(model, options)
    if callable(model):
        _refuse(options, _NEURAL | {"style"})
        # Without a budget nothing is counted, so no tokenizer is downloaded.
        tokenizer = "words" if options.tokenizer is None and not options.budget else options.tokenizer
        return Opened(FunctionBackend(model, tokenizer), options)
    if model == EXTRACTIVE:
        _refuse(options, _NEURAL)
        return Opened(ExtractBackend(options), options)

    _refuse(options, {"tokenizer"})
    checkpoint = Checkpoint(model)
    options = _as_trained(options, checkpoint)
    if checkpoint.method == "bertsum":
        from sumkit.summarizing.backends.bertsum import BertSumBackend

        _refuse(options, _GENERATING | {"length", "min_words"})
        runtime = options.only(Runtime)
        return Opened(BertSumBackend(checkpoint, runtime, options.sentences, options.language), options)
    _refuse(options, {"sentences"})
    return Opened(ModelBackend(checkpoint, options), options)


def _as_trained(options: SummarizerOptions, checkpoint: Checkpoint) -> SummarizerOptions:
    trained: dict[str, Any] = {"language": options.language or checkpoint.training.get("language")}
    if options.scorer is None and checkpoint.scorer:
        trained |= {"scorer": checkpoint.scorer, "budget": options.budget or checkpoint.training["budget"]}
    return options.only(SummarizerOptions, **trained)


def _refuse(options: SummarizerOptions, names: set[str]) -> None:
    """Settings that would have no effect on this kind of model are mistakes."""
    for name in options.changed():
        if name in names and callable(options.model):
            raise InputError(f"`{name}` cannot reach a model that is a function. Set it inside the function.")
        if name in names:
            raise InputError(
                f"`{name}` does not apply to the model '{options.model or DEFAULT_MODEL}'. Leave it out."
            )
