"""Loads a checkpoint's weights with transformers: no code from the checkpoint, and nothing left out."""

from importlib import import_module
from pickle import UnpicklingError
from typing import Any

from safetensors import SafetensorError

from sumkit.errors import InputError, ModelError
from sumkit.models.checkpoint import COPY_SUFFIX, SAFETENSORS, Checkpoint
from sumkit.models.libraries import quietly, torch, transformers


def load_generator(checkpoint: Checkpoint, precision: str) -> Any:
    """The encoder-decoder or chat model. Weights that its class has no place for are an error."""
    auto = "AutoModelForSeq2SeqLM" if checkpoint.is_encoder_decoder else "AutoModelForCausalLM"
    model, unused = load_model(checkpoint, auto, precision)
    if unused and checkpoint.is_encoder_decoder:
        raise ModelError(
            f"{checkpoint.name} has weights that a plain {checkpoint.model_type} model would ignore, "
            f"such as {unused[0]}. Load it with its own code, and pass a function as the model."
        )
    return model


def load_model(
    checkpoint: Checkpoint, auto: str, precision: str, new_head: bool = False, **config: Any
) -> tuple[Any, list[str]]:
    """The model that the named Auto class builds, and the names of the weights that it did not use."""
    if checkpoint.model_type.endswith(COPY_SUFFIX):
        import_module("sumkit.models.copy_model")  # It registers those types.
    if checkpoint.model_type not in transformers.CONFIG_MAPPING:
        raise ModelError(
            f"{checkpoint.name} is a {checkpoint.model_type!r} model, which transformers "
            f"{transformers.__version__} does not include, and sumkit runs no code from a checkpoint. "
            "Upgrade transformers, or choose another model."
        )
    try:
        with quietly():
            model, report = getattr(transformers, auto).from_pretrained(
                checkpoint.folder,
                dtype=getattr(torch, precision),
                use_safetensors=checkpoint.weights == SAFETENSORS,
                weights_only=True,
                trust_remote_code=False,
                output_loading_info=True,
                **config,
            )
    except (
        EOFError,
        ImportError,
        OSError,
        RuntimeError,
        SafetensorError,
        UnpicklingError,
        ValueError,
    ) as error:
        raise ModelError(f"Cannot load {checkpoint.name}: {_explain(checkpoint, error)}") from error
    missing = sorted(name for name in report["missing_keys"] if _is_needed(model, name))
    if new_head:
        missing = [
            name for name in missing if name.startswith(model.base_model_prefix) and "pooler" not in name
        ]
    if missing:
        raise ModelError(
            f"{checkpoint.name} lacks {len(missing)} weights that this job needs, such as {missing[0]}, "
            "so its output would be random. Choose a model that was trained for the job."
        )
    return model.eval(), sorted(report["unexpected_keys"])


def _explain(checkpoint: Checkpoint, error: Exception) -> str:
    cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    if isinstance(error, UnpicklingError):  # torch's own message advises turning the protection off.
        return (
            f"its {checkpoint.weights} is damaged, is from before PyTorch 1.6 or holds more than weights, "
            "and sumkit runs no code from a checkpoint. Download it again, or choose a copy with "
            "safetensors: on the hub, a model's pull requests often have one, as NAME@refs/pr/N."
        )
    if quantization := checkpoint.config.get("quantization_config"):
        method = quantization.get("quant_method", "bitsandbytes")  # Its early checkpoints name no method.
        return (
            f"its weights are quantized with {method}, which cannot run here ({cause}). "
            "Install what that needs, or choose the unquantized model."
        )
    fix = "Install what it needs." if isinstance(error, ImportError) else "Download or save it again."
    return f"{cause}. {fix}"


def _is_needed(model: Any, weight: str) -> bool:
    """Nothing here reads the pooler, and sinusoidal positions, such as PEGASUS's, are computed on loading."""
    module = model.get_submodule(weight.rpartition(".")[0])
    return not weight.startswith("pooler.") and "Sinusoidal" not in type(module).__name__


def torch_device(name: str | None) -> Any:
    """The named device, once it is known to work. None is the GPU if there is one."""
    try:
        return torch.empty(0, device=name or ("cuda" if torch.cuda.is_available() else "cpu")).device
    except (AssertionError, ImportError, RuntimeError) as error:
        cause = str(error).partition("\n")[0].partition(". ")[0].rstrip(".")
        raise InputError(
            f"Cannot use the device {name!r}: {cause}. Use `device='cpu'`, or leave it out."
        ) from error
