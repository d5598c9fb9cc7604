"""Which engine runs a checkpoint, and on which device."""

from sumkit.errors import InputError
from sumkit.jobs.hardware import has_gpu
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.engine import TORCH_ONLY_SETTINGS, Engine
from sumkit.models.options import PRECISIONS, Runtime

# Only these are converted. The converter drops any weights that it does not know, such as a copy head.
_CONVERTIBLE = ("bart", "pegasus", "t5", "llama")


def allows_gpu(runtime: Runtime) -> bool:
    """Whether these settings put a model on a GPU, given a machine that has one."""
    if runtime.device:
        return not runtime.device.startswith("cpu")
    return runtime.engine != "ctranslate2" and runtime.precision != "int8"


def open_engine(checkpoint: Checkpoint, runtime: Runtime, *, sampling: bool = False) -> Engine:
    """CTranslate2 where it can do the job, which is several times faster on a CPU, and otherwise torch."""
    device = runtime.device or ("cuda" if allows_gpu(runtime) and has_gpu() else "cpu")
    saved = checkpoint.generation
    torch_only = [
        name for name, neutral in TORCH_ONLY_SETTINGS.items() if saved.get(name, neutral) != neutral
    ]
    obstacle = None
    if not _is_convertible(checkpoint):
        obstacle = f"plain {', '.join(_CONVERTIBLE)} models, and {checkpoint.name} is none of them"
    elif device != "cpu":
        obstacle = f"on the CPU, and the device is {device}"
    elif torch_only:
        obstacle = f"without {torch_only[0]}, which {checkpoint.name} was saved with"
    elif sampling:
        obstacle = "without sampling, and `temperature` is set"
    if obstacle and runtime.engine == "ctranslate2":
        raise InputError(f"The ctranslate2 engine runs only {obstacle}. Use `engine='torch'`.")

    needs_torch = obstacle or runtime.precision in ("bfloat16", "float16")
    engine = runtime.engine or ("torch" if needs_torch else "ctranslate2")
    if runtime.precision not in (None, *PRECISIONS[engine]):
        raise InputError(
            f"The {engine} engine has no precision {runtime.precision!r}. "
            f"Choose from {', '.join(PRECISIONS[engine])}."
        )
    if engine == "torch":
        from sumkit.models.torch_engine import TorchEngine

        return TorchEngine(checkpoint, device, runtime)
    from sumkit.models.ctranslate2_engine import CTranslate2ChatEngine, CTranslate2Engine

    return (CTranslate2Engine if checkpoint.is_encoder_decoder else CTranslate2ChatEngine)(
        checkpoint, runtime
    )


def _is_convertible(checkpoint: Checkpoint) -> bool:
    config = checkpoint.config
    if checkpoint.model_type not in _CONVERTIBLE or "quantization_config" in config:
        return False
    if checkpoint.model_type != "llama":
        return config.get("encoder_attention_heads") == config.get("decoder_attention_heads")
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    head = config["hidden_size"] // config["num_attention_heads"]
    plain_rope = rope.get("rope_type", rope.get("type", "default")) in ("default", "llama3")
    has_biases = config.get("attention_bias") or config.get("mlp_bias")
    return plain_rope and not has_biases and config.get("head_dim", head) == head
