"""The one place where a model's name, folder or function becomes a backend."""

from typing import Any, NamedTuple

from sumkit.errors import InputError
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.options import DecodingOptions, Runtime
from sumkit.summarizing.backends.backend import Backend
from sumkit.summarizing.backends.extract import ExtractBackend
from sumkit.summarizing.backends.function import FunctionBackend
from sumkit.summarizing.backends.model import ModelBackend
from sumkit.summarizing.backends.options import ServiceOptions
from sumkit.summarizing.backends.service import ServiceBackend
from sumkit.summarizing.options import DEFAULT_MODEL, EXTRACTIVE, SummarizerOptions

_GENERATING = {*DecodingOptions().values(), "prompt", "engine"}
_NEURAL = {*_GENERATING, "precision", "sentences"}
_SENT_TO_A_SERVICE = {"prompt", "max_new_tokens", "temperature", "top_p"}


class Opened(NamedTuple):
    """A backend, and the options with what its model was trained with filled in."""

    backend: Backend
    options: SummarizerOptions


def open_backend(options: SummarizerOptions) -> Opened:
    if options.endpoint is not None:
        return Opened(_open_service(options), options)
    model = DEFAULT_MODEL if options.model is None else options.model
    if isinstance(model, Backend):
        _refuse(options, _NEURAL | {"tokenizer"})
        return Opened(model, options)
    if callable(model):
        _refuse(options, _NEURAL | {"style", "api_key", "api_key_env"})
        return Opened(FunctionBackend(model, options), options)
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


def check_service_options(options: SummarizerOptions) -> None:
    """These need no model to be opened, and a dry run that was ignored would do the real work."""
    if not options.calls_its_model and (names := list(options.changed(ServiceOptions))):
        raise InputError(
            f"`{names[0]}` is for a service or a function. Name a service with `endpoint`, or leave it out."
        )


def _open_service(options: SummarizerOptions) -> Backend:
    if not isinstance(options.model, str) or not options.model.strip():
        raise InputError("`endpoint` needs `model` too: the name under which the service knows it.")
    _refuse(options, (_NEURAL | {"batch_size", "model_name"}) - _SENT_TO_A_SERVICE)
    return ServiceBackend(options)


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
