"""Loads a checkpoint's weights with transformers: safetensors only, no remote code, nothing left out."""

from importlib import import_module
from typing import Any

from safetensors import SafetensorError

from sumkit.errors import InputError, ModelError
from sumkit.models.checkpoint import COPY_SUFFIX, Checkpoint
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
                use_safetensors=True,
                trust_remote_code=False,
                output_loading_info=True,
                **config,
            )
    except (OSError, RuntimeError, SafetensorError, ValueError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise ModelError(f"Cannot load {checkpoint.name}: {cause}. Download or save it again.") from error
    # Nothing here reads the pooler, which masked language models are saved without.
    missing = sorted(name for name in report["missing_keys"] if not name.startswith("pooler."))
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


def torch_device(name: str | None) -> Any:
    """The named device, once it is known to work. None is the GPU if there is one."""
    try:
        return torch.empty(0, device=name or ("cuda" if torch.cuda.is_available() else "cpu")).device
    except (AssertionError, ImportError, RuntimeError) as error:
        cause = str(error).partition("\n")[0].partition(". ")[0].rstrip(".")
        raise InputError(
            f"Cannot use the device {name!r}: {cause}. Use `device='cpu'`, or leave it out."
        ) from error
